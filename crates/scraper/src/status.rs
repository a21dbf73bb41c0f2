//! The state of a source's crawl, and how much is left to do.

use std::collections::BTreeMap;
use std::time::Duration;

use tagcube_datadir::{FailureKind, History, Job};
use tagcube_gate::{Cause, CrawlDb, GateTables, HostReport, Moment, Outage, StateError};
use tagcube_harvester::Roster;
use tagcube_sites::Source;

use crate::progress::{State, User};

/// The state of one source's crawl.
#[derive(Clone, Debug, Default)]
pub struct SourceStatus {
    /// The source's name.
    pub name: String,
    /// The name of its kind.
    pub kind: &'static str,
    /// The counts of its users by state.
    pub backlog: Backlog,
    /// When one of its listings was last read.
    pub last_harvest: Option<Moment>,
    /// The hosts that it has sent requests to.
    pub hosts: Vec<HostReport>,
    /// A lower bound on the time needed to visit the users who are due, at the hosts' normal spacing.
    pub time_left: Duration,
    /// The combined history of its harvests and scrapes.
    pub history: History,
    /// Whether the last harvest failed while the last scrape did not.
    pub has_listing_failed: bool,
    /// When most of its posts were withdrawn. It is cleared when some posts come back, or by a full scrape.
    pub emptied_at: Option<Moment>,
    /// Set while every request fails.
    pub outage: Option<Outage>,
}

impl SourceStatus {
    /// The status at `now`. `db` is `None` if nothing has been crawled yet.
    pub fn of(db: Option<&CrawlDb>, source: &Source, now: Moment) -> Result<Self, StateError> {
        let mut status = Self { name: source.name().to_owned(), kind: source.spec.name, ..Self::default() };
        if let Some(db) = db {
            status.backlog = Backlog::of(db, source, now)?;
            status.hosts = GateTables(db).hosts(source.name(), now)?;
            status.last_harvest = Roster::new(db).last_harvest(source.name())?;
            let harvest = Job::Harvest.history(db, source.name())?;
            let scrape = Job::Scrape.history(db, source.name())?;
            let withdrawal = Job::Withdrawal.history(db, source.name())?;
            status.history = scrape.and(harvest);
            status.has_listing_failed = harvest.failure.is_some() && scrape.failure.is_none();
            status.emptied_at = withdrawal.failure.and(withdrawal.tried_at);
            // If each user has their own server, a dead server is often the only one due. So we report an outage
            // only if most hosts are failing.
            let is_failing = |host: &&HostReport| !host.cause.is_routine() && host.cause != Cause::Recovering;
            let do_most_fail = 2 * status.hosts.iter().filter(is_failing).count() > status.hosts.len();
            status.outage = GateTables(db)
                .outage(source.name())?
                .filter(|_| !source.spec.has_own_servers || do_most_fail);
            status.time_left = time_left(source, &status.backlog, &status.hosts, now);
        }
        Ok(status)
    }
}

fn time_left(source: &Source, backlog: &Backlog, hosts: &[HostReport], now: Moment) -> Duration {
    if source.replay.is_some() || backlog.due == 0 {
        return Duration::ZERO;
    }
    let spacing = hosts.iter().map(|host| host.spacing).min().unwrap_or_default().max(source.site.delay);
    let first_free = hosts.iter().map(|host| host.ready_at.since(now)).min().unwrap_or_default();
    let per_host = backlog.requests_left.div_ceil(hosts.len().max(1) as u64);
    first_free.saturating_add(spacing.saturating_mul(per_host.try_into().unwrap_or(u32::MAX)))
}

/// The users of one source, counted by how their last visit ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    /// The total number of users.
    pub names: u64,
    /// Never visited, or partly read.
    pub unread: u64,
    /// Read to the end.
    pub read: u64,
    /// Not on the site.
    pub gone: u64,
    /// Forbidden by robots.txt.
    pub forbidden: u64,
    /// Each name whose last visit failed, with the error.
    pub failed: Vec<(String, String)>,
    /// How many of them failed in each way.
    pub failure_kinds: BTreeMap<FailureKind, u64>,
    /// The users who are due for a visit now, whatever their state.
    pub due: u64,
    /// When the next of the other users becomes due.
    pub next_due: Option<Moment>,
    /// The number of posts in all their profiles.
    pub posts: u64,
    /// The estimated number of requests for the users who are due. An unread profile is assumed to have the mean
    /// number of pages.
    pub requests_left: u64,
}

impl Backlog {
    /// Counts the names of `source` as of `now`.
    pub fn of(db: &CrawlDb, source: &Source, now: Moment) -> Result<Self, StateError> {
        let users = User::all(db, source.name())?;
        let lengths =
            users.iter().filter_map(|user| user.progress.as_ref()).map(|progress| u64::from(progress.pages));
        let lengths: Vec<u64> = lengths.filter(|pages| *pages > 0).collect();
        let mean_pages = (lengths.iter().sum::<u64>() as f64 / lengths.len().max(1) as f64).max(1.0);

        let mut backlog = Self { names: users.len() as u64, ..Self::default() };
        let mut requests = 0.0;
        for user in users {
            let due_at = user.due_at(&source.schedule, now);
            let progress = user.progress.unwrap_or_default();
            if due_at <= now {
                backlog.due += 1;
                requests += match progress.pages {
                    0 => mean_pages,
                    pages if progress.reread_at(&source.schedule, now) <= now => pages.into(),
                    _ => 1.0,
                };
            } else if due_at < backlog.next_due.unwrap_or(Moment::NEVER) {
                backlog.next_due = Some(due_at);
            }
            backlog.posts += u64::from(progress.posts);
            match progress.state {
                State::Reading => backlog.unread += 1,
                State::Read => backlog.read += 1,
                State::Gone => backlog.gone += 1,
                State::Forbidden => backlog.forbidden += 1,
                State::Failed | State::Refused => {
                    let kind = progress.failure_kind.unwrap_or(FailureKind::Other);
                    *backlog.failure_kinds.entry(kind).or_default() += 1;
                    backlog.failed.push((user.person.name, progress.error.unwrap_or_default()));
                }
            }
        }
        backlog.requests_left = requests.round() as u64;
        Ok(backlog)
    }
}
