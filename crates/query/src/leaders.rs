//! Selects the top tags of a link, and the top links and users of a tag.
//!
//! The order comes from the cube's matrices, so it is affected by their time decay. The counts shown are not decayed.

use std::cmp::Reverse;

use itertools::Itertools;
use tagcube_recommender::{AnyId, Cube, LinkId, Row, Saved, TagId};

/// The `n` ids with the greatest keys, in descending order. Ties are ordered by id, which is the order of the names.
pub fn greatest<K: Ord, I: Copy + Ord>(keyed: impl Iterator<Item = (K, I)>, n: usize) -> Vec<I> {
    keyed.map(|(key, id)| (Reverse(key), id)).k_smallest(n).map(|(_, id)| id).collect()
}

/// The tags that most people gave a link.
pub fn top_tags(cube: &Cube, link: LinkId, n: usize) -> Vec<TagId> {
    top_columns(cube, cube.tags_on(link), n)
}

/// The `n` columns with the largest values in a matrix row. Ties go to the more popular column.
pub fn top_columns<I: Copy + Ord + Into<AnyId>>(cube: &Cube, row: Row<I>, n: usize) -> Vec<I> {
    // The values are positive floats, whose bit patterns sort in numeric order.
    let keyed =
        row.ids.iter().zip(row.values).map(|(&id, value)| ((value.to_bits(), cube.popularity(id)), id));
    greatest(keyed, n)
}

/// How many of the posts have a tag.
pub fn uses<'a>(posts: impl Iterator<Item = Saved<'a>>, tag: TagId) -> usize {
    posts.filter(|post| post.tags.binary_search(&tag).is_ok()).count()
}
