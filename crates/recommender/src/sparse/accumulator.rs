//! A dense vector for summing sparse rows, which clears only the slots it used.
//!
//! sprs's product stores and sorts every entry, but a ranking needs only the best ten of each row. In
//! `benches/sprs.rs` its product alone took 9.1 s and 2.6 GB, and this module took 1.1 s including the selection
//! (each the best of five runs).

use std::cell::RefCell;
use std::marker::PhantomData;

use super::id::{Id, with_ids};
use super::matrix::Matrix;
use super::vector::Vector;

/// A sum for each id. The storage is borrowed from a thread-local pool and returned zeroed, because allocating a
/// slot per link would take longer than most queries.
pub struct Accumulator<I: Id> {
    slots: Slots,
    len: usize,
    id: PhantomData<I>,
}

#[derive(Default)]
struct Slots {
    values: Vec<f64>,
    /// Every id that was added to, including repeats, until there are so many that sweeping all slots is cheaper.
    /// Recording only new ids would make each addition wait for the previous one, which tripled the cost.
    touched: Vec<u32>,
}

thread_local! {
    static POOL: RefCell<Vec<Slots>> = const { RefCell::new(Vec::new()) };
}

impl<I: Id> Accumulator<I> {
    /// An accumulator of zeros for the ids below `len`.
    pub fn new(len: usize) -> Self {
        // Takes the smallest buffer that fits, so that a thread needs few large buffers and they stay in its cache.
        let pooled = POOL.with_borrow_mut(|pool| {
            let fitting = (0..pool.len()).rev().filter(|&at| pool[at].values.len() >= len);
            Some(pool.remove(fitting.min_by_key(|&at| pool[at].values.len())?))
        });
        let slots = pooled.unwrap_or_else(|| Slots { values: vec![0.0; len], touched: Vec::new() });
        Self { slots, len, id: PhantomData }
    }

    pub(crate) fn holding(len: usize, vector: &[(I, f64)]) -> Self {
        let mut sums = Self::new(len);
        sums.add_each(vector.iter().copied());
        sums
    }

    /// `vector` times `matrix`.
    pub(crate) fn product<R: Id>(vector: &[(R, f64)], matrix: &Matrix<R, I>) -> Self {
        let mut sums = Self::new(matrix.width());
        // About as many cache misses as a core can wait for at once.
        for batch in vector.chunks(32) {
            matrix.warm(batch.iter().map(|&(row, _)| row));
            for &(row, weight) in batch {
                let row = matrix.row(row);
                let values = sums.touch(row.ids);
                row.iter().for_each(|(id, value)| values[id.index()] += value * weight);
            }
        }
        sums
    }

    #[inline]
    pub(crate) fn add(&mut self, id: I, value: f64) {
        self.add_to(&[id], value);
    }

    /// Adds each value to the sum of its id.
    #[inline]
    pub fn add_each(&mut self, entries: impl Iterator<Item = (I, f64)>) {
        entries.for_each(|(id, value)| self.add(id, value));
    }

    /// Adds the same value to each id.
    #[inline]
    pub fn add_to(&mut self, ids: &[I], value: f64) {
        let values = self.touch(ids);
        for &id in ids {
            values[id.index()] += value;
        }
    }

    #[inline]
    fn touch(&mut self, ids: &[I]) -> &mut [f64] {
        if !self.will_sweep() {
            self.slots.touched.extend_from_slice(bytemuck::cast_slice(ids));
        }
        &mut self.slots.values
    }

    #[inline]
    fn will_sweep(&self) -> bool {
        self.slots.touched.len() > self.len / 2
    }

    #[inline]
    pub(crate) fn get(&self, id: I) -> f64 {
        self.slots.values[id.index()]
    }

    pub(crate) fn dense(&self) -> &[f64] {
        &self.slots.values[..self.len]
    }

    /// Calls `each` with every non-zero sum, in no particular order, and resets the sums to 0.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(I, f64)) {
        self.drain_with_zeros(|id, value| {
            if value != 0.0 {
                each(id, value);
            }
        });
    }

    /// Like [`Self::drain`], but may also call `each` with zeros. This saves an unpredictable branch when `each`
    /// ignores small values anyway.
    #[inline]
    pub(crate) fn drain_with_zeros(&mut self, mut each: impl FnMut(I, f64)) {
        let sweeps = self.will_sweep();
        let values = &mut self.slots.values[..self.len];
        if sweeps {
            with_ids(values).for_each(|(id, value)| each(id, std::mem::take(value)));
        } else {
            let touched: &[I] = bytemuck::cast_slice(&self.slots.touched);
            touched.iter().for_each(|&id| each(id, std::mem::take(&mut values[id.index()])));
        }
        self.slots.touched.clear();
    }

    /// Like [`Self::drain`], into a list.
    pub fn take_unsorted(&mut self) -> Vec<(I, f64)> {
        let mut entries = Vec::with_capacity(self.slots.touched.len().min(self.len));
        self.drain(|id, value| entries.push((id, value)));
        entries
    }

    /// Like [`Self::drain`], into a sparse vector.
    pub fn take(&mut self) -> Vector<I> {
        let mut entries = self.take_unsorted();
        entries.sort_unstable_by_key(|&(id, _)| id);
        entries
    }
}

impl<I: Id> Drop for Accumulator<I> {
    fn drop(&mut self) {
        self.drain_with_zeros(|_, _| {});
        let slots = std::mem::take(&mut self.slots);
        // The pool is gone only while the thread ends.
        let _ = POOL.try_with(|pool| pool.borrow_mut().push(slots));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sum_is_given_once_whether_listed_or_swept() {
        for len in [4, 100] {
            let mut sums = Accumulator::<u32>::holding(
                len,
                &[(3, 1.0), (3, -1.0), (1, 2.0), (3, 4.0), (0, 0.0), (2, 1.0)],
            );
            assert_eq!(sums.take(), [(1, 2.0), (2, 1.0), (3, 4.0)]);
        }
    }

    #[test]
    fn pooled_storage_comes_back_clean() {
        drop(Accumulator::<u32>::holding(3, &[(2, 7.0)]));
        assert_eq!(Accumulator::<u32>::new(3).dense(), [0.0; 3]);
    }
}
