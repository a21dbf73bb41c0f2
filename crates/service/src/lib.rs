//! The config and the jobs of tagcube, for the command line and the web server alike.
//!
//! A [`Service`] is a config and a data folder. Each job is one of its methods, which blocks until the job ends and
//! returns a typed result or an [`Error`]. Meanwhile it sends [`Event`]s to the service's listener.
//!
//! Nothing here prints. Messages may name a config key to check, but advice about commands and flags is left to the
//! caller. The exception is the health advice of [`Status`], which every front end shows in the same words.
//!
//! ```no_run
//! use tagcube_service::{Config, CrawlOptions, Event, Service};
//!
//! # fn main() -> Result<(), tagcube_service::Error> {
//! let service = Service::new(Config::load(None)?, None, |event| {
//!     if let Event::Failure(problem) = event {
//!         eprintln!("{problem}");
//!     }
//! });
//! let service = service.open(false)?;
//! service.run(&CrawlOptions::default())?;
//! service.backup("tagcube.zip".as_ref())?;
//! # Ok(())
//! # }
//! ```

mod anywhere;
mod backup;
mod browsers;
mod check;
mod config;
mod crawl;
mod encoding;
mod erase;
mod error;
mod event;
mod follow;
mod forget;
mod import;
mod import_summary;
mod index;
mod keys;
mod managers;
mod numbering;
mod private_file;
mod run;
mod runtime;
mod service;
mod setup;
mod start;
mod status;
mod upgrade;
pub mod words;

pub use backup::restore::Restored;
pub use browsers::open::{open_file_in_browser, open_in_browser};
pub use browsers::profiles::{BrowserProfile, browser_profiles};
pub use check::finding::PRIVATE_HOST;
pub use check::job::Checked;
pub use config::{Config, DEFAULT_CONFIG_FILE, login};
pub use crawl::harvest::Harvested;
pub use crawl::scrape::Scraped;
pub use crawl::session::CrawlOptions;
pub use encoding::Encoded;
pub use error::{Busy, Error, Invalid, Outcome};
pub use event::{Event, Note, Problem, Task};
pub use follow::manage::{Followed, Requester};
pub use follow::suggest::catalogues::Fetching;
pub use follow::suggest::suggestions::Suggestion;
pub use follow::wanted::{MAX_LIST_BYTES, WantedFeeds};
pub use forget::{Forgotten, Holding};
pub use import_summary::ImportSummary;
pub use managers::save::NewSave;
pub use managers::sync::Synced;
pub use run::Watcher;
pub use service::{Service, now};
pub use setup::like::ReaderSetup;
pub use setup::write::{Setup, Template};
pub use start::app::App;
pub use start::autostart::Autostart;
pub use start::folders::Place;
pub use start::instance::{Claim, Instance};
pub use start::progress::Progress;
pub use start::schedule::Schedule;
pub use start::settings::{
    AccountSetting, BrowserChoice, Changes, NewManager, Settings, SourceSetting, manager_kinds,
};
pub use start::stage::Stage;
pub use status::gather::Status;
pub use status::rules::Part;
pub use tagcube_gate::Budget;
