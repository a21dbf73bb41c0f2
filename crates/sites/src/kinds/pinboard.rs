//! Pinboard, through its public feeds.

use crate::document::{Document, LayoutError};
use crate::kind::{Coverage, Settings, SiteKind, Spec};
use crate::markup::xml::Element;
use crate::pages::{Listing, PostPage, tags};
use crate::rss;

pub struct Pinboard;

impl SiteKind for Pinboard {
    fn spec(&self) -> Spec {
        Spec {
            name: "pinboard",
            home: Some("https://feeds.pinboard.in"),
            listings: &["/rss/recent/"],
            tag_listing: Some("/rss/t:{tag}/"),
            profile: "/rss/u:{user}/?count=400",
            coverage: Coverage::Window,
            ignores_case: true,
            is_default: true,
            template: r#"# Pinboard, through its public feeds. No key is needed.
#
# A feed shows a user's newest 400 posts at most, so every profile is marked incomplete: it grows with each
# visit. A post that is hidden or deleted is removed only if it is recent enough to be in the feed.
#
# Terms: none on crawling are known; robots.txt is read and obeyed at run time. Pinboard's API asks for
# 3 seconds between calls, so do not go below that. Your own bookmarks come in through an [[account]].
[[source]]
name = "pinboard"
kind = "pinboard"
url = "https://feeds.pinboard.in"
delay = "5s"
users = []                          # known names, scraped before harvested ones
# listings = []                     # crawl `users` only, without harvesting names from recent posts
"#,
            ..Spec::default()
        }
    }

    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let feed = page.xml(&["RDF"])?;
        Ok(Listing::of_posts(
            feed.children("item").map(|item| (item.text_of("dc:creator"), rss::post(item, tags_of(item)))),
        ))
    }

    /// The feed is a single page, with no link to older posts.
    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        rss::posts(page, &page.xml(&["RDF"])?, |item| rss::post(item, tags_of(item)))
    }
}

/// Pinboard puts all tags in one element, separated by spaces.
fn tags_of(item: &Element) -> Vec<String> {
    tags(item.children("dc:subject").flat_map(|subject| subject.text().split_ascii_whitespace()))
}
