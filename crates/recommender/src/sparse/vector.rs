//! Sparse vectors as lists of pairs. sprs's keep ids and values apart, so they cannot be sorted by score.

use itertools::Itertools;

use super::id::Id;

/// A sparse vector, sorted by id.
pub type Vector<I> = Vec<(I, f64)>;

/// The items in ascending order, without repeats.
pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}

/// Sums the values of equal ids.
pub(crate) fn summed<I: Id>(entries: impl IntoIterator<Item = (I, f64)>) -> Vector<I> {
    let sorted = entries.into_iter().sorted_by_key(|&(id, _)| id);
    sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) }).collect()
}

/// Each id's share of a weighted vote, in which a voter may name several ids. `prior` is added to the total weight,
/// so that a few light voters give only small shares.
pub(crate) fn vote_shares<'a, I: Id>(
    voters: impl Iterator<Item = (&'a [I], f64)> + Clone,
    prior: f64,
) -> Vector<I> {
    let total = prior + voters.clone().map(|(_, weight)| weight).sum::<f64>();
    summed(voters.flat_map(|(ids, weight)| ids.iter().map(move |&id| (id, weight / total))))
}

/// The vector's entry for `id`.
pub(crate) fn entry<I: Id>(vector: &[(I, f64)], id: I) -> f64 {
    vector.binary_search_by_key(&id, |&(id, _)| id).map_or(0.0, |at| vector[at].1)
}

pub(crate) fn sum<I>(vector: &[(I, f64)]) -> f64 {
    vector.iter().map(|(_, value)| value).sum()
}

/// The squared length.
pub(crate) fn square<I>(vector: &[(I, f64)]) -> f64 {
    vector.iter().map(|(_, value)| value * value).sum()
}

/// `above / below`, or 0 if `below` is not positive.
pub fn ratio(above: f64, below: f64) -> f64 {
    if below > 0.0 { above / below } else { 0.0 }
}

/// The normalised kernel, from a product and the two squared lengths. One square root keeps it exactly 1
/// for equal vectors.
pub(crate) fn cosine(product: f64, square_x: f64, square_y: f64) -> f64 {
    ratio(product, (square_x * square_y).sqrt())
}
