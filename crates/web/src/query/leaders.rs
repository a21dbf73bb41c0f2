//! What comes first for a link or a tag.
//!
//! The order follows the cube's matrices, and so its half-life. The counts that come with it are true ones.

use std::cmp::Reverse;

use tagcube_recommender::{Cube, Id, Kind, Row, Saved};

/// The ids with the `n` greatest keys, greatest first. Ties go by id, which is by name.
pub fn greatest<K: Ord>(keyed: impl Iterator<Item = (K, Id)>, n: usize) -> Vec<Id> {
    let mut keyed: Vec<(Reverse<K>, Id)> = keyed.map(|(key, id)| (Reverse(key), id)).collect();
    if keyed.len() > n {
        keyed.select_nth_unstable(n);
        keyed.truncate(n);
    }
    keyed.sort_unstable();
    keyed.iter().map(|&(_, id)| id).collect()
}

/// The tags that most people gave a link.
pub fn leading_tags(cube: &Cube, link: Id, n: usize) -> Vec<Id> {
    heaviest(cube, (Kind::Link, link), Kind::Tag, n)
}

/// As [`leading_tags`], each with its number of people.
pub fn counted_tags(cube: &Cube, link: Id, n: usize) -> Vec<(Id, usize)> {
    leading_tags(cube, link, n).into_iter().map(|tag| (tag, uses(cube.posts_on(link), tag))).collect()
}

/// The links that most people gave a tag, each with that number.
pub fn best_links(cube: &Cube, tag: Id, n: usize) -> Vec<(Id, usize)> {
    let links = heaviest(cube, (Kind::Tag, tag), Kind::Link, n);
    links.into_iter().map(|link| (link, uses(cube.posts_on(link), tag))).collect()
}

/// The people who gave a tag to the most links, each with that number.
pub fn experts(cube: &Cube, tag: Id, n: usize) -> Vec<(Id, usize)> {
    let users = heaviest(cube, (Kind::Tag, tag), Kind::User, n);
    users.into_iter().map(|user| (user, uses(cube.posts_of(user), tag))).collect()
}

/// How many links have a tag.
pub fn links_with(cube: &Cube, tag: Id) -> usize {
    row(cube, (Kind::Tag, tag), Kind::Link).ids.len()
}

/// A link's posts, newest first and the undated last.
pub fn newest_posts(cube: &Cube, link: Id) -> Vec<Saved<'_>> {
    let mut posts: Vec<Saved> = cube.posts_on(link).collect();
    posts.sort_by_key(|post| Reverse(post.time));
    posts
}

/// The `n` columns with the largest entries in a row. Ties go to the more popular.
fn heaviest(cube: &Cube, of: (Kind, Id), columns: Kind, n: usize) -> Vec<Id> {
    let row = row(cube, of, columns);
    // Entries are positive, so their bits sort as they do.
    let keyed = row
        .ids
        .iter()
        .zip(row.values)
        .map(|(&id, value)| ((value.to_bits(), cube.popularity(columns, id)), id));
    greatest(keyed, n)
}

fn row(cube: &Cube, (kind, id): (Kind, Id), columns: Kind) -> Row<'_> {
    cube.matrix(kind, columns).map_or(Row::default(), |matrix| matrix.row(id))
}

fn uses<'a>(posts: impl Iterator<Item = Saved<'a>>, tag: Id) -> usize {
    posts.filter(|post| post.tags.binary_search(&tag).is_ok()).count()
}
