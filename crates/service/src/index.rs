//! The index job, and opening the index for queries.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tagcube_datadir::Lock;
use tagcube_query::{Dataset, Freshness, LiveDataset, View, Viewer};
use tagcube_recommender::{Index, Step};
use tagcube_store::Store;

use crate::encoding::{Encoded, encode_titles};
use crate::error::{Busy, Error};
use crate::event::{Event, Problem, Task};
use crate::service::{Service, now};

impl Service {
    /// Updates the cube, the search index and the titles' vectors. Fails if another process is building the index,
    /// unless that is the background indexer, which is waited for.
    pub fn index(&self) -> Result<Index, Error> {
        Ok(self.index_and_encode(&self.store()?, false, &|| false)?.0)
    }

    /// Updates the cube and the search index without fetching anything. Does nothing if another process is already
    /// indexing in the background.
    pub fn index_in_background(&self) -> Result<(), Error> {
        let Ok(Some(_lock)) = Lock::take(&self.data.background_lock(), Lock::BRIEFLY) else { return Ok(()) };
        self.write_index(&self.store()?, true).map(drop)
    }

    /// Whether some process is in [`Self::index_in_background`].
    pub fn is_indexing_in_background(&self) -> bool {
        Lock::is_held(&self.data.background_lock())
    }

    /// Opens the index for queries, building it first if it is not as fresh as required.
    pub fn dataset(&self, freshness: Freshness) -> Result<Dataset, Error> {
        let mut dataset = Dataset::open(&self.data_folder(), now(), freshness, self.index_progress())?;
        if let Some(error) = dataset.unsaved.take() {
            self.warn(Problem::IndexUnsaved(&error.into()));
        }
        Ok(dataset)
    }

    /// Opens the dataset as the operator sees it now.
    pub fn view(&self, freshness: Freshness) -> Result<View, Error> {
        Ok(View::new(Arc::new(self.dataset(freshness)?), Viewer::Operator, now())?)
    }

    /// Brings a server's index up to date with the store. A failure is reported as an event, and shows in
    /// [`Self::has_index_failed`] and in the status until the next success.
    pub fn refresh(&self, dataset: &LiveDataset) {
        // The data folder may have been created since the server started.
        if let Err(error) = self.hold_folder(false) {
            self.report(Event::Failure(Problem::Job(&error)));
        }
        let refreshed = dataset.refresh(now(), || Lock::is_held(&self.data.import_lock()));
        self.process.has_index_failed.store(refreshed.is_err(), Ordering::Relaxed);
        if let Err(error) = refreshed {
            self.report(Event::Failure(Problem::IndexRefresh(&error.into())));
        }
    }

    /// Whether the last [`Self::refresh`] failed.
    pub fn has_index_failed(&self) -> bool {
        self.process.has_index_failed.load(Ordering::Relaxed)
    }

    /// Updates the search indexes of people's pages, after a job that may have read pages or deleted bookmarks. A failure
    /// is only a warning, because the next search does the same.
    pub(crate) fn index_pages(&self, store: &Store) {
        if let Err(error) = self.data_folder().update_own_indexes(store) {
            self.warn(Problem::IndexRefresh(&error.into()));
        }
    }

    /// Updates the index unless the store is empty, waiting for any other build. Titles are encoded until `must_stop`.
    pub(crate) fn index_if_filled(&self, must_stop: &dyn Fn() -> bool) -> Result<Encoded, Error> {
        let Some(store) = self.filled_store()? else { return Ok(Encoded::All) };
        Ok(self.index_and_encode(&store, true, must_stop)?.1)
    }

    /// The index is written first, so that queries work while the model is fetched and run.
    fn index_and_encode(
        &self,
        store: &Store,
        waits: bool,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<(Index, Encoded), Error> {
        let model = self.data_folder().text_model()?;
        let index = self.write_index(store, waits)?;
        let Some(model) = model else { return Ok((index, Encoded::All)) };
        let encoded = encode_titles(self, &model, &index, store, must_stop)?;
        Ok((index, encoded))
    }

    fn write_index(&self, store: &Store, waits: bool) -> Result<Index, Error> {
        let (folder, mut progress) = (self.data_folder(), self.index_progress());
        std::thread::scope(|threads| {
            // Much of the cube is built on one core, so the search index is started beside it.
            let mut beside = None;
            let before = |step| {
                if step == Step::Waiting && !waits && !self.is_indexing_in_background() {
                    return Err(Error::Busy(Busy::Index));
                }
                if step == Step::Reading {
                    let (folder, second) = (&folder, store.reopen()?);
                    beside = second.map(|store| threads.spawn(move || folder.update_search_index(&store)));
                }
                progress(step);
                Ok(())
            };
            let index =
                Index::open(&folder.index, store, &folder.settings, now(), Freshness::Current, before)?;
            drop(progress);
            let _task = self.start(Task::SearchIndex);
            match beside {
                Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                None => folder.update_search_index(store)?,
            }
            Ok(index)
        })
    }

    /// The task starts with the first step, so nothing is reported for an index that is already current.
    fn index_progress(&self) -> impl FnMut(Step) {
        let mut task = None;
        move |step| {
            let detail = match step {
                Step::Waiting => "waiting for another tagcube to finish",
                Step::Reading => "reading the store",
                Step::Indexing => "indexing titles and addresses",
                Step::Learning => "training the default rankers",
                Step::Writing => "writing",
            };
            task.get_or_insert_with(|| self.start(Task::Index)).update(None, detail);
        }
    }
}
