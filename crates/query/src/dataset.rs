//! One index, and the values computed from it. Ids are valid only within one dataset.

use std::sync::{Arc, OnceLock};

use tagcube_evaluation::stats::Stats;
use tagcube_recommender::{
    DailyRanker, Freshness, Index, Kernel, LinkId, LinkRanker, Meanings, Popularities, Profile, Recommender,
    SimilarLinks, Step, Suggester, TagId, TagRanker,
};
use tagcube_search::PostIndex;
use tagcube_store::Store;

use crate::cache::Cache;
use crate::error::Error;
use crate::folder::DataFolder;
use crate::search::names::NameIndex;
use crate::search::vectors::LinkVectors;
use crate::text_model::TextModel;

pub const DEFAULT_RANKER: &str = "blend";

/// The public posts at one revision of the store. Many threads can query it at once.
pub struct Dataset {
    pub(crate) folder: DataFolder,
    pub(crate) index: Index,
    pub(crate) caches: Caches,
    pub(crate) model: Option<Arc<TextModel>>,
    /// The error that prevented saving the index, if it exists only in memory. The data folder may be read-only.
    pub unsaved: Option<Error>,
}

/// Values derived from the index. Each is computed on first use, so a command pays only for what it needs.
#[derive(Default)]
pub struct Caches {
    /// Cached separately, so that requests for other rankers cannot evict it.
    default_recommender: Cache<Recommender>,
    recommenders: Cache<Recommender>,
    suggesters: Cache<Suggester>,
    pub kernels: Cache<Kernel>,
    pub similar_links: Cache<SimilarLinks>,
    /// Profiles that include private posts, keyed by the person's own revision.
    pub own_profiles: Cache<Profile>,
    daily_ranker: Cache<DailyRanker>,
    pub meanings: OnceLock<Meanings>,
    pub stats: OnceLock<Stats>,
    post_index: Cache<PostIndex>,
    /// Search indexes of one person's posts, keyed like `own_profiles`.
    pub own_post_indexes: Cache<PostIndex>,
    pub names: OnceLock<NameIndex>,
    pub link_vectors: Cache<LinkVectors>,
    /// Title vectors of one person's posts, keyed like `own_profiles`.
    pub own_link_vectors: Cache<LinkVectors>,
    /// The user and link of the newest post of each recently saved link.
    pub recent_links: OnceLock<Vec<(i64, LinkId)>>,
    /// Keyed by the revision of the stories.
    pub popularities: Cache<Popularities>,
    /// All links by their savers and points, keyed by the revision of the stories.
    pub popular_links: Cache<Vec<LinkId>>,
    pub common_tags: OnceLock<Vec<TagId>>,
}

impl Dataset {
    /// Opens the index, and builds it first if it does not meet `freshness`. `now` is in Unix seconds, and `progress`
    /// is called before each long step. If there is no store, the dataset is empty.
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
            None => (Index::empty(settings, now)?, None),
            Some(store) => match Index::open(&folder.index, &store, settings, now, freshness, before) {
                Err(error @ Error::Failed(tagcube_recommender::Error::Index { .. })) => {
                    progress(Step::Reading);
                    (Index::of_store(&store, settings, now)?, Some(error))
                }
                opened => (opened?, None),
            },
        };
        let index = model.iter().fold(index, |index, model| index.with_sentence_model(model.clone()));
        Ok(Self { folder: folder.clone(), index, caches: Caches::default(), model, unsaved })
    }

    /// The same folder and model with an empty index. See [`Freshness::MayBeEmpty`].
    pub(crate) fn emptied(&self, now: i64) -> Result<Self, Error> {
        let (folder, index) = (self.folder.clone(), Index::empty(&self.folder.settings, now)?);
        Ok(Self { folder, index, caches: Caches::default(), model: self.model.clone(), unsaved: None })
    }

    /// How many of the store's public posts are missing from the index. Returns `None` if the index must not be used,
    /// because it has a post that has since been removed or made private.
    pub fn lag(&self, now: i64) -> Result<Option<u64>, Error> {
        let lag = self.folder.read_near("", |people| Ok(self.index.lag_behind(people, now)?))?;
        // An empty index cannot leak anything, so it stays usable even if the store was created, replaced or deleted.
        let is_empty = self.index.cube().post_count() == 0;
        Ok(match lag {
            None => is_empty.then_some(0),
            Some(lag) => lag.or(is_empty.then_some(1)),
        })
    }

    pub(crate) fn daily_ranker(&self) -> Result<Arc<DailyRanker>, Error> {
        self.caches.daily_ranker.get_or_make(String::new(), || Ok(self.index.daily_ranker()))
    }

    /// The search index. It is opened after the cube, so it is at least as new: while the cube is safe to show, so is
    /// this.
    pub(crate) fn post_index(&self) -> Result<Arc<PostIndex>, Error> {
        self.caches.post_index.get_or_make(String::new(), || {
            let policy = self.folder.settings.policy();
            let Some(store) = Store::open_existing(&self.folder.store)? else {
                return Ok(PostIndex::of_everyone(&Store::in_memory()?.snapshot()?, policy)?);
            };
            match PostIndex::open(&self.folder.index, &store, policy) {
                // The folder may be read-only, so build the index in memory.
                Err(tagcube_search::Error::Index(_)) => {
                    Ok(PostIndex::of_everyone(&store.snapshot()?, policy)?)
                }
                opened => Ok(opened?),
            }
        })
    }

    /// The tag suggester for a ranker, or for the default ranker if that is `None`.
    pub(crate) fn suggester(&self, ranker: Option<&TagRanker>) -> Result<Arc<Suggester>, Error> {
        let ranker = ranker.cloned().map_or_else(|| DEFAULT_RANKER.parse(), Ok)?;
        self.caches.suggesters.get_or_make(ranker.to_string(), || Ok(Suggester::new(&self.index, &ranker)))
    }

    /// The recommender for a ranker, or for the default ranker if that is `None`.
    pub(crate) fn recommender(&self, ranker: Option<&LinkRanker>) -> Result<Arc<Recommender>, Error> {
        let ranker = ranker.cloned().map_or_else(|| DEFAULT_RANKER.parse(), Ok)?;
        let (name, caches) = (ranker.to_string(), &self.caches);
        let cache = if name == DEFAULT_RANKER { &caches.default_recommender } else { &caches.recommenders };
        Ok(cache.get_or_make(name, || Recommender::new(&self.index, &ranker))?)
    }
}
