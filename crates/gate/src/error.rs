//! Why a page could not be had, or the crawl's own files not be used.

use std::io;
use std::path::{Path, PathBuf};

use crate::clock::Moment;
use crate::http::Failure;
use crate::pace::{Cause, ROBOTS_LIFETIME};
use crate::server::host_key;

/// Why a page could not be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The next wait for a host would pass `max_backoff`.
    #[error("{host} must be left alone until {until} ({cause})")]
    Away {
        /// The host.
        host: String,
        /// When to come back.
        until: Moment,
        /// Why.
        cause: Cause,
    },
    /// The budget ends before the request could be made.
    #[error("the budget is spent")]
    OutOfBudget,
    /// A rule of robots.txt forbids the address.
    #[error("robots.txt forbids {url} (Disallow: {rule})")]
    Forbidden {
        /// The address.
        url: String,
        /// The pattern that matched.
        rule: String,
        /// Whether it forbids every other address too.
        everything: bool,
    },
    /// robots.txt could not be had, so nothing else may be fetched from its origin.
    #[error("nothing is fetched until robots.txt can be read: {0}")]
    NoRobots(Box<Error>),
    /// A link or a redirect leads away from the source.
    #[error("the site leads to {0}, which is on a host or port that the source does not cover")]
    NotCovered(String),
    /// A directory, or a redirect of robots.txt, leads to a private or loopback address.
    #[error("{0} is a private address that the config does not name")]
    Private(String),
    /// The redirects do not end, or lead to no address.
    #[error("the redirects from {0} lead nowhere")]
    Redirects(String),
    /// The final answer was not a page.
    #[error("{url} answered HTTP {status}")]
    Status {
        /// The address, after redirects.
        url: String,
        /// The HTTP status.
        status: u16,
    },
    /// No whole answer came.
    #[error("{url}: {failure}")]
    Failed {
        /// The address.
        url: String,
        /// How the last attempt failed.
        failure: Failure,
    },
    /// See [`Failure::NoCertificates`].
    #[error("{}", Failure::NoCertificates)]
    NoCertificates,
    /// The crawl's own files failed.
    #[error(transparent)]
    State(#[from] StateError),
}

impl Error {
    /// Whether the site says that there is no such page.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Status { status: 404 | 410, .. })
    }

    /// Whether nothing is wrong with the request, and it only has to be made later.
    pub fn is_temporary(&self) -> bool {
        match self {
            Self::NoRobots(cause) => matches!(**cause, Self::Status { status: 500.., .. }),
            _ => matches!(self, Self::Away { .. } | Self::OutOfBudget),
        }
    }

    /// When a crawl that keeps running should ask again, if the host is only busy or out of reach.
    pub fn retry_at(&self, now: Moment) -> Option<Moment> {
        match self {
            // A wait that robots.txt caused can end with the next copy of it.
            Self::Away { until, .. } => Some((*until).min(now + ROBOTS_LIFETIME)),
            // The gate itself has made the next attempt wait.
            Self::NoRobots(cause) if self.is_temporary() || matches!(**cause, Self::Failed { .. }) => {
                Some(now)
            }
            _ => None,
        }
    }

    /// The [`host_key`] of the server that it is about, if any.
    pub(crate) fn host(&self) -> Option<String> {
        match self {
            Self::Away { host, .. } => Some(host.clone()),
            Self::NoRobots(cause) => cause.host(),
            Self::Forbidden { url, .. } | Self::Status { url, .. } | Self::Failed { url, .. } => {
                url.parse().ok().map(|url| host_key(&url))
            }
            Self::NotCovered(url) | Self::Private(url) | Self::Redirects(url) => {
                url.parse().ok().map(|url| host_key(&url))
            }
            Self::OutOfBudget | Self::NoCertificates | Self::State(_) => None,
        }
    }

    /// Whether any other request to the same host would now end the same way.
    pub fn closes_host(&self) -> bool {
        matches!(
            self,
            Self::Away { .. }
                | Self::OutOfBudget
                | Self::NoRobots(_)
                | Self::NoCertificates
                | Self::Forbidden { everything: true, .. }
        )
    }
}

/// Why the crawl's own files, or a recording, could not be used. Unlike a site's failure, this ends the stage.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    /// SQLite refused.
    #[error("crawl.db: {0}")]
    Sql(rusqlite::Error),
    /// A later release wrote the file.
    #[error("crawl.db was written by a newer tagcube (version {0}; this one reads {1})")]
    Newer(i64, i64),
    /// The file system refused.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl From<rusqlite::Error> for StateError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl StateError {
    /// Whether crawl.db's content is at fault, and not the disk's room or a permission.
    pub fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
        matches!(self, Self::Sql(error) if matches!(error.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown)))
    }

    /// For `map_err`: says which file an I/O error is about.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
