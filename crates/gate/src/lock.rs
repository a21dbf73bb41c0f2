//! Locks between processes. They are the system's file locks, which die with their holder.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::StateError;

/// Nothing behind this crate's mutexes is left half changed by a panic, so poison means nothing.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An open lock file. Dropping it releases the lock.
pub struct LockFile {
    pub file: File,
    path: PathBuf,
}

impl LockFile {
    pub(crate) fn open(data: &Path, name: &str) -> Result<Self, StateError> {
        let folder = data.join("locks");
        fs::create_dir_all(&folder).map_err(StateError::at(&folder))?;
        let path = folder.join(name);
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        Ok(Self { file: file.map_err(StateError::at(&path))?, path })
    }

    pub(crate) fn try_lock(&self) -> Result<bool, StateError> {
        match self.file.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(cause)) => Err(StateError::at(&self.path)(cause)),
        }
    }
}

/// Blocks the thread until the lock is free.
pub(crate) fn wait_for(data: &Path, name: &str) -> Result<LockFile, StateError> {
    let lock = LockFile::open(data, name)?;
    lock.file.lock().map_err(StateError::at(&lock.path))?;
    Ok(lock)
}
