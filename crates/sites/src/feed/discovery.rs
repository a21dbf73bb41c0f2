//! Finds the feeds that a web page names in its `<link>` elements.

use scraper::ElementRef;
use tagcube_gate::Page;
use tagcube_posts::is_web_link;
use url::Url;

use crate::document::Document;
use crate::markup::html::Css;

const FEED_TYPES: [&str; 4] =
    ["application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml"];

/// Feeds are announced with these types too, but so are APIs.
const GENERAL_TYPES: [&str; 3] = ["application/json", "application/xml", "text/xml"];

/// Parts of the addresses of WordPress's API and of oEmbed.
const API_MARKS: [&str; 3] = ["/wp-json", "rest_route=", "oembed"];

/// A blog's page names its own feed and a few others. The limit bounds the work on a page of nothing but links.
const MAX_FEEDS: usize = 100;

/// The feeds that a web page names, starting with the one most likely to be the site's main feed. Feeds of comments
/// come last.
pub fn feeds_named(page: &Page) -> Vec<Url> {
    Document::of(page).map(|page| feeds_named_in(&page)).unwrap_or_default()
}

pub fn feeds_named_in(page: &Document) -> Vec<Url> {
    let Ok(html) = page.html() else { return Vec::new() };
    let base = page.base_of(&html);
    let feed = |link: ElementRef| {
        let written = link.attr("href").map(str::trim).filter(|href| !href.is_empty())?;
        let url = base.join(written).ok().filter(|url| is_web_link(url.as_str()))?;
        let kind = link.attr("type")?.split(';').next()?.trim().to_ascii_lowercase();
        let has_feed_type = FEED_TYPES.contains(&kind.as_str());
        let is_api = API_MARKS.iter().any(|mark| url.as_str().contains(mark));
        let is_for_comments = url.path().contains("/comments/")
            || link.attr("title").is_some_and(|title| title.to_lowercase().contains("comments"));
        (has_feed_type || (GENERAL_TYPES.contains(&kind.as_str()) && !is_api))
            .then_some(((is_for_comments, !has_feed_type), url))
    };
    let links = Css::fixed("link[rel~=alternate i], link[rel~=feed i]");
    let mut feeds: Vec<_> = links.all(html.root_element()).filter_map(feed).take(MAX_FEEDS).collect();
    feeds.sort_by_key(|(order, _)| *order);
    feeds.into_iter().map(|(_, url)| url).collect()
}
