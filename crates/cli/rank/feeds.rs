//! The folder that `--all --format atom` writes its feeds in.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Context as _;
use tagcube_query::Freshness;
use tagcube_web::{feed_file_name, is_feed_file};

use crate::context::Context;
use crate::exit::Usage;
use crate::output::file_start;
use crate::ui::count;
use tagcube_datadir::permissions::create_output_folder;

/// How much of a file is read to recognise a feed. It covers everything before the first entry, even with a user
/// name of a megabyte in the title.
const HEAD_BYTES: u64 = 1 << 21;

/// Creates the folder, and deletes the feeds that tagcube wrote there for people who no longer have a public post.
/// Feeds are recognised by their content, because a list of them would be one more file that names people.
///
/// Call this before recommending, so that old feeds are deleted even when no user is left.
pub fn prepare_folder(context: &Context, folder: Option<&Path>) -> anyhow::Result<()> {
    let folder = folder.filter(|path| *path != Path::new("-")).ok_or_else(|| {
        Usage("--all --format atom writes a feed for each user; name their folder with -o FOLDER".into())
    })?;
    // A missing store more likely means a wrong `--data` than that everyone is gone.
    if !context.data.store().exists() {
        return Ok(());
    }
    let cannot = || format!("cannot use the folder {}; name another with -o", folder.display());
    create_output_folder(folder).with_context(cannot)?;
    let current: HashSet<String> =
        context.view(Freshness::Current)?.user_names().map(feed_file_name).collect();
    let mut removed = 0;
    for entry in fs::read_dir(folder).with_context(cannot)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.ends_with(".xml") && !current.contains(&*name) && is_our_feed(&path) {
            fs::remove_file(&path)
                .with_context(|| format!("cannot delete the old feed {}", path.display()))?;
            removed += 1;
        }
    }
    if removed > 0 {
        context
            .ui
            .note(format!("Deleted {} of people who have no public post any more.", count(removed, "feed")));
    }
    Ok(())
}

/// Whether a feed would overwrite a file that tagcube did not write. Strangers choose their own user names, so one
/// may be called `sitemap`.
pub fn is_taken(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > 0) && !is_our_feed(path)
}

fn is_our_feed(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_feed_file(&name, &String::from_utf8_lossy(&file_start(path, HEAD_BYTES)))
}
