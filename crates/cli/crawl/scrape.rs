//! `tagcube scrape`.

use std::path::PathBuf;

use super::scope::{Scope, finish};
use super::trial;
use crate::context::Context;
use crate::exit::Exit;

/// Read the profiles that are new or due, and save one XML file per user
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube scrape --max-time 50m\n  tagcube scrape alice --full")]
pub struct Scrape {
    /// Read only these users, even if they are not due: `alice`, or `alice@pinboard` when there are several sources
    #[arg(value_name = "USER")]
    users: Vec<String>,
    /// Read every page again, to find edits and deletions. If a crawl is already running, that crawl does it
    #[arg(long)]
    full: bool,
    /// Only print the posts on this saved page, to test a source's selectors
    #[arg(long = "try", value_name = "FILE", conflicts_with_all = ["users", "full", "watch"])]
    trial: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

impl Scrape {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        match &self.trial {
            Some(file) => trial::posts(context, self.scope.source.as_deref(), file),
            None => finish(context, context.scrape(&self.scope.options(context)?, &self.users, self.full)?),
        }
    }
}
