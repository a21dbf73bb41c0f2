//! Many lists of ids in two arrays: the pattern of a compressed sparse row matrix, without its values.

use std::marker::PhantomData;
use std::ops::Range;

use sprs::CsMatViewI;

use super::id::Id;
use crate::storage::{Array, stored};

/// A list of `C`s for each `R`.
#[derive(Clone)]
pub(crate) struct Lists<R, C> {
    pub(super) starts: Array<u32>,
    pub(super) items: Array<u32>,
    ids: PhantomData<(R, C)>,
}

stored!(Lists<R, C> { starts, items } without ids);

impl<R: Id, C: Id> Lists<R, C> {
    pub(super) fn new(starts: Array<u32>, items: Array<u32>) -> Self {
        Self { starts, items, ids: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where a list lies among [`Self::items`].
    #[inline]
    pub fn range(&self, list: R) -> Range<usize> {
        self.starts[list.index()] as usize..self.starts[list.index() + 1] as usize
    }

    #[inline]
    pub fn get(&self, list: R) -> &[C] {
        &self.items()[self.range(list)]
    }

    /// Every list, one after the other.
    #[inline]
    pub fn items(&self) -> &[C] {
        bytemuck::cast_slice(&self.items)
    }

    /// A copy of the given lists, renumbered from 0. Their ranges are prefetched in batches, so that the cache
    /// misses overlap.
    pub fn gathered(&self, lists: &[R]) -> Lists<u32, C> {
        let mut gathered =
            ListsBuilder { items: Vec::with_capacity(self.items.len()), ..ListsBuilder::default() };
        gathered.starts.reserve(lists.len());
        for batch in lists.chunks(256) {
            let ranges: Vec<Range<usize>> = batch.iter().map(|&list| self.range(list)).collect();
            std::hint::black_box(
                ranges.iter().fold(0, |sum, range| sum ^ self.items.get(range.start).unwrap_or(&0)),
            );
            ranges.into_iter().for_each(|range| gathered.push(self.items[range].iter().copied()));
        }
        gathered.finish()
    }

    /// For each id below `width`, the lists that hold it, and the `values` that go with them.
    /// Lists must be sorted.
    pub fn transposed<T: Clone + Default>(&self, width: usize, values: &[T]) -> (Lists<C, R>, Vec<T>) {
        let view = CsMatViewI::new((self.len(), width), &self.starts[..], &self.items[..], values);
        let (starts, items, values) = view.to_other_storage().into_raw_storage();
        (Lists::new(starts.into(), items.into()), values)
    }
}

pub(crate) struct ListsBuilder {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Default for ListsBuilder {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl ListsBuilder {
    /// Appends all of these lists.
    pub fn append<R, C>(&mut self, lists: &Lists<R, C>) {
        let before = self.items.len() as u32;
        self.starts.extend(lists.starts[1..].iter().map(|start| before + start));
        self.items.extend_from_slice(&lists.items);
    }

    pub fn push<C: Id>(&mut self, list: impl IntoIterator<Item = C>) {
        self.items.extend(list.into_iter().map(bytemuck::cast::<C, u32>));
        self.starts.push(self.items.len() as u32);
    }

    /// How many ids all lists hold.
    pub fn entries(&self) -> usize {
        self.items.len()
    }

    pub fn finish<R: Id, C: Id>(self) -> Lists<R, C> {
        Lists::new(self.starts.into(), self.items.into())
    }
}

impl<R: Id, C: Id, L: IntoIterator<Item = C>> FromIterator<L> for Lists<R, C> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut builder = ListsBuilder::default();
        lists.into_iter().for_each(|list| builder.push(list));
        builder.finish()
    }
}
