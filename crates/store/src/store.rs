//! Opening the store's file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, MAIN_DB, OpenFlags, TransactionBehavior};
use tagcube_datadir::open_immutable;
use tagcube_posts::Post;

use crate::batch::Batch;
use crate::error::Error;
use crate::marks::{check_all_marks, release_marks};
use crate::me::{accounts_of_me, own_names};
use crate::mode::{Changes, Mode};
use crate::read_only::{log_file, upgraded_copy};
use crate::snapshot::Snapshot;
use crate::upgrade::{VERSION, upgrade, version};
use crate::version::Version;
use crate::writer::Writer;

const PATIENCE: Duration = Duration::from_secs(30);

/// One connection to a store. Any number of processes may read while one writes.
pub struct Store {
    pub(crate) db: Connection,
    /// `None` for a store in memory.
    path: Option<PathBuf>,
}

impl Store {
    /// Opens the store for writing, and creates it and its folder if they are missing.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).map_err(|error| Error::cannot_open(path, &error))?;
        }
        let mut db = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        let found = version(&db, path)?;
        // A clustered table keeps rows in its inner pages too, so large pages keep the tree shallow. With a
        // write-ahead log, NORMAL can lose the last commit in a power cut, but never damages the file. Foreign
        // keys are off because the writer has just looked up each post's account.
        db.execute_batch(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 67108864; PRAGMA foreign_keys = OFF;
             PRAGMA secure_delete = ON;",
        )?;
        if found < VERSION {
            upgrade(&mut db, path)?;
        }
        // SQLite keeps a journal for each statement that writes several rows of a strict table. If those go to temporary
        // files, an import writes five times its own size there. This is set after the upgrade, whose statements
        // rewrite whole tables and so have journals too large for memory.
        db.execute_batch("PRAGMA temp_store = MEMORY")?;
        Ok(Self { db, path: Some(path.into()) })
    }

    /// Opens the store for queries, if it exists. This does not wait for a writer.
    pub fn open_existing(path: &Path) -> Result<Option<Self>, Error> {
        if !path.try_exists().map_err(|error| Error::cannot_open(path, &error))? {
            return Ok(None);
        }
        // Not read-only, so that the last connection to close can remove the write-ahead log.
        let mut db = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let found = match version(&db, path) {
            // In a read-only folder SQLite cannot create the log's index. If there is no log then nobody is
            // writing, so the file can be opened as immutable.
            Err(Error::Open { .. }) if !log_file(path).exists() => {
                db = open_immutable(path).map_err(|error| Error::cannot_open(path, &error))?;
                version(&db, path)?
            }
            found => found?,
        };
        match found {
            0 => Ok(None),
            VERSION => Ok(Some(Self { db, path: Some(path.into()) })),
            _ if db.is_readonly(MAIN_DB)? => {
                Ok(Some(Self { db: upgraded_copy(&db, path)?, path: Some(path.into()) }))
            }
            _ => Self::open(path).map(Some),
        }
    }

    /// Opens the same path again, where the file may have been replaced or deleted. `None` for a store in memory.
    pub fn reopen(&self) -> Result<Option<Self>, Error> {
        self.path.as_deref().map_or(Ok(None), Self::open_existing)
    }

    /// Whether the store has no file.
    pub fn is_in_memory(&self) -> bool {
        self.path.is_none()
    }

    /// An empty store that lasts as long as this value.
    pub fn in_memory() -> Result<Self, Error> {
        let mut db = Connection::open_in_memory()?;
        upgrade(&mut db, Path::new(":memory:"))?;
        Ok(Self { db, path: None })
    }

    /// A view that no later write changes.
    pub fn snapshot(&self) -> Result<Snapshot<'_>, Error> {
        Snapshot::new(self.db.unchecked_transaction()?)
    }

    /// Starts a transaction, waiting for any other writer to finish.
    pub fn writer(&mut self) -> Result<Writer<'_>, Error> {
        Ok(Writer::new(
            self.db.transaction_with_behavior(TransactionBehavior::Immediate)?,
            self.path.as_deref(),
        ))
    }

    /// Records the config's `me` setting, and hides or shows posts as the private marks in those accounts require.
    /// It writes nothing if the setting is unchanged.
    pub fn set_own_names(&mut self, names: &[String]) -> Result<(), Error> {
        if own_names(&self.db)? == names {
            return Ok(());
        }
        let mut writer = self.writer()?;
        let before = accounts_of_me(&writer.db)?;
        writer.db.execute("DELETE FROM own_names", [])?;
        for name in names {
            writer.db.execute("INSERT INTO own_names VALUES (?)", [name])?;
        }
        let after = accounts_of_me(&writer.db)?;
        writer.edit_posts(|table| {
            if before.iter().any(|account| !after.contains(account)) {
                release_marks(table, &before)?;
            }
            check_all_marks(table)
        })?;
        writer.commit()
    }

    /// Merges one user's posts into the store as a public import, in a transaction of their own.
    pub fn add(&mut self, source: &str, user: &str, posts: Vec<Post>) -> Result<Changes, Error> {
        let mut batch = Batch::default();
        posts.into_iter().try_for_each(|post| batch.push(source, user, Version::public(post, None)))?;
        let mut writer = self.writer()?;
        let changes = writer.apply(&mut batch, Mode::Merge)?;
        writer.commit()?;
        Ok(changes)
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, Error> {
    // Absolute, so that a folder named `file:x` is not taken for a URI.
    let absolute = std::path::absolute(path).map_err(|error| Error::cannot_open(path, &error))?;
    let db = Connection::open_with_flags(absolute, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .map_err(|error| Error::cannot_open(path, &error))?;
    db.busy_timeout(PATIENCE)?;
    // Every `Select` query is cached, and must not evict the statements that an import runs for each post.
    db.set_prepared_statement_cache_capacity(64);
    Ok(db)
}
