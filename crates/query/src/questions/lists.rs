//! Lists that are the same for every viewer: top tags and users, and the statistics.

use serde::Deserialize;
use tagcube_evaluation::stats::Stats;

use crate::error::Error;
use crate::leaders::greatest;
use crate::rows::{TagRow, UserRow};
use crate::view::{Question, View};

/// How many of the most common tags are kept for the home page to choose from.
const MAX_LISTED: usize = 1000;

#[derive(Deserialize)]
pub struct Statistics {}

impl Question for Statistics {
    type Answer<'a> = &'a Stats;

    fn answer<'a>(&self, view: &'a View) -> Result<&'a Stats, Error> {
        Ok(view.dataset.caches.stats.get_or_init(|| Stats::of(view.cube())))
    }
}

impl View {
    /// The tags that most people use.
    pub fn common_tags(&self) -> impl Iterator<Item = TagRow<'_>> {
        let cube = self.cube();
        let find = || greatest(cube.tags().map(|tag| (cube.popularity(tag), tag)), MAX_LISTED);
        self.dataset.caches.common_tags.get_or_init(find).iter().map(|&tag| self.tag_row(tag))
    }

    /// The people with the most posts.
    pub fn active_users(&self, n: usize) -> impl Iterator<Item = UserRow<'_>> {
        let sizes = self.cube().users().map(|user| (self.cube().links_of(user).len(), user));
        greatest(sizes, n).into_iter().map(|user| self.user_row(user))
    }

    /// The person who shares the most links with others, for use as an example in messages.
    pub fn best_connected_user(&self) -> Option<&str> {
        let cube = self.cube();
        let shared = |user| cube.links_of(user).iter().filter(|&&link| cube.savers(link).len() > 1).count();
        greatest(cube.users().map(|user| (shared(user), user)), 1).pop().map(|user| cube.name(user))
    }
}
