//! The tables of crawl.db that hold each host's wait and its counts of responses.

use std::collections::HashSet;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row, params};
use tagcube_datadir::{CrawlDb, DataDir, Lock, Moment, Select, StateError, micros};
use url::Url;

use crate::clock::Clock;
use crate::names::digest;
use crate::pace::{Cause, Pace, ROBOTS_LIFETIME, TRANSIT_TIME};
use crate::server::host_key;

/// The state of one host, as seen by one source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostReport {
    /// The host's [`crate::host_key`].
    pub host: String,
    /// When the next request may start.
    pub ready_at: Moment,
    /// The reason for the wait until then.
    pub cause: Cause,
    /// The time between requests when there is no backoff.
    pub spacing: Duration,
    /// The number of responses with each HTTP status, and of failures of each kind.
    pub answers: Vec<(String, u64)>,
}

impl HostReport {
    /// Whether the host is in a wait that is longer than the normal spacing.
    pub fn is_backing_off(&self, now: Moment) -> bool {
        self.ready_at > now && !self.cause.is_routine()
    }
}

/// The gate's queries on `crawl.db`.
pub struct GateTables<'a>(pub &'a CrawlDb);

impl GateTables<'_> {
    /// The hosts that `source` has sent requests to, sorted by name.
    pub fn hosts(&self, source: &str, now: Moment) -> Result<Vec<HostReport>, StateError> {
        let hosts = "SELECT last_at, not_before, backoff, spacing, cause, host FROM hosts
                     WHERE host IN (SELECT host FROM answers WHERE source = ?) ORDER BY host";
        let answers = "SELECT answer, count FROM answers WHERE source = ? AND host = ? ORDER BY answer";
        self.0.read(|db| {
            let report = |row: &Row| {
                let (pace, host) = (pace_of(row)?.as_of(now), row.get::<_, String>(5)?);
                let count = |row: &Row| Ok((row.get(0)?, row.get::<_, i64>(1)?.unsigned_abs()));
                let mut query = db.prepare_cached(answers)?;
                let answers = query.query_map([source, &host], count)?.collect::<Result<_, _>>()?;
                let ready_at = pace.not_before.max(pace.last_at + pace.spacing);
                Ok(HostReport { host, ready_at, cause: pace.cause, spacing: pace.spacing, answers })
            };
            db.prepare(hosts)?.query_map([source], report)?.collect()
        })
    }

    /// Erases the name of every host that has no statistics and is not `in_use`. This is how a site without
    /// [`crate::Site::keeps_statistics`] is cleaned up, including the hosts that its redirects led through.
    /// A hash of the name could still be matched against a guess, so it is kept only while the host's wait lasts.
    pub fn forget_unused_hosts(
        &self,
        folder: &DataDir,
        in_use: impl Iterator<Item = Url>,
    ) -> Result<(), StateError> {
        let mut kept: HashSet<String> = in_use.map(|url| host_key(&url)).collect();
        let expired = self.0.write(|db| {
            kept.extend(db.column::<String>("SELECT DISTINCT host FROM answers", [])?);
            erase_hosts(db, |host| !kept.contains(host))?;
            let expire =
                "DELETE FROM hosts WHERE not_before < ? AND length(host) = 64 AND host NOT GLOB '*[^0-9a-f]*'
                          RETURNING host";
            Ok(db.column::<String>(expire, [Moment::now()])?)
        })?;
        // The lock files have the same hashes in their names.
        let kept_hashes = HashSet::<_>::from_iter(kept.iter().map(digest));
        for hash in expired.iter().filter(|hash| !kept_hashes.contains(*hash)) {
            let files = ["next", "turn", "robots"].map(|role| folder.lock_file(&format!("{hash}.{role}")));
            if !files.iter().any(|file| Lock::is_held(file)) {
                files.iter().for_each(|file| drop(std::fs::remove_file(file)));
            }
        }
        // The write-ahead log still contains the erased rows.
        self.0.read(|db| db.query_row("PRAGMA wal_checkpoint(truncate)", [], |_| Ok(())))
    }

    /// The host's pace, corrected if the system clock was set back. The correction is saved, or else every run
    /// would start the wait again.
    pub(crate) fn pace(&self, host: &str, clock: &dyn Clock) -> Result<Pace, StateError> {
        let pace = self.stored_pace(host)?;
        if pace.as_of(clock.now()) == pace {
            return Ok(pace);
        }
        let rewind = "UPDATE hosts SET not_before = ?1 + (not_before - last_at), last_at = ?1
                      WHERE host IN (?2, ?3) AND last_at > ?1";
        self.0
            .write(|db| Ok(db.execute(rewind, params![clock.now() + TRANSIT_TIME, host, digest(host)])?))?;
        self.stored_pace(host)
    }

    fn stored_pace(&self, host: &str) -> Result<Pace, StateError> {
        // `forget_host` leaves a host's wait under the hash of its name.
        let query = "SELECT last_at, not_before, backoff, spacing, cause FROM hosts
                     WHERE host IN (?1, ?2) ORDER BY host = ?1 DESC";
        let keys = [host, &digest(host)];
        Ok(self
            .0
            .read(|db| db.prepare_cached(query)?.query_row(keys, pace_of).optional())?
            .unwrap_or_default())
    }

    pub(crate) fn set_pace(&self, host: &str, pace: Pace) -> Result<(), StateError> {
        let Pace { last_at, not_before, backoff, spacing, cause } = pace;
        let values = params![host, last_at, not_before, micros(backoff), micros(spacing), cause.to_string()];
        self.0.execute("REPLACE INTO hosts VALUES (?, ?, ?, ?, ?, ?)", values)
    }

    pub(crate) fn count_response(&self, source: &str, host: &str, answer: &str) -> Result<(), StateError> {
        let count = "INSERT INTO answers VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1";
        self.0.execute(count, [source, host, answer])
    }
}

