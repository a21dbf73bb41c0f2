//! Why a file was refused, or an export stopped.

use std::io;

use tagcube_posts::{TextError, WrongEncoding, XmlError};

/// A file that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct Error {
    /// The file's path, including its path inside any archive: `export.zip/part.csv`.
    pub file: String,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a file. Lines count from 1.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the fields are named in their variant's message")]
pub enum Problem {
    /// It could not be opened, or its compression is broken.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// Reading failed part of the way through, or a record is too long.
    #[error("{0}")]
    Text(#[from] TextError),
    /// The file is in another encoding than the one used to read it.
    #[error("{0}")]
    Encoding(#[from] WrongEncoding),
    /// It breaks its format's rules, or one of the limits on nesting.
    #[error("line {line}: {reason}")]
    Malformed { line: u64, reason: String },
    /// A zip, Parquet or SQLite file, which has no lines, is broken or uses what we cannot read.
    #[error("the {0} file is cut off, damaged or of an unsupported kind ({1})")]
    Container(&'static str, String),
    /// Another program wrote to a database during each attempt to read it.
    #[error("it kept changing while it was read")]
    Changing,
    /// It is a profile of a later release.
    #[error("{0}")]
    Newer(XmlError),
    /// The file is empty.
    #[error("the file is empty")]
    Empty,
    /// It is text in no format that we know.
    #[error("line 1: this is neither a known kind of bookmark export nor a table with a link column")]
    UnknownFormat,
    /// It is not text. The field says what it seems to be.
    #[error("this is {0}, which cannot be imported")]
    Binary(&'static str),
    /// A password manager's export looks much like a table of bookmarks.
    #[error("this table has a password column, so it is not imported as bookmarks")]
    Passwords,
    /// Safari exports these beside its bookmarks.
    #[error("this is a browser's history or settings, not its bookmarks")]
    BrowserData,
    /// An OPML file, which feed readers export.
    #[error("this is a list of feeds in OPML, not of bookmarks")]
    FeedList,
    /// A folder or an archive holds no file that we know.
    #[error("there is no bookmark export or data set in it")]
    NothingInside,
    /// A column named in [`crate::Columns`] is not there.
    #[error("there is no column `{0}`")]
    NoSuchColumn(String),
    /// Nothing in the file shows whether the day or the month comes first.
    #[error(
        "line {line}: in `{value}` either the day or the month could be first, and no other date settles it"
    )]
    AmbiguousDate { line: u64, value: String },
    /// Some dates have the day first, and others the month.
    #[error("line {line}: `{value}` has its day and month in the opposite order to the other dates")]
    MixedDates { line: u64, value: String },
    /// A table's time column holds no time that we can read.
    #[error("line {line}: `{value}` is not a time in a known format, nor is any other value in its column")]
    UnknownTimes { line: u64, value: String },
    /// The file exceeds a limit on decompression.
    #[error("{0}")]
    TooLarge(String),
    /// A large file could not be sorted, because writing a temporary file failed.
    #[error("{0}")]
    Scratch(#[from] tagcube_store::Error),
}

impl Problem {
    pub(crate) fn at(line: u64, reason: impl Into<String>) -> Self {
        Self::Malformed { line, reason: reason.into() }
    }
}

impl From<XmlError> for Problem {
    fn from(error: XmlError) -> Self {
        match error {
            XmlError::Text(error) => Self::Text(error),
            XmlError::Newer(_) => Self::Newer(error),
            XmlError::Malformed { line, reason } => Self::Malformed { line, reason },
        }
    }
}

/// The start of an untrusted text, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    text.chars().take(60).collect()
}

/// Why an export stopped.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The store could not be read.
    #[error(transparent)]
    Store(#[from] tagcube_store::Error),
    /// The output could not be written.
    #[error("cannot write the export")]
    Io(#[from] io::Error),
}
