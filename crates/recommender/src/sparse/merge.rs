//! Sums sorted sparse vectors without a slot for every id.
//!
//! The ids are taken in blocks whose sums fit in the processor's cache, so the time and memory depend only on the vectors.
//! An [`super::Accumulator`] over all links would grow with the cube.

use std::iter::Peekable;

use super::id::Id;
use super::top::Contenders;

const BLOCK: usize = 1 << 14;

/// The `n` best ids by `score`, which is given an id's sum over the `vectors` and must not exceed it. Each vector's ids must
/// ascend. A score of `None` leaves the id out.
pub(crate) fn best_of_sum<I: Id>(
    vectors: impl IntoIterator<Item = impl Iterator<Item = (I, f64)>>,
    n: usize,
    score: impl Fn(I, f64) -> Option<f64>,
) -> Vec<(I, f64)> {
    let mut vectors: Vec<Peekable<_>> = vectors.into_iter().map(Iterator::peekable).collect();
    let (mut sums, mut touched, mut leaders) = (vec![0.0; BLOCK], Vec::new(), Contenders::new(n));
    while let Some(first) = vectors.iter_mut().filter_map(|vector| Some(vector.peek()?.0)).min() {
        let end = first.index() + BLOCK;
        for vector in &mut vectors {
            while let Some((id, value)) = vector.next_if(|(id, _)| id.index() < end) {
                sums[id.index() % BLOCK] += value;
                touched.push(id);
            }
        }
        for id in touched.drain(..) {
            leaders.offer_bounded(id, std::mem::take(&mut sums[id.index() % BLOCK]), &score);
        }
    }
    leaders.best()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_share_a_slot_keep_their_own_sums() {
        let [near, far] = [BLOCK as u32 + 5, 9 * BLOCK as u32 + 5];
        let vectors = [
            vec![(5, 1.0), (near - 1, 7.0), (near, 2.0), (far, 0.5)],
            vec![],
            vec![(near, 4.0), (far, 0.25), (u32::MAX, 3.0)],
        ];
        let best = |n| {
            let vectors = vectors.iter().map(|vector| vector.iter().copied());
            best_of_sum(vectors, n, |id, sum| (id != near - 1).then_some(sum))
        };
        assert_eq!(best(9), [(near, 6.0), (u32::MAX, 3.0), (5, 1.0), (far, 0.75)]);
        assert_eq!(best(1), [(near, 6.0)]);
    }
}
