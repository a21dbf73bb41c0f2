//! Rankers for tags: what to call a link that someone is about to save.

pub mod blend;
pub mod folkrank;
pub mod plain;

use std::cmp::Reverse;

use crate::config::rankers;
use crate::cube::{Cube, TagId};
use crate::index::Index;
use crate::profile::Profile;
use crate::sparse::{Top, best_ids, rounded};
use crate::subject::{Subject, TagScorer};

rankers! {
    /// A ranker for tags with its settings. Convert any config of this module into one, or parse
    /// `NAME[:key=value,…]`. It is displayed as it was written.
    TagRanker: TagScorer {
        "blend" => blend::TagBlend,
        "popular" => plain::PopularTags,
        "diffusion" => plain::Diffusion,
        "user" => plain::UserTags,
        "link" => plain::LinkTags,
        "hut" => plain::Hut,
        "peers" => plain::Peers,
        "bll" => plain::Bll,
        "folkrank" => folkrank::FolkRank,
    }
}

/// A prepared tag ranker for any profile of one index. It can be shared between threads.
pub struct Suggester {
    pub(crate) cube: Cube,
    scorer: TagScorer,
    popular: Vec<TagId>,
}

impl Suggester {
    /// Prepares the ranker.
    pub fn new(index: &Index, ranker: &TagRanker) -> Self {
        let cube = index.cube().clone();
        let popular = best_ids(plain::users_per_tag(&cube), usize::MAX);
        Self { scorer: ranker.config.prepare(index), cube, popular }
    }

    /// The `n` best tags with their scores. Ties are ordered by number of users and then by name. If too few tags
    /// score above 0, popular tags fill the list.
    pub fn suggest(&self, profile: &Profile, subject: &Subject, n: usize) -> Vec<(TagId, f32)> {
        let mut top: Top<(u32, usize, Reverse<TagId>)> = Top::new(n);
        for (tag, score) in (self.scorer)(&self.cube, profile, subject) {
            let score = rounded(score);
            if score > 0 && top.floor().is_none_or(|&(floor, ..)| score >= floor) {
                top.offer((score, self.cube.popularity(tag), Reverse(tag)));
            }
        }
        let mut tags: Vec<(TagId, f32)> =
            top.finish().map(|(score, _, Reverse(tag))| (tag, f32::from_bits(score))).collect();
        let taken: foldhash::HashSet<TagId> = tags.iter().map(|&(tag, _)| tag).collect();
        let filler = self.popular.iter().filter(|tag| !taken.contains(tag)).take(n - tags.len());
        tags.extend(filler.map(|&tag| (tag, 0.0)));
        tags
    }
}
