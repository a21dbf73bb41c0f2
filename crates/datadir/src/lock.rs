//! Locks between processes. They are the operating system's file locks, so they are released if their holder dies.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

const RETRY_EVERY: Duration = Duration::from_millis(3);

/// A lock on a file, which is held until this value is dropped.
pub struct Lock(pub(crate) File);

impl Lock {
    /// The usual timeout for [`Self::take`]. [`Self::is_held`] takes a free lock for an instant, so without a few
    /// retries a status check could be mistaken for a running job.
    pub const BRIEFLY: Duration = Duration::from_millis(100);

    /// Takes the lock, creating its file and folder if needed. `None` if it is still held after `timeout`.
    pub fn take(path: &Path, timeout: Duration) -> io::Result<Option<Self>> {
        let (file, started) = (open(path)?, Instant::now());
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::WouldBlock) if started.elapsed() >= timeout => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(RETRY_EVERY),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }

    /// Takes the lock, blocking the thread for as long as someone else holds it.
    pub fn wait(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        file.lock().map(|()| Self(file))
    }

    /// Whether someone holds the lock exclusively. This creates no file.
    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::options().create(true).truncate(false).write(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_has_one_holder_until_it_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("locks/job");
        assert!(!Lock::is_held(&path) && !path.exists());
        let lock = Lock::take(&path, Duration::ZERO).unwrap().unwrap();
        assert!(Lock::is_held(&path) && Lock::take(&path, Lock::BRIEFLY).unwrap().is_none());
        drop(lock);
        assert!(!Lock::is_held(&path) && Lock::take(&path, Duration::ZERO).unwrap().is_some());
    }
}
