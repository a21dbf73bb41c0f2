//! Lists that are the same for every viewer: recent links, top tags and users, and the statistics.

use serde::Deserialize;
use tagcube_evaluation::stats::Stats;
use tagcube_recommender::LinkId;

use crate::error::Error;
use crate::leaders::greatest;
use crate::params::{Length, PageNumber};
use crate::rows::{Paged, PostRow, TagRow, UserRow};
use crate::view::{Question, View};

/// Maximum length of the lists of recent links and of common tags.
const MAX_LISTED: usize = 1000;

/// The newest post of each recently saved link.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recent {
    pub n: Length,
    pub page: PageNumber,
}

impl Question for Recent {
    type Answer<'a> = Paged<PostRow<'a>>;

    fn answer<'a>(&self, view: &'a View) -> Result<Self::Answer<'a>, Error> {
        let cube = view.cube();
        let recent = view.dataset.caches.recent_posts.get_or_init(|| {
            let newest =
                |link: LinkId| cube.posts_on(link).filter_map(|post| Some((post.time?, post.user))).max();
            let links = greatest(cube.links().filter_map(|link| Some((newest(link)?.0, link))), MAX_LISTED);
            links.into_iter().filter_map(|link| Some((newest(link)?.1, link))).collect()
        });
        let posts = Vec::from_iter(recent.iter().filter_map(|&(user, link)| cube.post(user, link)));
        Ok(Paged::new(posts.into_iter(), self.n, self.page).map(|post| view.post_row(post)))
    }
}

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
