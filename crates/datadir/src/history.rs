//! How each job's recent runs ended, which `crawl.db` keeps for `status`.

use rusqlite::params;

use crate::crawl_db::CrawlDb;
use crate::error::StateError;
use crate::failure_kind::FailureKind;
use crate::job::Job;
use crate::moment::Moment;
use crate::sql::Select;

/// How one attempt at a job ended.
#[derive(Clone, Copy)]
pub enum Attempt {
    /// Neither a success nor a failure. An earlier failure stays on record.
    Inconclusive,
    /// There was nothing to do. An earlier failure is cleared.
    NotNeeded,
    /// A success, with whether it found a new post.
    Succeeded(bool),
    /// A failure of this kind.
    Failed(FailureKind),
}

impl From<Option<FailureKind>> for Attempt {
    fn from(failure: Option<FailureKind>) -> Self {
        failure.map_or(Self::Inconclusive, Self::Failed)
    }
}

/// A summary of a job's attempts.
#[derive(Clone, Copy, Debug, Default)]
pub struct History {
    /// When the job last ran.
    pub tried_at: Option<Moment>,
    /// When it last succeeded.
    pub succeeded_at: Option<Moment>,
    /// When it last found a new post.
    pub new_post_at: Option<Moment>,
    /// The latest failure since the last success.
    pub failure: Option<FailureKind>,
}

impl History {
    /// Combines the histories of two jobs. If both have failed, this one's failure is kept.
    pub fn and(self, other: Self) -> Self {
        Self {
            tried_at: self.tried_at.max(other.tried_at),
            succeeded_at: self.succeeded_at.max(other.succeeded_at),
            new_post_at: self.new_post_at.max(other.new_post_at),
            failure: self.failure.or(other.failure),
        }
    }
}

impl Job {
    /// Records an attempt for one source or account. A write error is ignored: it must not end the job, and `status`
    /// will eventually report the job as stale.
    pub fn record(self, db: &CrawlDb, name: &str, attempt: Attempt, now: Moment) {
        let sql = "INSERT INTO outcomes VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET tried_at = ?3,
                   succeeded_at = coalesce(?4, succeeded_at), gave_at = coalesce(?5, gave_at), trouble = iif(?7, trouble, ?6)";
        let succeeded_at = matches!(attempt, Attempt::Succeeded(_)).then_some(now);
        let new_post_at = matches!(attempt, Attempt::Succeeded(true)).then_some(now);
        let failure = if let Attempt::Failed(kind) = attempt { Some(kind.name()) } else { None };
        let keeps_failure = matches!(attempt, Attempt::Inconclusive);
        let _ = db.execute(
            sql,
            params![self.to_string(), name, now, succeeded_at, new_post_at, failure, keeps_failure],
        );
    }

    /// The job's history for one source or account, which is empty if the job has never run.
    pub fn history(self, db: &CrawlDb, name: &str) -> Result<History, StateError> {
        let sql = "SELECT tried_at, succeeded_at, gave_at, trouble FROM outcomes WHERE job = ? AND name = ?";
        let found = db.read(|db| db.optional_row(sql, (self.to_string(), name)))?;
        let (tried_at, succeeded_at, new_post_at, failure) = found.unwrap_or_default();
        Ok(History { tried_at, succeeded_at, new_post_at, failure })
    }
}
