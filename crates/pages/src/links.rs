//! What a page's `<link>` elements name: its feeds and its canonical address.

use dom_query::{Document, NodeRef};
use tagcube_posts::is_web_link;
use url::Url;

use crate::tree;

const FEED_TYPES: [&str; 4] =
    ["application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml"];

/// Feeds are announced with these types too, but so are APIs.
const GENERAL_TYPES: [&str; 3] = ["application/json", "application/xml", "text/xml"];

/// Parts of the addresses of WordPress's API and of oEmbed.
const API_MARKS: [&str; 3] = ["/wp-json", "rest_route=", "oembed"];

/// How the titles of feeds say "comments" in the most common languages.
const COMMENT_WORDS: [&str; 9] = [
    "comments",
    "commentaires",
    "commenti",
    "comentari",
    "comentári",
    "kommentar",
    "комментари",
    "コメント",
    "评论",
];

/// A blog's page names its own feed and a few others. The limit bounds the work on a page of nothing but links.
const MAX_FEEDS: usize = 100;
const MAX_SITE_FEEDS: usize = 5;

/// Each resolved link contains a copy of the base, so a huge base would multiply the memory that a page needs.
const MAX_URL_BYTES: usize = 2048;

struct Feed {
    url: Url,
    is_for_comments: bool,
    has_feed_type: bool,
}

/// Applies a `<base href>` or an `xml:base` to the base `outer`. Returns `None` if the result cannot be used as a
/// base.
pub fn rebased(outer: &Url, written: &str) -> Option<Url> {
    outer.join(written).ok().filter(|base| !base.cannot_be_a_base() && base.as_str().len() <= MAX_URL_BYTES)
}

/// The feeds that the web page at `url` names, starting with the one most likely to be the site's main feed. Feeds of
/// comments come last.
pub fn feeds_named(html: &str, url: &Url) -> Vec<Url> {
    feeds(&tree::parse(html), url).into_iter().map(|feed| feed.url).collect()
}

/// The feeds that are worth following for someone who liked the page.
pub fn site_feeds(document: &Document, url: &Url) -> Vec<Url> {
    let mut kept = Vec::new();
    for feed in feeds(document, url) {
        let is_wanted = feed.has_feed_type && !feed.is_for_comments && !is_about_page(&feed.url, url);
        if is_wanted && kept.len() < MAX_SITE_FEEDS && !kept.contains(&feed.url) {
            kept.push(feed.url);
        }
    }
    kept
}

/// The canonical address. Some sites give their front page as that of every page, which is ignored.
pub fn canonical(document: &Document, url: &Url) -> Option<Url> {
    let links = document.select_single("head link[rel~=canonical i]");
    let is_front_page = |url: &Url| url.path() == "/" && url.query().is_none();
    target(links.nodes().first()?, &base_of(document, url)).filter(|canonical| {
        !is_front_page(canonical) || url.path() == "/" || url.path().starts_with("/index.")
    })
}

fn feeds(document: &Document, url: &Url) -> Vec<Feed> {
    let base = base_of(document, url);
    let feed = |link: &NodeRef| {
        let kind = link.attr("type")?.split(';').next()?.trim().to_ascii_lowercase();
        let url = target(link, &base)?;
        let has_feed_type = FEED_TYPES.contains(&kind.as_str());
        let is_api = API_MARKS.iter().any(|mark| url.as_str().contains(mark));
        let title = link.attr("title").unwrap_or_default().to_lowercase();
        let is_for_comments = url.path().contains("/comments/")
            || url.query().is_some_and(|query| query.contains("feed=comments"))
            || COMMENT_WORDS.iter().any(|word| title.contains(word));
        (has_feed_type || (GENERAL_TYPES.contains(&kind.as_str()) && !is_api)).then_some(Feed {
            url,
            is_for_comments,
            has_feed_type,
        })
    };
    let links = document.select("link[rel~=alternate i], link[rel~=feed i]");
    let mut feeds: Vec<_> = links.nodes().iter().filter_map(feed).take(MAX_FEEDS).collect();
    feeds.sort_by_key(|feed| (feed.is_for_comments, !feed.has_feed_type));
    feeds
}

/// Whether a feed's address repeats the number or the slug of the page, as the feed of one thread or article does.
fn is_about_page(feed: &Url, page: &Url) -> bool {
    fn parts(url: &Url) -> impl Iterator<Item = &str> {
        [url.path(), url.query().unwrap_or_default()]
            .into_iter()
            .flat_map(|text| text.split(['/', '.', '=', '&']))
    }
    let is_number = |part: &str| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_slug = |part: &str| part.matches(['-', '_']).count() >= 2;
    // An earlier slug or number names a section or an author.
    let last = |is_kind: &dyn Fn(&str) -> bool| parts(page).filter(|part| is_kind(part)).last();
    [last(&is_number), last(&is_slug)].into_iter().flatten().any(|own| parts(feed).any(|part| part == own))
}

fn base_of(document: &Document, url: &Url) -> Url {
    let written = document.select_single("base[href]").attr("href");
    written.and_then(|base| rebased(url, &base)).unwrap_or_else(|| url.clone())
}

fn target(link: &NodeRef, base: &Url) -> Option<Url> {
    let written = link.attr("href").filter(|href| !href.trim().is_empty())?;
    rebased(base, written.trim()).filter(|url| is_web_link(url.as_str()))
}
