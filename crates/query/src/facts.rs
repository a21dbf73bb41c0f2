//! Facts about a link: its points, comments and discussion on each source. They are read from the store when a
//! question is answered.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;
use serde::Serialize;
use tagcube_recommender::{LinkId, Popularities, Scope};
use tagcube_store::{Snapshot, Store, StoredStory};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::rows::LinkRef;
use crate::view::View;

/// A link's points, comments and discussion on one source. Each is `None` if it is unknown.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct Facts {
    /// Votes, likes or stars.
    pub points: Option<i32>,
    /// The number of comments.
    pub comments: Option<u32>,
    /// The http or https address of the comments.
    pub discussion: Option<String>,
}

impl View {
    /// The facts to show with a link: those of the source where it has the most points.
    pub fn facts(&self, link: LinkRef) -> Option<Facts> {
        self.facts_by_source(link).into_iter().next().map(|(_, facts)| facts)
    }

    /// The name of each source that reports on a link, and what it reports. The most points come first.
    ///
    /// An answer is still right without facts, so a store that cannot be read just now counts as having none.
    pub fn facts_by_source(&self, LinkRef(link): LinkRef) -> Vec<(String, Facts)> {
        let open = || {
            let store = Store::open_existing(&self.folder().store).ok()??;
            let has_stories = store.snapshot().ok()?.has_stories().ok()?;
            has_stories.then(|| Mutex::new(store))
        };
        let read = |store: &Mutex<Store>| self.dataset.facts_in(&store.lock().snapshot().ok()?, link).ok();
        let stories = self.store_of_facts.get_or_init(open).as_ref().and_then(read).unwrap_or_default();
        let named = |StoredStory { source, points, comments, discussion, .. }| {
            (source, Facts { points, comments, discussion })
        };
        stories.into_iter().map(named).collect()
    }
}

impl Dataset {
    /// What each source reports about a link, with the most points first. If a link was posted several times to one
    /// source, the story with the most points stands for it.
    fn facts_in(&self, snapshot: &Snapshot, link: LinkId) -> Result<Vec<StoredStory>, Error> {
        let (cube, policy) = (self.index.cube(), self.folder.settings.policy());
        let mut stories =
            snapshot.stories_of(cube.name(link), cube.source_of(link).unwrap_or_default(), policy)?;
        stories.sort_by_key(|story| Reverse((story.points, story.comments, story.read_at)));
        Ok(stories.into_iter().unique_by(|story| story.source.clone()).collect())
    }

    /// The scope of all links, with their points.
    pub(crate) fn scope(&self) -> Result<Scope, Error> {
        Ok(Scope::default().with_popularities(self.popularities()?))
    }

    /// How the latest stories compare by points.
    pub(crate) fn popularities(&self) -> Result<Arc<Popularities>, Error> {
        let policy = self.folder.settings.policy();
        let read = |snapshot: &Snapshot| {
            let revision = snapshot.stories_revision(policy)?;
            Ok(self
                .caches
                .popularities
                .get_or_make(revision, || self.index.popularities(snapshot, policy))?)
        };
        Ok(self.folder.read(read)?.unwrap_or_default())
    }
}
