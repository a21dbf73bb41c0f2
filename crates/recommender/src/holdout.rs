//! A cube's own past as an exam: some posts are held back, and the rest is the cube that must predict them.

use crate::cube::Saved;
use crate::{Cube, Id, Kind, Profile};

/// A larger cube is examined on a sample of its users, which bounds the time and memory of learning.
const MOST_POSTS: usize = 2_000_000;

/// A well-mixed number for an order that is arbitrary but repeatable.
pub(crate) fn shuffled(seed: u64, item: u64) -> u64 {
    twox_hash::XxHash3_64::oneshot_with_seed(seed, &item.to_le_bytes())
}

/// Which posts are held back.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Recipe {
    /// Each user's latest fifth, at least one post and at most `most`, after dropping `skip` such fifths.
    /// Equal times go in an order set by `seed`.
    Latest { most: usize, skip: usize, seed: u64 },
    /// Everyone's posts from one time up to another. Later ones are dropped.
    Between { from: i64, to: i64 },
}

impl Recipe {
    pub fn latest(seed: u64) -> Self {
        Self::Latest { most: usize::MAX, skip: 0, seed }
    }

    /// A user's posts that stay, and those held back, oldest first.
    fn divide<'a>(self, mut posts: Vec<Saved<'a>>) -> (Vec<Saved<'a>>, Vec<Saved<'a>>) {
        let (start, end) = match self {
            Self::Latest { most, skip, seed } => {
                posts.sort_by_cached_key(|post| (post.time, shuffled(seed, post.id.into())));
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
    /// The posts that stay, under the whole cube's ids.
    pub cube: Cube,
    /// The held-back posts, oldest first, of each user who has some and kept some. Users are in a seeded order.
    pub held: Vec<Vec<Saved<'a>>>,
}

/// A user, and the held-back links of theirs that someone else has.
pub(crate) struct Question {
    pub user: Id,
    /// Ascending.
    pub targets: Vec<Id>,
}

impl Question {
    pub fn profile(&self, cube: &Cube) -> Profile {
        Profile::of_user(cube, self.user)
    }
}

impl<'a> Holdout<'a> {
    pub fn new(whole: &'a Cube, recipe: Recipe) -> Self {
        let mut users: Vec<Id> = whole.ids(Kind::User).collect();
        let seed = match recipe {
            Recipe::Latest { skip, seed, .. } => seed + skip as u64,
            Recipe::Between { from, .. } => from as u64,
        };
        users.sort_by_cached_key(|&user| shuffled(seed, user.into()));
        let (mut stays, mut held, mut taken) = (vec![false; whole.post_count()], Vec::new(), 0);
        for user in users {
            if taken >= MOST_POSTS {
                break;
            }
            let (staying, held_back) = recipe.divide(whole.posts_of(user).collect());
            taken += staying.len();
            staying.iter().for_each(|post| stays[post.id as usize] = true);
            if !staying.is_empty() && !held_back.is_empty() {
                held.push(held_back);
            }
        }
        Self { cube: whole.part(|post| stays[post.id as usize]), held }
    }

    pub fn questions(&self) -> impl Iterator<Item = Question> {
        self.held.iter().filter_map(|posts| {
            let mut targets: Vec<Id> = posts
                .iter()
                .map(|post| post.link)
                .filter(|&link| !self.cube.savers(link).is_empty())
                .collect();
            targets.sort_unstable();
            (!targets.is_empty()).then(|| Question { user: posts[0].user, targets })
        })
    }
}
