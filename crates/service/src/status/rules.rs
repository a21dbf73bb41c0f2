//! The health rules: from what is known about a part to its state. docs/operating.md lists the states.

use std::time::Duration;

use tagcube_datadir::{Activity, FailureKind, HEARTBEAT, Moment};
use tagcube_gate::{Cause, HostReport};
use tagcube_query::Health;
use tagcube_recommender::IndexStatus;
use tagcube_scraper::{Backlog, SourceStatus};

use crate::browsers::kinds::Browser;
use crate::words::{count, duration};

/// A source is failing once every request has failed for this long.
const LONGEST_OUTAGE: Duration = Duration::from_mins(10);

const START_AGAIN: &str = "Start `tagcube run` or the service again, which continues where it stopped, and check its log for why it ended.";
const NOTHING_TO_DO: &str = "Nothing is wrong with your setup: this source is optional, and later runs try it again. If it stays this way, you can delete it from the config.";
const FREE_SPACE: &str = "Check the disk's free space and the folder's permissions. The next run, or the running service, then tries again.";

/// What is known about a source or an account.
pub struct Part {
    /// An account has an empty backlog.
    pub status: SourceStatus,
    /// Whether this is a bookmark manager's account, as opposed to a crawled source.
    pub is_account: bool,
    /// See [`tagcube_sites::Source::is_optional`].
    pub(super) is_optional: bool,
    /// Whether a crawl is running on a reader's machine that has no network.
    pub(super) is_waiting_for_network: bool,
    pub(super) activity: Activity,
    /// The longest acceptable time between attempts.
    pub(super) stale_after: Duration,
    /// The scheduled time between successes. A part is stale after this plus `stale_after` without one.
    pub(super) interval: Duration,
    /// The number of profiles that have changed since they were last imported.
    pub(super) unimported: u64,
    pub(super) now: Moment,
}

fn healthy(state: &'static str, summary: impl Into<String>) -> Health {
    Health { state, healthy: true, summary: summary.into(), ..Health::default() }
}

fn unhealthy(state: &'static str, summary: impl Into<String>, advice: &'static str) -> Health {
    Health { healthy: false, advice: Some(advice), ..healthy(state, summary) }
}

