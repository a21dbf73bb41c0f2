//! Copying the store for a backup, and preparing a restored copy for use.

use std::path::Path;

use tagcube_datadir::Select;

use crate::error::Error;
use crate::secret::name_keys;
use crate::store::Store;

/// What must survive a restore: who was forgotten, and whose keys were revoked.
pub struct CarryOver {
    name_keys: Vec<[u8; 32]>,
    forgotten: Vec<(String, [u8; 32])>,
    /// Each account's source and name, and how often its keys were revoked.
    revocations: Vec<(String, String, u32)>,
}

impl Store {
    /// Writes a consistent copy to a new file, even while other processes are writing.
    pub fn copy_to(&self, path: &Path) -> Result<(), Error> {
        let path = std::path::absolute(path).map_err(|error| Error::cannot_open(path, &error))?;
        // The upgraded copy of a store that can only be read is query-only, which would forbid this.
        self.db.pragma_update(None, "query_only", false)?;
        Ok(self.db.execute("VACUUM INTO CAST(? AS TEXT)", [path.as_os_str().as_encoded_bytes()]).map(drop)?)
    }

    /// Fails with [`Error::Damaged`] if SQLite finds anything wrong with the file.
    pub fn check(&self) -> Result<(), Error> {
        let verdict: String = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(Error::Damaged(verdict)) }
    }

    /// Reads what [`Self::apply_carry_over`] applies to a restored store.
    pub fn carry_over(&self) -> Result<CarryOver, Error> {
        let revocations = "SELECT source, name, revocations FROM accounts WHERE revocations > 0";
        Ok(CarryOver {
            name_keys: name_keys(&self.db)?,
            forgotten: self.db.rows("SELECT source, hash FROM forgotten", [])?,
            revocations: self.db.rows(revocations, [])?,
        })
    }

    /// Adds another store's list of forgotten people, and deletes the keys that it has revoked since. Returns the number
    /// of deleted keys. The caller must then erase the accounts that are now on that list.
    pub fn apply_carry_over(&mut self, other: &CarryOver) -> Result<u64, Error> {
        let (writer, mut secrets) = (self.writer()?, 0);
        let own_keys = name_keys(&writer.db)?;
        for key in other.name_keys.iter().filter(|key| !other.forgotten.is_empty() && !own_keys.contains(key))
        {
            writer.db.execute("INSERT INTO other_name_keys VALUES (?)", [key])?;
        }
        for (source, hash) in &other.forgotten {
            writer.db.execute("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", (source, hash))?;
        }
        for (source, name, times) in &other.revocations {
            let behind = "source = ?1 AND name = ?2 AND revocations < ?3";
            let run = |sql: String| writer.db.execute(&sql, (source, name, times));
            secrets +=
                run(format!("DELETE FROM keys WHERE account IN (SELECT id FROM accounts WHERE {behind})"))?;
            run(format!("UPDATE accounts SET revocations = ?3 WHERE {behind}"))?;
        }
        writer.commit()?;
        Ok(secrets as u64 / 2)
    }

    /// Every account's source, its permanent id or else its name, and its name. The list of forgotten people uses the second.
    pub fn identities(&self) -> Result<Vec<(String, String, String)>, Error> {
        Ok(self.db.rows("SELECT source, coalesce(user_id, name), name FROM accounts", [])?)
    }

    /// Updates the stamps of profiles that were copied without change. Each entry is a path, its old stamp and its new one.
    pub fn restamp_profiles(&mut self, profiles: &[[String; 3]]) -> Result<(), Error> {
        let writer = self.writer()?;
        let sql = "UPDATE profile_files SET stamp = ? WHERE path = ? AND stamp = ?";
        for [path, old, new] in profiles {
            writer.db.prepare_cached(sql)?.execute([new, path, old])?;
        }
        writer.commit()
    }
}
