//! The few sparse mechanisms under every kernel and ranker.

mod accumulator;
mod array;
mod lists;
mod matrix;
mod top;

pub(crate) use accumulator::Accumulator;
pub(crate) use array::Array;
pub(crate) use lists::{Lists, ListsBuilder};
pub use matrix::{Matrix, Row};
pub(crate) use matrix::{MatrixBuilder, Table};
pub(crate) use top::{Contenders, Top, best, rounded};

use crate::Id;

/// A sparse vector, in the order of its ids.
pub(crate) type Vector = Vec<(Id, f64)>;

/// Sums the values of equal ids.
pub(crate) fn summed(mut entries: Vector) -> Vector {
    entries.sort_by_key(|&(id, _)| id);
    entries.dedup_by(|later, first| {
        let same = later.0 == first.0;
        if same {
            first.1 += later.1;
        }
        same
    });
    entries
}

/// The vector's entry for `id`.
pub(crate) fn entry(vector: &[(Id, f64)], id: Id) -> f64 {
    vector.binary_search_by_key(&id, |&(id, _)| id).map_or(0.0, |at| vector[at].1)
}

/// The squared length.
pub(crate) fn square(vector: &[(Id, f64)]) -> f64 {
    vector.iter().map(|(_, value)| value * value).sum()
}

/// `above / below`, and 0 where there is nothing to divide by.
pub(crate) fn ratio(above: f64, below: f64) -> f64 {
    if below > 0.0 { above / below } else { 0.0 }
}

/// The normalised kernel, from a product and the two squared lengths. One square root keeps it exactly 1
/// for equal vectors.
pub(crate) fn cosine(product: f64, square_x: f64, square_y: f64) -> f64 {
    ratio(product, (square_x * square_y).sqrt())
}
