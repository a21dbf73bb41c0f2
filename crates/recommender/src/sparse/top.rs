//! The best few of many, in bounded memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::id::Id;

/// A positive score rounded to `f32`, as a key that sorts like it; 0 for any other score. Rounding first
/// makes sums that differ only in their last bits tie, whatever order they were added in.
#[inline]
pub(crate) fn rounded(score: f64) -> u32 {
    if score > 0.0 { (score as f32).min(f32::MAX).to_bits() } else { 0 }
}

/// Keeps the `n` greatest keys.
pub struct Top<K> {
    heap: BinaryHeap<Reverse<K>>,
    n: usize,
}

impl<K: Ord> Top<K> {
    /// An empty selection of up to `n` keys.
    pub fn new(n: usize) -> Self {
        Self { heap: BinaryHeap::with_capacity(n.min(1024)), n }
    }

    /// The key to beat, once there are `n`.
    #[inline]
    pub fn floor(&self) -> Option<&K> {
        self.heap.peek().filter(|_| self.heap.len() >= self.n).map(|Reverse(key)| key)
    }

    /// Keeps the key if it is among the `n` greatest so far.
    #[inline]
    pub fn offer(&mut self, key: K) {
        if self.heap.len() < self.n {
            self.heap.push(Reverse(key));
        } else if let Some(mut least) = self.heap.peek_mut()
            && key > least.0
        {
            *least = Reverse(key);
        }
    }

    /// Greatest first.
    pub fn finish(self) -> impl Iterator<Item = K> {
        let mut keys = self.heap.into_vec();
        keys.sort_unstable();
        keys.into_iter().map(|Reverse(key)| key)
    }
}

/// Keeps every item that may be among the `n` best, given positive estimates that are exact up to rounding. Most
/// offers cost one comparison, and the rest are filtered in batches, which is far cheaper than a heap.
pub(crate) struct Contenders<T> {
    kept: Vec<(f32, T)>,
    n: usize,
    bar: f32,
    sift_at: usize,
}

impl<T> Contenders<T> {
    pub fn new(n: usize) -> Self {
        Self { kept: Vec::with_capacity(128), n, bar: 0.0, sift_at: n.saturating_mul(3) }
    }

    #[inline]
    pub fn offer(&mut self, estimate: f32, item: T) {
        if estimate > self.bar {
            self.kept.push((estimate, item));
            if self.kept.len() > self.sift_at {
                self.sift();
            }
        }
    }

    #[cold]
    fn sift(&mut self) {
        let (_, &mut (last, _), _) = self
            .kept
            .select_nth_unstable_by_key(self.n.saturating_sub(1), |(estimate, _)| !estimate.to_bits());
        self.bar = last * (1.0 - 1e-6);
        self.kept.retain(|&(estimate, _)| estimate >= self.bar);
        // Ties all stay, and may be many.
        self.sift_at = 3 * self.kept.len();
    }

    /// In no particular order.
    pub fn finish(mut self) -> impl Iterator<Item = T> {
        if self.kept.len() > self.n {
            self.sift();
        }
        self.kept.into_iter().map(|(_, item)| item)
    }
}

impl<I: Id> Contenders<(I, f64)> {
    /// Offers an id whose score is expensive but has a cheap upper bound. The score is computed only if the bound
    /// could be among the best. A score of `None` leaves the id out.
    #[inline]
    pub fn offer_bounded(&mut self, id: I, bound: f64, score: impl Fn(I, f64) -> Option<f64>) {
        if bound as f32 > self.bar
            && let Some(score) = score(id, bound)
        {
            self.offer(score as f32, (id, score));
        }
    }

    /// The [`best`] of the ids that were offered.
    pub fn best(self) -> Vec<(I, f64)> {
        let n = self.n;
        best(self.finish(), n)
    }
}

/// The `n` highest positive entries, highest first, ties by id.
pub(crate) fn best<I: Id>(entries: impl IntoIterator<Item = (I, f64)>, n: usize) -> Vec<(I, f64)> {
    let mut entries = Vec::from_iter(entries);
    let order = |&(id, value): &(I, f64)| u64::from(!rounded(value)) << 32 | id.index() as u64;
    entries.retain(|&(_, value)| rounded(value) > 0);
    if entries.len() > n {
        entries.select_nth_unstable_by_key(n, order);
        entries.truncate(n);
    }
    entries.sort_unstable_by_key(order);
    entries
}

/// The ids of [`best`].
pub(crate) fn best_ids<I: Id>(entries: impl IntoIterator<Item = (I, f64)>, n: usize) -> Vec<I> {
    best(entries, n).into_iter().map(|(id, _)| id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_that_differ_by_rounding_tie() {
        let entries = vec![(2, 0.1 + 0.2), (1, 0.3), (0, 0.0), (3, -1.0), (4, f64::NAN), (5, 0.2)];
        assert_eq!(best_ids::<u32>(entries, 9), [1, 2, 5]);
    }

    #[test]
    fn top_keeps_the_greatest() {
        for (n, kept) in [(0, &[][..]), (2, &[9, 5]), (9, &[9, 5, 3, 1])] {
            let mut top = Top::new(n);
            [3, 9, 1, 5].into_iter().for_each(|key| top.offer(key));
            assert_eq!(top.finish().collect::<Vec<_>>(), kept);
        }
    }
}