impl Part {
    /// Fills in only the state, the summary, the advice and whether the part is healthy. The first rule that applies wins.
    pub(super) fn verdict(&self, paused_host: Option<&HostReport>) -> Health {
        let SourceStatus { ref backlog, history, has_listing_failed, emptied_at, .. } = self.status;
        let age = |time: Option<Moment>| time.map(|time| self.now.since(time));
        let is_running = self.activity == Activity::Running;
        let is_fresh = age(history.succeeded_at)
            .is_some_and(|age| age <= self.stale_after.saturating_add(self.interval));
        if let Activity::Stuck(silence) = self.activity {
            let summary =
                format!("Stalled: its process has shown no sign of life for {}.", duration(silence));
            return unhealthy("stuck", summary, "End that process, and start it again.");
        }
        // A kill no longer matters once another command has worked on the source since.
        if let Activity::Killed(since) = self.activity
            && age(history.tried_at).is_none_or(|tried| tried + 2 * HEARTBEAT > since)
        {
            let summary = format!("Stopped: its process was killed or crashed, {} ago.", duration(since));
            return unhealthy("stopped", summary, START_AGAIN);
        }
        if self.is_waiting_for_network {
            return healthy(
                "waiting",
                "Waiting for a network: no site answers, so this machine seems to be offline.",
            );
        }
        if let Some((lead, kind)) = self.mostly_failed().or_else(|| self.outage()) {
            return self.failing(&lead, kind);
        }
        // The users may really have left, so this state ends once a monitor has had time to report it.
        if age(emptied_at).is_some_and(|age| age <= self.stale_after) {
            return unhealthy(
                "failing",
                "Failing: most of its posts were withdrawn, as the site no longer shows them.",
                "Check the site, `url` and `profile`. Then run `tagcube scrape --full`, which restores the posts that the site shows and clears this state. It also works beside a running service.",
            );
        }
        if let Some(host) = paused_host {
            let waiting = healthy("waiting", format!("Waiting until {} ({}).", host.ready_at, host.cause));
            let failure = history.failure.or((!is_fresh).then_some(FailureKind::Unavailable));
            return Health {
                healthy: failure.is_none(),
                advice: failure.map(|kind| self.explain(kind).1),
                ..waiting
            };
        }
        match (history.failure, age(history.tried_at)) {
            (_, Some(idle)) if idle > self.stale_after && !is_running => {
                unhealthy("stopped", format!("Stopped: nothing has run for {}.", duration(idle)), START_AGAIN)
            }
            (Some(kind), _) if has_listing_failed => self.failing("the last harvest failed, because ", kind),
            (Some(kind), _) => self.failing("", kind),
            _ if is_running && self.is_account => healthy("syncing", "Running."),
            _ if is_running && (backlog.due > 0 || backlog.names == 0) => {
                healthy("crawling", format!("Running: {}.", self.progress()))
            }
            _ if history.succeeded_at.is_none() => {
                let state = if backlog.due > 0 { "queued" } else { "new" };
                unhealthy(state, "Nothing has been read yet, and nothing is running.", "Start `tagcube run`.")
            }
            _ if !is_fresh => {
                let since = duration(age(history.succeeded_at).unwrap_or_default());
                let summary = format!("Failing: nothing has been read for {since}.");
                unhealthy("failing", summary, self.explain(FailureKind::Other).1)
            }
            _ if self.unimported > 0 => {
                let waiting = format!("{} still to import", count(self.unimported, "profile"));
                let summary = match backlog.due {
                    0 => format!("Crawled, with {waiting}."),
                    _ => format!("Partly crawled, with {waiting}: {}.", self.progress()),
                };
                let advice = (!is_running).then_some("Run `tagcube import`, or `tagcube run`.");
                Health { advice, ..healthy("queued", summary) }
            }
            _ if backlog.due > 0 => {
                healthy("queued", format!("Not running. The next run continues: {}.", self.progress()))
            }
            _ if backlog.failed.is_empty() => healthy("up to date", "Up to date."),
            _ => healthy(
                "up to date",
                format!("Up to date, except for {} that failed.", count(backlog.failed.len(), "profile")),
            ),
        }
    }

    /// If every request has failed for too long, returns the start of the summary and the last failure's kind.
    fn outage(&self) -> Option<(String, FailureKind)> {
        let outage =
            self.status.outage.filter(|outage| self.now.since(outage.last_at) <= self.stale_after)?;
        // The wait before a retry is part of the outage. A pause that the site asked for is not, and neither is time in
        // which nothing ran.
        let is_retrying = |host: &HostReport| {
            host.ready_at > self.now && matches!(host.cause, Cause::Status(_) | Cause::Network)
        };
        let is_ongoing = self.activity == Activity::Running && self.status.hosts.iter().any(is_retrying);
        let span = if is_ongoing { self.now } else { outage.last_at }.since(outage.first_at);
        let kind = outage.status.map_or(FailureKind::NoResponse, FailureKind::of_status);
        (span >= LONGEST_OUTAGE)
            .then(|| (format!("every request has failed for {}, because ", duration(span)), kind))
    }

    /// If most visited profiles could not be read, returns the start of the summary and the most common kind of failure.
    fn mostly_failed(&self) -> Option<(String, FailureKind)> {
        let Backlog { names, unread, read, gone, forbidden, ref failed, ref failure_kinds, .. } =
            self.status.backlog;
        let (mut kinds, mut lost) = (failure_kinds.clone(), failed.len() as u64);
        // Users do leave sites, so missing and forbidden profiles count only when there are no others.
        if read + unread == 0 {
            *kinds.entry(FailureKind::Missing).or_default() += gone;
            *kinds.entry(FailureKind::Forbidden).or_default() += forbidden;
            lost = names;
        }
        let (kind, _) = kinds.into_iter().max_by_key(|&(_, users)| users).filter(|_| lost > read)?;
        Some((
            format!("{lost} of {} could not be read, mostly because ", count(lost + read, "profile")),
            kind,
        ))
    }

