//! BibSonomy's REST API.

use tagcube_gate::{Element, LayoutError, Page};
use tagcube_posts::Post;

use crate::{Leaf, Next};

pub fn read(page: &Page) -> Result<Leaf, LayoutError> {
    let answer = page.xml(&["bibsonomy"])?;
    let Some(posts) = answer.child("posts").filter(|_| answer.attribute("stat") == Some("ok")) else {
        return Err(page.error(format!("has no list of posts. {}", answer.text_of("error")).trim_end()));
    };
    let mut leaf = super::leaf(posts.children("post").map(bookmark));
    // `next` names the server as it knows itself, which need not be how it is reached from here.
    if posts.attribute("next").is_some() && leaf.records > 0 {
        let url =
            super::advanced(&super::advanced(page.url(), "start", 0, leaf.records), "end", 20, leaf.records);
        leaf.next = Some(Next { url, is_guess: true });
    }
    Ok(leaf)
}

/// `None` for a publication, and for what the key's owner may see but the public may not.
fn bookmark(post: &Element) -> Option<Post> {
    let names = |element| post.children(element).filter_map(|child| child.attribute("name"));
    let is_public = names("group").next().is_none() || names("group").any(|group| group == "public");
    let bookmark = post.child("bookmark").filter(|_| is_public)?;
    Some(Post {
        link: bookmark.attribute("url")?.to_owned(),
        title: bookmark.attribute("title").unwrap_or_default().to_owned(),
        note: post.attribute("description").unwrap_or_default().to_owned(),
        tags: super::tags(names("tag")),
        time: post.attribute("postingdate").and_then(super::time),
        ..Post::default()
    })
}
