//! The commands init, run, harvest and scrape.

mod advice;
mod feed_names;
mod forget;
mod guide;
mod harvest;
mod init;
mod like;
mod run;
mod scrape;
mod session;
mod signals;
pub mod sources;
mod trial;
pub mod words;

pub use feed_names::feed_names;
pub use forget::{existing_db, forget, known_accounts, profile_file, recordings_of, spellings};
pub use init::{Init, init};
pub use run::watch;
pub use signals::stop_on_signal;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum CrawlCommand {
    Run(run::Run),
    Harvest(harvest::Harvest),
    Scrape(scrape::Scrape),
}

impl CrawlCommand {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let result = match self {
            Self::Run(run) => run.run(context),
            Self::Harvest(harvest) => harvest.run(context),
            Self::Scrape(scrape) => scrape.run(context),
        };
        result.map_err(advice::on_state)
    }
}
