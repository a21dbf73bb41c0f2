//! What every command starts from: the global flags, checked and merged with the config.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Context as _;
use tagcube_datadir::{DataDir, Job, RunningJob};
use tagcube_query::{DataFolder, ModelError, TextSettings};
use tagcube_recommender::Settings;
use tagcube_store::{Error as StoreError, ME, Store, split_name};

use crate::config::Config;
use crate::exit::TryLater;
use crate::output::Format;
use crate::ui::Ui;
use tagcube_datadir::permissions::{declare_output_public, protect_data};
use tagcube_datadir::{Lock, swap};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options", next_display_order = 900)]
pub struct Global {
    /// The config file [default: ./pipeline.toml, if it exists]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The data folder [default: the config's `data`, else tagcube-data]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// How results are printed
    #[arg(long, global = true, value_enum, default_value_t = Format::Table)]
    pub format: Format,
    /// Treat private posts as public
    #[arg(long, global = true)]
    pub include_private: bool,
    /// Leave only errors on stderr
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Clone)]
pub struct Context {
    /// With `--include-private` applied.
    pub config: Config,
    /// The data folder, which need not exist yet.
    pub data: DataDir,
    pub format: Format,
    pub ui: Ui,
    /// Keeps a restore from replacing the files under this process.
    in_use: Arc<OnceLock<Lock>>,
}

impl Context {
    pub fn new(global: &Global) -> anyhow::Result<Self> {
        let context = Self::with_config(global, Config::load(global.config.as_deref())?);
        context.use_folder(false)?;
        Ok(context)
    }

    /// Brings the store's copy of `me` up to date, before any command shows a post that one of those accounts hides.
    pub fn record_me(&self) -> Result<(), TryLater> {
        // A store that cannot be opened or written to is reported by the command that needs it.
        if self.config.sets_me
            && let Ok(Some(mut store)) = Store::open_existing(&self.store_file())
            && let Err(busy @ StoreError::Busy) = store.set_own_names(&self.config.me)
        {
            return Err(TryLater(busy.to_string()));
        }
        Ok(())
    }

    /// Opens the store for writing, and makes it if need be. The store learns the config's `me`, so that a private mark
    /// in one of those accounts hides the link in the others. Without that key it keeps what it last learned.
    pub fn open_store(&self) -> Result<Store, StoreError> {
        let mut store = Store::open(&self.store_file())?;
        if self.config.sets_me {
            store.set_own_names(&self.config.me)?;
        }
        Ok(store)
    }

    /// It has yet to [`Self::use_folder`].
    pub fn with_config(global: &Global, mut config: Config) -> Self {
        config.cube.include_private |= global.include_private;
        let data = global.data.clone().unwrap_or_else(|| config.resolve(&config.data));
        protect_data(&data);
        Self {
            config,
            data: DataDir::new(data),
            format: global.format,
            ui: Ui::new(global.quiet),
            in_use: Arc::default(),
        }
    }

    /// The same for another data folder, which is inside this one.
    pub fn at(&self, data: PathBuf) -> Self {
        Self { data: DataDir::new(data), ..self.clone() }
    }

    /// Waits for a restore, or finishes one that was cut short, and keeps off the next. A crawl asks to
    /// `create` the folder for that, if there is none yet.
    pub fn use_folder(&self, create: bool) -> anyhow::Result<()> {
        let has_data =
            [self.store_file(), self.crawl_file(), self.data.folder_lock()].iter().any(|file| file.exists());
        if self.in_use.get().is_none() && (create || has_data) {
            let lock = swap::share(&self.data, || self.ui.note("Waiting for a restore to finish."));
            let lock = lock.with_context(|| {
                format!(
                    "cannot finish the restore in {}; make room there, and try again",
                    self.data.display()
                )
            })?;
            lock.into_iter().for_each(|lock| drop(self.in_use.set(lock)));
        }
        Ok(())
    }

    /// Takes the lock of a `job` of which only one may run, such as "an import".
    pub fn lock(&self, file: &Path, job: &str) -> anyhow::Result<Lock> {
        let folder = self.data.display();
        let lock = Lock::take(file, Lock::BRIEFLY)
            .with_context(|| format!("cannot write in {folder}; name a data folder of yours with --data"))?;
        Ok(lock.ok_or_else(|| {
            TryLater(format!("{job} is already running on {folder}; try again when it has finished"))
        })?)
    }

    /// The same for a stage, which `status` then shows as running for these sources or accounts.
    pub fn lock_stage<'a>(
        &self,
        stage: Job,
        names: impl Iterator<Item = &'a str>,
    ) -> anyhow::Result<RunningJob> {
        let (job, folder) = (stage.name(), self.data.display());
        let busy = || {
            TryLater(format!("a {job} is already running on {folder}; `tagcube status` shows how far it is"))
        };
        Ok(stage.start(&self.data, &Vec::from_iter(names))?.ok_or_else(busy)?)
    }

    /// Declares that the command's output comes from the index or the visible posts alone. Other accounts may then
    /// read its files, unless --include-private has put private posts among those.
    pub fn share_output(&self) {
        if !self.config.cube.include_private {
            declare_output_public();
        }
    }

    /// The name and source of the account that is typed, or else of the first of `me`. It need not exist yet.
    pub fn account<'a>(&'a self, typed: Option<&'a str>) -> (&'a str, &'a str) {
        let typed = typed.or(self.config.me.first().map(String::as_str)).unwrap_or(ME);
        split_name(typed, |source| self.profiles_dir().join(source).is_dir())
    }

    pub fn data_folder(&self) -> DataFolder {
        let cube = &self.config.cube;
        let settings = Settings {
            fold_case: cube.fold_case,
            include_private: cube.include_private,
            half_life: cube.half_life.map(|span| span.0),
            me: self.config.me.clone(),
        };
        DataFolder { store: self.store_file(), index: self.index_dir(), settings, text: self.text_settings() }
    }

    fn text_settings(&self) -> Option<TextSettings> {
        let typed = self.config.text.model.as_ref()?;
        let folder = Some(self.config.resolve(typed.as_ref())).filter(|folder| folder.is_dir());
        let ui = self.ui.clone();
        let on_failure = move |error: &ModelError| {
            let advice = match error {
                ModelError::NotFetched { .. } => "`tagcube index` fetches it",
                ModelError::Fetch { .. } => "the next `tagcube index` tries again",
                _ => "check `model` under [text] in the config",
            };
            ui.warn(format!("ranking by words alone: {error}; {advice}"));
        };
        let model = folder.map_or_else(|| typed.clone(), |folder| folder.to_string_lossy().into_owned());
        Some(TextSettings { model, vectors: self.vectors_file(), on_failure: Arc::new(on_failure) })
    }

    pub fn vectors_file(&self) -> PathBuf {
        self.data.join("vectors.db")
    }

    pub fn store_file(&self) -> PathBuf {
        self.data.join("store.db")
    }

    /// Locked by whatever is writing to the store.
    pub fn store_lock_file(&self) -> PathBuf {
        self.data.join("import.lock")
    }

    /// Locked by `backup`, and by `forget`, which must come wholly before or after one.
    pub fn backup_lock_file(&self) -> PathBuf {
        self.data.join("locks").join("backup")
    }

    pub fn crawl_file(&self) -> PathBuf {
        self.data.join("crawl.db")
    }

    pub fn profiles_dir(&self) -> PathBuf {
        self.data.join("profiles")
    }

    pub fn recordings_dir(&self) -> PathBuf {
        self.data.join("recordings")
    }

    pub fn index_dir(&self) -> PathBuf {
        self.data.join("index")
    }
}
