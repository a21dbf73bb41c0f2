//! Limits on how much of other people's data one query reads, which keep its time the same as more people join.

use crate::cube::Cube;

const LARGE_CUBE_POSTS: usize = 300_000;

/// At most this many users of one link or tag become neighbours, sampled evenly. Sharing something so common says little.
pub(super) const SHARERS_READ: Budget = Budget { least: 300, most: 1000 };

/// A limit that is `least` in a large cube. A smaller cube is quick to query in any case, so its limit is proportionally
/// higher, up to `most`. On validation splits the two ends differ by about 1% in nDCG, in either direction.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub least: usize,
    pub most: usize,
}

impl Budget {
    #[inline]
    pub fn of(self, cube: &Cube) -> usize {
        self.for_posts(cube.post_count())
    }

    #[inline]
    fn for_posts(self, posts: usize) -> usize {
        (self.least * LARGE_CUBE_POSTS / posts.max(1)).clamp(self.least, self.most)
    }
}

/// The step size that samples at most [`SHARERS_READ`] of this many users.
#[inline]
pub(super) fn stride(cube: &Cube, sharers: usize) -> usize {
    sharers.div_ceil(SHARERS_READ.of(cube)).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_falls_as_the_cube_grows_and_stays_within_its_ends() {
        let limits = [0, 90_000, 150_000, 300_000, usize::MAX].map(|posts| SHARERS_READ.for_posts(posts));
        assert_eq!(limits, [1000, 1000, 600, 300, 300]);
    }
}
