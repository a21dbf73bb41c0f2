//! What the crawl holds of a person, and its part of `tagcube forget`.

use std::path::PathBuf;

use anyhow::Context as _;
use tagcube_gate::{CrawlDb, Replay, mentions};
use tagcube_harvester::{Profiles, Roster};
use tagcube_sites::is_source_name;

use crate::context::Context;
use crate::crawl::advice;

/// Asking creates nothing.
pub fn existing_db(context: &Context) -> anyhow::Result<Option<CrawlDb>> {
    let file = context.crawl_file();
    file.exists()
        .then(|| CrawlDb::open_existing(&file))
        .transpose()
        .map_err(|error| advice::on_state(error.into()))
}

/// Every source and name that a crawl has met, imported or not.
pub fn known_accounts(context: &Context) -> anyhow::Result<Vec<(String, String)>> {
    let db = existing_db(context)?;
    Ok(db.map(|db| Roster::new(&db).accounts()).transpose()?.unwrap_or_default())
}

/// The other names of a source under which the crawl knows the same person, such as `ADA` for `ada`.
pub fn spellings(context: &Context, source: &str, user: &str) -> anyhow::Result<Vec<String>> {
    let db = existing_db(context)?;
    let Some(db) = db.filter(|_| is_source_name(source)) else { return Ok(Vec::new()) };
    let ignores_case =
        context.config.sources.iter().any(|config| config.name == source && config.kind.spec().ignores_case);
    Ok(tagcube_scraper::spellings(&db, &Profiles::new(&context.data, source), (source, user), ignores_case)?)
}

/// Erases a person's profile and crawl state, and blocks them.
pub fn forget(context: &Context, source: &str, user: &str) -> anyhow::Result<()> {
    // Created if need be, since a crawl that starts next year must know too.
    let db = CrawlDb::open(&context.crawl_file());
    db.and_then(|db| Roster::new(&db).forget(source, user))
        .map_err(|error| advice::on_state(error.into()))?;

    // An imported file can name any source, and only one that could be crawled is fit for a path.
    if is_source_name(source) {
        Profiles::new(&context.data, source)
            .remove(user)
            .context("their profile is still there; delete it by hand")?;
    }
    Ok(())
}

/// Where the scraper would keep a person's profile.
pub fn profile_file(context: &Context, source: &str, user: &str) -> Option<PathBuf> {
    is_source_name(source).then(|| Profiles::new(&context.data, source).path(user))
}

/// The recordings that hold a person.
pub fn recordings_of(context: &Context, source: &str, user: &str) -> std::io::Result<Vec<PathBuf>> {
    let holds_them = |file: &PathBuf| {
        mentions(file, user).unwrap_or_else(|error| {
            context.ui.warn(format!("{error}; it is listed in case it holds them"));
            true
        })
    };
    Ok(recordings(context, source)?.into_iter().filter(holds_them).collect())
}

/// Those that the source has made, and those that it replays.
fn recordings(context: &Context, source: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Replay::files(&context.recordings_dir())?;
    files.retain(|file| {
        file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&format!("{source}.")))
    });
    let configs = context.config.sources.iter().filter(|config| config.name == source);
    for replay in configs.filter_map(|config| config.replay.as_deref()) {
        files.extend(Replay::files(&context.config.resolve(replay))?);
    }
    files.retain(|file| file.is_file());
    files.sort();
    files.dedup();
    Ok(files)
}
