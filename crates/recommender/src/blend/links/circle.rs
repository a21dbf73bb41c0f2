//! The people around a profile, weighed in every way that the known methods weigh them.

use foldhash::HashMap;

use super::ridge::{self, FITS};
use super::taste::{Taste, Topics};
use super::{Context, DAY, nearness};
use crate::rank::hyper::Tail;
use crate::sparse::{Accumulator, best};
use crate::{Id, Kind, Profile};

/// The posts of the closest people that one query reads, which bounds its time on any cube.
const POSTS_READ: usize = 40_000;
/// The same for the other savers of the profile's links, and the other users of its tags.
const SAVERS_READ: usize = 400_000;
const SAVERS_READ_WITH_TAGS: usize = 20_000;
const TAGS_FOLLOWED: usize = 60;
/// Likely links whose savers count as neighbours of neighbours.
const BRIDGES: usize = 100;

/// A way of weighing a neighbour.
#[derive(Clone, Copy)]
pub(super) enum Tie {
    /// The cosine in links, as `uhu:binary=true`.
    Cosine,
    /// Its cube, so that only the closest count.
    Close,
    /// The chance that a random walk comes this way, as `rp3beta`.
    Walk,
    /// The surprise of the overlap, as `hyper`.
    Surprise,
    /// Sharing the profile's latest links.
    Lately,
    /// Saving the same links at the same time.
    InStep,
    /// Sharing links with the closest neighbours.
    Further,
    /// The cosine in tags, as `utu`, cubed.
    Vocabulary,
    VocabularyLately,
    /// The first of the regression weights, as `ease`.
    Fit,
}

pub(super) const TIES: usize = Tie::Fit as usize + FITS;

#[derive(Clone, Copy, Default)]
pub(super) struct Neighbour {
    /// By [`Tie`], already multiplied by the account's voice.
    pub ties: [f32; TIES],
    pub shared: u32,
    /// When they saved the profile's latest links that they share. What they saved around then may be next.
    pub anchors: [Option<i64>; 2],
}

impl std::ops::Index<Tie> for Neighbour {
    type Output = f32;

    fn index(&self, tie: Tie) -> &f32 {
        &self.ties[tie as usize]
    }
}

impl std::ops::IndexMut<Tie> for Neighbour {
    fn index_mut(&mut self, tie: Tie) -> &mut f32 {
        &mut self.ties[tie as usize]
    }
}

pub(super) struct Circle {
    /// By user.
    pub neighbours: Vec<Neighbour>,
    /// The closest, whose posts are read.
    pub closest: Vec<Id>,
    /// How much of what a user filed under a tag is in the profile, ever and lately, as `hyper:by=tags`.
    pub shelves: HashMap<(Id, Id), [f32; 2]>,
}

impl Circle {
    pub fn new(context: &Context, profile: &Profile, taste: &Taste) -> Self {
        let neighbours = vec![Neighbour::default(); context.cube.len(Kind::User)];
        let mut circle = Self { neighbours, closest: Vec::new(), shelves: HashMap::default() };
        circle.meet_by_links(context, profile, taste);
        circle.meet_by_shelves(context, profile, taste);
        circle.meet_by_tags(context, taste, Topics::Own, Tie::Vocabulary);
        circle.meet_by_tags(context, taste, Topics::OwnLately, Tie::VocabularyLately);
        circle.meet_through_others(context, profile);
        circle.closest = circle.within(context, profile, POSTS_READ, |neighbour| {
            neighbour[Tie::Cosine]
                + neighbour[Tie::Lately]
                + 0.1 * neighbour[Tie::Vocabulary]
                + 0.01 * neighbour[Tie::Further]
        });
        for (user, neighbour) in (0..).zip(&mut circle.neighbours) {
            let voice = if Some(user) == profile.owner { 0.0 } else { context.lore.voice(user) };
            neighbour.ties.iter_mut().for_each(|tie| *tie *= voice);
        }
        // Regression shares one weight among copies by itself.
        for (&user, fits) in circle.closest.iter().zip(ridge::fit(&context.cube, &circle.closest, taste)) {
            circle.neighbours[user as usize].ties[Tie::Fit as usize..].copy_from_slice(&fits);
        }
        circle
    }

    /// The vote of one post's tags, ever and lately.
    #[inline]
    pub fn shelved(&self, user: Id, tags: &[Id]) -> [f32; 2] {
        let overlaps = tags.iter().filter_map(|&tag| self.shelves.get(&(user, tag)));
        let sums = overlaps.fold([0.0; 2], |sums, overlap| [sums[0] + overlap[0], sums[1] + overlap[1]]);
        sums.map(|sum| sum / (tags.len().max(1) as f32).sqrt())
    }

