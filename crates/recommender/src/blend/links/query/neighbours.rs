//! A profile's neighbours, each weighted in the ways that the other rankers use.

use super::context::{Context, ONE_DAY, SHARERS_READ, nearness, sharpened, stride};
use super::preferences::{Preferences, Topics};
use super::ridge::{self, RidgeWeights};
use super::subgraph::Subgraph;
use super::tag_sets::TagSets;
use crate::cube::{Cube, Kind, Saved, TagId, UserId};
use crate::hypergeometric::Tail;
use crate::profile::Profile;
use crate::sparse::{Row, SparseMap, best_ids, best_of_sum, sum};

/// The posts of the closest people that one query reads, which bounds its time on any cube.
const POSTS_READ: usize = 15_000;
/// Two limits on the number of closest neighbours: the post budget divided by `FEW_POSTS`, and `CLOSEST_PER_POST` for
/// each post or typed interest of the profile.
const FEW_POSTS: usize = 20;
const CLOSEST_PER_POST: usize = 60;
/// How many other users one query reads from the profile's links, and again from its tags.
const SAVERS_READ: usize = 400_000;
const TAGS_READ: usize = 60;
/// How many of the neighbours' most likely links are followed to find neighbours of neighbours.
const BRIDGES_KEPT: usize = 100;
/// Saving the same link this far apart counts a quarter as much towards `in_step` as saving it at the same time.
const IN_STEP_SPAN: f32 = 3.0 * ONE_DAY;
/// The weights of shared tags and shared neighbours in choosing the closest. They are small, so they matter only
/// among users who share few links.
const VOCABULARY_SHARE: f32 = 0.1;
const SECOND_HAND_SHARE: f32 = 0.01;

/// The ways of weighing a neighbour. Summed over a link's savers, they are its votes.
#[derive(Clone, Copy, Default, derive_more::AddAssign, derive_more::MulAssign)]
pub(crate) struct Affinity {
    /// The cosine in links, as `uhu:binary=true` (Bertini, section 5.2).
    pub cosine: f32,
    /// The cosine cubed, so that only the closest neighbours count.
    pub close: f32,
    /// The probability that a random walk from the profile reaches this user, as in `rp3beta`.
    pub walk: f32,
    /// The surprise of the overlap, as `hyper` (Molineris, 2009).
    pub surprise: f32,
    /// Sharing the profile's latest links.
    pub lately: f32,
    /// Saving the same links at the same time.
    pub in_step: f32,
    /// Sharing links with the closest neighbours.
    pub second_hand: f32,
    /// The cubed cosine in tags, as in `utu`. `vocabulary` uses all of the profile's tags, and `vocabulary_lately`
    /// the recent ones.
    pub vocabulary: f32,
    pub vocabulary_lately: f32,
    /// The weights in the regressions, as `ease`.
    pub ridge: RidgeWeights,
}

/// What one user has in common with the profile.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overlap {
    /// The neighbour's weights, already multiplied by the account's vote weight.
    pub affinity: Affinity,
    /// How many links they share.
    pub shared: u32,
    /// When the neighbour saved the two latest of the profile's links that they share. Links that they saved around
    /// those times may be the person's next.
    pub anchors: [Option<i64>; 2],
}

pub(crate) struct Neighbourhood {
    /// Every user who has something in common with the profile.
    pub users: SparseMap<UserId, Overlap>,
    /// The closest neighbours, whose posts are read.
    pub closest: Vec<UserId>,
    /// The highest cosine in links among `closest`.
    pub highest_cosine: f32,
    /// The links of `closest`.
    pub subgraph: Subgraph,
    pub tag_sets: TagSets,
}

impl Neighbourhood {
    pub fn new(context: &Context, profile: &Profile, preferences: &Preferences) -> Self {
        let Context { cube, side, .. } = context;
        let mut overlaps = Overlaps(SparseMap::new(cube.len(Kind::User)));
        overlaps.weigh_by_links(cube, profile, preferences);
        overlaps.weigh_by_tags(context, preferences.topic(Topics::Own), |to| &mut to.vocabulary);
        overlaps.weigh_by_tags(context, preferences.topic(Topics::OwnLately), |to| &mut to.vocabulary_lately);
        overlaps.weigh_second_hand(cube, profile);
        let closest = overlaps.closest_by(cube, profile, POSTS_READ, |to| {
            to.cosine + to.lately + VOCABULARY_SHARE * to.vocabulary + SECOND_HAND_SHARE * to.second_hand
        });
        let (Overlaps(mut users), subgraph) = (overlaps, Subgraph::new(context, &closest));
        for (user, overlap) in users.iter_mut() {
            let weight = if Some(user) == profile.owner { 0.0 } else { side.vote_weight(user) };
            overlap.affinity *= weight;
        }
        // These are not multiplied by the vote weight, because ridge regression already divides one weight among
        // copies.
        for (&user, weights) in closest.iter().zip(ridge::fit(cube, &closest, &subgraph, preferences)) {
            users[user].affinity.ridge = bytemuck::cast(weights);
        }
        let highest_cosine = closest.iter().map(|&user| users[user].affinity.cosine).fold(0.0, f32::max);
        Self { users, closest, highest_cosine, subgraph, tag_sets: TagSets::new(cube, profile, preferences) }
    }
}

