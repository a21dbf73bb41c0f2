//! Resolves the links in a feed. The path or query of the feed's address may be a secret, so no link that becomes
//! public may repeat them.

use tagcube_posts::is_web_link;
use url::{Position, Url};

use crate::markup::base::resolve;

/// Who will see a feed's entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Anyone, so the links must not give away the feed's address.
    Public,
    /// Only someone who knows the feed's address already.
    Follower,
}

/// Makes a feed's links absolute.
pub struct FeedLinks<'a> {
    feed: &'a Url,
    audience: Audience,
    /// The feed's home page if that is on the same host, or else the root of the host.
    home: Url,
}

impl<'a> FeedLinks<'a> {
    /// A resolver for the feed at this address.
    pub fn new(feed: &'a Url, audience: Audience) -> Self {
        Self { feed, audience, home: feed.join("/").unwrap_or_else(|_| feed.clone()) }
    }

    /// The base for relative links where the feed sets no `xml:base`.
    pub(crate) fn base(&self) -> &Url {
        match self.audience {
            Audience::Public => &self.home,
            Audience::Follower => self.feed,
        }
    }

    /// Uses the home page that the feed declares as the base, if it is safe to.
    pub fn with_home(self, home: Option<&str>) -> Self {
        let is_usable = |home: &Url| home.host() == self.feed.host() && !self.has_feeds_path(home);
        let home = home.and_then(|home| home.parse().ok()).filter(is_usable);
        Self { home: home.unwrap_or(self.home), ..self }
    }

    /// Makes a link absolute. `base` is the `xml:base` in force, if the feed sets one.
    pub fn resolve(&self, base: Option<&Url>, written: &str) -> Option<String> {
        let is_safe = |base: &&Url| self.audience == Audience::Follower || !self.has_feeds_path(base);
        let link = resolve(base.filter(is_safe).unwrap_or(self.base()), written)?;
        // Some feeds give their own address, with a fragment, as the link of an entry.
        let is_feed = |url: &Url| self.has_feeds_path(url) && url.query() == self.feed.query();
        let Some(own) = Url::parse(&link).ok().filter(is_feed) else { return Some(link) };
        let mut home = self.home.clone();
        home.set_fragment(own.fragment());
        Some(home.into())
    }

    /// An entry's id as a link, if it is a web address. Other ids, such as `42`, are not relative links.
    pub(crate) fn permalink(&self, id: &str) -> Option<String> {
        self.resolve(None, id).filter(|_| is_web_link(id.trim()))
    }

    fn has_feeds_path(&self, url: &Url) -> bool {
        let [page, feed] =
            [url, self.feed].map(|url| url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/'));
        page == feed
    }
}

/// Whether `link` repeats a part of the feed's address that may be a secret. Private feeds often build their ids and
/// the addresses of their enclosures from their own address.
pub fn repeats_secret(link: &str, feed: &Url) -> bool {
    let is_token = |segment: &&str| segment.len() >= 16 && segment.contains(|c: char| c.is_ascii_digit());
    let segments = feed.path().split(['/', '.']).filter(is_token);
    let values = feed.query().unwrap_or_default().split('&').filter_map(|pair| pair.rsplit('=').next());
    let whole = &feed[Position::BeforeHost..Position::AfterQuery];
    let has_path_or_query = feed.path() != "/" || feed.query().is_some();
    (has_path_or_query && link.contains(whole))
        || segments.chain(values.filter(|value| value.len() >= 8)).any(|secret| link.contains(secret))
}
