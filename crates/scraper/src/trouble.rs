//! The kinds of failure. Unlike an error's own words, a kind names no user and no host, so anyone may be told it.

use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use tagcube_gate::Error;
use tagcube_sites::PageError;

use crate::outcome::Failure;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    /// No whole answer came.
    Unanswered,
    /// The host asked to be left alone, or kept failing, for longer than a run waits.
    Away,
    /// HTTP 5xx.
    ServerError,
    /// HTTP 401 or 403, or no credentials to send.
    Refused,
    /// The pages are not there, or lead elsewhere.
    Missing,
    /// robots.txt forbids them.
    Forbidden,
    /// They are not what was expected.
    Layout,
    /// tagcube's own files could not be used.
    Files,
    /// None of those.
    Other,
}

/// As crawl.db spells them, in the order of their declaration.
const NAMES: [(Trouble, &str); 9] = [
    (Trouble::Unanswered, "unanswered"),
    (Trouble::Away, "away"),
    (Trouble::ServerError, "server error"),
    (Trouble::Refused, "refused"),
    (Trouble::Missing, "missing"),
    (Trouble::Forbidden, "forbidden"),
    (Trouble::Layout, "layout"),
    (Trouble::Files, "files"),
    (Trouble::Other, "other"),
];

impl Trouble {
    pub(crate) fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// `None` for a budget that has ended, which is no failure.
    pub fn of_request(error: &Error) -> Option<Self> {
        Some(match error {
            Error::OutOfBudget => return None,
            Error::NoRobots(cause) => return Self::of_request(cause),
            Error::Failed { .. } | Error::NoCertificates => Self::Unanswered,
            Error::Away { .. } => Self::Away,
            Error::Status { status, .. } => Self::of_status(*status),
            Error::NotCovered(_) | Error::Private(_) | Error::Redirects(_) => Self::Missing,
            Error::Forbidden { .. } => Self::Forbidden,
            Error::State(_) => Self::Files,
        })
    }

    /// The kind of an answer with this HTTP status.
    pub fn of_status(status: u16) -> Self {
        match status {
            429 => Self::Away,
            500.. => Self::ServerError,
            401 | 403 => Self::Refused,
            300..=399 | 404 | 410 => Self::Missing,
            _ => Self::Other,
        }
    }

    /// As [`Self::of_request`].
    pub fn of_page(error: &PageError) -> Option<Self> {
        match error {
            PageError::Gate(error) => Self::of_request(error),
            PageError::Layout(error) => Some(if error.is_cut_off { Self::Unanswered } else { Self::Layout }),
        }
    }

    /// As [`Self::of_request`].
    pub fn of_visit(failure: &Failure) -> Option<Self> {
        match failure {
            Failure::Page(error) => Self::of_page(error),
            Failure::File(_) => Some(Self::Files),
            Failure::Loop(_) | Failure::Endless => Some(Self::Layout),
            Failure::Moved(_) | Failure::Name => Some(Self::Missing),
        }
    }
}

impl FromSql for Trouble {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let stored = value.as_str()?;
        Ok(NAMES.iter().find(|(_, name)| *name == stored).map_or(Self::Other, |&(trouble, _)| trouble))
    }
}
