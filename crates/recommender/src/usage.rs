//! A tag as one person uses it: the other tags on the links that they filed under it.
//!
//! The thesis's formula in `meaning` adds the same vocabulary of the person's peers to every tag, so it hardly
//! separates two senses of a word. This module uses only the posts that have the tag.

use crate::cube::{Cube, Kind, TagId};
use crate::profile::Profile;
use crate::sparse::{Accumulator, best};

/// Limits on how many of the person's latest posts are read, and how many savers of each.
const POSTS_READ: usize = 500;
const SAVERS_READ: usize = 50;

/// The tags that go with one tag, for one person.
pub struct Usage {
    /// How many of the person's posts the result is based on.
    pub posts: usize,
    /// The related tags, best first, each with a score from 0 to 1.
    pub tags: Vec<(TagId, f32)>,
}

impl Usage {
    /// Reads the person's posts that have the tag, so the result is empty if they never used it. Another tag's score is
    /// the share of those posts that have it, times its rarity. The person's own tags and the other savers' tags each
    /// count for half.
    pub fn of(cube: &Cube, profile: &Profile, tag: TagId, n: usize, min_users: usize) -> Self {
        let tagged = profile.posts.iter().rev().filter(|post| post.tags.binary_search(&tag).is_ok());
        let posts = Vec::from_iter(tagged.take(POSTS_READ));
        let (mut shares, half) = (Accumulator::new(cube.len(Kind::Tag)), 0.5 / posts.len() as f64);
        for post in &posts {
            shares.add_to(&post.tags, half);
            let of_others = |link| cube.others_tagged_posts(link, profile.owner, SAVERS_READ);
            let others = Vec::from_iter(post.link.into_iter().flat_map(of_others));
            others.iter().for_each(|other| shares.add_to(other.tags, half / others.len() as f64));
        }
        // Without the idf, `toread` and `web` would lead everyone's list.
        let idf = |links: usize| (cube.len(Kind::Link) as f64 / links as f64).ln_1p();
        let wanted = shares
            .take()
            .into_iter()
            .filter(|&(other, _)| other != tag && cube.popularity(other) >= min_users);
        let scores =
            wanted.map(|(other, share)| (other, share * idf(cube.links_tagged(other).ids.len()) / idf(1)));
        Self {
            posts: posts.len(),
            tags: best(scores, n).into_iter().map(|(other, score)| (other, score as f32)).collect(),
        }
    }
}
