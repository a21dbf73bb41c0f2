//! Carrying into the store what the crawl has removed from its profiles.

use tagcube_gate::CrawlDb;
use tagcube_harvester::RemovedPost;
use tagcube_store::Store;

use super::lock::store_failure;
use crate::context::Context;

/// Call it before profiles are imported, since a post may have returned to its profile by now.
pub fn apply_removals(context: &Context, store: &mut Store) -> anyhow::Result<()> {
    // Whatever is wrong with the crawl's state, its profiles can still be imported.
    let Ok(db) = CrawlDb::open_existing(&context.crawl_file()) else { return Ok(()) };
    let Some(posts) = RemovedPost::all(&db).ok().filter(|posts| !posts.is_empty()) else { return Ok(()) };
    let mut writer = store.writer().map_err(store_failure)?;
    let seen = writer.links_seen_by_readers()?;
    for post in posts.iter().filter(|post| !(post.is_expired && seen.contains(&post.link))) {
        writer.remove_crawled(&post.source, &post.name, &post.link)?;
    }
    writer.commit()?;
    Ok(RemovedPost::clear(&db, &posts)?)
}
