//! The vector cache: a SQLite file keyed by a hash of the text and the model's id.
//!
//! It uses a rollback journal instead of a write-ahead log. Writes are short and rare, the file stays readable in a
//! read-only folder, and deleted vectors do not linger in a log.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, Transaction, TransactionBehavior, params};
use tagcube_datadir::permissions::make_owner_only;

use crate::error::Error;
use crate::vector::Vector;

const VERSION: i64 = 1;
/// An empty vector records that the model cannot read the text.
const SCHEMA: &str = "CREATE TABLE vectors (
    text_hash BLOB NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (text_hash, model)
) STRICT";
/// Long enough to wait for another process to run `retain` on millions of vectors.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);
/// One index lookup takes about as long as scanning this many rows.
const LOOKUP_COST: usize = 8;

pub type Key = [u8; 16];

pub fn key(text: &str) -> Key {
    let mut key = Key::default();
    blake3::Hasher::new().update(text.as_bytes()).finalize_xof().fill(&mut key);
    key
}

/// One model's part of the cache. An unreadable file acts as an empty cache, and writes to a read-only file are
/// ignored.
pub struct Cache<'a> {
    pub path: &'a Path,
    pub model: &'a str,
    pub dimensions: usize,
}

impl Cache<'_> {
    /// Looks up the keys of `places`. Returns each cached vector with the position that `places` gives for its key.
    pub fn get(&self, places: &HashMap<Key, usize>) -> Result<Vec<(usize, Option<Vector>)>, Error> {
        unless_read_only(with_file(self.path, |db| {
            let mut found = Vec::new();
            let mut take = |row: &Row| -> rusqlite::Result<()> {
                let bytes = row.get_ref(1)?.as_blob()?;
                if let Some(&place) = places.get(&row.get::<_, Key>(0)?)
                    && [0, self.dimensions].contains(&bytes.len())
                {
                    found.push((
                        place,
                        Vector::from_values(bytes.iter().map(|byte| byte.cast_signed()).collect()),
                    ));
                }
                Ok(())
            };
            let db = db.transaction()?;
            let rows: i64 =
                db.query_row("SELECT coalesce(max(rowid), 0) FROM vectors", [], |row| row.get(0))?;
            if (places.len() * LOOKUP_COST) as i64 > rows {
                let mut all =
                    db.prepare("SELECT text_hash, vector FROM vectors NOT INDEXED WHERE model = ?")?;
                all.query_map([self.model], &mut take)?.collect::<Result<(), _>>()?;
            } else {
                let mut one =
                    db.prepare("SELECT text_hash, vector FROM vectors WHERE text_hash = ? AND model = ?")?;
                for key in places.keys() {
                    one.query_map(params![key, self.model], &mut take)?.collect::<Result<(), _>>()?;
                }
            }
            Ok(found)
        }))
    }

    pub fn put(&self, texts: &[&str], vectors: &[Option<Vector>]) -> Result<(), Error> {
        unless_read_only(with_file(self.path, |db| {
            let db = begin_writing(db)?;
            for (text, vector) in texts.iter().zip(vectors) {
                let bytes: Vec<u8> =
                    vector.iter().flat_map(Vector::values).map(|value| value.cast_unsigned()).collect();
                db.prepare_cached("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)")?.execute(params![
                    key(text),
                    self.model,
                    bytes
                ])?;
            }
            db.commit()
        }))
    }
}

/// How many vectors `file` has, of all models.
///
/// # Errors
/// [`Error::Cache`] if the disk fails.
pub fn count(file: &Path) -> Result<usize, Error> {
    let count =
        |db: &mut Connection| db.query_row("SELECT count(*) FROM vectors", [], |row| row.get::<_, u32>(0));
    Ok(unless_read_only(with_file(file, count))? as usize)
}

/// Deletes the vectors of all texts except `texts`. If a `model` id is given, it also deletes the vectors of all other
/// models. No deleted bytes remain in `file`.
///
/// # Errors
/// [`Error::Cache`] if the file exists and cannot be rewritten.
pub fn retain(
    file: &Path,
    model: Option<&str>,
    texts: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<(), Error> {
    if matches!(file.try_exists(), Ok(false)) {
        return Ok(());
    }
    let kept: HashSet<Key> = texts.into_iter().map(|text| key(text.as_ref())).collect();
    with_file(file, |db| {
        let writing = begin_writing(db)?;
        writing.execute("DELETE FROM vectors WHERE model <> ?", [model])?;
        let rows: Vec<(i64, Key)> = (writing.prepare("SELECT rowid, text_hash FROM vectors NOT INDEXED")?)
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?;
        for (row, _) in rows.iter().filter(|(_, key)| !kept.contains(key)) {
            writing.prepare_cached("DELETE FROM vectors WHERE rowid = ?")?.execute([row])?;
        }
        writing.commit()?;
        // Vacuum even if nothing was deleted, because an earlier call may have been interrupted here.
        db.execute_batch("VACUUM")
    })
}

fn begin_writing(db: &mut Connection) -> rusqlite::Result<Transaction<'_>> {
    db.transaction_with_behavior(TransactionBehavior::Immediate)
}

/// Runs `work` on the file, which is first emptied if it is damaged or of another version.
fn with_file<T>(path: &Path, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
    let attempt = || {
        let mut db = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        match prepare(&mut db, path).and_then(|is_current| is_current.then(|| work(&mut db)).transpose()) {
            Ok(Some(result)) => return Ok(result),
            Err(cause) if !is_damage(&cause) => return Err(cause),
            _ => {}
        }
        // Unlike deleting the file, this respects the locks of other processes.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
        db.execute_batch("VACUUM")?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
        prepare(&mut db, path)?;
        work(&mut db)
    };
    attempt().map_err(|cause| Error::Cache { path: path.to_owned(), cause })
}

/// Creates the table in a new file. Returns whether the file has the current version.
fn prepare(db: &mut Connection, path: &Path) -> rusqlite::Result<bool> {
    let version = |db: &Connection| db.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0));
    if version(db)? == 0 {
        let db = begin_writing(db)?;
        // Another process may have created the table in the meantime.
        if version(&db)? == 0 {
            // A vector reveals what a private title is about.
            make_owner_only(path);
            db.execute_batch(SCHEMA)?;
            db.pragma_update(None, "user_version", VERSION)?;
        }
        db.commit()?;
    }
    Ok(version(db)? == VERSION)
}

/// Whether an error means that the file is damaged. A missing table gives SQLite's generic code, and a value of the
/// wrong type gives no code.
fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    matches!(error.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown))
}

fn unless_read_only<T: Default>(result: Result<T, Error>) -> Result<T, Error> {
    use ErrorCode::{CannotOpen, PermissionDenied, ReadOnly};
    match result {
        Err(Error::Cache { cause, .. })
            if matches!(cause.sqlite_error_code(), Some(CannotOpen | PermissionDenied | ReadOnly)) =>
        {
            Ok(T::default())
        }
        result => result,
    }
}
