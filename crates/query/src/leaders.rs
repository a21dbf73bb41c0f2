//! What comes first for a link or a tag.
//!
//! The order follows the cube's matrices, and so its half-life. The counts that come with it are true ones.

use std::cmp::Reverse;

use itertools::Itertools;
use tagcube_recommender::{AnyId, Cube, LinkId, Row, Saved, TagId};

/// The `n` ids with the greatest keys, in descending order. Ties are ordered by id, which is the order of the names.
pub fn greatest<K: Ord, I: Copy + Ord>(keyed: impl Iterator<Item = (K, I)>, n: usize) -> Vec<I> {
    keyed.map(|(key, id)| (Reverse(key), id)).k_smallest(n).map(|(_, id)| id).collect()
}

/// The tags that most people gave a link.
pub fn leading_tags(cube: &Cube, link: LinkId, n: usize) -> Vec<TagId> {
    heaviest(cube, cube.tags_on(link), n)
}

/// The `n` columns with the largest entries in a row. Ties go to the more popular.
pub fn heaviest<I: Copy + Ord + Into<AnyId>>(cube: &Cube, row: Row<I>, n: usize) -> Vec<I> {
    // Entries are positive, so their bits sort as they do.
    let keyed =
        row.ids.iter().zip(row.values).map(|(&id, value)| ((value.to_bits(), cube.popularity(id)), id));
    greatest(keyed, n)
}

/// How many of the posts have a tag.
pub fn uses<'a>(posts: impl Iterator<Item = Saved<'a>>, tag: TagId) -> usize {
    posts.filter(|post| post.tags.binary_search(&tag).is_ok()).count()
}
