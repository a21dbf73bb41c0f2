//! Reading a store of an earlier release in a folder that cannot be written to.
//!
//! It is copied into memory and upgraded there, so that queries need to know only the current schema, and posts that
//! the upgrade makes private are not shown.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rusqlite::Connection;

use crate::error::Error;
use crate::upgrade::upgrade;

/// A command opens the store many times, so the last copy is kept until the file changes.
static LAST_COPY: Mutex<Option<UpgradedCopy>> = Mutex::new(None);

/// Gives each copy its own name, since an older one may still be in use.
static COPIES: AtomicU64 = AtomicU64::new(0);

struct UpgradedCopy {
    of: [(PathBuf, Option<(u64, SystemTime)>); 2],
    uri: String,
    /// SQLite frees the memory when the last connection closes.
    _connection: Connection,
}

/// A read-only connection to an upgraded copy of `original`, which is the database at `path`.
pub fn upgraded_copy(original: &Connection, path: &Path) -> Result<Connection, Error> {
    let stamp = |file: PathBuf| {
        let stamp = file.metadata().and_then(|found| Ok((found.len(), found.modified()?))).ok();
        // Readers make and remove an empty log.
        (file, stamp.filter(|&(size, _)| size > 0))
    };
    let files = [path.into(), log_file(path)].map(stamp);
    let mut last = LAST_COPY.lock().unwrap_or_else(PoisonError::into_inner);
    let copy = match last.take().filter(|copy| copy.of == files) {
        Some(copy) => copy,
        None => {
            let uri =
                format!("file:upgraded-{}?mode=memory&cache=shared", COPIES.fetch_add(1, Ordering::Relaxed));
            let mut connection = Connection::open(&uri)?;
            original.execute("VACUUM INTO ?", [&uri])?;
            upgrade(&mut connection, path)?;
            UpgradedCopy { of: files, uri, _connection: connection }
        }
    };
    let db = Connection::open(&last.insert(copy).uri)?;
    db.pragma_update(None, "query_only", true)?;
    Ok(db)
}

/// SQLite's write-ahead log of the database at `path`.
pub fn log_file(path: &Path) -> PathBuf {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    log.into()
}
