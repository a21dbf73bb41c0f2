//! crawl.db in a backup, and back from one.

use std::path::Path;

use rusqlite::params_from_iter;
use rusqlite::types::Value;

use crate::db::CrawlDb;
use crate::error::StateError;

const ADD_REVOKED_KEY: &str = "INSERT OR IGNORE INTO revoked_keys VALUES (?)";

impl CrawlDb {
    /// Writes it to a new file as it is at one moment, while others go on writing.
    pub fn copy_to(&self, path: &Path) -> Result<(), StateError> {
        let path = std::path::absolute(path).map_err(StateError::at(path))?;
        self.execute("VACUUM INTO CAST(? AS TEXT)", [path.as_os_str().as_encoded_bytes()])
    }

    /// What SQLite finds wrong with the file, if anything.
    pub fn damage(&self) -> Result<Option<String>, StateError> {
        let verdict: String = self.read(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        Ok((verdict != "ok").then_some(verdict))
    }

    /// Remembers the hashes of revoked keys, so that no restore brings them back.
    pub fn add_revoked_keys(&self, hashes: &[[u8; 32]]) -> Result<(), StateError> {
        hashes.iter().try_for_each(|hash| self.execute(ADD_REVOKED_KEY, [hash]))
    }

    /// All of those.
    pub fn revoked_keys(&self) -> Result<Vec<[u8; 32]>, StateError> {
        self.read(|db| {
            db.prepare("SELECT hash FROM revoked_keys")?.query_map([], |row| row.get(0))?.collect()
        })
    }

    /// What must outlast a restore: who was forgotten, which keys were revoked, and each host's wait.
    pub fn obligations(&self) -> Result<Obligations, StateError> {
        let rows = |table: &str, columns: usize| {
            let values = |row: &rusqlite::Row| (0..columns).map(|at| row.get(at)).collect();
            self.read(|db| db.prepare(&format!("SELECT * FROM {table}"))?.query_map([], values)?.collect())
        };
        Ok(Obligations {
            forgotten: rows("forgotten", 1)?,
            keys: rows("revoked_keys", 1)?,
            hosts: rows("hosts", 6)?,
        })
    }

    /// Of two waits for one host, the one that ends later holds.
    pub fn take_on(&self, Obligations { forgotten, keys, hosts }: &Obligations) -> Result<(), StateError> {
        let later_wait = "REPLACE INTO hosts SELECT ?1, ?2, ?3, ?4, ?5, ?6
                          WHERE NOT EXISTS (SELECT 1 FROM hosts WHERE host = ?1 AND not_before > ?3)";
        self.write(|db| {
            for (sql, rows) in [
                ("INSERT OR IGNORE INTO forgotten VALUES (?)", forgotten),
                (ADD_REVOKED_KEY, keys),
                (later_wait, hosts),
            ] {
                let mut insert = db.prepare(sql)?;
                rows.iter().try_for_each(|row| insert.execute(params_from_iter(row)).map(drop))?;
            }
            Ok(())
        })
    }
}

/// See [`CrawlDb::obligations`].
pub struct Obligations {
    forgotten: Vec<Vec<Value>>,
    keys: Vec<Vec<Value>>,
    hosts: Vec<Vec<Value>>,
}
