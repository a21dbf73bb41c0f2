//! Opening and migrating `crawl.db`.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, MAIN_DB, OpenFlags, Params, Transaction, TransactionBehavior};

use crate::error::StateError;
use crate::layout::{CRAWL_DB, DataDir};
use crate::lock::Lock;
use crate::sql::open_immutable;

/// Migration N produces version N of the file. A released migration never changes.
const MIGRATIONS: [&str; 4] = [
    include_str!("schema/1.sql"),
    include_str!("schema/2.sql"),
    include_str!("schema/3.sql"),
    include_str!("schema/4.sql"),
];
const VERSION: i64 = MIGRATIONS.len() as i64;

/// Transactions here take milliseconds, so a longer wait means a process that hangs.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// The state of the gate, the harvester and the scraper, and the job records. Clones share one connection.
#[derive(Clone)]
pub struct CrawlDb(Arc<Mutex<Connection>>);

impl CrawlDb {
    /// Opens the file, creating it if need be.
    pub fn open(path: &Path) -> Result<Self, StateError> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // Neither a new file nor one restored from a backup is in write-ahead log mode yet.
        if version(&connection)? == 0
            || connection.pragma_query_value(None, "journal_mode", |row| row.get::<_, String>(0))? != "wal"
        {
            // SQLite fails instead of waiting when two processes change the journal mode at once.
            let lock = DataDir::new(path.parent().unwrap_or(path)).lock_file("create");
            let _creating = Lock::wait(&lock).map_err(StateError::at(&lock))?;
            connection.pragma_update(None, "journal_mode", "wal")?;
            return Self::prepare(connection);
        }
        Self::prepare(connection)
    }

    /// Opens an existing file, read-only if the user may not write to it.
    pub fn open_existing(path: &Path) -> Result<Self, StateError> {
        let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if !connection.is_readonly(MAIN_DB)? {
            return Self::open(path);
        }
        // A read-only user cannot create the write-ahead log. If there is no log, nobody is writing, so the file can
        // be opened as immutable.
        if !path.with_extension("db-wal").exists() {
            connection = open_immutable(path)?;
        }
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let db = Self(Arc::new(Mutex::new(connection)));
        if version(&db.connection())? == VERSION {
            return Ok(db);
        }
        // An older file is upgraded in a temporary copy, which the connection can go on reading once it is deleted.
        let folder = tempfile::tempdir().map_err(StateError::at(&std::env::temp_dir()))?;
        let copy = folder.path().join(CRAWL_DB);
        db.copy_to(&copy)?;
        Self::prepare(Connection::open(copy)?)
    }

    /// An empty database that no other process sees.
    pub fn in_memory() -> Result<Self, StateError> {
        Self::prepare(Connection::open_in_memory()?)
    }

    fn prepare(mut connection: Connection) -> Result<Self, StateError> {
        // Deleted rows are overwritten because they may belong to someone who was forgotten.
        connection.execute_batch(
            "PRAGMA synchronous = normal; PRAGMA secure_delete = on; PRAGMA journal_size_limit = 16777216",
        )?;
        if version(&connection)? < VERSION {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let done = version(&transaction)?.try_into().unwrap_or(0);
            MIGRATIONS[done..].iter().try_for_each(|step| transaction.execute_batch(step))?;
            transaction.pragma_update(None, "user_version", VERSION)?;
            transaction.commit()?;
        }
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Ignores poisoning, because a panic rolls back any open transaction.
    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs statements outside a transaction.
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StateError> {
        Ok(query(&self.connection())?)
    }

    /// Runs one statement that changes something.
    pub fn execute(&self, sql: &str, values: impl Params) -> Result<(), StateError> {
        self.read(|db| db.prepare_cached(sql)?.execute(values).map(drop))
    }

    /// Runs `change` as one transaction, while no other process writes.
    pub fn write<T>(
        &self,
        change: impl FnOnce(&Transaction) -> Result<T, StateError>,
    ) -> Result<T, StateError> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = change(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}

fn version(connection: &Connection) -> Result<i64, StateError> {
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        newer if newer > VERSION => Err(StateError::Newer(newer, VERSION)),
        version => Ok(version),
    }
}
