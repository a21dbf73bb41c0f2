//! [`Service`], and what its jobs share: events, locks and opening the databases.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::Instant;

use tagcube_datadir::{CrawlDb, DataDir, Job, Lock, Moment, RunningJob, permissions, swap};
use tagcube_harvester::FeedNames;
use tagcube_query::{DataFolder, ModelError, TextSettings};
use tagcube_recommender::Settings;
use tagcube_store::{ME, Store, split_name};

use crate::config::Config;
use crate::error::{Busy, Error};
use crate::event::{Event, Note, Problem, Task};

/// The current time in Unix seconds.
pub fn now() -> i64 {
    Moment::now().seconds()
}

/// A config and a data folder, on which jobs can be run. Clones share the listener and the folder lock.
#[derive(Clone)]
pub struct Service {
    /// The config.
    pub config: Config,
    /// The data folder, which need not exist yet.
    pub data: DataDir,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
    pub(crate) process: Arc<ProcessState>,
}

/// What only this process knows, and so cannot be read from the data folder.
#[derive(Default)]
pub struct ProcessState {
    /// Prevents a restore from replacing the files under this process.
    folder_lock: OnceLock<Lock>,
    /// Whether this process is crawling in the background.
    pub is_watching: AtomicBool,
    /// Whether its last refresh of a live index failed. The usual cause is a full disk, where no record can be written.
    pub has_index_failed: AtomicBool,
    /// Wakes the thread that reads the feeds which were just followed on the web. It is started on first use.
    pub follow_reader: OnceLock<SyncSender<()>>,
    /// When it last began to fetch catalogues in the background, and on which thread.
    pub catalogue_fetch: Mutex<Option<(Instant, JoinHandle<()>)>>,
}

impl Service {
    /// `data` overrides the config's data folder. From here on, the files that this process creates are owner-only.
    /// Call [`Self::open`] before any job but [`Self::restore`].
    pub fn new(
        config: Config,
        data: Option<PathBuf>,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let data = DataDir::new(data.unwrap_or_else(|| config.resolve(&config.data)));
        permissions::protect_data(&data);
        Self { config, data, listener: Arc::new(listener), process: Arc::default() }
    }

    /// The same service for another data folder, such as a restore's staging folder.
    pub(crate) fn at(&self, data: PathBuf) -> Self {
        Self { data: DataDir::new(data), ..self.clone() }
    }

    /// Sends an event to the listener.
    pub fn report(&self, event: Event) {
        (self.listener)(event);
    }

    pub(crate) fn note(&self, note: Note) {
        self.report(Event::Note(note));
    }

    pub(crate) fn warn(&self, problem: Problem) {
        self.report(Event::Warning(problem));
    }