    fn failing(&self, lead: &str, kind: FailureKind) -> Health {
        let (cause, advice) = self.explain(kind);
        unhealthy("failing", format!("Failing: {lead}{cause}."), advice)
    }

    fn progress(&self) -> String {
        let SourceStatus { backlog: Backlog { names, read, due, .. }, time_left, .. } = self.status;
        let time =
            if time_left.is_zero() { String::new() } else { format!(", for about {}", duration(time_left)) };
        match names {
            0 => "looking for people".into(),
            _ => format!("{read} of {} read, and {due} due{time}", count(names, "profile")),
        }
    }

    /// The cause of a failure in words, and what to do about it.
    fn explain(&self, kind: FailureKind) -> (&'static str, &'static str) {
        let (cause, advice) = match kind {
            FailureKind::NoResponse => (
                "the site does not answer",
                "Check `url` and the network. If the site is only slow, raise `timeout`.",
            ),
            FailureKind::Unavailable => (
                "the site is busy or down",
                "Later runs try again. If it lasts, raise `delay`, or ask the site's owner.",
            ),
            FailureKind::ServerError => (
                "the site answers with a server error (HTTP 5xx)",
                "Later runs try again. If it lasts, tell the site's owner.",
            ),
            FailureKind::Files if self.is_account && Browser::of_kind(self.status.kind).is_some() => (
                "the browser's bookmarks cannot be read",
                "`tagcube sync` shows the cause. Check the account's `path`.",
            ),
            FailureKind::Refused if self.is_account => (
                "the token is missing or refused",
                "Enter it in the settings of `tagcube start`, or set the variable that `token_env` names, where the service or cron sees it.",
            ),
            FailureKind::Refused => (
                "the site refuses access (HTTP 401 or 403)",
                "Check the login in `user_env` and `key_env`, or ask the site's owner.",
            ),
            FailureKind::Missing => {
                ("the pages are missing or have moved", "Check `url`, `kind` and `profile`.")
            }
            FailureKind::Forbidden => (
                "robots.txt forbids the pages",
                "Ask the site's owner to allow `tagcube`, or set `own_site = true` if the server is yours.",
            ),
            FailureKind::Layout => (
                "the pages are not laid out as expected",
                "Open one in a browser: it may be a login wall, or need other selectors or another `kind`.",
            ),
            FailureKind::Files => ("the data folder cannot be written", FREE_SPACE),
            FailureKind::Other => (
                "something else went wrong",
                "The output of `tagcube run`, or the service's log, has the errors.",
            ),
        };
        (cause, if self.is_optional && kind != FailureKind::Files { NOTHING_TO_DO } else { advice })
    }
}

/// `status` is `None` without a store. An index that lags is healthy, because the next query updates it.
pub fn index_health(status: Option<&IndexStatus>, unimported: u64, has_failed: bool) -> Health {
    match status {
        _ if has_failed => {
            unhealthy("failing", "Failing: the last import or index could not be finished.", FREE_SPACE)
        }
        Some(IndexStatus { is_being_built: true, .. }) => healthy("indexing", "Running."),
        _ if unimported > 0 => {
            healthy("queued", format!("Waiting for the import of {}.", count(unimported, "profile")))
        }
        None => healthy("new", "Empty."),
        Some(IndexStatus { lag: Some(0), .. }) => healthy("up to date", "Up to date."),
        Some(IndexStatus { lag: Some(lag), .. }) => {
            healthy("queued", format!("Behind by {}, which the next run or query adds.", count(*lag, "post")))
        }
        Some(IndexStatus { lag: None, .. }) => healthy("queued", "To be built by the next run or query."),
    }
}
