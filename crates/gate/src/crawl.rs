//! The state that all sources and stages of one process share.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use percent_encoding::{CONTROLS, utf8_percent_encode};
use tagcube_datadir::{CrawlDb, DataDir, Moment, StateError};

use crate::budget::Budget;
use crate::clock::{Clock, SystemClock};
use crate::pace::Cause;
use crate::robots::TOKEN;

/// A crawl into one data folder.
#[derive(Clone)]
pub struct Crawl {
    /// The data folder.
    pub folder: DataDir,
    /// The crawl's state.
    pub db: CrawlDb,
    /// The system clock, unless a test replaces it.
    pub clock: Arc<dyn Clock>,
    /// Unlimited by default.
    pub budget: Budget,
    /// Called at the start of each wait that is longer than the normal spacing of requests.
    pub on_wait: Arc<dyn Fn(&Wait) + Send + Sync>,
    pub(crate) user_agent: String,
}

/// A pause that is longer than the usual spacing of requests.
#[derive(Debug)]
pub struct Wait<'a> {
    /// The source whose request waits.
    pub source: &'a str,
    /// The host it waits for.
    pub host: &'a str,
    /// The length of the wait.
    pub span: Duration,
    /// The reason for the wait.
    pub cause: Cause,
}

impl Crawl {
    /// Opens `crawl.db` in `folder`, creating both if needed. `contact` goes into the User-Agent header, for site
    /// owners.
    pub fn open(folder: &Path, contact: &str) -> Result<Self, StateError> {
        std::fs::create_dir_all(folder).map_err(StateError::at(folder))?;
        let folder = DataDir::new(folder);
        // A header holds only ASCII, and the contact is an address, in which other letters are percent-encoded.
        let contact = utf8_percent_encode(contact, CONTROLS).to_string();
        let contact = if contact.is_empty() { String::new() } else { format!(" (+{contact})") };
        Ok(Self {
            db: CrawlDb::open(&folder.crawl_db())?,
            folder,
            user_agent: format!("{TOKEN}/{}{contact}", env!("CARGO_PKG_VERSION")),
            clock: Arc::new(SystemClock(Instant::now())),
            budget: Budget::new(None, None),
            on_wait: Arc::new(|_| {}),
        })
    }

    /// The same crawl for hosts that are someone's private data, which a report of a long wait would name.
    pub fn without_wait_reports(&self) -> Self {
        Self { on_wait: Arc::new(|_| {}), ..self.clone() }
    }

    /// The time on the crawl's clock.
    pub fn now(&self) -> Moment {
        self.clock.now()
    }

    /// Whether the budget has ended.
    pub fn is_over(&self) -> bool {
        !self.budget.allows(&*self.clock, Duration::ZERO)
    }

    /// Whether the crawl was stopped or its time has run out, so that work which makes no requests must end too.
    pub fn is_out_of_time(&self) -> bool {
        self.budget.is_out_of_time(&*self.clock)
    }

    /// Waits for `span`, or less if the budget ends first.
    pub async fn sleep(&self, span: Duration) {
        self.budget.sleep(&*self.clock, span).await;
    }
}
