//! The entries of a person's followed feeds, as their inbox needs them. They are not in the index.

use std::collections::{HashMap, HashSet};

use tagcube_posts::{clipped, host_of, link_key, without_fragment};
use tagcube_store::{FeedEntry, FollowId, Person, Shown, Snapshot};

use crate::error::Error;

/// An entry can be drawn for this many seconds after it was published. That is long enough for a monthly blog which
/// has just been followed to have one.
pub const CANDIDATE_AGE: i64 = 45 * 86_400;

/// The number of characters to which a reason truncates a feed's title.
const TITLE_IN_REASON: usize = 60;

/// Some entries of one person's feeds, and what the person has done with them.
#[derive(Default)]
pub struct FollowedEntries {
    /// The newest first.
    entries: Vec<FeedEntry>,
    /// The position of each entry in `entries`.
    positions: HashMap<(FollowId, String), usize>,
    /// The name to show for each feed.
    names: HashMap<FollowId, String>,
    /// The [`page_key`]s of the links that the person has dismissed, and of those that they have bookmarked.
    dismissed: HashSet<String>,
    bookmarked: HashSet<String>,
}

/// A key that is equal for all spellings and fragments of a web page.
pub fn page_key(link: &str) -> String {
    link_key(without_fragment(link), "")
}

impl FollowedEntries {
    /// Loads the entries that the person has been shown, and those published at `since` or later.
    pub fn load(snapshot: &Snapshot, person: &Person, since: i64) -> Result<Self, Error> {
        let entries = snapshot.feed_entries(person, since)?;
        if entries.is_empty() {
            return Ok(Self::default());
        }
        let mut loaded = Self::default();
        for follow in snapshot.follows(person)? {
            // Never the whole address, which may be a secret: a reason also goes to the person's feed reader.
            let host = || host_of(follow.best_address()).unwrap_or_default().to_string();
            let name =
                if follow.title.is_empty() { host() } else { clipped(&follow.title, TITLE_IN_REASON).into() };
            loaded.names.insert(follow.id, name);
        }
        for account in &person.accounts {
            loaded.bookmarked.extend(snapshot.own_posts(account.id)?.iter().map(|post| page_key(&post.link)));
        }
        loaded.dismissed.extend(snapshot.feedback(person)?.dismissals.iter().map(|one| one.link.page_key()));
        loaded
            .positions
            .extend(entries.iter().zip(0..).map(|(entry, at)| ((entry.follow, entry.link.clone()), at)));
        Ok(Self { entries, ..loaded })
    }

    /// The entry that a shown link came from. `None` if it came from the index, or its feed is no longer followed.
    pub fn entry_of(&self, shown: &Shown) -> Option<&FeedEntry> {
        self.entries.get(*self.positions.get(&(shown.follow?, shown.link.link.clone()))?)
    }

    /// The name of an entry's feed.
    pub fn feed_name(&self, entry: &FeedEntry) -> &str {
        self.names.get(&entry.follow).map_or("", String::as_str)
    }

    pub fn is_dismissed(&self, link: &str) -> bool {
        self.dismissed.contains(&page_key(link))
    }

    pub fn is_bookmarked(&self, link: &str) -> bool {
        self.bookmarked.contains(&page_key(link))
    }
}
