//! Weighted neighbours vote (Bertini, section 5.2): `utu`, `uhu` and `uthu` differ only in the weights.

use crate::config::{RankerConfig, choice, config, flag, number};
use crate::cube::{Cube, Kind, LinkId, TagId, UserId};
use crate::index::Index;
use crate::kernel::Cosines;
use crate::list::{LinkScorer, PreparedScorer, Product, Shortlist, Why, reason};
use crate::profile::Profile;
use crate::sparse::{IdVec, ratio};

config! {
    /// `utu`: people who use your tags vote.
    Utu {
        /// Gives the mean weight to users who share no tag with the person.
        floor: bool = false, flag();
    }
}

impl RankerConfig<PreparedScorer> for Utu {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        Ok(Box::new(UserVote { floor: self.floor, ..UserVote::new(index.cube(), false, 1.0) }))
    }
}

config! {
    /// `uhu`: people who share your links vote.
    Uhu {
        /// Compares rows of B, not of T.
        binary: bool = false, flag();
        /// Gives the mean weight to users who share no link with the person.
        floor: bool = false, flag();
    }
}

impl RankerConfig<PreparedScorer> for Uhu {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        Ok(Box::new(UserVote { floor: self.floor, ..UserVote::new(index.cube(), self.binary, 0.0) }))
    }
}

config! {
    /// `uthu`: people vote with a mean of both weights.
    Uthu {
        /// Which mean. The thesis has the harmonic one.
        mean: Mean = Mean::Harmonic,
            choice([("harmonic", Mean::Harmonic), ("geometric", Mean::Geometric), ("arithmetic", Mean::Arithmetic)]);
        /// The weight of the kernel in tags in that mean. The kernel in links has the rest.
        tag_weight: f64 = 0.5, number(0.0..=1.0);
    }
}

impl RankerConfig<PreparedScorer> for Uthu {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        Ok(Box::new(UserVote {
            mean: Some(self.mean),
            ..UserVote::new(index.cube(), false, self.tag_weight)
        }))
    }
}

/// A weighted mean of two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mean {
    /// The harmonic mean, which is close to the smaller number.
    Harmonic,
    /// The geometric mean, which lies between the other two means.
    Geometric,
    /// The arithmetic mean, which is above 0 even if one number is 0.
    Arithmetic,
}

impl Mean {
    fn of(self, a: f64, b: f64, weight_of_a: f64) -> f64 {
        let weight_of_b = 1.0 - weight_of_a;
        match self {
            _ if weight_of_a == 0.0 => b,
            _ if weight_of_b == 0.0 => a,
            Self::Harmonic => ratio(a * b, weight_of_a * b + weight_of_b * a),
            Self::Geometric => a.powf(weight_of_a) * b.powf(weight_of_b),
            Self::Arithmetic => weight_of_a * a + weight_of_b * b,
        }
    }
}

struct UserVote {
    /// Without a mean, `tag_weight` is 0 or 1 and picks one kernel.
    mean: Option<Mean>,
    tag_weight: f64,
    binary: bool,
    floor: bool,
    in_tags: Cosines<UserId, TagId>,
    in_links: Cosines<UserId, LinkId>,
    votes: Product<UserId>,
}

impl UserVote {
    fn new(cube: &Cube, binary: bool, tag_weight: f64) -> Self {
        let saved = cube.user_links.binary();
        let in_tags = Cosines::new(&cube.user_tags);
        let in_links = Cosines::new(if binary { &saved } else { &cube.user_links });
        let votes = Product::new(saved.flipped(), None);
        Self { mean: None, tag_weight, binary, floor: false, in_tags, in_links, votes }
    }

    /// Each user's weight, which is 0 for the person themselves, and the part of the weights that came from tags.
    fn weights(&self, cube: &Cube, profile: &Profile) -> (IdVec<UserId, f64>, f64) {
        let dense = |kernel: Vec<(UserId, f64)>| {
            let mut dense = IdVec::from(vec![0.0; cube.len(Kind::User)]);
            kernel.into_iter().for_each(|(user, value)| dense[user] = value);
            dense
        };
        let in_tags = || dense(self.in_tags.with(&profile.tags, profile.owner));
        let in_links = || match self.binary {
            true => dense(self.in_links.with(&profile.saved(), profile.owner)),
            false => dense(self.in_links.with(&profile.links, profile.owner)),
        };
        if let Some(mean) = self.mean {
            let (in_tags, in_links) = (in_tags(), in_links());
            let is_empty = |kernel: &[f64]| kernel.iter().all(|&value| value == 0.0);
            let tag_weight = match (is_empty(&in_tags), is_empty(&in_links)) {
                (true, _) => 0.0,
                (_, true) => 1.0,
                _ => self.tag_weight,
            };
            let weights = cube.users().map(|user| mean.of(in_tags[user], in_links[user], tag_weight));
            return (weights.collect(), tag_weight);
        }
        let mut kernel = if self.tag_weight > 0.0 { in_tags() } else { in_links() };
        if self.floor {
            let others = || cube.users().filter(|&user| Some(user) != profile.owner);
            let mean = ratio(kernel.iter().sum(), others().count() as f64);
            others().for_each(|user| kernel[user] = if kernel[user] == 0.0 { mean } else { kernel[user] });
        }
        (kernel, self.tag_weight)
    }
}

impl LinkScorer for UserVote {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let (weights, tag_weight) = self.weights(list.cube, list.profile);
        self.votes.offer(&weights.entries().filter(|&(_, weight)| weight > 0.0).collect::<Vec<_>>(), list);
        reason::vote(list, weights, tag_weight)
    }
}
