//! RSS 1.0, the format of del.icio.us's feeds and of the sites that followed it.

use tagcube_posts::Post;

use crate::document::{Document, LayoutError};
use crate::markup::xml::Element;
use crate::pages::{PostPage, time};

/// Parses the items of `feed`. The caller converts each to a post, usually with [`post`], because sites write tags
/// differently.
pub fn posts(
    page: &Document,
    feed: &Element,
    to_post: impl Fn(&Element) -> Option<Post>,
) -> Result<PostPage, LayoutError> {
    let read = PostPage::of(feed.children("item").map(to_post));
    if read.records > 0 && read.posts.is_empty() {
        return Err(page.error("has no <link> in any <item>: a changed format"));
    }
    Ok(read)
}

pub fn post(item: &Element, tags: Vec<String>) -> Option<Post> {
    Some(Post {
        // `rdf:about` is not used, because it may be the bookmark's own page.
        link: item.link_of("link")?,
        title: item.text_of("title").to_owned(),
        note: item.text_of("description").to_owned(),
        tags,
        time: time(item.text_of("dc:date")),
        ..Post::default()
    })
}
