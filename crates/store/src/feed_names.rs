//! The store's part in naming feeds.

use rusqlite::TransactionBehavior;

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
