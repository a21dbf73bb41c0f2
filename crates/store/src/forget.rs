//! Erasing a person.

use rusqlite::TransactionBehavior;
use tagcube_datadir::Select;

use crate::account::{account_id, delete_account};
use crate::error::Error;
use crate::inbox::erase_from_inboxes;
use crate::revisions::restart_revisions;
use crate::secret::{is_forgotten, name_hashes};
use crate::store::Store;

impl Store {
    /// Deletes a person's posts, keys and name, and refuses to import them from now on. Returns how many posts
    /// they had. The deleted bytes remain in the file until [`Self::wipe`].
    pub fn forget(&mut self, source: &str, name: &str) -> Result<u64, Error> {
        let transaction = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let account = account_id(&transaction, source, name)?;
        erase_from_inboxes(&transaction, account, source, name)?;
        let posts = account.map_or(Ok(0), |account| delete_account(&transaction, account))?;
        let hash = name_hashes(&transaction, name)?[0];
        transaction.execute("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", (source, hash))?;
        restart_revisions(&transaction)?;
        transaction.commit()?;
        Ok(posts)
    }

    /// Rewrites the file so that nothing deleted remains in it, which takes as long as copying it.
    pub fn wipe(&mut self) -> Result<(), Error> {
        // `secure_delete` is not enough, because earlier updates and page splits have left copies of rows behind.
        // The temporary copy is as large as the store, so it must not be made in memory.
        self.db.execute_batch("PRAGMA temp_store = FILE; VACUUM")?;
        let is_blocked = self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_blocked { Err(Error::Busy) } else { Ok(()) }
    }

    /// Counts what [`Self::forget`] would delete. Each count has a plural label, such as `private posts`.
    pub fn holdings(&self, source: &str, name: &str) -> Result<Vec<(&'static str, u64)>, Error> {
        let account = account_id(&self.db, source, name)?;
        let count = |(what, rows): (&'static str, &str)| {
            let sql = format!("SELECT count(*) FROM {rows} account = ?");
            Ok((what, self.db.value(&sql, [account])?))
        };
        let kinds = [
            ("public posts", "posts WHERE NOT private AND NOT withdrawn AND"),
            ("private posts", "posts WHERE private AND NOT withdrawn AND"),
            ("withdrawn posts", "posts WHERE withdrawn AND"),
            ("keys", "keys WHERE NOT feed_only AND"),
            ("links shown", "shown WHERE"),
            ("dismissals", "dismissals WHERE"),
            ("follows", "follows WHERE"),
            ("checked pages", "pages WHERE"),
            ("mutes", "mutes WHERE kind NOT LIKE '% interest' AND"),
            ("added or dropped interests", "mutes WHERE kind LIKE '% interest' AND"),
            ("waiting saves", "saves WHERE"),
        ];
        kinds.into_iter().map(count).collect()
    }

    /// Whether the user with this name or permanent id has been forgotten.
    pub fn is_forgotten(&self, source: &str, name: &str) -> Result<bool, Error> {
        is_forgotten(&self.db, source, name)
    }

    /// For a site with permanent user ids: the id that belongs to a name, or the name that belongs to an id.
    pub fn other_name(&self, source: &str, name: &str) -> Result<Option<String>, Error> {
        let sql = "SELECT iif(name = ?2, user_id, name) FROM accounts
                   WHERE source = ?1 AND ?2 IN (name, user_id) AND name <> user_id";
        Ok(self.db.optional_value(sql, (source, name))?)
    }

    /// The number of people who have been forgotten. Compare two counts to see whether anyone was forgotten in
    /// between.
    pub fn forgotten_count(&self) -> Result<u64, Error> {
        Ok(self.db.value("SELECT count(*) FROM forgotten", [])?)
    }

    /// The sources in which someone of this name was forgotten.
    pub fn forgotten_in(&self, name: &str) -> Result<Vec<String>, Error> {
        let mut sources = Vec::new();
        for hash in name_hashes(&self.db, name)? {
            sources.extend(self.db.column::<String>("SELECT source FROM forgotten WHERE hash = ?", [hash])?);
        }
        Ok(sources)
    }
}
