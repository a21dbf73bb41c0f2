//! The errors of the store.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// A failure to read or write the store. The transaction it interrupted has changed nothing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The schema is of a later release.
    #[error(
        "{} was written by a newer tagcube (schema {found}, and this one reads up to {known}); upgrade tagcube",
        path.display()
    )]
    Newer {
        /// The store's file.
        path: PathBuf,
        /// Its schema version.
        found: u32,
        /// The latest that this release knows.
        known: u32,
    },
    /// The file is not a tagcube store.
    #[error("{} is not a tagcube store; put a backup back with `tagcube restore FILE`, move it away, or use another data folder", .0.display())]
    Foreign(PathBuf),
    /// The file could not be opened or made.
    #[error("cannot open {}: {reason}; check that its folder exists and is yours", path.display())]
    Open {
        /// The store's file.
        path: PathBuf,
        /// The operating system's message.
        reason: String,
    },
    /// Another process held the store for too long.
    #[error("another process is using the store; try again when it has finished")]
    Busy,
    /// No room for the store, or for the temporary file in which a large import is sorted.
    #[error(
        "the disk is full; make room in the data folder and in the temporary folder (TMPDIR), and try again"
    )]
    Full,
    /// The file is corrupt.
    #[error(
        "the store is damaged ({0}); put a backup back with `tagcube restore FILE`, or move store.db away and import again"
    )]
    Damaged(String),
    /// The system has no randomness to make a key from.
    #[error("cannot make a key, as the system gives no random numbers: {0}")]
    Random(String),
    /// Anything else that SQLite reports.
    #[error("the store failed: {0}; check the data folder's permissions and free space")]
    Sqlite(rusqlite::Error),
}

impl Error {
    pub(crate) fn cannot_open(path: &Path, reason: &dyn std::error::Error) -> Self {
        Self::Open { path: path.into(), reason: reason.to_string() }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged(error.to_string()),
            _ => Self::Sqlite(error),
        }
    }
}

impl From<rusqlite::types::FromSqlError> for Error {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(format!("a list of tags or folders is not JSON: {error}"))
    }
}
