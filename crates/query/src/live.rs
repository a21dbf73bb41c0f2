//! Keeps the dataset of a long-running process up to date while queries continue.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tagcube_recommender::Freshness;
use tagcube_search::PostIndex;
use tagcube_store::Store;

use crate::dataset::Dataset;
use crate::error::Error;
use crate::folder::DataFolder;

/// A dataset that is replaced when its store changes.
pub struct LiveDataset {
    folder: DataFolder,
    current: Mutex<Arc<Dataset>>,
    replaced: Condvar,
    /// The store's revision at the last refresh.
    last_seen: Mutex<Option<String>>,
}

impl LiveDataset {
    /// Opens the dataset like [`Dataset::open`]. It accepts an index that lacks new posts, which [`Self::refresh`] adds
    /// later.
    pub fn open(folder: DataFolder, now: i64) -> Result<Self, Error> {
        let current = Mutex::new(load(&folder, now, Freshness::MayLag)?);
        Ok(Self { current, replaced: Condvar::new(), folder, last_seen: Mutex::default() })
    }

    /// A dataset that is safe to show. Every call checks the store, so a post that was deleted, made private or
    /// forgotten disappears at once. That needs a new index: returns `None` if it is not ready within `timeout`.
    pub fn current(&self, now: i64, timeout: Duration) -> Result<Option<Arc<Dataset>>, Error> {
        let first = self.last();
        if first.lag(now)?.is_some() {
            return Ok(Some(first));
        }
        self.replaced.wait_while_for(&mut self.current.lock(), |next| Arc::ptr_eq(next, &first), timeout);
        let next = self.last();
        Ok(next.lag(now)?.map(|_| next))
    }

    /// A dataset for a search while a large index is rebuilt, which is empty. `None` if [`Self::current`] will not take long.
    pub fn stand_in(&self, now: i64) -> Result<Option<Arc<Dataset>>, Error> {
        let last = self.last();
        let is_needed = last.index.is_slow_to_build() && last.lag(now)?.is_none();
        is_needed.then(|| last.emptied(now).map(Arc::new)).transpose()
    }

    /// The latest dataset, without checking or waiting. It may have posts that must no longer be shown, so use it only
    /// for counts.
    pub fn last(&self) -> Arc<Dataset> {
        self.current.lock().clone()
    }

    /// Checks the store, and rebuilds the dataset if it has changed. Call this periodically.
    pub fn refresh(&self, now: i64, is_store_locked: impl Fn() -> bool) -> Result<(), Error> {
        let revision = |store: Store| store.snapshot().map(|snapshot| snapshot.revision());
        let revision = Store::open_existing(&self.folder.store)?.map(revision).transpose()?;
        let has_settled = std::mem::replace(&mut *self.last_seen.lock(), revision.clone()) == revision;
        // Wait for writers to finish: an index built during an import would be out of date at once, and `forget` cannot
        // wipe the store's write-ahead log while a build is reading it.
        if self.last().lag(now)?.is_none_or(|lag| lag > 0 && has_settled) && !is_store_locked() {
            let dataset = load(&self.folder, now, Freshness::Current)?;
            *self.current.lock() = dataset;
            self.replaced.notify_all();
            // If the folder is read-only, `post_index` builds the search index in memory. Any other failure shows there.
            if let Some(store) = Store::open_existing(&self.folder.store)? {
                let _ = PostIndex::purge(&self.folder.index, &store, self.folder.settings.policy());
            }
        }
        // The search index is built after the dataset is published, so that only searches wait for it.
        if !is_store_locked() {
            self.last().post_index()?;
        }
        Ok(())
    }
}

fn load(folder: &DataFolder, now: i64, freshness: Freshness) -> Result<Arc<Dataset>, Error> {
    let dataset = Dataset::open(folder, now, freshness, drop)?;
    // Prepare the default ranker now, so that the first visitor does not wait for it.
    dataset.recommender(None)?;
    Ok(Arc::new(dataset))
}
