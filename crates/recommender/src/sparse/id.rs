//! Typed ids, so that a tag's id cannot be used to look up a link.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut, Range};

use bytemuck::Pod;

use crate::storage::{Array, Stored, stored};

/// A position among things of one kind, from 0. It is 32 bits wide, which halves the index.
pub trait Id: Pod + Ord + Hash + Send + Sync {
    /// The id at this position.
    #[inline]
    fn new(index: usize) -> Self {
        bytemuck::cast(index as u32)
    }

    /// Its position.
    #[inline]
    fn index(self) -> usize {
        bytemuck::cast::<Self, u32>(self) as usize
    }
}

/// An untyped id, for code that works on any kind or has its own numbering.
impl Id for u32 {}

macro_rules! id_types {
    ($($(#[$doc:meta])* $vis:vis $name:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        $vis struct $name(u32);

        impl $crate::sparse::Id for $name {}
    )+};
}
pub(crate) use id_types;

pub(crate) fn ids<I: Id>(
    range: Range<usize>,
) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
    range.map(I::new)
}

/// Each item with its position as an id.
pub fn with_ids<I: Id, T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (I, T)> {
    items.into_iter().enumerate().map(|(at, item)| (I::new(at), item))
}

/// A value for each id of one kind.
#[derive(Clone, Debug, derive_more::Deref, derive_more::DerefMut)]
pub struct ById<I, S> {
    #[deref]
    #[deref_mut]
    values: S,
    id: PhantomData<I>,
}

/// A `Vec` that is indexed by one type of id.
pub type IdVec<I, T> = ById<I, Vec<T>>;
pub(crate) type IdArray<I, T> = ById<I, Array<T>>;

stored!(ById<I, S: Stored> { values } without id);

impl<I: Id, T: Copy> IdVec<I, T> {
    /// Each id with its value.
    pub fn entries(&self) -> impl Iterator<Item = (I, T)> {
        with_ids(self.values.iter().copied())
    }
}

impl<I, T, S: Deref<Target = [T]> + From<Vec<T>>> From<Vec<T>> for ById<I, S> {
    fn from(values: Vec<T>) -> Self {
        Self { values: values.into(), id: PhantomData }
    }
}

impl<I, T, S: Deref<Target = [T]> + From<Vec<T>>> FromIterator<T> for ById<I, S> {
    fn from_iter<V: IntoIterator<Item = T>>(values: V) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<I: Id, T, S: Deref<Target = [T]>> Index<I> for ById<I, S> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.values[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.values[id.index()]
    }
}
