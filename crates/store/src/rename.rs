//! Renaming users whom a site identifies by a permanent id, and shows under a name that can change.

use rusqlite::Connection;
use tagcube_datadir::Select;

use crate::error::Error;

/// Updates the name of the account with this id. Returns the name to store posts under, and whether it changed.
/// If another user still has the name, the id is used instead, so that claiming a name never gives access to that
/// user's posts.
pub fn settle_name(
    db: &Connection,
    source: &str,
    name: &str,
    user_id: &str,
) -> Result<(String, bool), Error> {
    let taken = "SELECT 1 FROM accounts WHERE source = ? AND name = ? AND user_id IS NOT ?";
    let name = if db.exists(taken, (source, name, user_id))? { user_id } else { name };
    // A user is stored under their id until a profile gives their name.
    let find = "SELECT id, name FROM accounts WHERE source = ?1 AND user_id = ?2
         UNION ALL SELECT id, name FROM accounts WHERE source = ?1 AND name = ?2";
    let known: Option<(i64, String)> = db.optional_row(find, (source, user_id))?;
    let is_renamed = known.as_ref().is_some_and(|(_, old)| old != name);
    if let Some((id, _)) = known {
        db.prepare_cached("UPDATE accounts SET name = ?, user_id = ? WHERE id = ?")?
            .execute((name, user_id, id))?;
    }
    Ok((name.to_owned(), is_renamed))
}
