//! The lock files of commands. A lock dies with its process.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

/// Longer than anyone holds a free lock in order to ask [`is_held`].
pub const MOMENT: Duration = Duration::from_millis(100);

pub fn open(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::options().create(true).truncate(false).write(true).open(path)
}

/// The lock, for as long as the file is kept. `None` if another process holds it for all of `patience`.
pub fn take(path: &Path, patience: Duration) -> io::Result<Option<File>> {
    const PAUSE: Duration = Duration::from_millis(20);
    let file = open(path)?;
    for _ in 0..=patience.div_duration_f32(PAUSE) as u32 {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

/// Asking creates nothing.
pub fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
