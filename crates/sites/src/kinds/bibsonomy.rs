//! BibSonomy, through its REST API.

use tagcube_posts::Post;

use crate::document::{Document, LayoutError};
use crate::kind::{Settings, SiteKind, Spec};
use crate::markup::xml::Element;
use crate::pages::{Listing, PostPage, advanced, tags, time};

pub struct Bibsonomy;

impl SiteKind for Bibsonomy {
    fn spec(&self) -> Spec {
        Spec {
            name: "bibsonomy",
            home: Some("https://www.bibsonomy.org"),
            listings: &[
                "/api/posts/added?resourcetype=bookmark&start=0&end=100",
                "/api/posts/popular?resourcetype=bookmark&start=0&end=100",
            ],
            tag_listing: Some("/api/posts?resourcetype=bookmark&tags={tag}&start=0&end=100"),
            link_listing: Some("/api/posts?resourcetype=bookmark&resource={md5}&start=0&end=100"),
            profile: "/api/users/{user}/posts?resourcetype=bookmark&start=0&end=1000",
            ignores_case: true,
            login: Some(["BIBSONOMY_USER", "BIBSONOMY_API_KEY"]),
            template: r#"# BibSonomy, through its REST API. Only public bookmarks are kept, and no publications.
#
# NEEDED: an account, and the API key from its settings page, in two environment variables:
#     export BIBSONOMY_USER=yourname BIBSONOMY_API_KEY=yourkey
# They are sent to `url` only, and are never logged or recorded.
#
# Terms: the API is documented for programs, and its robots.txt does not forbid it. No terms on crawling
# and no rate limit are known; ask its operators before a large crawl, or before you publish the data.
[[source]]
name = "bibsonomy"
kind = "bibsonomy"
url = "https://www.bibsonomy.org"
delay = "5s"
users = []                          # known names, scraped before harvested ones
user_env = "BIBSONOMY_USER"         # the names of the variables, never the key itself
key_env = "BIBSONOMY_API_KEY"
# listings = []                     # crawl `users` only, without harvesting names from new and popular posts
"#,
            ..Spec::default()
        }
    }

    /// Lists of posts and lists of users both use the `<user>` element, so one parser reads both.
    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let root = page.xml(&["bibsonomy"])?;
        if root.attribute("stat") != Some("ok") {
            return Err(page.error(format!("reports an error: {}", root.text_of("error"))));
        }
        let owned =
            |post: &Element| Some((post.child("user")?.attribute("name")?.to_owned(), bookmark(post)?));
        let posts = root.descendants("post").into_iter().filter_map(owned).collect();
        let names = root.descendants("user").into_iter().filter_map(|user| user.attribute("name"));
        Ok(Listing { posts, ..Listing::of(names) })
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let root = page.xml(&["bibsonomy"])?;
        let Some(posts) = root.child("posts").filter(|_| root.attribute("stat") == Some("ok")) else {
            return Err(page.error(format!("has no list of posts. {}", root.text_of("error")).trim_end()));
        };
        let mut read = PostPage::of(posts.children("post").map(bookmark));
        // The address in `next` is not used, because behind a proxy it may name the wrong server.
        if posts.attribute("next").is_some() && read.records > 0 {
            let url = advanced(&advanced(&page.url, "start", 0, read.records), "end", 20, read.records);
            (read.next, read.is_next_guessed) = (Some(url), true);
        }
        Ok(read)
    }
}

/// Returns `None` for a publication, and for a bookmark that the API key can see but the public cannot.
fn bookmark(post: &Element) -> Option<Post> {
    let names = |element| post.children(element).filter_map(|child| child.attribute("name"));
    let is_public = names("group").next().is_none() || names("group").any(|group| group == "public");
    let bookmark = post.child("bookmark").filter(|_| is_public)?;
    Some(Post {
        link: bookmark.attribute("url")?.to_owned(),
        title: bookmark.attribute("title").unwrap_or_default().to_owned(),
        note: post.attribute("description").unwrap_or_default().to_owned(),
        tags: tags(names("tag")),
        time: post.attribute("postingdate").and_then(time),
        ..Post::default()
    })
}
