//! [`App`]: the service of `start`, for as long as its config stays the same.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use derive_more::Deref;
use tagcube_gate::Budget;
use tagcube_query::{DataFolder, ModelError};

use super::progress::Progress;
use super::stage::Stage;
use crate::config::Config;
use crate::error::{Error, Invalid};
use crate::event::{Event, Problem};
use crate::service::Service;

/// The default catalogues take over half a minute, which is longer than the first list does.
const LONGEST_WAIT_FOR_CATALOGUES: Duration = Duration::from_secs(15);

/// A service that records its progress, and that ends when its config changes. Its owner then opens the next one, which
/// is how every setting takes effect without a restart. Clones share their state.
#[derive(Clone, Deref)]
pub struct App {
    /// The service.
    #[deref]
    pub service: Service,
    /// Stopped when this app should be replaced, or the process should end.
    pub lifetime: Budget,
    pub(super) file: PathBuf,
    /// The config as it was read.
    pub(super) text: Arc<str>,
    has_consent: bool,
    opened: Instant,
    progress: Arc<Mutex<Progress>>,
}

impl App {
    /// Reads the config, and [opens](Service::open) the data folder. `data` overrides the config's, and
    /// `includes_private` can turn its `include_private` on. This makes no request.
    pub fn open(
        file: PathBuf,
        data: Option<PathBuf>,
        includes_private: bool,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let text =
            fs::read_to_string(&file).map_err(|error| Invalid::UnreadableConfig(file.clone(), error))?;
        let mut config = Config::parse(&file, &text)?;
        config.validate()?;
        config.cube.include_private |= includes_private;
        // Only the consent screen and the reader's own hand write a contact. A replay needs none.
        let is_replay =
            !config.sources.is_empty() && config.all_sources()?.iter().all(|it| it.replay.is_some());
        let has_consent = is_replay || config.contact.as_deref().is_some_and(|it| !it.trim().is_empty());
        if !has_consent {
            config.text.model = None;
        }
        let progress = Arc::<Mutex<Progress>>::default();
        let recorded = Arc::clone(&progress);
        let service = Service::new(config, data, move |event| {
            // A query misses the model until the crawl has fetched it, and the crawl reports if it cannot.
            if matches!(event, Event::Warning(Problem::Model(ModelError::NotFetched { .. }))) {
                return;
            }
            recorded.lock().unwrap_or_else(PoisonError::into_inner).record(&event);
            listener(event);
        });
        let (service, lifetime) = (service.open(true)?, Budget::default());
        Ok(Self { service, lifetime, file, text: text.into(), has_consent, opened: Instant::now(), progress })
    }

    /// Whether requests may be made. Until then, nothing but the first steps of the set-up may run.
    pub fn has_consent(&self) -> bool {
        self.has_consent
    }

    /// The data folder as the pages use it. Until the first crawl has ended they rank by words alone, so that the first
    /// list waits neither for the model nor for the vectors of thousands of titles.
    pub fn folder_for_pages(&self) -> DataFolder {
        let folder = self.data_folder();
        let is_ready = matches!(self.stage(), Stage::OutdatedList | Stage::Done);
        DataFolder { text: folder.text.filter(|_| is_ready), ..folder }
    }

    /// What the jobs are doing, and what has gone wrong.
    pub fn progress(&self) -> Progress {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whether the reader's interests or the suggested feeds are still incomplete, because their bookmarks or the
    /// catalogues are being read for the first time.
    pub fn is_preparing_review(&self) -> bool {
        let progress = self.progress();
        let is_syncing = self.config.accounts.iter().any(|account| !progress.has_synced(&account.name));
        let is_fetching =
            self.is_fetching_catalogues() && self.opened.elapsed() < LONGEST_WAIT_FOR_CATALOGUES;
        self.stage() == Stage::Review && (is_syncing || is_fetching)
    }
}
