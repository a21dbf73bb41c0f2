//! `tagcube sync`.

use super::scope::finish;
use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::Format;

/// Sync with your own bookmark managers and browsers
///
/// It reads their additions, edits, deletions and privacy changes into `me`, and sends a manager the saves that are waiting.
/// Each of them is an `[[account]]` in the config. `run` does this too.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube sync")]
pub struct Sync {}

impl Sync {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        finish(context, context.sync()?)
    }
}
