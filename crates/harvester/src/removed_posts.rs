//! Posts that were removed from a profile although their site may still show them. Importing an incomplete
//! profile withdraws nothing, so these are queued in crawl.db until an import removes them from the store.

use rusqlite::{Connection, params};
use tagcube_datadir::{CrawlDb, Select, StateError};

/// A post that the store may still have.
pub struct RemovedPost {
    /// The source's name.
    pub source: String,
    /// Its owner's name.
    pub name: String,
    /// The link, as the profile spelled it.
    pub link: String,
    /// Whether the post expired. Otherwise it was removed because its link revealed a feed's secret address.
    pub is_expired: bool,
}

impl RemovedPost {
    /// Queues a post. Call it inside the transaction that rewrites the profile.
    pub fn queue(
        db: &Connection,
        source: &str,
        name: &str,
        link: &str,
        is_expired: bool,
    ) -> rusqlite::Result<()> {
        let mut insert = db.prepare_cached("REPLACE INTO removed_posts VALUES (?, ?, ?, ?)")?;
        insert.execute(params![source, name, link, is_expired]).map(drop)
    }

    /// All queued posts.
    pub fn all(db: &CrawlDb) -> Result<Vec<Self>, StateError> {
        let of = |(source, name, link, is_expired)| Self { source, name, link, is_expired };
        Ok(db.read(|db| db.rows("SELECT * FROM removed_posts", []))?.into_iter().map(of).collect())
    }

    /// Takes posts off the queue, once the store has processed them.
    pub fn clear(db: &CrawlDb, posts: &[Self]) -> Result<(), StateError> {
        db.write(|db| {
            let mut delete =
                db.prepare("DELETE FROM removed_posts WHERE source = ? AND name = ? AND link = ?")?;
            Ok(posts
                .iter()
                .try_for_each(|post| delete.execute([&post.source, &post.name, &post.link]).map(drop))?)
        })
    }
}
