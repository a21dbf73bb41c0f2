//! A map for the few ids that a query touches, which is as fast as an array of all ids.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};

use super::id::Id;

thread_local! {
    /// Zeroed buffers. The system allocates their pages lazily, so only the pages that are used cost memory.
    static POOL: RefCell<Vec<Vec<u32>>> = const { RefCell::new(Vec::new()) };
}

/// Reading a missing id gives the default value, and writing to it inserts it.
pub(crate) struct SparseMap<I: Id, T> {
    /// Each id's place in `values`.
    places: Vec<u32>,
    /// The ids in order of insertion.
    ids: Vec<I>,
    /// The default, and then the value of each of `ids`.
    values: Vec<T>,
}

impl<I: Id, T: Default> SparseMap<I, T> {
    /// An empty map for the ids below `len`.
    pub fn new(len: usize) -> Self {
        let pooled = POOL.with_borrow_mut(|pool| {
            let fitting = (0..pool.len()).filter(|&at| pool[at].len() >= len);
            Some(pool.swap_remove(fitting.min_by_key(|&at| pool[at].len())?))
        });
        Self { places: pooled.unwrap_or_else(|| vec![0; len]), ids: Vec::new(), values: vec![T::default()] }
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        self.position(id).map(|position| &self.values[position + 1])
    }

    /// An id's position among [`Self::ids`].
    #[inline]
    fn position(&self, id: I) -> Option<usize> {
        self.places[id.index()].index().checked_sub(1)
    }

    /// Like [`Self::position`], putting the id in if it is new.
    #[inline]
    fn insert(&mut self, id: I) -> usize {
        let place = &mut self.places[id.index()];
        if *place == 0 {
            *place = u32::new(self.values.len());
            self.ids.push(id);
            self.values.push(T::default());
        }
        place.index() - 1
    }

    /// The ids in order of insertion.
    pub fn ids(&self) -> &[I] {
        &self.ids
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids.iter().copied().zip(&self.values[1..])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (I, &mut T)> {
        self.ids.iter().copied().zip(&mut self.values[1..])
    }
}

impl<I: Id, T> Index<I> for SparseMap<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.values[self.places[id.index()].index()]
    }
}

impl<I: Id, T: Default> IndexMut<I> for SparseMap<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        let position = self.insert(id);
        &mut self.values[position + 1]
    }
}

impl<I: Id, T> Drop for SparseMap<I, T> {
    fn drop(&mut self) {
        self.ids.iter().for_each(|id| self.places[id.index()] = 0);
        let places = std::mem::take(&mut self.places);
        // The pool is gone only while the thread ends.
        let _ = POOL.try_with(|pool| pool.borrow_mut().push(places));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_written_is_kept_and_the_next_map_starts_empty() {
        for _ in 0..2 {
            let mut map = SparseMap::<u32, i32>::new(9);
            assert_eq!((map[7], map.get(7)), (0, None));
            map[7] += 2;
            map[3] += 1;
            map[7] += 2;
            assert_eq!(Vec::from_iter(map.iter()), [(7, &4), (3, &1)]);
        }
    }
}
