//! Copying `crawl.db` for a backup, and carrying some of its rows over a restore.

use std::path::Path;

use rusqlite::params_from_iter;
use rusqlite::types::Value;

use crate::crawl_db::CrawlDb;
use crate::error::StateError;
use crate::sql::Select;

const ADD_REVOKED_KEY: &str = "INSERT OR IGNORE INTO revoked_keys VALUES (?)";
const KEEP_LATER_WAIT: &str = "REPLACE INTO hosts SELECT ?1, ?2, ?3, ?4, ?5, ?6
    WHERE NOT EXISTS (SELECT 1 FROM hosts WHERE host = ?1 AND not_before > ?3)";

/// The tables that must survive a restore, each with the statement that merges one of its rows.
const CARRIED_OVER: [(&str, &str); 3] = [
    ("forgotten", "INSERT OR IGNORE INTO forgotten VALUES (?)"),
    ("revoked_keys", ADD_REVOKED_KEY),
    ("hosts", KEEP_LATER_WAIT),
];

/// The rows that must survive a restore: who was forgotten, which keys were revoked, and each host's wait.
pub struct CarryOver(Vec<Rows>);

type Rows = Vec<Vec<Value>>;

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
        let rows = |(table, _): &(&str, &str)| {
            let values =
                |row: &rusqlite::Row| (0..row.as_ref().column_count()).map(|at| row.get(at)).collect();
            self.read(|db| db.prepare(&format!("SELECT * FROM {table}"))?.query_map([], values)?.collect())
        };
        CARRIED_OVER.iter().map(rows).collect::<Result<_, _>>().map(CarryOver)
    }

    /// Merges rows from the database that is being replaced. If both have a wait for a host, the later one is kept.
    pub fn apply_carry_over(&self, CarryOver(tables): &CarryOver) -> Result<(), StateError> {
        self.write(|db| {
            for ((_, sql), rows) in CARRIED_OVER.iter().zip(tables) {
                let mut insert = db.prepare(sql)?;
                rows.iter().try_for_each(|row| insert.execute(params_from_iter(row)).map(drop))?;
            }
            Ok(())
        })
    }
}
