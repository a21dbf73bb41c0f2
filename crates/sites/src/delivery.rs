//! Sending a save to a manager, without changing anything that the manager has except by adding tags.

use tagcube_posts::{Post, link_key, tag_key};

use crate::document::PageError;
use crate::manager::{Added, Api};

/// What became of a save. Sending it again would give the same.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The manager has a new bookmark, with all of the save's tags.
    Created,
    /// It had the link already, and has the save's tags now too.
    Merged,
    /// It has the link in a bookmark that others may see, which therefore did not get the save's tags.
    WithoutTags,
    /// It takes the link for this other one that it has, and cannot keep both.
    Twin(String),
    /// It does not take the save, for this reason.
    Refused(String),
}

pub(crate) async fn deliver(api: &Api<'_>, save: &Post) -> Result<Outcome, PageError> {
    let (manager, spec) = (api.manager, api.manager.spec());
    if let Some(longest) = spec.longest_link.filter(|&longest| save.link.chars().count() > longest) {
        return Ok(Outcome::Refused(format!("the link is longer than its limit of {longest} characters")));
    }
    let save = Post { title: shortened(&save.title, spec.longest_title), ..save.clone() };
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
        return Ok(Outcome::Twin(bookmark.post.link));
    }
    let mut missing = save.tags;
    missing.retain(|tag| bookmark.post.tags.iter().all(|known| tag_key(known, true) != tag_key(tag, true)));
    if missing.is_empty() {
        return Ok(Outcome::Merged);
    } else if manager.is_shared(api, &bookmark).await? {
        return Ok(Outcome::WithoutTags);
    }
    manager.add_tags(api, &bookmark, &missing).await.map(|()| Outcome::Merged)
}

/// By tagcube's rules. Each manager has its own, and some are looser.
pub(crate) fn is_same_link(one: &str, other: &str) -> bool {
    link_key(one, "") == link_key(other, "")
}

/// Servers written in JavaScript count UTF-16 code units, and there are never fewer of those than characters.
pub(crate) fn shortened(title: &str, longest: Option<usize>) -> String {
    let Some(longest) = longest.filter(|&longest| title.encode_utf16().count() > longest) else {
        return title.to_owned();
    };
    let mut length = 0;
    let start = title.chars().take_while(|character| {
        length += character.len_utf16();
        length < longest
    });
    start.chain(['…']).collect()
}
