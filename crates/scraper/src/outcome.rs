//! How a visit can end.

use tagcube_datadir::FailureKind;
use tagcube_gate::Error;
use tagcube_harvester::ProfileError;
use tagcube_sites::PageError;

/// No real profile has more pages or posts than this. The limits stop a site that invents pages endlessly.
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
    /// A page leads back to an earlier page.
    #[error("paging loop: {0} repeats an earlier page")]
    Loop(String),
    /// The user's page redirects to a page that may be someone else's.
    #[error("their page redirects to {0}, which is not under their name")]
    Moved(String),
    /// The profile exceeds the limit on pages or posts.
    #[error("the profile exceeds the limit of {PAGE_LIMIT} pages or {POST_LIMIT} posts")]
    Endless,
    /// The name is not a valid user name on this kind of site.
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

    /// The gate's error, if it was a request that failed.
    pub fn request_error(&self) -> Option<&Error> {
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
    /// `max_pages` pages were read, and the next visit continues from there.
    Partly,
    /// The user does not exist on the site, or no longer does.
    Gone,
    /// The user has opted out of being crawled, and their profile is now empty. The text says how they opted out.
    OptedOut(&'static str),
    /// The name is an alias or another spelling of this name, and is not visited again.
    SameAs(String),
    /// robots.txt forbids the user's pages.
    Forbidden(Error),
    /// The visit was interrupted because the budget ran out or the host is unavailable. The user is still due.
    Halted(Error),
    /// The user is tried again later.
    Failed(Failure),
}

/// The result of a visit.
pub struct Visited {
    pub outcome: Outcome,
    /// The number of posts now in the user's file.
    pub posts: u32,
    /// The number of posts that were public before the visit, and no longer are.
    pub withdrawn: u64,
}
