//! Hatena Bookmark.

use serde_json::Value;
use tagcube_posts::{Post, Story};

use crate::document::{Document, LayoutError};
use crate::kind::{Settings, SiteKind, Spec};
use crate::markup::xml::Element;
use crate::pages::{Listing, PostPage, advanced, items, tags, text};
use crate::rss;

/// The number of posts on a full page.
const PAGE_SIZE: u32 = 20;

pub struct Hatena;

impl SiteKind for Hatena {
    fn spec(&self) -> Spec {
        Spec {
            name: "hatena",
            home: Some("https://b.hatena.ne.jp"),
            listings: &["/hotentry/all.rss", "/hotentry/it.rss"],
            tag_listing: Some("/q/{tag}?target=tag&mode=rss&sort=recent"),
            // Hatena's robots.txt forbids the lighter endpoint, /entry/jsonlite/.
            link_listing: Some("/entry/json/?url={link}"),
            profile: "/{user}/bookmark.rss",
            // For a name with other characters, Hatena returns its front page.
            name_punctuation: Some("-_"),
            template: r#"# Hatena Bookmark. No key is needed.
#
# Terms: read https://developer.hatena.ne.jp/license/ first. They are reported to forbid commercial or
# promotional use, and passing the data on to others: keep what you collect to yourself.
# robots.txt is reported to ask for 5 seconds between requests. A page holds 20 bookmarks, so 10,000 take
# about 42 minutes.
#
# The feeds of popular links contain no user names, so a harvest asks /entry/json/ who saved each link.
# robots.txt is reported to allow that endpoint but to forbid the similar /entry/jsonlite/, so the site may
# not welcome these requests. To avoid them, list people in `users` and set `listings = []`.
[[source]]
name = "hatena"
kind = "hatena"
url = "https://b.hatena.ne.jp"
delay = "5s"
users = []                          # known names, scraped before harvested ones
# Other categories are general, social, economics, life, knowledge, fun, entertainment and game; /entrylist/ has new links.
listings = ["/hotentry/all.rss", "/hotentry/it.rss"]
"#,
            ..Spec::default()
        }
    }

    /// Hatena's feeds list links, but not users. The users who saved a link are in a separate JSON document.
    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        if page.is_markup() {
            let links =
                page.xml(&["RDF"])?.children("item").filter_map(|item| item.link_of("link")).collect();
            return Ok(Listing { links, ..Listing::default() });
        }
        // The response is `null` for a link that nobody has saved, and a page's owner can have `bookmarks`
        // hidden.
        let entry: Value = page.json()?;
        Ok(Listing::of(items(&entry["bookmarks"]).iter().map(|bookmark| text(&bookmark["user"]))))
    }

    /// Each tag has its own element. The feed does not say whether there is a next page.
    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let feed = page.xml(&["RDF"])?;
        let mut read = rss::posts(page, &feed, bookmark)?;
        read.total = feed.child("channel").and_then(|channel| total(channel.text_of("description")));
        // A page can be short because private posts were left out, so a short page need not be the last.
        let is_everything = read.records < PAGE_SIZE && read.total == Some(read.records);
        if read.records > 0 && !is_everything {
            (read.next, read.is_next_guessed) = (Some(advanced(&page.url, "page", 1, 1)), true);
        }
        Ok(read)
    }
}

/// A link's points are the number of people who have bookmarked it, and its discussion is the page of their comments.
fn bookmark(item: &Element) -> Option<Post> {
    let post = rss::post(item, tags(item.children("dc:subject").map(Element::text)))?;
    let points = item.text_of("hatena:bookmarkcount").parse().ok();
    let discussion = points.and_then(|_| entry_page(&post.link));
    Some(Post { story: Story::new(points, None, discussion.as_deref()), ..post })
}

fn entry_page(link: &str) -> Option<String> {
    let secure = link.strip_prefix("https://").map(|rest| ("s/", rest));
    let (marker, rest) = secure.or_else(|| Some(("", link.strip_prefix("http://")?)))?;
    Some(format!("https://b.hatena.ne.jp/entry/{marker}{}", rest.replace('#', "%23")))
}

/// The number that a channel's description ends with, such as `(46,216)`.
fn total(description: &str) -> Option<u32> {
    description.strip_suffix(')')?.rsplit_once('(')?.1.replace(',', "").parse().ok()
}
