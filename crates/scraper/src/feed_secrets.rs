//! Finds posts in which an earlier release resolved a relative link against the feed's address, and so revealed
//! the feed's path.

use tagcube_posts::Post;
use url::Url;

/// Whether `old` has a link under the feed's folder, and one of the posts `shown` now is the same entry with its
/// link resolved against the correct base.
pub fn is_superseded(old: &Post, shown: &[Post], feed: &Url) -> bool {
    let Some(folder) = feed.join(".").ok().filter(|folder| folder.path() != "/") else { return false };
    let Some(relative) = old.link.strip_prefix(folder.as_str()) else { return false };
    // If the relative link was only a query or a fragment, resolving it also added the feed's file name.
    let file = feed.path().rsplit('/').next().unwrap_or_default();
    let relative =
        relative.strip_prefix(file).filter(|rest| rest.starts_with(['?', '#'])).unwrap_or(relative);
    let is_same_entry = |new: &Post| {
        (&new.title, new.time) == (&old.title, old.time) && new.link.ends_with(&format!("/{relative}"))
    };
    shown.iter().all(|new| new.link != old.link) && shown.iter().any(is_same_entry)
}
