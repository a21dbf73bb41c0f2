//! The trait that each bookmark manager implements, and the client for its API.

use std::collections::HashSet;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tagcube_gate::{Call, Error, Gate, Method, Secret};
use tagcube_posts::{Post, Site};
use url::Url;

use crate::document::{Document, PageError};
use crate::pages::endpoint;

/// No real account has this many pages of bookmarks. The limit stops a server that invents pages endlessly.
const MAX_PAGES: usize = 10_000;

/// A service in which someone keeps their own bookmarks.
#[async_trait]
pub trait Manager: Sync {
    /// The manager's name, limits and defaults.
    fn spec(&self) -> ManagerSpec;

    /// The credentials to send for `token` at the time `now`, in Unix seconds.
    fn secret(&self, token: &str, _now: i64) -> Secret {
        Secret::Header(format!("Bearer {token}"))
    }

    /// Converts a bookmark record from the server at `base`. Returns `None` if it is not a link to a web page.
    fn parse(&self, record: &Value, base: &Url) -> Option<Post>;

    /// A value that changes whenever the bookmarks do, if the API offers one.
    async fn version(&self, _api: &Api<'_>) -> Result<Option<String>, PageError> {
        Ok(None)
    }

    /// Reads all bookmarks into `found`. If a page fails, `found` keeps the bookmarks of the earlier pages.
    async fn read(&self, api: &Api<'_>, found: &mut Bookmarks) -> Result<(), PageError>;

    /// Adds a private bookmark. If the manager already has the link, nothing changes, so the call is safe to repeat.
    async fn add(&self, api: &Api<'_>, save: &Post) -> Result<Added, PageError>;

    /// Whether other people can see a bookmark that [`Self::add`] found.
    async fn is_shared(&self, api: &Api<'_>, record: &Value) -> Result<bool, PageError>;

    /// Adds tags to a bookmark, and leaves its other fields unchanged.
    async fn add_tags(&self, api: &Api<'_>, bookmark: &Bookmark, tags: &[String]) -> Result<(), PageError>;
}

/// A manager's name, limits and defaults.
#[derive(Clone, Copy, Debug, Default)]
pub struct ManagerSpec {
    /// The value of `kind` in the config.
    pub name: &'static str,
    /// The address of the API, for a hosted service.
    pub home: Option<&'static str>,
    /// Tells the user where to find their API token.
    pub token_help: &'static str,
    /// The time between requests.
    pub delay: Duration,
    /// The minimum time between two downloads of all bookmarks.
    pub min_read_interval: Duration,
    /// The site whose terms of use apply to the synced posts.
    pub site: Option<Site>,
    /// The maximum length of a title in UTF-16 code units, if there is one.
    pub max_title_length: Option<usize>,
    /// The maximum length of a link in characters, if there is one.
    pub max_link_length: Option<usize>,
}

/// A bookmark that exists in a manager.
pub struct Bookmark {
    pub post: Post,
    /// The record as the API returned it.
    pub record: Value,
}

impl Bookmark {
    /// Its present tags followed by `more`, for APIs that can only replace the whole list.
    pub fn tags_with(&self, more: &[String]) -> Vec<String> {
        [&self.post.tags, more].concat()
    }
}

/// The result of [`Manager::add`].
pub enum Added {
    /// A bookmark was created with all its tags.
    New,
    /// A bookmark was created, but its tags need a separate request.
    Untagged(Bookmark),
    /// This bookmark already existed. Its link may be a similar one that the manager treats as the same.
    Found(Bookmark),
    /// The manager rejected the bookmark, for this reason.
    Refused(String),
}

/// The bookmarks that were read from a manager.
#[derive(Debug, Default)]
pub struct Bookmarks {
    /// The bookmarks that link to web pages.
    pub posts: Vec<Post>,
    /// Whether the list is known to be complete, so that a missing bookmark must have been deleted.
    pub is_complete: bool,
}

/// A client for one account's API. Its paths are relative to `base`.
pub struct Api<'a> {
    pub gate: &'a Gate,
    pub manager: &'a dyn Manager,
    pub base: &'a Url,
    pub token: &'a str,
}

/// A successful response.
pub struct ApiResponse {
    pub page: Document,
    pub json: Value,
    pub status: u16,
}

type Query<'a> = &'a [(&'a str, &'a str)];

const SUCCESS: &[u16] = &[200, 201];

impl Api<'_> {
    pub fn url(&self, path: &str, query: Query) -> Url {
        endpoint(self.base, path, query)
    }

    pub async fn get(&self, path: &str, query: Query<'_>) -> Result<ApiResponse, PageError> {
        self.call(self.url(path, query), None, false, SUCCESS).await
    }

    /// Like [`Self::get`], but returns `None` if the resource does not exist or this version lacks the endpoint.
    pub async fn try_get(&self, path: &str, query: Query<'_>) -> Result<Option<ApiResponse>, PageError> {
        match self.get(path, query).await {
            Err(PageError::Gate(Error::Status { status: 400 | 404, .. })) => Ok(None),
            response => response.map(Some),
        }
    }

    /// Adds one page of bookmarks to `found`, and returns the whole response. `field` and `key` are as for
    /// [`Document::records`].
    pub async fn read_page(
        &self,
        url: &Url,
        (field, key): (&str, &str),
        found: &mut Bookmarks,
    ) -> Result<Value, PageError> {
        let ApiResponse { page, json, .. } = self.call(url.clone(), None, false, SUCCESS).await?;
        let records = page.records(&json, field, key)?;
        found.posts.extend(records.iter().filter_map(|record| self.manager.parse(record, self.base)));
        Ok(json)
    }

    /// A POST that changes nothing, and may therefore be retried.
    pub async fn search(&self, path: &str, body: Value) -> Result<ApiResponse, PageError> {
        self.call(self.url(path, &[]), Some((Method::POST, body)), false, SUCCESS).await
    }

    /// A request that changes something.
    pub async fn write(&self, method: Method, path: &str, body: Value) -> Result<ApiResponse, PageError> {
        self.call(self.url(path, &[]), Some((method, body)), true, SUCCESS).await
    }

    /// Sends any request. `writes` is as in [`Call`], and a status that is not in `accepted` is an error.
    pub async fn call(
        &self,
        url: Url,
        body: Option<(Method, Value)>,
        writes: bool,
        accepted: &[u16],
    ) -> Result<ApiResponse, PageError> {
        let secret = self.manager.secret(self.token, self.gate.crawl.now().seconds());
        let body = body.map(|(method, body)| (method, body.to_string()));
        let page = self.gate.call(Call { url, secret, body, writes }).await?;
        let status = page.response.status;
        if !accepted.contains(&status) {
            return Err(Error::Status { url: page.url.into(), status }.into());
        }
        let page = Document::of(&page)?;
        Ok(ApiResponse { json: page.json()?, page, status })
    }

    /// The bookmark at a JSON `pointer` in a response.
    pub fn bookmark(&self, response: &ApiResponse, pointer: &str) -> Result<Bookmark, PageError> {
        let record = response.json.pointer(pointer).cloned().unwrap_or_default();
        let post = self.manager.parse(&record, self.base);
        Ok(Bookmark {
            post: post.ok_or_else(|| response.page.error("does not contain the bookmark"))?,
            record,
        })
    }
}

/// Checks that paging by offset saw every record. If the list changes between two requests, a record can move onto a
/// page that was already read. The reported total then changes, or an id appears twice.
#[derive(Default)]
pub struct PagingCheck {
    pub ids: HashSet<String>,
    totals: Vec<Option<u64>>,
}

impl PagingCheck {
    /// Records a page, and returns whether to read another: this one had a new id, and the page limit is not reached.
    pub fn add(&mut self, records: &[Value], id: &str, total: &Value) -> bool {
        let before = self.ids.len();
        self.ids.extend(records.iter().map(|record| record[id].to_string()));
        self.totals.push(total.as_u64());
        self.ids.len() > before && self.totals.len() < MAX_PAGES
    }

    /// Whether the total on every page equals the number of distinct records seen.
    pub fn is_complete(&self) -> bool {
        self.totals.iter().all(|&total| total == Some(self.ids.len() as u64))
    }
}
