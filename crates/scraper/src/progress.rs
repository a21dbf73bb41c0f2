//! What crawl.db knows of each user's profile.

use derive_more::{Display, FromStr};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Row, params};
use tagcube_datadir::FailureKind;
use tagcube_gate::{CrawlDb, Moment, StateError, Validators};
use tagcube_sites::Person;
use url::Url;

/// How a user's last visit ended.
/// Its displayed name is what `crawl.db` stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, FromStr)]
#[display(rename_all = "lowercase")]
pub enum State {
    /// There are more pages to read.
    #[default]
    Reading,
    Read,
    Gone,
    Forbidden,
    Failed,
    /// The name is invalid, so the user is never visited again.
    Refused,
}

impl FromSql for State {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().or(Err(FromSqlError::InvalidType))
    }
}

/// A row of the `progress` table, whose schema explains the fields.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub state: State,
    pub visited_at: Moment,
    pub read_whole_at: Option<Moment>,
    pub complete: bool,
    pub pages: u32,
    pub posts: u32,
    pub failures: u32,
    pub error: Option<String>,
    pub validators: Validators,
    pub feed: Option<Url>,
    pub failure_kind: Option<FailureKind>,
}

/// A user in the roster, with their progress.
#[derive(Clone, Debug)]
pub struct User {
    pub id: i64,
    pub person: Person,
    pub is_configured: bool,
    pub interest: u32,
    pub found_at: Moment,
    /// `None` before the first visit.
    pub progress: Option<Progress>,
}

impl User {
    pub fn all(db: &CrawlDb, source: &str) -> Result<Vec<Self>, StateError> {
        let query = "SELECT id, name, address, given, interest, found_at, state, visited_at, read_whole_at,
                            complete, pages, posts, failures, error, etag, last_modified, feed, trouble
                     FROM names LEFT JOIN progress ON name_id = id
                     WHERE source = ? AND (given OR listed) AND same_as IS NULL";
        db.read(|db| db.prepare_cached(query)?.query_map([source], Self::from_row)?.collect())
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let progress = |state| -> rusqlite::Result<Progress> {
            Ok(Progress {
                state,
                visited_at: row.get(7)?,
                read_whole_at: row.get(8)?,
                complete: row.get(9)?,
                pages: row.get(10)?,
                posts: row.get(11)?,
                failures: row.get(12)?,
                error: row.get(13)?,
                validators: Validators { etag: row.get(14)?, last_modified: row.get(15)? },
                feed: row.get::<_, Option<String>>(16)?.and_then(|feed| feed.parse().ok()),
                failure_kind: row.get(17)?,
            })
        };
        let address = row.get::<_, Option<String>>(2)?.and_then(|address| address.parse().ok());
        Ok(Self {
            id: row.get(0)?,
            person: Person { name: row.get(1)?, address },
            is_configured: row.get(3)?,
            interest: row.get(4)?,
            found_at: row.get(5)?,
            progress: row.get::<_, Option<State>>(6)?.map(progress).transpose()?,
        })
    }

    /// False once the user has been forgotten, which another process can do at any time.
    pub fn is_known(&self, db: &Connection) -> rusqlite::Result<bool> {
        db.prepare_cached("SELECT 1 FROM names WHERE id = ?")?.exists([self.id])
    }

    pub fn save(&self, db: &Connection, progress: &Progress) -> rusqlite::Result<()> {
        db.prepare_cached("REPLACE INTO progress VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(
            params![
                self.id,
                progress.state.to_string(),
                progress.visited_at,
                progress.read_whole_at,
                progress.complete,
                progress.pages,
                progress.posts,
                progress.failures,
                progress.error,
                progress.validators.etag,
                progress.validators.last_modified,
                progress.feed.as_ref().map(Url::as_str),
                progress.failure_kind.map(FailureKind::name),
            ],
        )?;
        Ok(())
    }
}