    /// Reports the start of a task, whose end is reported when the result is dropped.
    pub(crate) fn start(&self, task: Task) -> RunningTask<'_> {
        self.report(Event::Progress { task: &task, steps: None, detail: "" });
        RunningTask(self, task)
    }

    /// Blocks restores for as long as this service lives, after waiting for one that is running. If the data folder has
    /// no data yet, this does nothing unless `create` is set.
    pub(crate) fn hold_folder(&self, create: bool) -> Result<(), Error> {
        let data = &self.data;
        let has_data = [data.store(), data.crawl_db(), data.folder_lock()].iter().any(|file| file.exists());
        if self.process.folder_lock.get().is_none() && (create || has_data) {
            let lock = swap::share(data, || self.note(Note::WaitingForRestore));
            let lock = lock.map_err(|error| Error::UnfinishedRestore(data.to_path_buf(), error))?;
            lock.into_iter().for_each(|lock| drop(self.process.folder_lock.set(lock)));
        }
        Ok(())
    }

    /// Takes a lock, or fails with `busy` if another process holds it.
    pub(crate) fn lock(&self, file: &Path, busy: fn(PathBuf) -> Busy) -> Result<Lock, Error> {
        let folder = || self.data.to_path_buf();
        let lock =
            Lock::take(file, Lock::BRIEFLY).map_err(|error| Error::UnwritableFolder(folder(), error))?;
        Ok(lock.ok_or_else(|| busy(folder()))?)
    }

    /// Marks a job as running for these sources or accounts.
    pub(crate) fn start_job<'a>(
        &self,
        job: Job,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<RunningJob, Error> {
        Ok(job
            .start(&self.data, &Vec::from_iter(names))?
            .ok_or_else(|| Busy::Job(job, self.data.to_path_buf()))?)
    }

    /// Opens the store for writing, creating it if needed. If the config sets `me`, the store is told those accounts, so
    /// that a link marked private in one of them is hidden in the others.
    pub(crate) fn open_store(&self) -> Result<Store, Error> {
        let mut store = Store::open(&self.data.store())?;
        if self.config.sets_me {
            store.set_own_names(&self.config.me)?;
        }
        Ok(store)
    }

    /// Takes the import lock, and opens the store.
    pub(crate) fn lock_store(&self) -> Result<(Lock, Store), Error> {
        Ok((self.lock(&self.data.import_lock(), Busy::Import)?, self.open_store()?))
    }

    /// The store, if it exists. This creates nothing.
    pub fn existing_store(&self) -> Result<Option<Store>, Error> {
        Ok(Store::open_existing(&self.data.store())?)
    }

    /// The store, if it exists and has at least one account.
    pub fn filled_store(&self) -> Result<Option<Store>, Error> {
        let Some(store) = self.existing_store()? else { return Ok(None) };
        let is_filled = store.snapshot()?.has_accounts()?;
        Ok(is_filled.then_some(store))
    }

    /// Like [`Self::filled_store`], but an empty store is an error.
    pub fn store(&self) -> Result<Store, Error> {
        self.filled_store()?.ok_or_else(|| Error::EmptyStore(self.data.to_path_buf()))
    }

    /// `crawl.db`, if it exists. This creates nothing.
    pub(crate) fn existing_crawl_db(&self) -> Result<Option<CrawlDb>, Error> {
        let file = self.data.crawl_db();
        Ok(file.exists().then(|| CrawlDb::open_existing(&file)).transpose()?)
    }

    /// The key for naming feeds. It is derived from the store's secret and copied to `crawl.db`, so feeds keep their
    /// names if either file is lost.
    pub(crate) fn feed_names(&self, db: &CrawlDb) -> Result<FeedNames, Error> {
        if let Some(names) = FeedNames::existing(db)? {
            return Ok(names);
        }
        Ok(FeedNames::open(db, Some(Store::open(&self.data.store())?.feed_name_key()?))?)
    }

    /// Splits `name@source`, which defaults to the first account of `me`. The account need not exist yet.
    pub fn account<'a>(&'a self, typed: Option<&'a str>) -> (&'a str, &'a str) {
        let typed = typed.or(self.config.me.first().map(String::as_str)).unwrap_or(ME);
        split_name(typed, |source| self.data.profiles().join(source).is_dir())
    }

    /// The paths and settings that queries need.
    pub fn data_folder(&self) -> DataFolder {
        let cube = &self.config.cube;
        let settings = Settings {
            fold_case: cube.fold_case,
            include_private: cube.include_private,
            half_life: cube.half_life.map(|span| span.0),
            me: self.config.me.clone(),
        };
        DataFolder {
            store: self.data.store(),
            index: self.data.index(),
            settings,
            text: self.text_settings(),
        }
    }

    fn text_settings(&self) -> Option<TextSettings> {
        let typed = self.config.text.model.as_ref()?;
        let folder = Some(self.config.resolve(typed.as_ref())).filter(|folder| folder.is_dir());
        let listener = Arc::clone(&self.listener);
        let on_failure = move |error: &ModelError| listener(Event::Warning(Problem::Model(error)));
        let model = folder.map_or_else(|| typed.clone(), |folder| folder.to_string_lossy().into_owned());
        Some(TextSettings { model, vectors: self.data.vectors(), on_failure: Arc::new(on_failure) })
    }
}

/// Reports a task's progress, and its end when dropped.
pub struct RunningTask<'a>(&'a Service, Task);

impl RunningTask<'_> {
    pub fn update(&self, steps: Option<(u64, u64)>, detail: &str) {
        self.0.report(Event::Progress { task: &self.1, steps, detail });
    }
}

impl Drop for RunningTask<'_> {
    fn drop(&mut self) {
        self.0.report(Event::Finished(&self.1));
    }
}
