//! Links compared by what they say.

use std::sync::Arc;

use crate::content::{Content, LINKS_COMPARED};
use crate::cube::LinkId;
use crate::index::Index;
use crate::kernel::Neighbour;

/// Finds links with similar content. It can be shared between threads.
pub struct SimilarLinks {
    index: Index,
    content: Option<Arc<Content>>,
}

impl SimilarLinks {
    /// A link is compared only with this many others, which share the most words with it.
    pub const COMPARED: usize = LINKS_COMPARED;

    /// Uses the index's sentence model, if it has one.
    pub fn new(index: &Index) -> Self {
        Self { index: index.clone(), content: index.content() }
    }

    /// The `n` links whose titles, addresses and tags are most like this one's, among those that at least
    /// `min_users` saved. `None` for a link with tags but no title, for which a [`crate::Kernel`] is better.
    pub fn nearest(&self, link: LinkId, n: usize, min_users: usize) -> Option<Vec<Neighbour>> {
        let nearest = self
            .content
            .as_ref()?
            .similar(link, n, |other| self.index.cube().popularity(other) >= min_users)?;
        let neighbour = |(link, score): (LinkId, f64)| Neighbour {
            id: link.into(),
            score: score as f32,
            distance: (2.0 - 2.0 * score).max(0.0).sqrt() as f32,
        };
        Some(nearest.into_iter().map(neighbour).collect())
    }
}
