//! Erasing people from a data folder, for `forget` and `restore`.

use std::fs;
use std::io;
use std::path::Path;

use anyhow::Context as _;
use tagcube_store::Store;

use super::lock::store_failure;
use crate::context::Context;
use crate::crawl;
use tagcube_datadir::unless_missing;

/// Each is a source and a name. Gives how many posts each had. After a failure, the same call finishes the job.
pub fn erase(context: &Context, store: &mut Store, people: &[(String, String)]) -> anyhow::Result<Vec<u64>> {
    if people.is_empty() {
        return Ok(Vec::new());
    }
    let forget = |(source, name): &(String, String)| {
        // The crawl first, so that a running one brings nothing back.
        crawl::forget(context, source, name)?;
        // The scraper knows its own file names, and the store those of profiles that were copied in.
        for path in store.snapshot()?.profile_paths(source, name)? {
            remove(&context.profiles_dir().join(path), |file| fs::remove_file(file))?;
        }
        store.forget(source, name).map_err(store_failure)
    };
    let posts: anyhow::Result<Vec<u64>> = people.iter().map(forget).collect();
    // Also after a failure, which may have come once someone's posts were gone.
    remove(&context.index_dir(), tagcube_recommender::Index::erase)?;
    let posts = posts?;
    store.wipe().map_err(store_failure)?;
    tagcube_query::prune_vectors(&context.store_file(), &context.vectors_file(), None)?;
    Ok(posts)
}

fn remove(path: &Path, delete: fn(&Path) -> io::Result<()>) -> anyhow::Result<()> {
    unless_missing(delete(path))
        .with_context(|| format!("cannot delete {}; delete it by hand", path.display()))
}
