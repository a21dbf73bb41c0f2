//! The thesis's two ways to keep only the dense, active part of a corpus (Bertini, chapter 7).

use std::ops::Range;

use tagcube_recommender::sparse::Id;
use tagcube_recommender::{AnyId, Cube, Kind, Saved, TagId};

/// The users, links and tags that are kept.
pub(crate) struct Selection {
    /// Indexed by kind, then by id.
    kept: [Vec<bool>; 3],
}

impl Selection {
    pub fn all(cube: &Cube) -> Self {
        Self { kept: Kind::ALL.map(|kind| vec![true; cube.len(kind)]) }
    }

    pub fn has(&self, id: impl Into<AnyId>) -> bool {
        let id = id.into();
        self.kept[id.kind() as usize][id.index()]
    }

    /// A post is dropped if its user, its link or all of its tags are dropped.
    pub fn has_post(&self, post: &Saved) -> bool {
        self.has(post.user)
            && self.has(post.link)
            && (post.tags.is_empty() || self.tags_of(post).next().is_some())
    }

    fn tags_of(&self, post: &Saved) -> impl Iterator<Item = TagId> {
        post.tags.iter().copied().filter(|&tag| self.has(tag))
    }

    /// Keeps the users, links and tags that appear both before `span` and after it.
    pub fn keep_active(&mut self, cube: &Cube, span: Range<i64>) {
        for period in [i64::MIN..=span.start, span.end..=i64::MAX] {
            let mut seen = Kind::ALL.map(|kind| vec![false; cube.len(kind)]);
            for post in cube.posts().filter(|post| post.time.is_some_and(|time| period.contains(&time))) {
                post.ids().for_each(|id| seen[id.kind() as usize][id.index()] = true);
            }
            self.kept.iter_mut().flatten().zip(seen.iter().flatten()).for_each(|(kept, seen)| *kept &= seen);
        }
    }

    /// Repeatedly drops each user, link and tag that occurs with fewer than `least` of either other kind.
    pub fn keep_core(&mut self, cube: &Cube, least: usize) {
        let mut posts: Vec<Saved> = cube.posts().collect();
        loop {
            posts.retain(|post| self.has_post(post));
            let user_links = posts.iter().map(|post| (post.user, post.link)).collect();
            let user_tags =
                posts.iter().flat_map(|post| self.tags_of(post).map(|tag| (post.user, tag))).collect();
            let link_tags =
                posts.iter().flat_map(|post| self.tags_of(post).map(|tag| (post.link, tag))).collect();
            let changed = self.drop_rare([Kind::User, Kind::Link], user_links, least)
                | self.drop_rare([Kind::User, Kind::Tag], user_tags, least)
                | self.drop_rare([Kind::Link, Kind::Tag], link_tags, least);
            if !changed {
                return;
            }
        }
    }

    /// Drops the members of either kind that are in fewer than `least` distinct pairs. Returns whether any was
    /// dropped.
    fn drop_rare(&mut self, kinds: [Kind; 2], mut pairs: Vec<(impl Id, impl Id)>, least: usize) -> bool {
        pairs.sort_unstable();
        pairs.dedup();
        let mut changed = false;
        for (side, kind) in kinds.into_iter().enumerate() {
            let kept = &mut self.kept[kind as usize];
            let mut counts = vec![0; kept.len()];
            pairs.iter().for_each(|(first, second)| counts[[first.index(), second.index()][side]] += 1);
            for (kept, _) in kept.iter_mut().zip(counts).filter(|(kept, count)| **kept && *count < least) {
                (*kept, changed) = (false, true);
            }
        }
        changed
    }
}
