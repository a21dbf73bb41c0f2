//! The browsers that are signed in.
//!
//! Sessions have a file of their own beside the store. Signing in and out then never waits for an import, and since
//! backups and restores leave that file alone, a session that has ended cannot come back.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, OpenFlags};
use tagcube_datadir::Select;

use crate::error::Error;
use crate::keys::{new_secret, secret_hash};

/// How long a session lasts: 400 days, which is the most that browsers keep a cookie.
pub const SESSION_SECONDS: i64 = 400 * 86_400;

/// One more ends the oldest, so that signing in again and again cannot fill the disk.
const MOST_SESSIONS_OF_A_KEY: u32 = 100;

/// The first three columns are hashes: of the session's secret, of the key that started it, and of the browser's id.
const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS sessions (
    session BLOB NOT NULL UNIQUE, key BLOB NOT NULL, browser BLOB NOT NULL, expires INTEGER NOT NULL
) STRICT";

/// The sessions in a file, and those that last only as long as this value. A session only names a key, and so opens
/// nothing once that key is revoked.
pub struct Sessions {
    file: PathBuf,
    memory: Mutex<Connection>,
}

/// One browser's sign-in with one key.
pub struct Session {
    /// The hash of the key.
    pub key: [u8; 32],
    browser: [u8; 32],
}

impl Sessions {
    /// The file is created by the first session that needs it.
    pub fn new(file: PathBuf) -> Result<Self, Error> {
        let memory = Connection::open_in_memory()?;
        memory.execute_batch(SCHEMA)?;
        Ok(Self { file, memory: Mutex::new(memory) })
    }

    /// Starts a session and returns its secret. It is kept in memory if its key is temporary, or if the data folder
    /// cannot be written to. `now` is in Unix seconds.
    pub fn start(&self, key: [u8; 32], is_temporary: bool, browser: &str, now: i64) -> Result<String, Error> {
        let secret = new_secret()?;
        let insert = |db: &Connection| {
            db.execute_batch(SCHEMA)?;
            db.execute(
                "DELETE FROM sessions WHERE expires <= ?
                 OR rowid IN (SELECT rowid FROM sessions WHERE key = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (now, key, MOST_SESSIONS_OF_A_KEY - 1),
            )?;
            let row = (secret_hash(&secret), key, secret_hash(browser), now + SESSION_SECONDS);
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?)", row)
        };
        if is_temporary || self.open(OpenFlags::SQLITE_OPEN_CREATE).and_then(|db| insert(&db)).is_err() {
            insert(&self.memory.lock().unwrap_or_else(PoisonError::into_inner))?;
        }
        Ok(secret)
    }

    /// The session that has this secret, unless it has ended or expired.
    pub fn find(&self, secret: &str, now: i64) -> Result<Option<Session>, Error> {
        Ok(self.select("session", secret, now)?.pop())
    }

    /// The sessions that were started in the browser with this id.
    pub fn of_browser(&self, browser: &str, now: i64) -> Result<Vec<Session>, Error> {
        self.select("browser", browser, now)
    }

    /// Ends a session, and the others of its browser, which the Back button would otherwise lead into.
    pub fn end(&self, Session { browser, .. }: &Session) -> Result<(), Error> {
        self.each_database(|db| {
            // Asking first, since even deleting nothing fails in a file that can only be read.
            if db.exists("SELECT 1 FROM sessions WHERE browser = ?", [browser])? {
                db.execute("DELETE FROM sessions WHERE browser = ?", [browser])?;
            }
            Ok(())
        })
    }

    fn select(&self, column: &str, secret: &str, now: i64) -> Result<Vec<Session>, Error> {
        let (sql, mut found) =
            (format!("SELECT key, browser FROM sessions WHERE {column} = ? AND expires > ?"), Vec::new());
        self.each_database(|db| {
            let rows = db.rows(&sql, (secret_hash(secret), now))?;
            found.extend(rows.into_iter().map(|(key, browser)| Session { key, browser }));
            Ok(())
        })?;
        Ok(found)
    }

    fn each_database(&self, mut work: impl FnMut(&Connection) -> rusqlite::Result<()>) -> Result<(), Error> {
        work(&self.memory.lock().unwrap_or_else(PoisonError::into_inner))?;
        // A file that is missing, or is another account's, holds no session of this server.
        match self.open(OpenFlags::empty()) {
            Ok(db) if db.table_exists(None, "sessions")? => Ok(work(&db)?),
            _ => Ok(()),
        }
    }

    fn open(&self, flags: OpenFlags) -> rusqlite::Result<Connection> {
        // Absolute, so that a folder named `file:x` is not taken for a URI.
        let path = std::path::absolute(&self.file).unwrap_or_else(|_| self.file.clone());
        Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_expires_and_a_key_has_only_so_many() {
        let folder = tempfile::tempdir().unwrap();
        // The folder is missing, so the sessions are kept in memory.
        let sessions = Sessions::new(folder.path().join("missing/sessions.db")).unwrap();
        let other = sessions.start([2; 32], false, "b", 0).unwrap();
        let secrets = Vec::from_iter((0..101).map(|_| sessions.start([1; 32], false, "a", 0).unwrap()));
        let is_live = |secret: &str, day: i64| sessions.find(secret, day * 86_400).unwrap().is_some();
        assert!(!is_live(&secrets[0], 0) && is_live(&secrets[1], 0) && is_live(&other, 0));
        assert!(is_live(&secrets[100], 399) && !is_live(&secrets[100], 400));
    }
}
