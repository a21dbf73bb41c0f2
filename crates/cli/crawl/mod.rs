//! The commands init, run, harvest, scrape and status.

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> anyhow::Result<Exit> {
        match self {}
    }
}

/// Write a pipeline.toml
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube init --demo")]
pub struct Init {}

pub fn init(_init: Init, _global: &crate::args::Global) -> anyhow::Result<Exit> {
    anyhow::bail!("the crawler is not built yet")
}

#[derive(serde::Deserialize)]
pub struct SourceConfig {}
