//! What a bookmark manager has to say about itself, and the API that it is asked through.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tagcube_gate::{Call, Error, Gate, Method, Page, Secret};
use tagcube_posts::{Post, Site};
use url::Url;

use crate::document::{Document, PageError};
use crate::pages::endpoint;

/// More than any person's bookmarks fill. A server that makes pages up for ever passes it.
const MOST_PAGES: usize = 10_000;

/// A service in which someone keeps their own bookmarks.
pub trait Manager: Sync {
    /// All that needs no code.
    fn spec(&self) -> ManagerSpec;

    /// How a token is shown at `now`, in Unix seconds.
    fn secret(&self, token: &str, _now: i64) -> Secret {
        Secret::Header(format!("Bearer {token}"))
    }

    /// A text that changes whenever the bookmarks do, if it has such a thing.
    fn version<'a>(&'a self, _api: &'a Api) -> BoxFuture<'a, Result<Option<String>, PageError>> {
        Box::pin(async { Ok(None) })
    }

    /// Reads all bookmarks into `found`, which keeps those of the earlier pages if one fails.
    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>>;

    /// Adds a private bookmark. If the link is there already it changes nothing, so it is safe to repeat.
    fn add<'a>(&'a self, api: &'a Api, post: &'a Post) -> BoxFuture<'a, Result<Added, PageError>>;

    /// Whether other people may see a bookmark that [`Self::add`] found.
    fn is_shared<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
    ) -> BoxFuture<'a, Result<bool, PageError>>;

    /// Gives such a bookmark more tags, and leaves the rest of it as it is.
    fn add_tags<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
        tags: &'a [String],
    ) -> BoxFuture<'a, Result<(), PageError>>;
}

/// The facts about a manager.
#[derive(Clone, Copy, Debug, Default)]
pub struct ManagerSpec {
    /// In a config.
    pub name: &'static str,
    /// Where its API is, if it is hosted.
    pub home: Option<&'static str>,
    /// Where its user finds the token.
    pub token_help: &'static str,
    /// The time between calls.
    pub delay: Duration,
    /// The least time between two readings of everything.
    pub rest: Duration,
    /// The site whose rules follow its posts.
    pub site: Option<Site>,
    /// The longest title that it takes, in UTF-16 code units, if it has a limit.
    pub longest_title: Option<usize>,
    /// The longest link that it takes, in characters, if it has a limit.
    pub longest_link: Option<usize>,
}

/// A bookmark that a manager has.
pub struct Bookmark {
    pub post: Post,
    /// As the API gave it.
    pub record: Value,
}

impl Bookmark {
    /// `parse` reads a record of the API, which came in `page`.
    pub fn of(
        page: &Document,
        record: &Value,
        parse: impl Fn(&Value) -> Option<Post>,
    ) -> Result<Self, PageError> {
        let post = parse(record).ok_or_else(|| page.error("does not show the bookmark that it has"))?;
        Ok(Self { post, record: record.clone() })
    }

    /// For an API that can only replace all of a bookmark's tags.
    pub fn tags_with(&self, more: &[String]) -> Vec<String> {
        [&self.post.tags, more].concat()
    }
}

/// What came of [`Manager::add`].
pub enum Added {
    /// It has a new bookmark, with all the tags.
    New,
    /// It has a new bookmark, whose tags need a call of their own.
    Untagged(Bookmark),
    /// It has this bookmark, which may lack tags. It may be of a similar link that the manager takes for the same.
    Found(Bookmark),
    /// It understood the request and turned it down, with these words.
    Refused(String),
}

/// What a reading found.
#[derive(Debug, Default)]
pub struct Bookmarks {
    /// Those that are web links.
    pub posts: Vec<Post>,
    /// Whether they are surely all, so that any other has been deleted.
    pub is_complete: bool,
}

/// One person's way to one manager.
pub struct Api<'a> {
    pub gate: &'a Gate,
    pub manager: &'a dyn Manager,
    pub base: &'a Url,
    pub token: &'a str,
}

/// A successful answer.
pub struct Answer {
    pub page: Document,
    pub json: Value,
    pub status: u16,
}

impl Answer {
    fn of(page: Page, statuses: &[u16]) -> Result<Self, PageError> {
        let status = page.response.status;
        if !statuses.contains(&status) {
            return Err(Error::Status { url: page.url.into(), status }.into());
        }
        let page = Document::of(&page)?;
        Ok(Self { json: page.json()?, page, status })
    }
}

impl Api<'_> {
    pub fn url(&self, path: &str, parameters: &[(&str, &str)]) -> Url {
        endpoint(self.base, path, parameters)
    }

    pub async fn get(&self, url: Url) -> Result<Answer, PageError> {
        self.ask(url, None).await
    }

    /// A call that changes nothing, even if it is a POST.
    pub async fn ask(&self, url: Url, body: Option<Value>) -> Result<Answer, PageError> {
        Answer::of(self.call(url, body.map(|body| (Method::Post, body)), false).await?, &[200, 201])
    }

    /// As [`Self::get`], for what may not exist, or not in this version of the manager.
    pub async fn get_if_there(&self, url: Url) -> Result<Option<Answer>, PageError> {
        match self.get(url).await {
            Err(PageError::Gate(Error::Status { status: 400 | 404, .. })) => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// A call that changes something. `None` is for an API that writes with GET.
    pub async fn write(&self, url: Url, body: Option<(Method, Value)>) -> Result<Answer, PageError> {
        Answer::of(self.call(url, body, true).await?, &[200, 201])
    }

    /// A POST to an API that answers a known link with 409 and the bookmark.
    pub async fn post_or_conflict(&self, url: Url, body: Value) -> Result<Answer, PageError> {
        Answer::of(self.call(url, Some((Method::Post, body)), true).await?, &[200, 201, 409])
    }

    async fn call(&self, url: Url, body: Option<(Method, Value)>, writes: bool) -> Result<Page, Error> {
        let secret = self.manager.secret(self.token, self.gate.crawl.now().seconds());
        self.gate
            .call(Call { url, secret, body: body.map(|(method, body)| (method, body.to_string())), writes })
            .await
    }
}

/// Tells whether a list that is paged by position was seen whole. One that changes meanwhile moves a bookmark
/// onto a page that has been read, and then its total changes or an id comes twice.
#[derive(Default)]
pub struct Tally {
    ids: HashSet<String>,
    totals: Vec<Option<u64>>,
}

impl Tally {
    /// Whether the page has anything new.
    pub fn add(&mut self, records: &[Value], id: &str, total: &Value) -> bool {
        let before = self.ids.len();
        self.ids.extend(records.iter().map(|record| record[id].to_string()));
        self.totals.push(total.as_u64());
        self.ids.len() > before && self.totals.len() < MOST_PAGES
    }

    pub fn is_all(&self) -> bool {
        self.totals.iter().all(|&total| total == Some(self.ids.len() as u64))
    }

    /// For a manager whose total comes from a call of its own.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }
}
