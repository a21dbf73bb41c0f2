//! Many lists of ids in two arrays: the pattern of a compressed sparse row matrix.

use std::ops::Range;

use sprs::CsMatViewI;

use super::Array;
use crate::Id;
use crate::index::stored;

#[derive(Clone)]
pub(crate) struct Lists {
    starts: Array<u32>,
    items: Array<Id>,
}

stored!(Lists { starts, items });

impl Lists {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where a list lies among [`Self::items`].
    #[inline]
    pub fn range(&self, list: Id) -> Range<usize> {
        self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize
    }

    #[inline]
    pub fn get(&self, list: Id) -> &[Id] {
        &self.items[self.range(list)]
    }

    /// Every list, one after the other.
    pub fn items(&self) -> &[Id] {
        &self.items
    }

    /// For each id below `width`, the lists that hold it, and the `values` that go with them.
    /// Lists must be sorted.
    pub fn transposed<T: Clone + Default>(&self, width: usize, values: &[T]) -> (Self, Vec<T>) {
        let (starts, items, values) = self.view(width, values).to_other_storage().into_raw_storage();
        (Self { starts: starts.into(), items: items.into() }, values)
    }

    pub fn view<'a, T>(&'a self, width: usize, values: &'a [T]) -> CsMatViewI<'a, T, Id> {
        CsMatViewI::new((self.len(), width), &self.starts[..], &self.items[..], values)
    }
}

pub(crate) struct ListsBuilder {
    starts: Vec<u32>,
    items: Vec<Id>,
}

impl Default for ListsBuilder {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl ListsBuilder {
    pub fn push(&mut self, list: impl IntoIterator<Item = Id>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    /// How many ids all lists hold.
    pub fn entries(&self) -> usize {
        self.items.len()
    }

    pub fn finish(self) -> Lists {
        Lists { starts: self.starts.into(), items: self.items.into() }
    }
}

impl<L: IntoIterator<Item = Id>> FromIterator<L> for Lists {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut builder = ListsBuilder::default();
        lists.into_iter().for_each(|list| builder.push(list));
        builder.finish()
    }
}
