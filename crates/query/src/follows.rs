//! A person's follows, as they are listed. The caller must have checked that the viewer may act for the person.

use std::collections::HashMap;

use serde::Serialize;
use tagcube_posts::link_key;
use tagcube_recommender::OLDEST_ENTRY_AGE;
use tagcube_store::{FeedEntry, Follow, Person};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::rows::Time;
use crate::view::View;

/// One followed feed.
#[derive(Default, Serialize)]
pub struct FollowRow {
    /// The feed's address, or the address that was given if no feed has been found.
    pub feed: String,
    /// Empty if it is not known.
    pub title: String,
    /// `new`, `ok`, `unreachable`, `dead`, `no feed` or `forbidden`.
    pub state: &'static str,
    /// The time of the newest entry.
    pub last_new: Option<Time>,
}

impl From<&Follow> for FollowRow {
    fn from(follow: &Follow) -> Self {
        let (feed, title) = (follow.best_address().into(), follow.title.clone());
        Self { feed, title, state: follow.state.name(), last_new: follow.last_new.map(Time) }
    }
}

impl DataFolder {
    /// The entries of a person's feeds that are recent enough to be drawn, and those that they have been shown.
    pub fn followed_entries(&self, person: &Person, now: i64) -> Result<Vec<FeedEntry>, Error> {
        let since = now.saturating_sub(OLDEST_ENTRY_AGE);
        Ok(self.read(|snapshot| Ok(snapshot.feed_entries(person, since)?))?.unwrap_or_default())
    }

    /// A person's follows, in the order added.
    pub fn follows(&self, person: &Person) -> Result<Vec<Follow>, Error> {
        Ok(self.read(|snapshot| Ok(snapshot.follows(person)?))?.unwrap_or_default())
    }
}

impl View {
    /// A function that gives the title of a link for this person: that of an entry of their feeds, or else the index's.
    pub fn titles_for(&self, person: &Person) -> Result<impl Fn(&str) -> String, Error> {
        let entries = self.folder().followed_entries(person, self.now)?.into_iter();
        let titled = entries.filter(|entry| !entry.title.is_empty());
        let titles: HashMap<String, String> =
            titled.map(|entry| (link_key(&entry.link, ""), entry.title)).collect();
        Ok(move |link: &str| {
            titles.get(&link_key(link, "")).map_or(self.title_of(link), String::as_str).to_owned()
        })
    }
}
