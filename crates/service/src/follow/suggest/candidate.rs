//! A feed that may be suggested.

use tagcube_sites::Subscription;
use tagcube_text::words;
use url::Url;

use super::reader::site_of;
use crate::follow::wanted::parse_address;

/// Sites whose robots.txt is reported to forbid their feeds. Catalogues list many feeds of theirs.
const FORBIDDING_SITES: [&str; 5] =
    ["youtube.com", "reddit.com", "news.google.com", "wikipedia.org", "nitter.net"];

/// A title of only these words, such as "Blog Feed", does not say whose feed it is.
const GENERIC_WORDS: [&str; 11] =
    ["all", "articles", "blog", "english", "feed", "home", "latest", "posts", "rss", "updates", "us"];

pub struct Candidate {
    /// The address of the feed, or of a site that probably has one.
    pub feed: Url,
    /// Empty if it is not known.
    pub title: String,
    /// The site that the feed is of.
    pub site: String,
    pub why: String,
    /// Whether the evidence is so slight that it should only fill up a list.
    pub is_weak: bool,
}

impl Candidate {
    /// A catalogue's feed, unless it cannot be followed.
    pub fn listed(listed: &Subscription, why: String) -> Option<Self> {
        let feed = parse_address(&listed.address).ok()?;
        let host = site_of(&feed);
        let is_under =
            |site: &&str| host.strip_suffix(*site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        if FORBIDDING_SITES.iter().any(is_under) {
            return None;
        }
        let site = listed.home.parse().map_or_else(|_| site_of_feed(&feed), |home| site_of(&home));
        let is_generic = |word: &str| GENERIC_WORDS.iter().any(|generic| generic.eq_ignore_ascii_case(word));
        let is_vague = listed.title == listed.folder || words(&listed.title).all(is_generic);
        let title = if is_vague { String::new() } else { listed.title.clone() };
        Some(Self { feed, title, site, why, is_weak: false })
    }
}

/// Publishers often serve their feeds from a host such as `feeds.example.org`.
fn site_of_feed(feed: &Url) -> String {
    let host = site_of(feed);
    let rest = ["feeds.", "feed.", "rss."].iter().find_map(|prefix| host.strip_prefix(prefix));
    rest.filter(|rest| rest.contains('.')).unwrap_or(&host).into()
}
