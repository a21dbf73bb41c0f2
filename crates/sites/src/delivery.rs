//! Sends a saved link to a manager. The only change that this makes to an existing bookmark is to add tags.

use tagcube_posts::{Post, link_key, tag_key};

use crate::document::PageError;
use crate::manager::{Added, Api};

/// The result of sending a saved link. Each is final, so there is no point in retrying.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A new bookmark was created, with all the tags.
    Created,
    /// The manager already had the link, and its bookmark now has the new tags too.
    Merged,
    /// The manager already has the link in a bookmark that other people can see, so the tags were not added.
    WithoutTags,
    /// The manager treats the link as a duplicate of this different link, and cannot keep both.
    Duplicate(String),
    /// The manager rejected the bookmark, for this reason.
    Refused(String),
}

pub(crate) async fn deliver(api: &Api<'_>, save: &Post) -> Result<Outcome, PageError> {
    let (manager, spec) = (api.manager, api.manager.spec());
    if let Some(limit) = spec.max_link_length.filter(|&limit| save.link.chars().count() > limit) {
        return Ok(Outcome::Refused(format!("the link is longer than its limit of {limit} characters")));
    }
    let save = Post { title: shortened(&save.title, spec.max_title_length), ..save.clone() };
    let bookmark = match manager.add(api, &save).await? {
        Added::New => return Ok(Outcome::Created),
        Added::Untagged(_) if save.tags.is_empty() => return Ok(Outcome::Created),
        Added::Untagged(bookmark) => {
            return manager.add_tags(api, &bookmark, &save.tags).await.map(|()| Outcome::Created);
        }
        Added::Refused(reason) => return Ok(Outcome::Refused(reason)),
        Added::Found(bookmark) => bookmark,
    };
    if !is_same_link(&bookmark.post.link, &save.link) {
        return Ok(Outcome::Duplicate(bookmark.post.link));
    }
    let mut missing = save.tags;
    missing.retain(|tag| bookmark.post.tags.iter().all(|known| tag_key(known, true) != tag_key(tag, true)));
    if missing.is_empty() {
        return Ok(Outcome::Merged);
    } else if manager.is_shared(api, &bookmark.record).await? {
        return Ok(Outcome::WithoutTags);
    }
    manager.add_tags(api, &bookmark, &missing).await.map(|()| Outcome::Merged)
}

/// Compares links by tagcube's rules. Each manager has rules of its own, and some are looser.
pub(crate) fn is_same_link(one: &str, other: &str) -> bool {
    link_key(one, "") == link_key(other, "")
}

/// Cuts a title to `limit` UTF-16 code units. Servers written in JavaScript count those, and a title that fits in
/// code units also fits in characters.
pub(crate) fn shortened(title: &str, limit: Option<usize>) -> String {
    let Some(limit) = limit.filter(|&limit| title.encode_utf16().count() > limit) else {
        return title.to_owned();
    };
    let mut length = 0;
    let start = title.chars().take_while(|character| {
        length += character.len_utf16();
        length < limit
    });
    start.chain(['…']).collect()
}
