//! A dense vector for summing sparse rows, which clears only the slots it used.

use std::cell::RefCell;

use super::{Matrix, Row, Vector};
use crate::Id;

/// The storage is borrowed from a pool of this thread, and goes back all zero. Allocating a slot per link
/// for each query would cost more than most queries.
pub(crate) struct Accumulator(Slots);

#[derive(Default)]
struct Slots {
    values: Vec<f64>,
    /// The first `used` are the slots that were 0 when added to. One may appear twice.
    touched: Vec<Id>,
    used: usize,
}

thread_local! {
    static POOL: RefCell<Vec<Slots>> = const { RefCell::new(Vec::new()) };
}

impl Accumulator {
    /// For ids below `len`.
    pub fn new(len: usize) -> Self {
        let mut slots = POOL.with_borrow_mut(Vec::pop).unwrap_or_default();
        if slots.values.len() < len {
            slots.values = vec![0.0; len];
        }
        Self(slots)
    }

    pub fn holding(len: usize, vector: &[(Id, f64)]) -> Self {
        let mut sums = Self::new(len);
        sums.add_each(vector.iter().copied());
        sums
    }

    /// `vector` times `matrix`.
    pub fn product(vector: &[(Id, f64)], matrix: &Matrix) -> Self {
        let mut sums = Self::new(matrix.width());
        for &(row, weight) in vector {
            sums.add_row(matrix.row(row), weight);
        }
        sums
    }

    #[inline]
    pub fn add(&mut self, id: Id, value: f64) {
        self.add_each([(id, value)].into_iter());
    }

    #[inline]
    pub fn add_row(&mut self, row: Row, weight: f64) {
        self.add_each(row.iter().map(|(id, value)| (id, value * weight)));
    }

    /// Adds the same value to each id.
    #[inline]
    pub fn add_to(&mut self, ids: &[Id], value: f64) {
        self.add_each(ids.iter().map(|&id| (id, value)));
    }

    #[inline]
    pub fn add_each(&mut self, entries: impl ExactSizeIterator<Item = (Id, f64)>) {
        let Slots { values, touched, used } = &mut self.0;
        if touched.len() < *used + entries.len() {
            touched.resize(2 * (*used + entries.len()), 0);
        }
        let (values, touched, mut end) = (&mut values[..], &mut touched[..], *used);
        for (id, value) in entries {
            let slot = &mut values[id as usize];
            // Always written and only sometimes kept: whether a slot is new cannot be predicted.
            touched[end] = id;
            end += usize::from(*slot == 0.0);
            *slot += value;
        }
        *used = end;
    }

    #[inline]
    pub fn get(&self, id: Id) -> f64 {
        self.0.values[id as usize]
    }

    /// Every slot, and possibly some zeros past the length asked for.
    pub fn dense(&self) -> &[f64] {
        &self.0.values
    }

    /// Hands over each sum that is not 0, in the order first added, and leaves all 0.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(Id, f64)) {
        let Slots { values, touched, used } = &mut self.0;
        let values = &mut values[..];
        for &id in &touched[..*used] {
            let value = std::mem::take(&mut values[id as usize]);
            if value != 0.0 {
                each(id, value);
            }
        }
        *used = 0;
    }

    /// As [`Self::drain`], into a list.
    pub fn take_unsorted(&mut self) -> Vec<(Id, f64)> {
        let mut entries = Vec::with_capacity(self.0.used);
        self.drain(|id, value| entries.push((id, value)));
        entries
    }

    /// As [`Self::drain`], into a sparse vector.
    pub fn take(&mut self) -> Vector {
        self.0.touched[..self.0.used].sort_unstable();
        self.take_unsorted()
    }
}

impl Drop for Accumulator {
    fn drop(&mut self) {
        self.drain(|_, _| {});
        let slots = std::mem::take(&mut self.0);
        // The pool is gone only while the thread ends.
        let _ = POOL.try_with(|pool| pool.borrow_mut().push(slots));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_that_passes_through_zero_is_given_once() {
        let mut sums = Accumulator::holding(5, &[(3, 1.0), (3, -1.0), (1, 2.0), (3, 4.0), (0, 0.0)]);
        assert_eq!(sums.take(), [(1, 2.0), (3, 4.0)]);
    }

    #[test]
    fn pooled_storage_comes_back_clean() {
        drop(Accumulator::holding(3, &[(2, 7.0)]));
        assert!(Accumulator::new(3).dense().iter().all(|&value| value == 0.0));
    }
}