    fn meet_by_links(&mut self, context: &Context, profile: &Profile, taste: &Taste) {
        let cube = &context.cube;
        let (mut read, mut lately_square, mut largest) = (0, 0.0, 0);
        for known in &taste.links {
            let savers = cube.savers(known.link);
            read += savers.len();
            if read > SAVERS_READ {
                break;
            }
            let rarity = (savers.len() as f32).recip();
            let lately = known.recency * rarity.sqrt().sqrt();
            lately_square += lately * lately;
            for (&user, &post) in savers
                .iter()
                .zip(cube.post_ids_on(known.link))
                .filter(|&(&user, _)| Some(user) != profile.owner)
            {
                let (neighbour, time) = (&mut self.neighbours[user as usize], cube.time_of(post));
                if let Some(anchor) = neighbour.anchors.get_mut(neighbour.shared as usize) {
                    *anchor = time;
                }
                if let Some((mine, theirs)) = known.time.zip(time) {
                    neighbour[Tie::InStep] +=
                        known.recency.sqrt() * nearness(mine.abs_diff(theirs) as f32, 3.0 * DAY);
                }
                neighbour.shared += 1;
                neighbour[Tie::Walk] += rarity;
                neighbour[Tie::Lately] += lately;
                largest = largest.max(cube.links_of(user).len());
            }
        }
        let own = profile.links.len();
        let tail = Tail::new(cube.by_popularity().len(), own + largest);
        for (user, neighbour) in (0..).zip(&mut self.neighbours).filter(|(_, neighbour)| neighbour.shared > 0)
        {
            let size = cube.links_of(user).len();
            neighbour[Tie::Cosine] = neighbour.shared as f32 / (own as f32 * size as f32).sqrt();
            neighbour[Tie::Close] = neighbour[Tie::Cosine].powi(3);
            neighbour[Tie::Walk] /= size as f32;
            neighbour[Tie::Surprise] = tail.surprise(own, size, neighbour.shared as usize) as f32;
            neighbour[Tie::Lately] =
                (neighbour[Tie::Lately] / (lately_square * size as f32).sqrt()).powf(1.5);
            neighbour[Tie::InStep] /= (size as f32).sqrt();
        }
    }

    fn meet_by_shelves(&mut self, context: &Context, profile: &Profile, taste: &Taste) {
        let cube = &context.cube;
        let posts =
            taste.links.iter().flat_map(|known| cube.posts_on(known.link).map(move |post| (known, post)));
        for (known, post) in
            posts.filter(|(_, post)| Some(post.user) != profile.owner).take(SAVERS_READ_WITH_TAGS)
        {
            let rarity = (cube.savers(known.link).len() as f32).powf(-0.25) / (post.tags.len() as f32).sqrt();
            for &tag in post.tags {
                let overlap = self.shelves.entry((post.user, tag)).or_default();
                *overlap = [overlap[0] + rarity, overlap[1] + rarity * known.recency];
            }
        }
        for (&(user, tag), overlap) in &mut self.shelves {
            let size = (cube.h.rows.row(user).get(tag) as f32).max(1.0);
            *overlap = overlap.map(|overlap| context.lore.voice(user) * overlap.powf(1.5) / size.powf(0.75));
        }
    }

    fn meet_by_tags(&mut self, context: &Context, taste: &Taste, topics: Topics, tie: Tie) {
        let Context { cube, survey, .. } = context;
        let mut read = 0;
        for &(tag, weight) in taste.topics[topics as usize].iter().take(TAGS_FOLLOWED) {
            let users = cube.h.columns.row(tag);
            users.iter().for_each(|(user, uses)| {
                self.neighbours[user as usize][tie] += weight as f32 * survey.weigh(tag, uses)
            });
            read += users.ids.len();
            if read > SAVERS_READ {
                break;
            }
        }
        for (neighbour, length) in self
            .neighbours
            .iter_mut()
            .zip(survey.vocabulary_lengths.iter())
            .filter(|(_, length)| **length > 0.0)
        {
            neighbour[tie] = (neighbour[tie] / length).powi(3);
        }
    }

    fn meet_through_others(&mut self, context: &Context, profile: &Profile) {
        let cube = &context.cube;
        let mut reached = Accumulator::new(cube.len(Kind::Link));
        for user in self.within(context, profile, POSTS_READ / 4, |neighbour| neighbour[Tie::Walk]) {
            reached.add_to(cube.links_of(user), self.neighbours[user as usize][Tie::Walk].into());
        }
        let mut bridges = reached.take_unsorted();
        bridges.retain(|&(link, _)| cube.savers(link).len() > 1 && !profile.has_saved(link));
        let bridges = best(bridges, BRIDGES);
        let total: f64 = bridges.iter().map(|(_, weight)| weight).sum();
        for (link, weight) in bridges {
            let savers = cube.savers(link);
            let share = (weight / total) as f32 / (savers.len() as f32).sqrt();
            for &user in savers {
                self.neighbours[user as usize][Tie::Further] +=
                    share / (cube.links_of(user).len() as f32).sqrt();
            }
        }
    }

    /// The closest other users whose posts come to `posts` or fewer; and the very closest in any case.
    fn within(
        &self,
        context: &Context,
        profile: &Profile,
        posts: usize,
        closeness: impl Fn(&Neighbour) -> f32,
    ) -> Vec<Id> {
        let others = (0..).zip(&self.neighbours).filter(|&(user, _)| Some(user) != profile.owner);
        let ranked =
            best(others.map(|(user, neighbour)| (user, closeness(neighbour).into())).collect(), posts / 8);
        let mut read = 0;
        let fits = |&user: &Id| {
            let size = context.cube.links_of(user).len();
            let fits = read == 0 || read + size <= posts;
            read += if fits { size.min(posts / 2) } else { 0 };
            fits
        };
        ranked.into_iter().map(|(user, _)| user).filter(fits).collect()
    }
}
