//! `tagcube backup` and `tagcube restore`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use tagcube_posts::format_time;
use tagcube_service::Restored;

use crate::context::Context;
use crate::ui::count;

/// Back up the store and the crawl to one file. Safe while tagcube is running
///
/// The file holds the posts, including private ones, and the keys, daily lists, feedback, profiles and crawl state. Only
/// you can read it. It replaces an earlier backup of the same name only after it has been verified.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube backup /var/backups/tagcube.zip")]
pub struct Backup {
    /// The file to write
    file: PathBuf,
}

impl Backup {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let bytes = context.backup(&self.file)?;
        context.ui.note(format!("Wrote and checked {}: {}.", self.file.display(), HumanBytes(bytes)));
        Ok(())
    }
}

/// Replace the data folder's content with a backup
///
/// Stop the server and any crawl first. The backup is verified, and then restored completely or not at all. The previous
/// data is kept under `replaced/` in the data folder. People who were forgotten since the backup stay out, revoked keys
/// stay revoked, and posts that were made private stay private.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube restore /var/backups/tagcube.zip")]
pub struct Restore {
    /// A file that `tagcube backup` wrote
    file: PathBuf,
}

impl Restore {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (Restored { made, forgotten, revoked_keys, hidden_posts, replaced }, ui) =
            (context.restore(&self.file)?, &context.ui);
        ui.note(format!("Restored the backup of {}.", format_time(made)));
        if forgotten > 0 {
            ui.note(format!("Left out: {}, forgotten since.", count(forgotten, "account")));
        }
        if revoked_keys > 0 {
            ui.note(format!("Left out: {}, revoked since.", count(revoked_keys, "key")));
        }
        if hidden_posts > 0 {
            let posts = count(hidden_posts, "post");
            ui.note(format!("Not published again: {posts}, made private or withdrawn by a site since."));
        }
        if let Some(folder) = replaced {
            ui.note(format!("What it replaced is in {}; delete that once you are sure.", folder.display()));
        }
        Ok(())
    }
}
