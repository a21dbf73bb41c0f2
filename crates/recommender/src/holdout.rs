//! Validation on a cube's own past: some posts are held out, and a cube of the remaining posts must predict them.

use crate::cube::{Cube, LinkId, Saved, UserId};
use crate::sparse::{Id, IdVec, distinct, ratio};
use crate::storage::Spill;

/// A sort key for a pseudo-random order that is the same on every run.
pub(crate) fn shuffled(seed: u64, item: impl Id) -> u64 {
    twox_hash::XxHash3_64::oneshot_with_seed(seed, &(item.index() as u64).to_le_bytes())
}

/// Normalised discounted cumulative gain at depth `k`, with gains of 0 and 1. The ideal list has min(k, targets)
/// hits.
pub fn ndcg(hits: &[bool], k: usize, targets: usize) -> f64 {
    let gain = |position: usize| (position as f64 + 2.0).log2().recip();
    let found = hits.iter().take(k).enumerate().filter(|&(_, &hit)| hit).map(|(position, _)| gain(position));
    ratio(found.fold(0.0, |sum, gain| sum + gain), (0..k.min(targets)).map(gain).sum())
}

/// Which posts are held back.
#[derive(Clone, Copy, Debug)]
pub(crate) enum HoldoutSplit {
    /// Each user's latest fifth, which is at least one post and at most `most`. The latest `skip` fifths are
    /// dropped first. `seed` orders posts with equal times.
    Latest { most: usize, skip: usize, seed: u64 },
    /// Everyone's posts from one time up to another. Later ones are dropped.
    Between { from: i64, to: i64 },
}

impl HoldoutSplit {
    pub fn latest(seed: u64) -> Self {
        Self::Latest { most: usize::MAX, skip: 0, seed }
    }

    /// A user's posts that stay, and those held back, oldest first.
    fn divide<'a>(self, mut posts: Vec<Saved<'a>>) -> (Vec<Saved<'a>>, Vec<Saved<'a>>) {
        let (start, end) = match self {
            Self::Latest { most, skip, seed } => {
                posts.sort_by_cached_key(|post| (post.time, shuffled(seed, post.id)));
                let fifth = |len: usize| if len < 2 { 0 } else { (len / 5).clamp(1, most) };
                let end = (0..skip).fold(posts.len(), |len, _| len - fifth(len));
                (end - fifth(end), end)
            }
            Self::Between { from, to } => {
                posts.sort_by_key(|post| post.time);
                let before = |time: i64| posts.partition_point(|post| post.time < Some(time));
                (before(from), before(to))
            }
        };
        posts.truncate(end);
        let held = posts.split_off(start);
        (posts, held)
    }
}

pub(crate) struct Holdout<'a> {
    /// The remaining posts, with the same ids as in the whole cube.
    pub cube: Cube,
    /// The held-out posts, oldest first, of each user who also has remaining posts. The users are shuffled.
    pub held: Vec<Vec<Saved<'a>>>,
}

/// A user, and the held-out links that a ranker should find for them.
pub struct Case {
    /// The user.
    pub user: UserId,
    /// The links to find, in ascending order.
    pub targets: Vec<LinkId>,
}

impl Case {
    /// `None` without a target.
    pub fn new(user: UserId, targets: impl Iterator<Item = LinkId>) -> Option<Self> {
        let targets = distinct(targets);
        (!targets.is_empty()).then_some(Self { user, targets })
    }

    /// Whether a link is one of the targets.
    pub fn is_target(&self, link: LinkId) -> bool {
        self.targets.binary_search(&link).is_ok()
    }
}

impl<'a> Holdout<'a> {
    /// Every user is kept, however large the cube is. In a sample of the users, links would have fewer savers, and
    /// a model trained on it would not fit the whole cube.
    pub fn new(whole: &'a Cube, split: HoldoutSplit, spill: Spill) -> Self {
        let mut users: Vec<UserId> = whole.users().collect();
        let seed = match split {
            HoldoutSplit::Latest { skip, seed, .. } => seed + skip as u64,
            HoldoutSplit::Between { from, .. } => from as u64,
        };
        users.sort_by_cached_key(|&user| shuffled(seed, user));
        let (mut stays, mut held) = (IdVec::from(vec![false; whole.post_count()]), Vec::new());
        for user in users {
            let (staying, held_back) = split.divide(whole.posts_of(user).collect());
            staying.iter().for_each(|post| stays[post.id] = true);
            if !staying.is_empty() && !held_back.is_empty() {
                held.push(held_back);
            }
        }
        Self { cube: whole.part(spill, |post| stays[post.id]), held }
    }

    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.held.iter().filter_map(|posts| {
            let links = posts.iter().map(|post| post.link);
            Case::new(posts[0].user, links.filter(|&link| !self.cube.savers(link).is_empty()))
        })
    }
}
