//! Reads RSS, Atom and JSON feeds, and finds the feeds that a web page names.
//!
//! The feed parsers on crates.io fail or lose entries on a stray `<`, `&` or `<br>`, which real feeds have. They also
//! resolve relative links in ways that repeat a feed's secret address. So this module reads the fields from our own
//! lenient XML tree.

mod aggregator;
mod entry;
mod json;
mod links;
mod posts;
mod text;
mod xml;

use tagcube_gate::Page;
use tagcube_posts::Post;
use url::Url;

use self::entry::{Channel, Entry};
pub use self::links::{Audience, FeedLinks};
use self::posts::posts_of;
use crate::document::{Document, LayoutError};
use crate::pages::is_importable;

/// The contents of a feed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Feed {
    /// Plain text. Empty if the feed has no title.
    pub title: String,
    /// The address of the site that the feed belongs to.
    pub home: Option<String>,
    /// A post for each entry that has a web address, in the feed's order.
    pub posts: Vec<Post>,
    /// The number of entries, including those that gave no post.
    pub records: u32,
}

/// Parses an RSS, Atom or JSON feed. If `page` is a web page, this fails, and [`feeds_named`] gives its feeds.
pub fn read_feed(page: &Page, audience: Audience) -> Result<Feed, LayoutError> {
    read(&Document::of(page)?, audience)
}

/// The feeds that a web page names, with the one most likely to be the site's main feed first.
pub fn feeds_named(page: &Page) -> Vec<Url> {
    Document::of(page).map(|page| tagcube_pages::feeds_named(&page.text, &page.url)).unwrap_or_default()
}

pub(crate) fn read(page: &Document, audience: Audience) -> Result<Feed, LayoutError> {
    let resolver = FeedLinks::new(&page.url, audience);
    let is_json = page.text.trim_start().starts_with(['{', '[']);
    let Channel { title, home, entries } =
        if is_json { json::read(page, resolver)? } else { xml::read(page, resolver)? };
    let records = u32::try_from(entries.len()).unwrap_or(u32::MAX);
    if records > 0 && !entries.iter().any(Entry::has_link) {
        return Err(page.error("has no link in any entry"));
    }
    let mut posts = posts_of(entries, &page.url, home.as_deref(), audience);
    posts.retain(is_importable);
    Ok(Feed { title, home, posts, records })
}
