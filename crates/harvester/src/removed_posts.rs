//! Posts that have left a profile although their site may still show them. Importing an incomplete profile
//! withdraws nothing, so these wait in crawl.db until an import removes them from the store.

use rusqlite::{Connection, params};
use tagcube_gate::{CrawlDb, StateError};

/// A post that the store may still have.
pub struct RemovedPost {
    /// The source's name.
    pub source: String,
    /// Its owner's name.
    pub name: String,
    /// As the profile spelled it.
    pub link: String,
    /// Whether it was removed for its age. Otherwise its link showed a feed's secret.
    pub is_expired: bool,
}

impl RemovedPost {
    /// Adds one, inside the transaction that rewrites the profile.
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

    /// All that are waiting to leave the store.
    pub fn all(db: &CrawlDb) -> Result<Vec<Self>, StateError> {
        let of = |(source, name, link, is_expired)| Self { source, name, link, is_expired };
        db.read(|db| {
            db.prepare("SELECT * FROM removed_posts")?.query_map([], |row| row.try_into().map(of))?.collect()
        })
    }

    /// Notes that the store has dealt with these.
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
