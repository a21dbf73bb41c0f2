//! The kinds of failure that job records hold.

use rusqlite::types::{FromSql, FromSqlResult, ValueRef};

/// The kind of a failure. Unlike an error message it names no user or host, so it can be shown to anyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureKind {
    /// No complete response arrived.
    NoResponse,
    /// The host asked for a pause, or kept failing, for longer than a run waits.
    Unavailable,
    /// HTTP 5xx.
    ServerError,
    /// HTTP 401 or 403, or there are no credentials to send.
    Refused,
    /// The pages do not exist, or redirect elsewhere.
    Missing,
    /// robots.txt forbids the pages.
    Forbidden,
    /// The pages do not have the expected structure.
    Layout,
    /// A file in the data folder could not be read or written.
    Files,
    /// Any other failure.
    Other,
}

/// The names stored in `crawl.db`, in the order of the variants.
const NAMES: [(FailureKind, &str); 9] = [
    (FailureKind::NoResponse, "unanswered"),
    (FailureKind::Unavailable, "away"),
    (FailureKind::ServerError, "server error"),
    (FailureKind::Refused, "refused"),
    (FailureKind::Missing, "missing"),
    (FailureKind::Forbidden, "forbidden"),
    (FailureKind::Layout, "layout"),
    (FailureKind::Files, "files"),
    (FailureKind::Other, "other"),
];

impl FailureKind {
    /// The name stored in `crawl.db`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// Classifies a response by its HTTP status.
    pub fn of_status(status: u16) -> Self {
        match status {
            429 => Self::Unavailable,
            500.. => Self::ServerError,
            401 | 403 => Self::Refused,
            300..=399 | 404 | 410 => Self::Missing,
            _ => Self::Other,
        }
    }
}

impl FromSql for FailureKind {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let stored = value.as_str()?;
        Ok(NAMES.iter().find(|(_, name)| *name == stored).map_or(Self::Other, |&(kind, _)| kind))
    }
}
