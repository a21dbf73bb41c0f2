//! The commands that make requests to fill the data folder: run, harvest, scrape and sync.

pub mod harvest;
pub mod run;
mod scope;
pub mod scrape;
pub mod sync;
mod trial;
