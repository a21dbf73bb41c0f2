//! Limits on how much of other people's data one query reads, which keep its time the same as more people join.

use crate::cube::Cube;

/// A cube with at least this many posts gets the stated budgets. A smaller one is quick to query in any case, so it gets
/// proportionally more, up to `MOST_TIMES` as much.
const LARGE_CUBE_POSTS: usize = 300_000;
const MOST_TIMES: usize = 3;
const SHARERS_READ: usize = 300;

/// A limit for this cube, given that for a large one.
#[inline]
pub(crate) fn budget(cube: &Cube, least: usize) -> usize {
    (least * LARGE_CUBE_POSTS / cube.post_count().max(1)).clamp(least, MOST_TIMES * least)
}

/// At most this many users of one link or tag become neighbours, sampled evenly. Sharing something so common says little.
#[inline]
pub(super) fn sharers_read(cube: &Cube) -> usize {
    budget(cube, SHARERS_READ)
}

/// The step size that samples at most [`sharers_read`] of this many users.
#[inline]
pub(super) fn stride(cube: &Cube, sharers: usize) -> usize {
    sharers.div_ceil(sharers_read(cube)).max(1)
}
