//! A linkding server's shared bookmarks.

use serde::Deserialize;
use serde_json::Value;
use tagcube_posts::Post;

use crate::document::{Document, LayoutError};
use crate::kind::{Coverage, Settings, SiteKind, Spec};
use crate::markup::html::Css;
use crate::pages::{Listing, PostPage, advanced, paragraphs, tags_in, text, time};

pub struct Linkding;

impl SiteKind for Linkding {
    fn spec(&self) -> Spec {
        Spec {
            name: "linkding",
            listings: &["/bookmarks/shared"],
            profile: "/api/bookmarks/shared/?user={user}&limit=100",
            // For an unknown user, linkding returns everybody's posts, so names are checked against this list
            // first.
            member_list: Some("/bookmarks/shared"),
            coverage: Coverage::Whole,
            template: r#"# linkding. No key is needed: only bookmarks that are marked shared, by users who have turned on public
# sharing, can be seen. Users are those listed on /bookmarks/shared.
#
# Terms: linkding's stock robots.txt forbids everything, and tagcube obeys it. Crawl your own server with
# `own_site = true`, or ask its operator to allow `tagcube` in robots.txt.
[[source]]
name = "linkding"
kind = "linkding"
url = "https://links.example"       # NEEDED: the server's address
delay = "5s"
# own_site = true                   # NEEDED with the stock robots.txt, and only if you run this server
# refresh_after = "1d"              # how soon new and unshared links are seen; the default is 7d
"#,
            ..Spec::default()
        }
    }

    /// Neither the API nor the feed says who owns a bookmark, so names are read from the user filter on the
    /// shared page.
    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let (html, filter) = (page.html()?, Css::fixed("select[name=user]"));
        let Some(list) = filter.first(html.root_element()) else {
            return Err(page.error("has no list of users: a login wall, or not linkding's shared page"));
        };
        // Users who are missing from this list count as gone, so a truncated list must be an error.
        if filter.was_cut_off(&html) {
            return Err(page.cut_off());
        }
        Ok(Listing::of(Css::fixed("option").all(list).filter_map(|option| option.attr("value"))))
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let response: SharedBookmarks = page.json()?;
        if !response.results.is_empty()
            && !response.results.iter().any(|bookmark| bookmark["url"].is_string())
        {
            return Err(page.error("has no `url` in any bookmark: a changed format"));
        }
        let mut read = PostPage::of(response.results.iter().map(post));
        read.total = response.count;
        // The address in `next` is not used. Behind a proxy it names the wrong server, and if it ever lacked the
        // `user` parameter it would lead to everybody's posts.
        read.next = response.next.map(|_| advanced(&page.url, "offset", 0, read.records));
        Ok(read)
    }
}

#[derive(Deserialize)]
struct SharedBookmarks {
    count: Option<u32>,
    next: Option<String>,
    /// Untyped, so that one malformed record does not fail the whole page.
    results: Vec<Value>,
}

fn post(bookmark: &Value) -> Option<Post> {
    // To be safe, an unrecognised value of `shared` hides the post.
    matches!(bookmark["shared"], Value::Null | Value::Bool(true)).then(|| Post {
        link: text(&bookmark["url"]).to_owned(),
        title: text(&bookmark["title"]).to_owned(),
        note: paragraphs([&bookmark["description"], &bookmark["notes"]]),
        tags: tags_in(&bookmark["tag_names"]),
        time: time(text(&bookmark["date_added"])),
        ..Post::default()
    })
}
