//! How each job has gone lately, which crawl.db keeps for `status`.

use rusqlite::{OptionalExtension, params};
use tagcube_gate::{CrawlDb, Moment, StateError};

use crate::trouble::Trouble;

/// Something that is done again and again, with the name of its source or account.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is named for its command")]
pub enum Job<'a> {
    Harvest(&'a str),
    Scrape(&'a str),
    /// Not a command: it fails when a scrape withdraws most posts, which the next good visit must not hide.
    Withdrawal(&'a str),
    Sync(&'a str),
    Index,
}

/// How one turn at a job went.
#[derive(Clone, Copy)]
pub enum Turn {
    /// It showed nothing either way, and the last trouble stands.
    Inconclusive,
    /// There is no work that could fail.
    NotNeeded,
    /// With whether it brought a new post.
    Succeeded(bool),
    /// In this way.
    Failed(Trouble),
}

impl From<Option<Trouble>> for Turn {
    fn from(trouble: Option<Trouble>) -> Self {
        trouble.map_or(Self::Inconclusive, Self::Failed)
    }
}

/// What is known of a job's turns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    /// The last.
    pub tried_at: Option<Moment>,
    /// The last that succeeded.
    pub succeeded_at: Option<Moment>,
    /// The last that brought a new post.
    pub gave_at: Option<Moment>,
    /// What has gone wrong since the last success.
    pub trouble: Option<Trouble>,
}

impl Record {
    /// That of two jobs together.
    pub fn and(self, other: Self) -> Self {
        Self {
            tried_at: self.tried_at.max(other.tried_at),
            succeeded_at: self.succeeded_at.max(other.succeeded_at),
            gave_at: self.gave_at.max(other.gave_at),
            trouble: self.trouble.or(other.trouble),
        }
    }
}

impl<'a> Job<'a> {
    fn key(self) -> [&'a str; 2] {
        match self {
            Self::Harvest(source) => ["harvest", source],
            Self::Scrape(source) => ["scrape", source],
            Self::Withdrawal(source) => ["withdrawal", source],
            Self::Sync(account) => ["sync", account],
            Self::Index => ["index", ""],
        }
    }

    /// A note that cannot be written makes the job look stale in time, which is no reason to end it now.
    pub fn note(self, db: &CrawlDb, turn: Turn, now: Moment) {
        let sql = "INSERT INTO outcomes VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET tried_at = ?3,
                   succeeded_at = coalesce(?4, succeeded_at), gave_at = coalesce(?5, gave_at), trouble = iif(?7, trouble, ?6)";
        let succeeded_at = matches!(turn, Turn::Succeeded(_)).then_some(now);
        let gave_at = matches!(turn, Turn::Succeeded(true)).then_some(now);
        let trouble = if let Turn::Failed(trouble) = turn { Some(trouble.name()) } else { None };
        let [job, name] = self.key();
        let _ = db.execute(
            sql,
            params![job, name, now, succeeded_at, gave_at, trouble, matches!(turn, Turn::Inconclusive)],
        );
    }

    /// Empty for a job that has never run.
    pub fn record(self, db: &CrawlDb) -> Result<Record, StateError> {
        let sql = "SELECT tried_at, succeeded_at, gave_at, trouble FROM outcomes WHERE job = ? AND name = ?";
        let found = db.read(|db| db.query_row(sql, self.key(), |row| row.try_into()).optional())?;
        let (tried_at, succeeded_at, gave_at, trouble) = found.unwrap_or_default();
        Ok(Record { tried_at, succeeded_at, gave_at, trouble })
    }
}
