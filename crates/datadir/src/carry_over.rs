//! Copying `crawl.db` for a backup, and carrying some of its rows over a restore.

use std::path::Path;

use rusqlite::params_from_iter;
use rusqlite::types::Value;

use crate::crawl_db::CrawlDb;
use crate::error::StateError;
use crate::sql::Select;

const ADD_REVOKED_KEY: &str = "INSERT OR IGNORE INTO revoked_keys VALUES (?)";

impl CrawlDb {
    /// Writes a consistent snapshot to a new file. Other processes may keep writing meanwhile.
    pub fn copy_to(&self, path: &Path) -> Result<(), StateError> {
        let path = std::path::absolute(path).map_err(StateError::at(path))?;
        self.execute("VACUUM INTO CAST(? AS TEXT)", [path.as_os_str().as_encoded_bytes()])
    }

    /// The first problem that SQLite's integrity check finds, if any.
    pub fn damage(&self) -> Result<Option<String>, StateError> {
        let verdict: String = self.read(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        Ok((verdict != "ok").then_some(verdict))
    }

    /// Records the hashes of revoked web keys. The store knows them too, but a restore is usually needed because the
    /// store is damaged, and the keys must stay revoked even then.
    pub fn add_revoked_keys(&self, hashes: &[[u8; 32]]) -> Result<(), StateError> {
        hashes.iter().try_for_each(|hash| self.execute(ADD_REVOKED_KEY, [hash]))
    }

    /// The hashes of all revoked web keys.
    pub fn revoked_keys(&self) -> Result<Vec<[u8; 32]>, StateError> {
        self.read(|db| db.column("SELECT hash FROM revoked_keys", []))
    }

    /// Reads the rows that must survive a restore.
    pub fn carry_over(&self) -> Result<CarryOver, StateError> {
        let rows = |table: &str, columns: usize| {
            let values = |row: &rusqlite::Row| (0..columns).map(|at| row.get(at)).collect();
            self.read(|db| db.prepare(&format!("SELECT * FROM {table}"))?.query_map([], values)?.collect())
        };
        Ok(CarryOver {
            forgotten: rows("forgotten", 1)?,
            keys: rows("revoked_keys", 1)?,
            hosts: rows("hosts", 6)?,
        })
    }

    /// Merges rows from the database that is being replaced. If both have a wait for a host, the later one is kept.
    pub fn apply_carry_over(
        &self,
        CarryOver { forgotten, keys, hosts }: &CarryOver,
    ) -> Result<(), StateError> {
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

/// The rows that must survive a restore: who was forgotten, which keys were revoked, and each host's wait.
pub struct CarryOver {
    forgotten: Vec<Vec<Value>>,
    keys: Vec<Vec<Value>>,
    hosts: Vec<Vec<Value>>,
}
