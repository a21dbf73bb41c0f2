//! The jobs that crawl sites: harvest and scrape.

mod guide;
pub mod harvest;
pub mod scrape;
pub mod session;
mod users;
