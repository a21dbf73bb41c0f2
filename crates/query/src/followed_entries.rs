//! The entries of a person's followed feeds, as their inbox needs them. They are not in the index.

use std::collections::{HashMap, HashSet};

use tagcube_posts::{host_of, link_key, without_fragment};
use tagcube_recommender::{EntryState, FollowedEntry};
use tagcube_store::{FeedEntry, FollowId, Person, Shown, Snapshot};

use crate::error::Error;

/// Some entries of one person's feeds, and what the person has done with them.
#[derive(Default)]
pub struct FollowedEntries {
    /// The newest first.
    entries: Vec<FeedEntry>,
    /// The position of each entry in `entries`.
    positions: HashMap<(FollowId, String), usize>,
    /// Each feed's position among the person's follows, and the name to show for it.
    feeds: HashMap<FollowId, (u32, String)>,
    /// The [`page_key`]s of the links that the person has dismissed, and of those that they have bookmarked.
    dismissed: HashSet<String>,
    bookmarked: HashSet<String>,
}

/// A key that is equal for all spellings and fragments of a web page.
pub(crate) fn page_key(link: &str) -> String {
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
        for (follow, position) in snapshot.follows(person)?.into_iter().zip(0..) {
            // Never the whole address, which may be a secret: a reason also goes to the person's feed reader.
            let host = || host_of(follow.best_address()).unwrap_or_default().to_string();
            let name = if follow.title.is_empty() { host() } else { follow.title.clone() };
            loaded.feeds.insert(follow.id, (position, name));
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

    /// The entry at a position of [`Self::for_ranker`].
    pub fn nth(&self, position: usize) -> Option<&FeedEntry> {
        self.entries.get(position)
    }

    /// All entries, each with what has happened to it. A page that is in several feeds counts as new in only one.
    pub fn for_ranker(&self, shown: &[Shown], is_muted: impl Fn(&FeedEntry) -> bool) -> Vec<FollowedEntry> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let mut seen: HashSet<String> = shown.iter().map(|shown| shown.link.page_key()).collect();
        let convert = |entry: &FeedEntry| {
            let state = match page_key(&entry.link) {
                key if self.dismissed.contains(&key) => EntryState::Dismissed,
                key if self.bookmarked.contains(&key) => EntryState::Saved,
                key => {
                    if !is_muted(entry) && seen.insert(key) {
                        EntryState::New
                    } else {
                        EntryState::Seen
                    }
                }
            };
            let (feed, feed_title) = self.feeds.get(&entry.follow).cloned().unwrap_or_default();
            let (link, title) = (entry.link.clone(), entry.title.clone());
            FollowedEntry { link, title, time: entry.time, feed, feed_title, state }
        };
        self.entries.iter().map(convert).collect()
    }

    pub fn is_dismissed(&self, link: &str) -> bool {
        self.dismissed.contains(&page_key(link))
    }

    pub fn is_bookmarked(&self, link: &str) -> bool {
        self.bookmarked.contains(&page_key(link))
    }
}
