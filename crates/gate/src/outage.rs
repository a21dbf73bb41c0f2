//! The requests of a source that have failed since its last successful one.
//!
//! The gate can retry one request for an hour before any job hears of it, so `status` reads this record directly.

use rusqlite::params;
use tagcube_datadir::{Moment, StateError};
use url::Url;

use crate::hosts::GateTables;
use crate::http::{Failure, Response};
use crate::names::digest;
use crate::pace::Verdict;

/// A server error or a refusal may concern only one user's page. This many different addresses show that it does not.
const BROKEN_ADDRESSES: usize = 2;
const REFUSED_ADDRESSES: usize = 5;

/// A time in which every request of a source has failed.
#[derive(Clone, Copy, Debug)]
pub struct Outage {
    /// When the first request failed.
    pub first_at: Moment,
    /// When the latest did.
    pub last_at: Moment,
    /// The HTTP status of the latest, or `None` if no answer came.
    pub status: Option<u16>,
}

impl GateTables<'_> {
    /// The present outage of `source`, if its failures concern more than a few pages.
    pub fn outage(&self, source: &str) -> Result<Option<Outage>, StateError> {
        let query = "SELECT first_at, last_at, status FROM failed_requests WHERE source = ? ORDER BY last_at";
        let failures: Vec<(Moment, Moment, Option<u16>)> =
            self.0.read(|db| db.prepare(query)?.query_map([source], |row| row.try_into())?.collect())?;
        let is_general = |&(.., status): &(_, _, Option<u16>)| match status.map(Verdict::of_status) {
            None | Some(Verdict::Busy(_)) => true,
            Some(Verdict::Fault(_)) => failures.len() >= BROKEN_ADDRESSES,
            Some(_) => failures.len() >= REFUSED_ADDRESSES,
        };
        let first_at = failures.iter().map(|&(first_at, ..)| first_at).min();
        let ends = first_at.zip(failures.last()).filter(|_| failures.iter().any(is_general));
        Ok(ends.map(|(first_at, &(_, last_at, status))| Outage { first_at, last_at, status }))
    }

    /// A success ends the source's outage, and any other answer begins or continues one.
    pub(crate) fn track_outage(
        &self,
        source: &str,
        url: &Url,
        answer: &Result<Response, Failure>,
        now: Moment,
    ) -> Result<(), StateError> {
        if Verdict::of(answer) == Verdict::Success {
            return self.0.execute("DELETE FROM failed_requests WHERE source = ?", [source]);
        }
        self.0.execute(
            "INSERT INTO failed_requests VALUES (?1, ?2, ?3, ?3, ?4) ON CONFLICT DO UPDATE SET last_at = ?3, status = ?4",
            params![source, digest(url.as_str()), now, answer.as_ref().ok().map(|response| response.status)],
        )
    }
}
