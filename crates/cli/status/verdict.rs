//! From what is known of a part to its state, in the words that every front shows. docs/operating.md lists them.

use std::time::Duration;

use tagcube_datadir::{Activity, FailureKind, HEARTBEAT};
use tagcube_gate::{Cause, HostReport, Moment};
use tagcube_recommender::Standing;
use tagcube_scraper::{Backlog, SourceStatus};

use crate::crawl::words::spoken;
use crate::ui::count;

/// Of a source, or of an account, which has an empty backlog.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub is_account: bool,
    pub activity: Activity,
    /// The host that it waits for, if it does.
    pub held_back: Option<&'a HostReport>,
    pub status: &'a SourceStatus,
    /// It must be tried this often, and may rightly go a `pause` longer without a success.
    pub stale_after: Duration,
    pub pause: Duration,
    /// How many of its profiles have changed since they were last imported.
    pub unimported: u64,
    pub now: Moment,
}

pub struct Verdict {
    pub state: &'static str,
    pub is_healthy: bool,
    pub summary: String,
    pub advice: Option<&'static str>,
}

fn healthy(state: &'static str, summary: impl Into<String>) -> Verdict {
    Verdict { state, is_healthy: true, summary: summary.into(), advice: None }
}

fn unhealthy(state: &'static str, summary: impl Into<String>, advice: &'static str) -> Verdict {
    Verdict { is_healthy: false, advice: Some(advice), ..healthy(state, summary) }
}

const START_AGAIN: &str = "Start `tagcube run` or the service again, which goes on where it stopped, and see its log for why it ended.";

/// A source is failing once every request has failed for this long.
const LONGEST_OUTAGE: Duration = Duration::from_mins(10);

