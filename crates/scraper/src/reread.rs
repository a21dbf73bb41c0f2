//! Queues a full reading for a scraper that is running in another process.

use rusqlite::params;
use tagcube_datadir::{Attempt, CrawlDb, Job, Moment, StateError};

/// Makes users of `source` due at once, for a reading of every page. `only` names the users, and `None` means
/// all.
pub fn queue_full_reading(
    db: &CrawlDb,
    source: &str,
    only: Option<&[String]>,
    now: Moment,
) -> Result<(), StateError> {
    let chosen = "name_id IN (SELECT id FROM names WHERE source = ?1 AND (?2 IS NULL OR name = ?2))";
    let names = only.map_or(vec![None], |names| names.iter().map(Some).collect());
    db.write(|db| {
        for name in names {
            let values = params![source, name];
            db.execute(
                &format!("UPDATE progress SET visited_at = 0, read_whole_at = NULL WHERE {chosen}"),
                values,
            )?;
            db.execute(&format!("DELETE FROM pages WHERE is_refresh AND {chosen}"), values)?;
        }
        Ok(())
    })?;
    if only.is_none() {
        Job::Withdrawal.record(db, source, Attempt::NotNeeded, now);
    }
    Ok(())
}
