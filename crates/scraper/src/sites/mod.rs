//! How each kind of site writes a page of posts.

pub mod bibsonomy;
pub mod feed;
pub mod html;
pub mod linkding;
pub mod shaarli;

use tagcube_posts::Post;
use url::Url;

use crate::Leaf;

/// A page of these entries, of which those that are no bookmark are `None`.
fn leaf(entries: impl Iterator<Item = Option<Post>>) -> Leaf {
    let mut leaf = Leaf::default();
    for entry in entries {
        leaf.records += 1;
        leaf.posts.extend(entry.filter(|post| !post.link.is_empty()));
    }
    leaf
}

/// A post is still worth having without its date.
fn time(text: &str) -> Option<i64> {
    tagcube_posts::parse_time(text, None).ok().flatten()
}

fn tags<T: Into<String>>(tags: impl IntoIterator<Item = T>) -> Vec<String> {
    tags.into_iter().map(Into::into).filter(|tag| !tag.is_empty()).collect()
}

/// `url` with a number in its query raised by `step`. Where the query lacks it, it counts as `first`.
fn advanced(url: &Url, key: &str, first: u32, step: u32) -> Url {
    let now = url.query_pairs().find(|(name, _)| name == key).and_then(|(_, value)| value.parse().ok());
    let mut next = url.clone();
    next.query_pairs_mut()
        .clear()
        .extend_pairs(url.query_pairs().filter(|(name, _)| name != key))
        .append_pair(key, &now.unwrap_or(first).saturating_add(step).to_string());
    next
}
