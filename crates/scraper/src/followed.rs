//! Reads a feed that someone follows, and finds it first if they gave the address of a web page. Nothing is stored
//! here, because a followed feed is private and has no profile.

use tagcube_gate::{Error, Fetch, Gate, Page, Validators};
use tagcube_sites::{Audience, Feed, LayoutError, feeds_named, read_feed};
use url::Url;

/// Where blog software puts its feed: WordPress and Substack, most site generators, Hugo, Jekyll and Ghost.
const USUAL_ADDRESSES: [&str; 6] = ["feed", "rss.xml", "atom.xml", "index.xml", "feed.xml", "rss"];

/// What is known of a followed feed.
#[derive(Clone, Debug, PartialEq)]
pub struct FeedRequest {
    /// The address at which the feed was last read, if it ever was.
    pub feed: Option<Url>,
    /// Where to look for the feed if it is unknown or has gone. It may turn out to be the feed itself.
    pub page: Option<Url>,
    /// The validators of the last response from `feed`.
    pub validators: Validators,
    /// See [`Fetch::trusted`].
    pub trusted: Vec<Url>,
}

/// A successful visit to a feed.
pub struct FeedResponse {
    /// The address to request next time.
    pub feed: Url,
    /// Whether this visit found the feed by way of a web page.
    pub is_discovered: bool,
    /// The validators to send next time.
    pub validators: Validators,
    /// `None` if the feed has not changed.
    pub contents: Option<Feed>,
}

/// Why a feed could not be read. The errors inside contain its address, which may be a secret.
pub enum FeedFailure {
    /// A request failed.
    Request(Error),
    /// The response is neither a feed nor a web page, or is damaged.
    Unreadable(LayoutError),
    /// The address is a web page, and no feed was found for it.
    NoFeed,
}

enum Fetched {
    Feed(FeedResponse),
    /// A web page's address after redirects, and the feed that it names.
    Page(Url, Option<Url>),
}

/// Reads a feed, with a conditional request if it was read before.
pub async fn read_followed_feed(gate: &Gate, request: &FeedRequest) -> Result<FeedResponse, FeedFailure> {
    let mut known_failure = None;
    if let Some(feed) = &request.feed {
        match fetch(gate, request, feed, request.validators.clone()).await {
            Ok(Fetched::Feed(response)) => return Ok(response),
            Ok(Fetched::Page(..)) => known_failure = Some(FeedFailure::NoFeed),
            Err(FeedFailure::Request(error)) if !error.is_missing() => {
                return Err(FeedFailure::Request(error));
            }
            Err(failure) => known_failure = Some(failure),
        }
    }
    let Some(page) = &request.page else { return Err(known_failure.unwrap_or(FeedFailure::NoFeed)) };
    discover(gate, request, page).await.map_err(|failure| known_failure.unwrap_or(failure))
}

/// Tries the address itself, then the feed that its page names, and then the usual addresses.
async fn discover(gate: &Gate, request: &FeedRequest, address: &Url) -> Result<FeedResponse, FeedFailure> {
    let (page, named) = match fetch(gate, request, address, Validators::default()).await? {
        Fetched::Feed(response) => return Ok(response),
        Fetched::Page(page, named) => (page, named),
    };
    // A page that names a feed is taken at its word. Guessing after a passing fault could settle on another feed.
    let is_guess = named.is_none();
    for candidate in named.map_or_else(|| usual_addresses(&page), |named| vec![named]) {
        match fetch(gate, request, &candidate, Validators::default()).await {
            Ok(Fetched::Feed(response)) => return Ok(FeedResponse { is_discovered: true, ..response }),
            Err(FeedFailure::Request(error)) if is_servers_fault(&error) => {
                return Err(FeedFailure::Request(error));
            }
            Err(failure) if !is_guess => return Err(failure),
            Ok(Fetched::Page(..)) | Err(_) => {}
        }
    }
    Err(FeedFailure::NoFeed)
}

/// Whether an error says nothing about the address, so that guessing further would only add load.
fn is_servers_fault(error: &Error) -> bool {
    error.blocks_host() || matches!(error, Error::Failed { .. } | Error::Status { status: 429 | 500.., .. })
}

/// The usual addresses under the page itself, as for a blog at `/blog`, and then at the root of its site.
fn usual_addresses(page: &Url) -> Vec<Url> {
    let mut folder = page.clone();
    if page.path().rsplit('/').next().is_some_and(|last| !last.is_empty() && !last.contains('.')) {
        folder.set_path(&format!("{}/", page.path()));
    }
    let mut folders = Vec::from_iter([folder.join("."), page.join("/")].into_iter().flatten());
    folders.dedup();
    folders.iter().flat_map(|folder| USUAL_ADDRESSES.map(|name| folder.join(name))).flatten().collect()
}

async fn fetch(
    gate: &Gate,
    request: &FeedRequest,
    url: &Url,
    validators: Validators,
) -> Result<Fetched, FeedFailure> {
    let fetch = Fetch { trusted: request.trusted.clone(), validators, ..Fetch::new(url.clone()) };
    let (page, new_address) = gate.fetch_with_new_address(&fetch).await.map_err(FeedFailure::Request)?;
    let contents = match (!page.is_unchanged()).then(|| read_feed(&page, Audience::Follower)).transpose() {
        Ok(contents) => contents,
        Err(error) => {
            let named = feeds_named(&page).into_iter().next();
            let is_page = named.is_some() || is_web_page(&page);
            return if is_page {
                Ok(Fetched::Page(page.url, named))
            } else {
                Err(FeedFailure::Unreadable(error))
            };
        }
    };
    let validators = page.validators_after(&fetch.validators);
    Ok(Fetched::Feed(FeedResponse {
        feed: new_address.unwrap_or(fetch.url),
        is_discovered: false,
        validators,
        contents,
    }))
}

/// The content type is no guide, because many servers label a feed as HTML.
fn is_web_page(page: &Page) -> bool {
    let start =
        String::from_utf8_lossy(&page.response.body[..page.response.body.len().min(1024)]).to_lowercase();
    ["<!doctype html", "<html", "<head>", "<body"]
        .iter()
        .filter_map(|tag| start.find(tag))
        .min()
        .is_some_and(|at| !["<rss", "<feed", "<rdf"].iter().any(|root| start[..at].contains(root)))
}
