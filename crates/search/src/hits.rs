//! Groups matching posts by link, and ranks the links.

use std::cmp::Reverse;

use foldhash::HashSet;
use itertools::Itertools;
use rayon::slice::ParallelSliceMut;
use tagcube_store::AccountId;
use tantivy::DocAddress;

/// The least number of matches that is given to another thread. A usual search has fewer, so it never waits for a thread pool
/// that is busy building an index.
pub(crate) const POSTS_PER_TASK: usize = 25_000;

/// A link's score is its best post's score times `1 + WEIGHT_OF_POSTS * ln(matching posts)`.
const WEIGHT_OF_POSTS: f32 = 0.15;

/// A link that a search found, with its best-matching post.
#[derive(Clone, Copy)]
pub struct Hit {
    /// Its [`crate::link_id`].
    pub link: u64,
    /// The number of matching posts.
    pub posts: u32,
    pub(crate) score: f32,
    /// The time of the latest matching post.
    pub(crate) time: i64,
    /// The owner of the best post. A tie goes to the lowest account id, so that the result does not depend on thread
    /// timing.
    pub account: AccountId,
    pub(crate) best_post: DocAddress,
    /// Whether one post matches the whole query, as opposed to several posts together.
    pub(crate) is_in_one_post: bool,
}

/// The links that a search found.
#[derive(Default)]
pub struct Hits {
    /// Ordered by link. For a word that most posts have, sorting takes less time and memory than a hash map.
    by_link: Vec<Hit>,
    /// The ids of addresses in the query, the most literal first. They rank above links to the same page with another fragment.
    pub(crate) typed: Vec<u64>,
}

impl Hits {
    /// Groups the hits of single posts by link.
    pub(crate) fn of_posts(mut posts: Vec<Hit>) -> Self {
        match posts.len() < 2 * POSTS_PER_TASK {
            true => posts.sort_unstable_by_key(|post| post.link),
            false => posts.par_sort_unstable_by_key(|post| post.link),
        }
        posts.dedup_by(|post, known| {
            if post.link == known.link {
                let best =
                    if (post.score, known.account) > (known.score, post.account) { *post } else { *known };
                *known = Hit { posts: known.posts + 1, time: known.time.max(post.time), ..best };
            }
            post.link == known.link
        });
        Self { by_link: posts, typed: Vec::new() }
    }

    /// Combines each hit with the same link's hit for another part of the query.
    pub(crate) fn combine(&mut self, others: &Self) {
        for hit in &mut self.by_link {
            let Some(other) = others.get(hit.link) else { continue };
            let best = if other.score > hit.score { other } else { *hit };
            let (score, posts, time) =
                (hit.score + other.score, hit.posts.min(other.posts), hit.time.max(other.time));
            *hit = Hit { score, posts, time, is_in_one_post: false, ..best };
        }
    }

    /// Adds the hits for other links.
    pub(crate) fn extend(&mut self, others: Self) {
        self.by_link.extend(others.by_link);
        self.by_link.sort_by_key(|hit| hit.link);
    }

    /// How many links there are.
    pub fn len(&self) -> usize {
        self.by_link.len()
    }

    /// Whether no link was found.
    pub fn is_empty(&self) -> bool {
        self.by_link.is_empty()
    }

    /// The ids of the links, for a caller that looks up too many to use [`Self::get`].
    pub(crate) fn links(&self) -> HashSet<u64> {
        self.by_link.iter().map(|hit| hit.link).collect()
    }

    /// The hit for the link with this [`crate::link_id`].
    pub fn get(&self, link: u64) -> Option<Hit> {
        self.by_link.binary_search_by_key(&link, |hit| hit.link).ok().map(|at| self.by_link[at])
    }

    /// Removes the links that are also in `others`.
    pub fn remove(&mut self, others: &Self) {
        let mut removed = others.by_link.iter().map(|hit| hit.link).peekable();
        self.by_link.retain(|hit| {
            while removed.next_if(|&link| link < hit.link).is_some() {}
            removed.peek() != Some(&hit.link)
        });
    }

    /// The best `n` hits. Those that match in one post come first, ordered by score, then by the number of matching
    /// posts, then by recency.
    pub fn best(&self, n: usize) -> Vec<Hit> {
        let key = |hit: &Hit| {
            let gain = if hit.posts > 1 { WEIGHT_OF_POSTS * (hit.posts as f32).ln() } else { 0.0 };
            // Scores are not negative, so their bits sort as they do.
            let score = (hit.score * (1.0 + gain)).to_bits();
            let typed = self.typed.iter().position(|&link| link == hit.link).map(Reverse);
            (typed, hit.is_in_one_post, score, hit.posts, hit.time, hit.link)
        };
        let best = self.by_link.iter().map(key).k_largest_relaxed(n.min(self.len()));
        best.filter_map(|(.., link)| self.get(link)).collect()
    }
}
