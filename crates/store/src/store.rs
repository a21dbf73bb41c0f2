//! Opening the file, and bringing its schema up to date.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior};
use tagcube_posts::Post;

use crate::batch::Batch;
use crate::error::Error;
use crate::mode::{Changes, Mode};
use crate::snapshot::Snapshot;
use crate::writer::Writer;

/// Step N leads from schema version N - 1 to N. A released step never changes.
const SCHEMA: [&str; 3] =
    [include_str!("schema/1.sql"), include_str!("schema/2.sql"), include_str!("schema/3.sql")];
const VERSION: u32 = SCHEMA.len() as u32;

/// "TagC", in the file's header.
const APPLICATION_ID: i32 = 0x5461_6743;

const PATIENCE: Duration = Duration::from_secs(30);

/// One connection to a store. Any number of processes may read while one writes.
pub struct Store {
    pub(crate) db: Connection,
    /// `None` in memory.
    path: Option<PathBuf>,
}

impl Store {
    /// Opens the store for writing, and makes it and its folder if need be.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).map_err(|error| cannot_open(path, &error))?;
        }
        let mut db = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        let found = version(&db, path)?;
        // Rows lie in the inner pages of a clustered table too, so large pages keep its tree shallow. With
        // a write-ahead log, NORMAL can lose the last commit to a power cut, but never damages the file.
        // The writer has just looked up each post's account, so SQLite need not do it again.
        db.execute_batch(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 67108864; PRAGMA foreign_keys = OFF;",
        )?;
        if found < VERSION {
            migrate(&mut db, path)?;
        }
        Ok(Self { db, path: Some(path.into()) })
    }

    /// Opens the store for queries, if there is one. This waits for no writer.
    pub fn open_existing(path: &Path) -> Result<Option<Self>, Error> {
        if !path.try_exists().map_err(|error| cannot_open(path, &error))? {
            return Ok(None);
        }
        // Not read-only, so that the last connection to close can remove the write-ahead log.
        let mut db = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let found = match version(&db, path) {
            // In a read-only folder SQLite cannot make the log's index. With no log, nobody is writing.
            Err(Error::Open { .. }) if !has_log(path) => {
                let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
                db = Connection::open_with_flags(immutable_uri(path), flags)
                    .map_err(|error| cannot_open(path, &error))?;
                version(&db, path)?
            }
            found => found?,
        };
        match found {
            0 => Ok(None),
            VERSION => Ok(Some(Self { db, path: Some(path.into()) })),
            // What cannot be upgraded is read as it is. Of all that queries read, version 2 lacks nothing, and
            // version 1 only these.
            2 if db.is_readonly(MAIN_DB)? => Ok(Some(Self { db, path: Some(path.into()) })),
            _ if db.is_readonly(MAIN_DB)? => {
                db.execute_batch(
                    "CREATE TEMP TABLE keys (hash, account, feed_only);
                     CREATE TEMP TABLE dismissals (account, link, source, time);
                     CREATE TEMP TABLE saved_here (account, link);
                     CREATE TEMP TABLE shown (account, link, source, day, time, score, why, named, topic, for_owner, for_all);
                     CREATE TEMP TABLE mutes (account, kind, name);
                     CREATE TEMP VIEW public_revisions AS SELECT 0 AS additions, id || '-' || revision AS revision FROM meta;
                     PRAGMA query_only = ON;",
                )?;
                Ok(Some(Self { db, path: Some(path.into()) }))
            }
            _ => Self::open(path).map(Some),
        }
    }

    /// Another connection to what is at the same path now, which may have been replaced or deleted. A store in
    /// memory has none.
    pub fn reopen(&self) -> Result<Option<Self>, Error> {
        self.path.as_deref().map_or(Ok(None), Self::open_existing)
    }

    /// Whether it is kept in no file.
    pub fn is_in_memory(&self) -> bool {
        self.path.is_none()
    }

    /// An empty store that lasts as long as this value.
    pub fn in_memory() -> Result<Self, Error> {
        let mut db = Connection::open_in_memory()?;
        migrate(&mut db, Path::new(":memory:"))?;
        Ok(Self { db, path: None })
    }

    /// A view that no later write changes.
    pub fn snapshot(&self) -> Result<Snapshot<'_>, Error> {
        Snapshot::new(self.db.unchecked_transaction()?)
    }

    /// Starts a transaction, waiting for any other writer to finish.
    pub fn writer(&mut self) -> Result<Writer<'_>, Error> {
        Ok(Writer::new(self.db.transaction_with_behavior(TransactionBehavior::Immediate)?))
    }

    /// Merges one user's posts in, in a transaction of their own.
    pub fn add(&mut self, source: &str, user: &str, posts: Vec<Post>) -> Result<Changes, Error> {
        let mut batch = Batch::default();
        posts.into_iter().try_for_each(|post| batch.push(source, user, None, post))?;
        let mut writer = self.writer()?;
        let changes = writer.apply(&mut batch, Mode::Merge)?;
        writer.commit()?;
        Ok(changes)
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, Error> {
    // Absolute, so that a folder named `file:x` is not taken for a URI.
    let absolute = std::path::absolute(path).map_err(|error| cannot_open(path, &error))?;
    let db = Connection::open_with_flags(absolute, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .map_err(|error| cannot_open(path, &error))?;
    db.busy_timeout(PATIENCE)?;
    Ok(db)
}

/// The schema version, which is 0 for an empty file.
fn version(db: &Connection, path: &Path) -> Result<u32, Error> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match db.query_row(query, [], |row| <(i32, u32, u32)>::try_from(row)) {
        Ok((0, 0, 0)) => Ok(0),
        Ok((APPLICATION_ID, found @ ..=VERSION, _)) => Ok(found),
        Ok((APPLICATION_ID, found, _)) => Err(Error::Newer { path: path.into(), found, known: VERSION }),
        Ok(_) => Err(Error::Foreign(path.into())),
        Err(error) => Err(match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Error::Foreign(path.into()),
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => cannot_open(path, &error),
            _ => error.into(),
        }),
    }
}

fn migrate(db: &mut Connection, path: &Path) -> Result<(), Error> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Asked again under the lock, since another process may have got here first.
    for step in &SCHEMA[version(&transaction, path)? as usize..] {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

fn has_log(path: &Path) -> bool {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    Path::new(&log).exists()
}

fn immutable_uri(path: &Path) -> String {
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    format!("file:{escaped}?immutable=1")
}

fn cannot_open(path: &Path, reason: &dyn std::error::Error) -> Error {
    Error::Open { path: path.into(), reason: reason.to_string() }
}
