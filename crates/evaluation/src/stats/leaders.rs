//! The most popular links, tags, and pairs of a link and a tag. Ties are ordered by name.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use tagcube_recommender::sparse::{Accumulator, Top};
use tagcube_recommender::{Cube, Kind, LinkId, Saved, TagId};

/// The length of each list, as in the thesis.
const LISTED: usize = 10;

/// A link that many users saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PopularLink {
    /// The link, in its most common spelling.
    pub link: String,
    /// The link's title, which may be empty.
    pub title: String,
    /// How many users saved the link.
    pub users: usize,
}

/// A tag that many users have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PopularTag {
    /// The tag, in its most common spelling.
    pub tag: String,
    /// How many users use the tag.
    pub users: usize,
}

/// A tag that many users gave one link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PopularPair {
    /// The link, in its most common spelling.
    pub link: String,
    /// The link's title, which may be empty.
    pub title: String,
    /// The tag, in its most common spelling.
    pub tag: String,
    /// How many gave the link this tag.
    pub users: usize,
}

/// A tag that is on many links.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WideTag {
    /// The tag, in its most common spelling.
    pub tag: String,
    /// How many links have the tag.
    pub links: usize,
}

pub(super) fn links(cube: &Cube) -> Vec<PopularLink> {
    let listed = |&link: &LinkId| PopularLink {
        link: cube.name(link).into(),
        title: cube.title(link).into(),
        users: cube.savers(link).len(),
    };
    cube.by_popularity().iter().take(LISTED).map(listed).collect()
}

pub(super) fn tags(cube: &Cube) -> Vec<PopularTag> {
    let leaders = tags_by(cube, |tag| cube.popularity(tag));
    leaders.map(|(tag, users)| PopularTag { tag, users }).collect()
}

pub(super) fn widest_tags(cube: &Cube) -> Vec<WideTag> {
    let leaders = tags_by(cube, |tag| cube.links_tagged(tag).ids.len());
    leaders.map(|(tag, links)| WideTag { tag, links }).collect()
}

fn tags_by(cube: &Cube, count: impl Fn(TagId) -> usize) -> impl Iterator<Item = (String, usize)> {
    let leaders = cube.tags().map(|tag| (count(tag), Reverse(tag))).k_largest(LISTED);
    leaders.map(|(count, Reverse(tag))| (cube.name(tag).into(), count))
}

pub(super) fn pairs(cube: &Cube) -> Vec<PopularPair> {
    let mut top: Top<(usize, Reverse<(LinkId, TagId)>)> = Top::new(LISTED);
    for &link in cube.by_popularity() {
        // No pair has more users than its link.
        if top.floor().is_some_and(|&(users, _)| users > cube.savers(link).len()) {
            break;
        }
        count_tags(cube, cube.posts_on(link), |tag, users| top.offer((users, Reverse((link, tag)))));
    }
    let listed = |(users, Reverse((link, tag))): (usize, Reverse<(LinkId, TagId)>)| PopularPair {
        link: cube.name(link).into(),
        title: cube.title(link).into(),
        tag: cube.name(tag).into(),
        users,
    };
    top.finish().map(listed).collect()
}

/// Calls `each` with every tag on these posts and the number of posts that have it.
pub(super) fn count_tags<'a>(
    cube: &Cube,
    posts: impl Iterator<Item = Saved<'a>>,
    mut each: impl FnMut(TagId, usize),
) {
    let mut counts = Accumulator::new(cube.len(Kind::Tag));
    for post in posts {
        counts.add_to(post.tags, 1.0);
    }
    counts.drain(|tag, count| each(tag, count as usize));
}
