//! The requests of a source that have failed since its last successful one.
//!
//! The gate can spend an hour retrying one request before the job sees an error, so `status` reads this record
//! directly.

use rusqlite::params;
use tagcube_datadir::{Moment, StateError};
use url::Url;

use crate::hosts::GateTables;
use crate::http::{Failure, Response};
use crate::names::digest;
use crate::pace::ResponseClass;

/// A server error or a rejection may concern only one user's page. Failures at this many different addresses
/// indicate that the whole site is affected.
const MIN_FAILED_ADDRESSES: usize = 2;
const MIN_REJECTED_ADDRESSES: usize = 5;

/// A period in which every request of a source has failed.
#[derive(Clone, Copy, Debug)]
pub struct Outage {
    /// When the first request failed.
    pub first_at: Moment,
    /// When the latest request failed.
    pub last_at: Moment,
    /// The HTTP status of the latest failure, or `None` if there was no response.
    pub status: Option<u16>,
}

impl GateTables<'_> {
    /// The current outage of `source`, if its failures affect more than a few pages.
    pub fn outage(&self, source: &str) -> Result<Option<Outage>, StateError> {
        let query = "SELECT first_at, last_at, status FROM failed_requests WHERE source = ? ORDER BY last_at";
        let failures: Vec<(Moment, Moment, Option<u16>)> =
            self.0.read(|db| db.prepare(query)?.query_map([source], |row| row.try_into())?.collect())?;
        let is_site_wide = |&(.., status): &(_, _, Option<u16>)| match status.map(ResponseClass::of_status) {
            None | Some(ResponseClass::Busy(_)) => true,
            Some(ResponseClass::Failed(_)) => failures.len() >= MIN_FAILED_ADDRESSES,
            Some(_) => failures.len() >= MIN_REJECTED_ADDRESSES,
        };
        let first_at = failures.iter().map(|&(first_at, ..)| first_at).min();
        let ends = first_at.zip(failures.last()).filter(|_| failures.iter().any(is_site_wide));
        Ok(ends.map(|(first_at, &(_, last_at, status))| Outage { first_at, last_at, status }))
    }

    /// A success ends the source's outage, and any other result begins or continues one.
    pub(crate) fn track_outage(
        &self,
        source: &str,
        url: &Url,
        result: &Result<Response, Failure>,
        now: Moment,
    ) -> Result<(), StateError> {
        if ResponseClass::of(result) == ResponseClass::Success {
            return self.0.execute("DELETE FROM failed_requests WHERE source = ?", [source]);
        }
        self.0.execute(
            "INSERT INTO failed_requests VALUES (?1, ?2, ?3, ?3, ?4) ON CONFLICT DO UPDATE SET last_at = ?3, status = ?4",
            params![source, digest(url.as_str()), now, result.as_ref().ok().map(|response| response.status)],
        )
    }
}
