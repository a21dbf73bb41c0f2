//! `tagcube forget`.

use std::io::{self, Write};

use tagcube_service::Forgotten;

use crate::context::Context;
use crate::output::{Report, printable};
use crate::ui::count;

/// Erase a person, and never crawl or import them again
///
/// Their posts, profile and crawl state are deleted, the store is rewritten so that no trace of them remains, and the
/// index is deleted. Recordings are not changed, but those that contain the person are printed, one per line.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tagcube forget alice@pinboard --dry-run\n  tagcube forget alice@pinboard"
)]
pub struct Forget {
    /// `alice`, or `alice@pinboard` when several sources have an alice
    user: String,
    /// Show what would be erased, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Forget {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let ui = &context.ui;
        if self.dry_run {
            let Forgotten { holdings, remaining } = context.forget_dry_run(&self.user)?;
            Report::print(context.format, holdings)?;
            remaining
                .iter()
                .for_each(|path| ui.note(format!("{} holds their pages, and would stay.", path.display())));
            ui.note("Nothing was changed. Without --dry-run, all of this and the index are erased, and the person is blocked for good.");
            return Ok(());
        }
        let Forgotten { holdings, remaining } = context.forget(&self.user)?;
        holdings
            .iter()
            .for_each(|posts| ui.note(format!("Forgot {} and {}.", posts.user, count(posts.count, "post"))));
        if !remaining.is_empty() {
            ui.warn("these recordings or folders still hold their pages; delete them to erase those too:");
        }
        Ok(remaining
            .iter()
            .try_for_each(|path| writeln!(io::stdout(), "{}", printable(&path.to_string_lossy())))?)
    }
}
