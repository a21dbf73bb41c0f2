//! The errors of the gate.

use tagcube_datadir::{FailureKind, Moment, StateError};

use crate::http::Failure;
use crate::pace::{Cause, ROBOTS_LIFETIME};
use crate::server::host_key;

/// Why a page could not be fetched.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The host needs a longer wait than `max_backoff` allows.
    #[error("{host} must be left alone until {until} ({cause})")]
    WaitTooLong {
        /// The host.
        host: String,
        /// When the next request may be sent.
        until: Moment,
        /// The reason for the wait.
        cause: Cause,
    },
    /// The crawl's time or requests ran out before the request could be made.
    #[error("the limit on time or requests was reached")]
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
    /// robots.txt could not be fetched, so nothing else may be fetched from its origin.
    #[error("nothing is fetched until robots.txt can be read: {0}")]
    NoRobots(Box<Error>),
    /// A link or a redirect leads to a host or port that the source does not name.
    #[error("the site leads to {0}, which is on a host or port that the source does not cover")]
    NotCovered(String),
    /// A directory, or a redirect of robots.txt, leads to a private or loopback address.
    #[error("{0} is a private address that the config does not name")]
    Private(String),
    /// There were too many redirects, or one had no valid Location.
    #[error("the redirects from {0} lead nowhere")]
    Redirects(String),
    /// The final response had an unexpected status.
    #[error("{url} answered HTTP {status}")]
    Status {
        /// The address, after redirects.
        url: String,
        /// The HTTP status.
        status: u16,
    },
    /// No complete response arrived.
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
    /// Reading or writing the crawl's own files failed.
    #[error(transparent)]
    State(#[from] StateError),
}

impl Error {
    /// Whether the site says that there is no such page.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Status { status: 404 | 410, .. })
    }

    /// Whether the request itself is fine, and only has to be made later.
    pub fn is_temporary(&self) -> bool {
        match self {
            Self::NoRobots(cause) => matches!(**cause, Self::Status { status: 500.., .. }),
            _ => matches!(self, Self::WaitTooLong { .. } | Self::OutOfBudget),
        }
    }

    /// When a `--watch` crawl should try again. `None` unless the host is merely busy or unreachable.
    pub fn retry_at(&self, now: Moment) -> Option<Moment> {
        match self {
            // If a Crawl-delay caused the wait, tomorrow's robots.txt may shorten it.
            Self::WaitTooLong { until, .. } => Some((*until).min(now + ROBOTS_LIFETIME)),
            // The gate's own backoff will delay the next attempt.
            Self::NoRobots(cause) if self.is_temporary() || matches!(**cause, Self::Failed { .. }) => {
                Some(now)
            }
            _ => None,
        }
    }

    /// The [`host_key`] of the server that the error concerns, if any.
    pub fn host(&self) -> Option<String> {
        let host_of = |url: &str| url.parse().ok().map(|url| host_key(&url));
        match self {
            Self::WaitTooLong { host, .. } => Some(host.clone()),
            Self::NoRobots(cause) => cause.host(),
            Self::Forbidden { url, .. } | Self::Status { url, .. } | Self::Failed { url, .. } => host_of(url),
            Self::NotCovered(url) | Self::Private(url) | Self::Redirects(url) => host_of(url),
            Self::OutOfBudget | Self::NoCertificates | Self::State(_) => None,
        }
    }

    /// The kind to put in a job record. `None` for an exhausted budget, which is not a failure.
    pub fn kind(&self) -> Option<FailureKind> {
        Some(match self {
            Self::OutOfBudget => return None,
            Self::NoRobots(cause) => return cause.kind(),
            Self::Failed { .. } | Self::NoCertificates => FailureKind::NoResponse,
            Self::WaitTooLong { .. } => FailureKind::Unavailable,
            Self::Status { status, .. } => FailureKind::of_status(*status),
            Self::NotCovered(_) | Self::Private(_) | Self::Redirects(_) => FailureKind::Missing,
            Self::Forbidden { .. } => FailureKind::Forbidden,
            Self::State(_) => FailureKind::Files,
        })
    }

    /// Whether any other request to the same host would now fail in the same way.
    pub fn blocks_host(&self) -> bool {
        matches!(
            self,
            Self::WaitTooLong { .. }
                | Self::OutOfBudget
                | Self::NoRobots(_)
                | Self::NoCertificates
                | Self::Forbidden { everything: true, .. }
        )
    }
}
