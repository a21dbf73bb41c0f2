//! Users whom a site knows by an id, and shows under a name that can change.

use rusqlite::{Connection, OptionalExtension};

use crate::error::Error;

/// The name that someone's posts go under, and whether their account has been renamed to it. That is their id
/// if another user still has the name: one who claims it must not get that user's posts.
pub fn settle_name(
    db: &Connection,
    source: &str,
    name: &str,
    user_id: &str,
) -> Result<(String, bool), Error> {
    let mut taken =
        db.prepare_cached("SELECT 1 FROM accounts WHERE source = ? AND name = ? AND user_id IS NOT ?")?;
    let name = if taken.exists((source, name, user_id))? { user_id } else { name };
    // Until a profile gives them a name, they are stored under their id.
    let mut find = db.prepare_cached(
        "SELECT id, name FROM accounts WHERE source = ?1 AND user_id = ?2
         UNION ALL SELECT id, name FROM accounts WHERE source = ?1 AND name = ?2",
    )?;
    let known = find.query_row((source, user_id), |row| <(i64, String)>::try_from(row)).optional()?;
    let is_renamed = known.as_ref().is_some_and(|(_, old)| old != name);
    if let Some((id, _)) = known {
        db.prepare_cached("UPDATE accounts SET name = ?, user_id = ? WHERE id = ?")?
            .execute((name, user_id, id))?;
    }
    Ok((name.to_owned(), is_renamed))
}