impl Facts<'_> {
    pub fn verdict(&self) -> Verdict {
        let Self {
            activity,
            now,
            status: &SourceStatus { ref backlog, history: record, has_listing_failed, emptied_at, .. },
            ..
        } = *self;
        let age = |time: Option<Moment>| time.map(|time| now.since(time));
        let is_running = activity == Activity::Running;
        let is_fresh =
            age(record.succeeded_at).is_some_and(|age| age <= self.stale_after.saturating_add(self.pause));
        if let Activity::Stuck(silence) = activity {
            let summary = format!("Stalled: its process has shown no sign of life for {}.", spoken(silence));
            return unhealthy("stuck", summary, "End that process, and start it again.");
        }
        // A later run of another command has taken over from the one that died.
        if let Activity::Killed(since) = activity
            && age(record.tried_at).is_none_or(|tried| tried + 2 * HEARTBEAT > since)
        {
            return unhealthy(
                "stopped",
                format!("Stopped: its process was killed or crashed, {} ago.", spoken(since)),
                START_AGAIN,
            );
        }
        if let Some((share, trouble)) = self.failures() {
            return self.failing(&share, trouble);
        }
        if let Some((span, trouble)) = self.outage() {
            return self
                .failing(&format!("every request has failed for {}, because ", spoken(span)), trouble);
        }
        // People may really have left, so this ends once a monitor has had time to tell of it.
        if age(emptied_at).is_some_and(|age| age <= self.stale_after) {
            return unhealthy(
                "failing",
                "Failing: most of its posts were withdrawn, as the site no longer shows them.",
                "Check the site, `url` and `profile`. `tagcube scrape --full`, which also works beside a running service, then brings back what it shows and ends this state.",
            );
        }
        if let Some(host) = self.held_back {
            let waiting = healthy("waiting", format!("Waiting until {} ({}).", host.ready_at, host.cause));
            let advice = record
                .failure
                .or((!is_fresh).then_some(FailureKind::Unavailable))
                .map(|trouble| self.explain(trouble).1);
            return Verdict { is_healthy: advice.is_none(), advice, ..waiting };
        }
        match (record.failure, age(record.tried_at)) {
            (_, Some(idle)) if idle > self.stale_after && !is_running => {
                unhealthy("stopped", format!("Stopped: nothing has run for {}.", spoken(idle)), START_AGAIN)
            }
            (Some(trouble), _) if has_listing_failed => {
                self.failing("the last harvest failed, because ", trouble)
            }
            (Some(trouble), _) => self.failing("", trouble),
            _ if is_running && self.is_account => healthy("syncing", "Running."),
            _ if is_running && (backlog.due > 0 || backlog.names == 0) => {
                healthy("crawling", format!("Running: {}.", self.progress()))
            }
            _ if record.succeeded_at.is_none() => {
                let state = if backlog.due > 0 { "queued" } else { "new" };
                unhealthy(state, "Nothing has been read yet, and nothing is running.", "Start `tagcube run`.")
            }
            _ if !is_fresh => {
                let since = spoken(age(record.succeeded_at).unwrap_or_default());
                unhealthy(
                    "failing",
                    format!("Failing: nothing has been read for {since}."),
                    self.explain(FailureKind::Other).1,
                )
            }
            _ if self.unimported > 0 => {
                let summary = format!("Crawled, with {} still to import.", count(self.unimported, "profile"));
                let advice = (!is_running).then_some("Run `tagcube import`, or `tagcube run`.");
                Verdict { advice, ..healthy("queued", summary) }
            }
            _ if backlog.due > 0 => {
                healthy("queued", format!("Not running. The next run goes on: {}.", self.progress()))
            }
            _ if backlog.failed.is_empty() => healthy("up to date", "Up to date."),
            _ => healthy(
                "up to date",
                format!("Up to date, but for {} that failed.", count(backlog.failed.len(), "profile")),
            ),
        }
    }

    /// If every request has failed for too long: for how long, and how the last one did.
    fn outage(&self) -> Option<(Duration, FailureKind)> {
        let outage =
            self.status.outage.filter(|outage| self.now.since(outage.last_at) <= self.stale_after)?;
        // The wait before a retry is part of the outage. A pause that the site asked for is not, and neither is the
        // time in which nothing ran.
        let is_retrying = |host: &HostReport| {
            host.ready_at > self.now && matches!(host.cause, Cause::Status(_) | Cause::Network)
        };
        let is_ongoing = self.activity == Activity::Running && self.status.hosts.iter().any(is_retrying);
        let span = if is_ongoing { self.now } else { outage.last_at }.since(outage.first_at);
        (span >= LONGEST_OUTAGE)
            .then(|| (span, outage.status.map_or(FailureKind::NoResponse, FailureKind::of_status)))
    }

    /// If most of the people who were visited could not be read: how many, and the commonest cause.
    fn failures(&self) -> Option<(String, FailureKind)> {
        let Backlog { names, unread, read, gone, forbidden, ref failed, failure_kinds: ref troubles, .. } =
            self.status.backlog;
        let (mut causes, mut lost) = (troubles.clone(), failed.len() as u64);
        // People do leave, so that counts only when nobody is left.
        if read + unread == 0 {
            *causes.entry(FailureKind::Missing).or_default() += gone;
            *causes.entry(FailureKind::Forbidden).or_default() += forbidden;
            lost = names;
        }
        let (commonest, _) = causes.into_iter().max_by_key(|&(_, people)| people).filter(|_| lost > read)?;
        Some((
            format!("{lost} of {} could not be read, mostly because ", count(lost + read, "profile")),
            commonest,
        ))
    }

    fn failing(&self, share: &str, trouble: FailureKind) -> Verdict {
        let (cause, advice) = self.explain(trouble);
        unhealthy("failing", format!("Failing: {share}{cause}."), advice)
    }

    fn progress(&self) -> String {
        let Backlog { names, read, due, .. } = self.status.backlog;
        let time = Some(self.status.time_left)
            .filter(|time| !time.is_zero())
            .map(|time| format!(", for about {}", spoken(time)));
        match names {
            0 => "looking for people".into(),
            _ => format!(
                "{read} of {} read, and {due} due{}",
                count(names, "profile"),
                time.unwrap_or_default()
            ),
        }
    }

    /// The cause, and what to do.
    fn explain(&self, trouble: FailureKind) -> (&'static str, &'static str) {
        match trouble {
            FailureKind::NoResponse => (
                "the site does not answer",
                "Check `url` and the network. If the site is only slow, raise `timeout`.",
            ),
            FailureKind::Unavailable => (
                "the site is busy or down, and must be left alone",
                "Later runs try again. If it lasts, raise `delay`, or ask the site's owner.",
            ),
            FailureKind::ServerError => (
                "the site answers with a server error (HTTP 5xx)",
                "Later runs try again. If it lasts, tell the site's owner.",
            ),
            FailureKind::Refused if self.is_account => (
                "the token is missing or refused",
                "Set the variable that `token_env` names, where the service or cron sees it.",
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
        }
    }
}

const FREE_SPACE: &str = "Check the disk's free space and the folder's permissions. The next run, or the running service, then tries again.";

/// `standing` is `None` without a store. An index that lags is healthy, since the next question sees to it.
pub fn of_index(standing: Option<&Standing>, unimported: u64, has_failed: bool) -> Verdict {
    match standing {
        _ if has_failed => {
            unhealthy("failing", "Failing: the last import or index could not be finished.", FREE_SPACE)
        }
        Some(Standing { is_being_built: true, .. }) => healthy("indexing", "Running."),
        _ if unimported > 0 => {
            healthy("queued", format!("Waiting for the import of {}.", count(unimported, "profile")))
        }
        None => healthy("new", "Empty."),
        Some(Standing { lag: Some(0), .. }) => healthy("up to date", "Up to date."),
        Some(Standing { lag: Some(lag), .. }) => healthy(
            "queued",
            format!("Behind by {}, which the next run or question adds.", count(*lag, "post")),
        ),
        Some(Standing { lag: None, .. }) => healthy("queued", "To be built by the next run or question."),
    }
}
