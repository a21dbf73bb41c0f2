//! The key from which a data folder's feeds get their names.

use tagcube_gate::CrawlDb;
use tagcube_harvester::FeedNames;
use tagcube_store::Store;

use crate::context::Context;

/// The key is derived from the store's secret and kept in crawl.db, so feeds keep their names if either file is lost.
pub fn feed_names(context: &Context, db: &CrawlDb) -> anyhow::Result<FeedNames> {
    if let Some(names) = FeedNames::existing(db)? {
        return Ok(names);
    }
    Ok(FeedNames::open(db, Some(Store::open(&context.store_file())?.feed_name_key()?))?)
}
