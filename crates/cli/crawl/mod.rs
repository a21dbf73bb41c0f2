//! The commands that make requests to fill the data folder: run, harvest, scrape and sync.

mod harvest;
mod run;
mod scope;
mod scrape;
mod sync;
mod trial;

pub use harvest::Harvest;
pub use run::Run;
pub use scrape::Scrape;
pub use sync::Sync;
