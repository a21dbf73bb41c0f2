//! Rankers for links. Each has a config, which turns into a [`LinkRanker`].

pub mod blend;
pub mod ease;
pub mod hyper;
pub mod item_based;
pub mod neighbours;
pub mod simple;
pub mod tag_match;

use crate::config::rankers;
use crate::cube::{Cube, LinkId};
use crate::error::Error;
use crate::index::Index;
use crate::list::{LinkScorer, MovedSet, PreparedScorer, Scope, Shortlist, reason};
use crate::profile::Profile;

rankers! {
    /// A ranker for links with its settings. Convert any config of this module into one, or parse
    /// `NAME[:key=value,…]`. It is displayed as it was written.
    LinkRanker: PreparedScorer {
        "blend" => blend::Blend,
        "daily" => blend::Daily,
        "random" => simple::Random,
        "popular" => simple::Popular,
        "utu" => neighbours::Utu,
        "uhu" => neighbours::Uhu,
        "uthu" => neighbours::Uthu,
        "uth" => tag_match::Uth,
        "expand" => tag_match::Expand,
        "hyper" => hyper::Hyper,
        "hyper-eigen" => hyper::HyperEigen,
        "itemknn" => item_based::ItemKnn,
        "rp3beta" => item_based::Rp3Beta,
        "ease" => ease::Ease,
    }
}

/// One recommended link.
#[derive(Clone, Debug, PartialEq)]
pub struct Recommendation {
    /// The link.
    pub link: LinkId,
    /// Finite, and 0 for a link that only fills the list.
    pub score: f32,
    /// The reason, in plain words.
    pub why: String,
}

/// A prepared ranker for any profile of one index. It can be shared between threads.
pub struct Recommender {
    cube: Cube,
    scorer: Box<dyn LinkScorer>,
}

impl Recommender {
    /// Prepares the ranker. For some rankers this takes far longer than a recommendation.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the cube is past this ranker's limit.
    pub fn new(index: &Index, ranker: &LinkRanker) -> Result<Self, Error> {
        Ok(Self { cube: index.cube().clone(), scorer: ranker.config.prepare(index)? })
    }

    /// The `n` best links in `scope` that the profile has not saved, with reasons. If too few score above 0,
    /// popular links fill the list, except with the ranker `daily`.
    pub fn recommend(&self, profile: &Profile, n: usize, scope: &Scope) -> Vec<Recommendation> {
        let mut list = Shortlist::new(&self.cube, profile, n, scope);
        let why = self.scorer.rank(&mut list);
        let (ranked, filler) = list.finish();
        let ranked = ranked.into_iter().map(|(link, score)| Recommendation { link, score, why: why(link) });
        let filler = filler.into_iter().map(|link| {
            let savers = reason::people(self.cube.popularity(link));
            Recommendation { link, score: 0.0, why: format!("popular, to fill the list: saved by {savers}") }
        });
        ranked.chain(filler).collect()
    }

    /// The links of [`Self::recommend`], without the cost of reasons.
    pub fn links(&self, profile: &Profile, n: usize, scope: &Scope) -> Vec<LinkId> {
        self.scorer.links(&self.cube, profile, n, scope)
    }

    /// A note about how the ranker was prepared, such as whether the moving sets settled.
    pub fn remark(&self) -> Option<String> {
        self.scorer.remark()
    }

    /// The profile's final sets. `None` unless the ranker is `hyper` with `evolve`.
    pub fn moved_sets(&self, profile: &Profile) -> Option<Vec<MovedSet>> {
        self.scorer.moved_sets(profile)
    }
}
