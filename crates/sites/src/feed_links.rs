//! The links in a feed, whose own path or query may be a secret that no link must repeat.

use url::{Position, Url};

use crate::markup::base::resolve;

/// Makes a feed's links absolute without the use of its path or query.
pub struct FeedLinks<'a> {
    feed: &'a Url,
    /// Stands in for the feed's address: the home page that it names on the same host, or else the host's root.
    pub(crate) home: Url,
}

impl<'a> FeedLinks<'a> {
    /// For the feed at this address.
    pub fn new(feed: &'a Url) -> Self {
        Self { feed, home: feed.join("/").unwrap_or_else(|_| feed.clone()) }
    }

    /// The same, once the feed has named its home page.
    pub fn with_home(self, home: Option<&str>) -> Self {
        let is_usable = |home: &Url| home.host() == self.feed.host() && !self.has_feeds_path(home);
        let home = home.and_then(|home| home.parse().ok()).filter(is_usable);
        Self { home: home.unwrap_or(self.home), ..self }
    }

    /// A link as a whole address. `base` is the `xml:base` in force, if the feed sets one.
    pub fn resolve(&self, base: Option<&Url>, written: &str) -> Option<String> {
        let link = resolve(base.filter(|base| !self.has_feeds_path(base)).unwrap_or(&self.home), written)?;
        // Some feeds give their own address, with a fragment, as the link of an entry.
        let is_feed = |url: &Url| self.has_feeds_path(url) && url.query() == self.feed.query();
        let Some(own) = Url::parse(&link).ok().filter(is_feed) else { return Some(link) };
        let mut home = self.home.clone();
        home.set_fragment(own.fragment());
        Some(home.into())
    }

    fn has_feeds_path(&self, url: &Url) -> bool {
        let [page, feed] =
            [url, self.feed].map(|url| url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/'));
        page == feed
    }
}
