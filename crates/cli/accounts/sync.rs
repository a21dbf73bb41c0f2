//! `tagcube sync`.

use tagcube_gate::Crawl;

use super::config::{all, token};
use super::syncing::{Synced, Syncing, block_on};
use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::{Format, Report};

/// Read your own bookmark managers into `me`, and send them the saves that are waiting
///
/// Additions, edits, deletions and privacy flow in. Each manager is an `[[account]]` in the config. `run` does this too.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube sync")]
pub struct Sync {}

impl Sync {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let mut report = Report::of::<Synced>(context.format, None)?;
        let accounts = all(&context.config)?;
        let Some(first) = accounts.first() else {
            let advice = "add an [[account]] with `name`, `kind`, `url` and `token_env` to pipeline.toml";
            return Err(Usage(format!("there is no account to sync; {advice}")).into());
        };
        if accounts.iter().all(|account| token(account).is_err()) {
            token(first)?;
        }
        let crawl = Crawl::open(&context.data, "")?;
        let (exit, rows) = block_on(Syncing::all(context, &crawl, &accounts))??;
        if context.format != Format::Table {
            report.append(context.format.encode([rows])?)?;
            report.finish()?;
        }
        Ok(exit)
    }
}
