//! One index, with what has been worked out from it. Ids mean something only within one dataset.

use std::sync::{Arc, OnceLock};

use tagcube_evaluation::stats::Stats;
use tagcube_recommender::{
    Cube, DailyRanker, Freshness, Index, Kernel, LinkId, LinkRanker, Meanings, Posts, Profile, Recommender,
    SimilarLinks, Step, Suggester, TagId, TagRanker, UserId,
};
use tagcube_search::PostIndex;
use tagcube_store::Store;

use crate::cache::Cache;
use crate::error::Error;
use crate::folder::DataFolder;
use crate::search::names::Names;
use crate::search::vectors::LinkVectors;
use crate::text_model::TextModel;

pub const DEFAULT_RANKER: &str = "blend";

/// The public posts as of one revision of the store, ready for questions from many threads.
pub struct Dataset {
    pub(crate) folder: DataFolder,
    pub(crate) index: Index,
    pub(crate) prepared: Prepared,
    pub(crate) model: Option<Arc<TextModel>>,
    /// Why the index is in memory only, if it is. Someone may read a data folder that they cannot write to.
    pub unsaved: Option<Error>,
}

/// Each part is made when a question first needs it, so that a command pays only for its own.
#[derive(Default)]
pub struct Prepared {
    /// Apart from the others, so that no run of rare requests can push it out.
    default_recommender: Cache<Recommender>,
    recommenders: Cache<Recommender>,
    suggesters: Cache<Suggester>,
    pub kernels: Cache<Kernel>,
    pub similar_links: Cache<SimilarLinks>,
    /// With private posts in them, by the store's revision and the person's name.
    pub own_profiles: Cache<Profile>,
    daily_ranker: Cache<DailyRanker>,
    pub meanings: OnceLock<Meanings>,
    pub stats: OnceLock<Stats>,
    post_index: Cache<PostIndex>,
    /// As for `own_profiles`.
    pub own_post_indexes: Cache<PostIndex>,
    pub names: OnceLock<Names>,
    pub link_vectors: Cache<LinkVectors>,
    /// As for `own_profiles`.
    pub own_link_vectors: Cache<LinkVectors>,
    /// The newest post of each of the links saved last, as its user and link.
    pub recent_posts: OnceLock<Vec<(UserId, LinkId)>>,
    pub common_tags: OnceLock<Vec<TagId>>,
}

impl Dataset {
    /// Opens the index, building it unless it is fresh enough. `now` is in Unix seconds, and `progress` hears of
    /// each long step. With no store the dataset is empty.
    pub fn open(
        folder: &DataFolder,
        now: i64,
        freshness: Freshness,
        mut progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        let (settings, model) = (&folder.settings, folder.text_model()?);
        let before = |step| {
            progress(step);
            Ok::<_, Error>(())
        };
        let (index, unsaved) = match Store::open_existing(&folder.store)? {
            None => (Index::new(Cube::build(&Posts::default(), settings, now)?), None),
            Some(store) => match Index::open(&folder.index, &store, settings, now, freshness, before) {
                Err(error @ Error::Failed(tagcube_recommender::Error::Index { .. })) => {
                    progress(Step::Reading);
                    (Index::of_store(&store, settings, now)?, Some(error))
                }
                opened => (opened?, None),
            },
        };
        let index = model.iter().fold(index, |index, model| index.with_sentence_model(model.clone()));
        Ok(Self { folder: folder.clone(), index, prepared: Prepared::default(), model, unsaved })
    }

    /// How many of the store's public posts it lacks now. `None` if it shows something that it no longer may.
    pub fn lag(&self, now: i64) -> Result<Option<u64>, Error> {
        let lag = self.folder.read_near("", |people| Ok(self.index.lag_behind(people, now)?))?;
        // With nothing in it, it shows nothing wrong, whatever store has come or gone.
        let is_empty = self.index.cube().post_count() == 0;
        Ok(match lag {
            None => is_empty.then_some(0),
            Some(lag) => lag.or(is_empty.then_some(1)),
        })
    }

    pub(crate) fn daily_ranker(&self) -> Result<Arc<DailyRanker>, Error> {
        self.prepared.daily_ranker.get_or_make(String::new(), || Ok(self.index.daily_ranker()))
    }

    /// It is opened after the cube, and so has no post that must not be shown for as long as the cube has none.
    pub(crate) fn post_index(&self) -> Result<Arc<PostIndex>, Error> {
        self.prepared.post_index.get_or_make(String::new(), || {
            let policy = self.folder.settings.policy();
            let Some(store) = Store::open_existing(&self.folder.store)? else {
                return Ok(PostIndex::of_everyone(&Store::in_memory()?.snapshot()?, policy)?);
            };
            match PostIndex::open(&self.folder.index, &store, policy) {
                // The folder may be one that can only be read.
                Err(tagcube_search::Error::Index(_)) => {
                    Ok(PostIndex::of_everyone(&store.snapshot()?, policy)?)
                }
                opened => Ok(opened?),
            }
        })
    }

    /// `None` is the default ranker.
    pub(crate) fn suggester(&self, ranker: Option<&TagRanker>) -> Result<Arc<Suggester>, Error> {
        let ranker = ranker.cloned().map_or_else(|| DEFAULT_RANKER.parse(), Ok)?;
        self.prepared.suggesters.get_or_make(ranker.to_string(), || Ok(Suggester::new(&self.index, &ranker)))
    }

    /// `None` is the default ranker.
    pub(crate) fn recommender(&self, ranker: Option<&LinkRanker>) -> Result<Arc<Recommender>, Error> {
        let ranker = ranker.cloned().map_or_else(|| DEFAULT_RANKER.parse(), Ok)?;
        let (name, prepared) = (ranker.to_string(), &self.prepared);
        let cache =
            if name == DEFAULT_RANKER { &prepared.default_recommender } else { &prepared.recommenders };
        Ok(cache.get_or_make(name, || Recommender::new(&self.index, &ranker))?)
    }
}
