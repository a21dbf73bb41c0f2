//! How a visit can end.

use tagcube_datadir::FailureKind;
use tagcube_gate::Error;
use tagcube_harvester::ProfileError;
use tagcube_sites::PageError;

/// No person has more pages, or more posts; a site that makes them up for ever does.
pub(crate) const PAGE_LIMIT: u32 = 20_000;
pub(crate) const POST_LIMIT: usize = 1_000_000;

/// Why a visit failed. Nothing that was stored is lost.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A page could not be fetched, or was not what was expected.
    #[error(transparent)]
    Page(PageError),
    /// The profile's file could not be used.
    #[error(transparent)]
    File(ProfileError),
    /// The pages go round in a circle.
    #[error("paging loop: {0} repeats an earlier page")]
    Loop(String),
    /// The user's page leads to one that is, or may be, someone else's.
    #[error("their page redirects to {0}, which is not under their name")]
    Moved(String),
    /// The pages do not end.
    #[error("the profile passes the limit of {PAGE_LIMIT} pages or {POST_LIMIT} posts")]
    Endless,
    /// The name cannot be that of a user.
    #[error("this cannot be a user's name on this kind of site, so nothing was fetched")]
    Name,
}

impl Failure {
    /// The kind to put in a job record. See [`Error::kind`].
    pub fn kind(&self) -> Option<FailureKind> {
        match self {
            Self::Page(error) => error.kind(),
            Self::File(_) => Some(FailureKind::Files),
            Self::Loop(_) | Self::Endless => Some(FailureKind::Layout),
            Self::Moved(_) | Self::Name => Some(FailureKind::Missing),
        }
    }

    /// The error of the request, if it was the request that failed.
    pub fn of_gate(&self) -> Option<&Error> {
        if let Self::Page(PageError::Gate(error)) = self { Some(error) } else { None }
    }
}

impl<E: Into<PageError>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Page(error.into())
    }
}

/// How a visit ended.
#[derive(Debug)]
pub enum Outcome {
    /// The profile is up to date.
    Read,
    /// `max_pages` were read, and the next visit goes on from there.
    Partly,
    /// The site no longer has the user, or never had.
    Gone,
    /// They have asked not to be read, in these words, and their profile is empty.
    OptedOut(&'static str),
    /// The name is another spelling of this one, and is not visited again.
    SameAs(String),
    /// robots.txt forbids the user's pages.
    Forbidden(Error),
    /// The budget or the host ended the visit, and the user is still due.
    Halted(Error),
    /// The user is tried again later.
    Failed(Failure),
}

/// What came of a visit.
pub struct Visited {
    pub outcome: Outcome,
    /// In the user's file now.
    pub posts: u32,
    /// Posts that were public before it, and no longer are.
    pub withdrawn: u64,
}
