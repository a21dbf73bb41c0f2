//! A person's follows, as they are listed. The caller must have checked that the viewer may act for the person.

use serde::Serialize;
use tagcube_store::{Follow, Person};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::rows::Time;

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
    /// A person's follows, in the order added.
    pub fn follows(&self, person: &Person) -> Result<Vec<Follow>, Error> {
        Ok(self.read(|snapshot| Ok(snapshot.follows(person)?))?.unwrap_or_default())
    }
}
