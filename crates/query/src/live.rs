//! The current dataset of a long-running process, and how it is replaced while questions go on.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tagcube_recommender::Freshness;
use tagcube_store::Store;

use crate::dataset::Dataset;
use crate::error::Error;
use crate::folder::DataFolder;

/// A dataset that follows its store.
pub struct LiveDataset {
    folder: DataFolder,
    current: Mutex<Arc<Dataset>>,
    replaced: Condvar,
    /// The store's revision at the last look.
    last_seen: Mutex<Option<String>>,
}

impl LiveDataset {
    /// As [`Dataset::open`]. It starts from an index that lags, and catches up in [`Self::refresh`].
    pub fn open(folder: DataFolder, now: i64) -> Result<Self, Error> {
        let current = Mutex::new(load(&folder, now, Freshness::MayLag)?);
        Ok(Self { current, replaced: Condvar::new(), folder, last_seen: Mutex::default() })
    }

    /// The store is asked each time, so a post that is withdrawn, made private or forgotten is gone at once. That
    /// takes a new index: `None` if it is not ready within `patience`.
    pub fn current(&self, now: i64, patience: Duration) -> Result<Option<Arc<Dataset>>, Error> {
        let first = self.last();
        if first.lag(now)?.is_some() {
            return Ok(Some(first));
        }
        self.replaced.wait_while_for(&mut self.current.lock(), |next| Arc::ptr_eq(next, &first), patience);
        let next = self.last();
        Ok(next.lag(now)?.map(|_| next))
    }

    /// At once, though it may have posts that must no longer be shown. It is good for counts alone.
    pub fn last(&self) -> Arc<Dataset> {
        self.current.lock().clone()
    }

    /// Looks at the store, and takes up its changes. Call it every so often.
    pub fn refresh(&self, now: i64, is_store_locked: impl Fn() -> bool) -> Result<(), Error> {
        let revision = |store: Store| store.snapshot().map(|snapshot| snapshot.revision());
        let revision = Store::open_existing(&self.folder.store)?.map(revision).transpose()?;
        let has_settled = std::mem::replace(&mut *self.last_seen.lock(), revision.clone()) == revision;
        // An index of a store that is still being filled would be behind before it was done. And `forget`
        // cannot wipe the store's log while a build reads it.
        if self.last().lag(now)?.is_none_or(|lag| lag > 0 && has_settled) && !is_store_locked() {
            let dataset = load(&self.folder, now, Freshness::Current)?;
            *self.current.lock() = dataset;
            self.replaced.notify_all();
        }
        // Only now, so that no other kind of question waits for it.
        if !is_store_locked() {
            self.last().post_index()?;
        }
        Ok(())
    }
}

fn load(folder: &DataFolder, now: i64, freshness: Freshness) -> Result<Arc<Dataset>, Error> {
    let dataset = Dataset::open(folder, now, freshness, drop)?;
    // Prepared now, so that the first visitor does not wait for it.
    dataset.recommender(None)?;
    Ok(Arc::new(dataset))
}
