//! The overlap between a profile and the links that each other user filed under each tag, as in `hyper:by=tags`
//! (Molineris, 2009).

use std::cell::OnceCell;

use foldhash::HashMap;

use super::context::{Context, SHARERS_READ, sharpened, stride};
use super::preferences::Preferences;
use crate::cube::{Cube, Saved, TagId, UserId};
use crate::profile::Profile;

/// The limit on how many of other people's posts of the profile's links are read.
const POSTS_READ: usize = 20_000;

pub(crate) struct TagSets(HashMap<(UserId, TagId), TagSet>);

#[derive(Default)]
struct TagSet {
    /// Over all time and lately.
    overlaps: [f32; 2],
    /// Computed on first use, because most are never needed.
    votes: OnceCell<[f32; 2]>,
}

impl TagSets {
    pub fn new(cube: &Cube, profile: &Profile, preferences: &Preferences) -> Self {
        let savers = |link| cube.savers(link).len();
        let most: usize = preferences.links.iter().map(|own| savers(own.link).min(SHARERS_READ)).sum();
        let mut sets = HashMap::<_, TagSet>::default();
        sets.reserve(most.min(POSTS_READ) * cube.assignment_count() / cube.post_count().max(1));
        let posts = preferences.links.iter().flat_map(|own| {
            let rarity = (savers(own.link) as f32).powf(-0.25);
            cube.sample_of_posts_on(own.link, stride(savers(own.link))).map(move |post| (own, rarity, post))
        });
        let others = posts.filter(|(.., post)| Some(post.user) != profile.owner);
        others.take(POSTS_READ).for_each(|(own, rarity, post)| {
            let rarity = rarity / (post.tags.len() as f32).sqrt();
            for &tag in post.tags {
                let overlaps = &mut sets.entry((post.user, tag)).or_default().overlaps;
                *overlaps = [overlaps[0] + rarity, overlaps[1] + rarity * own.recency];
            }
        });
        Self(sets)
    }

    /// The vote of the sets that one post's tags put it in, over all time and lately.
    #[inline]
    pub fn vote(&self, Context { cube, side, .. }: &Context, &Saved { user, tags, .. }: &Saved) -> [f32; 2] {
        let votes = |tag, overlaps: [f32; 2]| {
            let size = sharpened((cube.tags_by(user).get(tag) as f32).max(1.0)).sqrt();
            overlaps.map(|overlap| side.vote_weight(user) * sharpened(overlap) / size)
        };
        let votes = tags.iter().filter_map(|&tag| {
            let set = self.0.get(&(user, tag))?;
            Some(set.votes.get_or_init(|| votes(tag, set.overlaps)))
        });
        let sums = votes.fold([0.0; 2], |sums, votes| [sums[0] + votes[0], sums[1] + votes[1]]);
        sums.map(|sum| sum / (tags.len().max(1) as f32).sqrt())
    }
}