/// Erases the name of the host at `address` from crawl.db, unless a source other than `source` has sent it
/// requests. Its remaining wait is kept under a hash of the name.
pub fn forget_host(db: &Connection, source: &str, address: &Url) -> rusqlite::Result<()> {
    let host = host_key(address);
    if db.prepare("SELECT 1 FROM answers WHERE host = ? AND source <> ?")?.exists([&host, source])? {
        return Ok(());
    }
    db.execute("DELETE FROM answers WHERE host = ?", [&host])?;
    erase_hosts(db, |other| other == host)
}

/// Replaces the names of some hosts by their hashes, and deletes their copies of robots.txt.
fn erase_hosts(db: &Connection, is_erased: impl Fn(&str) -> bool) -> rusqlite::Result<()> {
    let is_hash = |host: &str| host.len() == 64 && host.bytes().all(|byte| byte.is_ascii_hexdigit());
    for host in db.column::<String>("SELECT host FROM hosts", [])? {
        if is_erased(&host) && !is_hash(&host) {
            db.execute(
                "UPDATE OR REPLACE hosts SET host = ?, not_before = max(not_before, last_at + min(spacing, ?))
                 WHERE host = ?",
                params![digest(&host), micros(ROBOTS_LIFETIME), host],
            )?;
        }
    }
    for origin in db.column::<String>("SELECT origin FROM robots", [])? {
        if origin.parse().is_ok_and(|url| is_erased(&host_key(&url))) {
            db.execute("DELETE FROM robots WHERE origin = ?", [origin])?;
        }
    }
    Ok(())
}

fn pace_of(row: &Row) -> rusqlite::Result<Pace> {
    let span = |column| row.get(column).map(|micros: i64| Duration::from_micros(micros.unsigned_abs()));
    Ok(Pace {
        last_at: row.get(0)?,
        not_before: row.get(1)?,
        backoff: span(2)?,
        spacing: span(3)?,
        cause: Cause::named(&row.get::<_, String>(4)?),
    })
}
