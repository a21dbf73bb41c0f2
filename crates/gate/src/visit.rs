//! The outcome of a request together with its redirects.

use tokio::sync::OwnedSemaphorePermit;
use url::Url;

use crate::http::Page;

/// One redirect of a request.
pub struct Redirect {
    /// Its target.
    pub to: Url,
    /// Whether its status was 301 or 308.
    pub is_permanent: bool,
}

/// The last response to a request, whatever its status, and the redirects that led to it. Until it is dropped, it counts
/// towards [`crate::Site::max_in_flight`].
pub struct Visit {
    /// After a redirect that [`crate::Fetch::declines`], this has the redirect's response and its target's address.
    pub page: Page,
    /// In the order in which they came.
    pub redirects: Vec<Redirect>,
    pub(crate) _slot: Option<OwnedSemaphorePermit>,
}

impl Visit {
    /// A visit that no gate made.
    pub fn new(page: Page, redirects: Vec<Redirect>) -> Self {
        Self { page, redirects, _slot: None }
    }
}
