//! Accounts whose names change: feeds, and users whom a site knows by an id.

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use crate::error::Error;
use crate::revisions::{PublicChange, new_revision};
use crate::secret::derived_key;
use crate::store::Store;

impl Store {
    /// The key of the codes in the names of feeds. It reveals nothing about the store's other keys.
    pub fn feed_name_key(&self) -> Result<[u8; 32], Error> {
        derived_key(&self.db, "tagcube feed names")
    }

    /// Renames an account, if the store has it. Mutes of it go on working, and stored reasons that name it are dropped.
    pub fn rename_account(&mut self, source: &str, old: &str, new: &str) -> Result<(), Error> {
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let [old_in_full, new_in_full] = [old, new].map(|name| format!("{name}@{source}"));
        db.execute(
            "DELETE FROM profile_files WHERE account IN (SELECT id FROM accounts WHERE source = ? AND name = ?)",
            (source, old),
        )?;
        db.execute("UPDATE accounts SET name = ? WHERE source = ? AND name = ?", (new, source, old))?;
        db.execute(
            "UPDATE mutes SET name = ? WHERE kind = 'user' AND name = ?",
            (new_in_full, &old_in_full),
        )?;
        db.execute(
            "UPDATE shown SET why = '', named = '[]'
             WHERE named <> '[]' AND EXISTS (SELECT 1 FROM json_each(named) WHERE value IN (?, ?))",
            (old, old_in_full),
        )?;
        new_revision(&db, PublicChange { alters: true, ..PublicChange::default() })?;
        Ok(db.commit()?)
    }
}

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