/// The users who have been met so far.
struct Overlaps(SparseMap<UserId, Overlap>);

impl Overlaps {
    fn weigh_by_links(&mut self, cube: &Cube, profile: &Profile, preferences: &Preferences) {
        let (mut read, mut lately_square) = (0, 0.0);
        for own in &preferences.links {
            let savers = cube.savers(own.link).len();
            read += savers.min(SHARERS_READ);
            if read > SAVERS_READ {
                break;
            }
            let rarity = (savers as f32).recip();
            let lately = own.recency * rarity.sqrt().sqrt();
            lately_square += lately * lately;
            let posts = cube.sample_of_posts_on(own.link, stride(savers));
            for Saved { user, time, .. } in posts.filter(|post| Some(post.user) != profile.owner) {
                let Overlap { affinity, shared, anchors } = &mut self.0[user];
                if let Some(anchor) = anchors.get_mut(*shared as usize) {
                    *anchor = time;
                }
                if let Some((mine, theirs)) = own.time.zip(time) {
                    affinity.in_step +=
                        own.recency.sqrt() * nearness(mine.abs_diff(theirs) as f32, IN_STEP_SPAN);
                }
                *shared += 1;
                affinity.walk += rarity;
                affinity.lately += lately;
            }
        }
        let own = profile.links.len();
        let largest = self.0.ids().iter().map(|&user| cube.links_of(user).len()).max().unwrap_or(0);
        let tail = Tail::new(cube.by_popularity().len(), own + largest);
        for (user, overlap) in self.0.iter_mut() {
            let (affinity, size) = (&mut overlap.affinity, cube.links_of(user).len());
            affinity.cosine = overlap.shared as f32 / (own as f32 * size as f32).sqrt();
            affinity.close = affinity.cosine.powi(3);
            affinity.walk /= size as f32;
            affinity.surprise = tail.surprise(own, size, overlap.shared as usize) as f32;
            affinity.lately = sharpened(affinity.lately / (lately_square * size as f32).sqrt());
            affinity.in_step /= (size as f32).sqrt();
        }
    }

    fn weigh_by_tags(
        &mut self,
        context: &Context,
        topic: &[(TagId, f64)],
        field: impl Fn(&mut Affinity) -> &mut f32,
    ) {
        let Context { cube, summary, .. } = context;
        let mut read = 0;
        for &(tag, weight) in topic.iter().take(TAGS_READ) {
            let Row { ids, values } = cube.users_of(tag);
            for at in (0..ids.len()).step_by(stride(ids.len())) {
                *field(&mut self.0[ids[at]].affinity) +=
                    weight as f32 * summary.weigh(tag, values[at].into());
            }
            read += ids.len().min(SHARERS_READ);
            if read > SAVERS_READ {
                break;
            }
        }
        let lengths = self.0.iter_mut().map(|(user, overlap)| (overlap, summary.vocabulary_lengths[user]));
        for (overlap, length) in lengths.filter(|&(_, length)| length > 0.0) {
            let product = field(&mut overlap.affinity);
            *product = (*product / length).powi(3);
        }
    }

    fn weigh_second_hand(&mut self, cube: &Cube, profile: &Profile) {
        let walks = |user| {
            let walk = f64::from(self.0[user].affinity.walk);
            cube.links_of(user).iter().map(move |&link| (link, walk))
        };
        let closest = self.closest_by(cube, profile, POSTS_READ / 4, |to| to.walk);
        let bridges = best_of_sum(closest.into_iter().map(walks), BRIDGES_KEPT, |link, sum| {
            (cube.savers(link).len() > 1 && !profile.has_saved(link)).then_some(sum)
        });
        let total = sum(&bridges);
        for (link, weight) in bridges {
            let savers = cube.savers(link);
            let share = (weight / total) as f32 / (savers.len() as f32).sqrt();
            for &user in savers.iter().step_by(stride(savers.len())) {
                self.0[user].affinity.second_hand += share / (cube.links_of(user).len() as f32).sqrt();
            }
        }
    }

    /// The closest other users, as many as have at most `posts` posts in all. The closest one is always included.
    fn closest_by(
        &self,
        cube: &Cube,
        profile: &Profile,
        posts: usize,
        closeness: impl Fn(&Affinity) -> f32,
    ) -> Vec<UserId> {
        let others = self.0.iter().filter(|&(user, _)| Some(user) != profile.owner);
        let own = profile.posts.len() + profile.typed.len();
        let most = (posts / FEW_POSTS).min(CLOSEST_PER_POST * own);
        let mut closest = best_ids(others.map(|(user, to)| (user, closeness(&to.affinity).into())), most);
        let mut read = 0;
        closest.retain(|&user| {
            let size = cube.links_of(user).len();
            let fits = read == 0 || read + size <= posts;
            read += if fits { size.min(posts / 2) } else { 0 };
            fits
        });
        closest
    }
}
