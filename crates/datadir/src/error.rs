//! Errors in using the data folder.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Why `crawl.db`, a lock file or a recording could not be used. Unlike a failed request, this ends the job.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    /// An SQLite error.
    #[error("crawl.db: {0}")]
    Sql(rusqlite::Error),
    /// A later release wrote the file.
    #[error("crawl.db was written by a newer tagcube (version {0}; this one reads {1})")]
    Newer(i64, i64),
    /// A file system error.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The underlying error.
        cause: io::Error,
    },
}

impl From<rusqlite::Error> for StateError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl StateError {
    /// Whether `crawl.db` is damaged, as opposed to a full disk or a missing permission.
    pub fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
        matches!(self, Self::Sql(error) if matches!(error.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown)))
    }

    /// For `map_err`: says which file an I/O error is about.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

/// Treats "file not found" as success.
pub fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
