//! `tagcube status`.

use tagcube_gate::{HostReport, Moment};
use tagcube_posts::format_time;
use tagcube_query::{Health, Time};
use tagcube_scraper::SourceStatus;
use tagcube_service::words::{duration, grouped, link_states, nonzero};
use tagcube_service::{Part, Status as Overview};

use crate::context::Context;
use crate::exit::Exit;
use crate::output::{Format, Report, shown, write_document};
use crate::ui::count;

/// Show what is stored, and the health of each source, account and the index
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tagcube status\n  tagcube status --check --quiet    (for a monitor)")]
pub struct Status {
    /// Print one line for each, and exit with 1 unless all are healthy. With --quiet, print only the unhealthy ones
    #[arg(long)]
    check: bool,
}

/// A row for each host of each source and account.
#[derive(Default, serde::Serialize)]
struct HostRow<'a> {
    source: &'a str,
    kind: &'a str,
    state: &'a str,
    names: u64,
    unread: u64,
    read: u64,
    gone: u64,
    forbidden: u64,
    failed: usize,
    due: u64,
    posts: u64,
    requests_left: u64,
    seconds_left: u64,
    host: Option<&'a str>,
    wait_seconds: u64,
    wait_until: Option<String>,
    cause: Option<String>,
    answers: Option<String>,
    part: &'a str,
    healthy: bool,
    summary: String,
    advice: Option<&'a str>,
    last_success: Option<Time>,
    last_new: Option<Time>,
    index: &'a str,
}

/// How many hosts and failed users of one source are listed in the table format.
const SHOWN: usize = 10;

impl Status {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let (overview, format) = (context.status()?, context.format);
        if self.check {
            return check(context, overview.all());
        }
        if format != Format::Table {
            let rows = overview.parts.iter().flat_map(|part| rows(&overview, part));
            return Report::print(format, rows.collect()).map(|()| Exit::Done);
        }
        let mut lines = vec![store_line(context)?];
        for part in &overview.parts {
            describe(&mut lines, &overview.health(part));
            add_details(&mut lines, part, overview.now);
        }
        describe(&mut lines, &overview.index);
        if let Some(states) = context.scheduled_checks()? {
            lines.extend([
                String::new(),
                "Checking your bookmarks: on".into(),
                format!("  {}.", link_states(&states)),
            ]);
        }
        print(&lines).map(|()| Exit::Done)
    }
}

fn check(context: &Context, mut parts: Vec<Health>) -> anyhow::Result<Exit> {
    let exit = if parts.iter().all(|part| part.healthy) { Exit::Done } else { Exit::Failed };
    let printed = if context.format == Format::Table {
        parts.retain(|part| !part.healthy || !context.ui.quiet);
        let line = |part: &Health| {
            let sentences = summary(part).into_iter().chain(part.advice);
            sentences.fold(heading(part) + ".", |line, sentence| line + " " + sentence)
        };
        print(&Vec::from_iter(parts.iter().map(line)))
    } else {
        Report::print(context.format, parts)
    };
    // A closed pipe exits with 0, which must not hide an unhealthy result.
    if exit == Exit::Done { printed.map(|()| exit) } else { Ok(exit) }
}

fn print(lines: &[String]) -> anyhow::Result<()> {
    write_document(None, lines.iter().map(|line| shown(line) + "\n").collect::<String>())
}

fn store_line(context: &Context) -> anyhow::Result<String> {
    let Some(store) = context.existing_store()? else {
        return Ok("Store: empty. `tagcube start`, `tagcube run` or `tagcube import FILE` fills it.".into());
    };
    let snapshot = store.snapshot()?;
    let accounts = snapshot.accounts()?;
    let (mut public, mut private, mut withdrawn) = (0, 0, 0);
    for account in &accounts {
        let census = snapshot.census(account.id)?;
        public += census.public;
        private += census.private;
        withdrawn += census.withdrawn;
    }
    let others = nonzero(&[(private, "private"), (withdrawn, "withdrawn")]);
    Ok(format!("Store: {}, {}{others}.", count(accounts.len(), "user"), count(public, "public post")))
}

fn answers(host: &HostReport) -> String {
    let answers = host.answers.iter().map(|(answer, count)| format!("{answer}: {count}"));
    answers.collect::<Vec<_>>().join(", ")
}

fn heading(Health { source, kind, state, part, .. }: &Health) -> String {
    match *part {
        "index" => format!("Index: {state}"),
        "account" => format!("{source} (your {kind}): {state}"),
        _ => format!("{source} ({kind}): {state}"),
    }
}

/// `None` if the summary only repeats the state.
fn summary(part: &Health) -> Option<&str> {
    Some(&*part.summary).filter(|summary| !summary.trim_end_matches('.').eq_ignore_ascii_case(part.state))
}

/// The lines that the status page also shows.
fn describe(lines: &mut Vec<String>, part: &Health) {
    lines.extend([String::new(), heading(part)]);
    lines.extend(summary(part).map(|summary| format!("  {summary}")));
    lines.extend(part.advice.map(|advice| format!("  {advice}")));
    lines.extend(part.last_success.map(|time| format!("  success  last at {}", format_time(time.0))));
    lines.extend(part.last_new.map(|time| format!("  new post last at {}", format_time(time.0))));
}

/// The lines that name users and hosts, which the status page does not show.
fn add_details(lines: &mut Vec<String>, part: &Part, now: Moment) {
    if !part.is_account {
        add_backlog(lines, &part.status, now);
    }
    let mut hosts: Vec<&HostReport> = part.status.hosts.iter().collect();
    hosts.sort_by_key(|host| (!host.is_backing_off(now), &host.host));
    let host_line = |host: &&HostReport| {
        let wait = match host.ready_at.since(now) {
            wait if wait.is_zero() => "ready".into(),
            wait => format!("waiting {}, until {} ({})", duration(wait), host.ready_at, host.cause),
        };
        format!("{}: {wait}. Answers: {}", host.host, answers(host))
    };
    list(lines, "host", hosts.iter().map(host_line));
    list(lines, "failed", part.status.backlog.failed.iter().map(|(user, error)| format!("{user}: {error}")));
}

fn add_backlog(
    lines: &mut Vec<String>,
    SourceStatus { backlog, last_harvest, time_left, .. }: &SourceStatus,
    now: Moment,
) {
    let others = nonzero(&[
        (backlog.unread, "still to read"),
        (backlog.gone, "gone"),
        (backlog.forbidden, "forbidden by robots.txt"),
        (backlog.failed.len() as u64, "failed"),
    ]);
    lines.push(format!("  names    {}: {} read{others}", grouped(backlog.names), grouped(backlog.read)));
    lines.push(format!("  posts    {}", grouped(backlog.posts)));
    lines.extend(last_harvest.map(|time| format!("  harvest  last at {time}")));
    let (due, requests) = (count(backlog.due, "profile"), count(backlog.requests_left, "request"));
    lines.push(match backlog.next_due {
        _ if backlog.due > 0 && time_left.is_zero() => format!("  queue    {due}: about {requests} left"),
        _ if backlog.due > 0 => {
            format!("  queue    {due}: about {requests} and {} left", duration(*time_left))
        }
        Some(next) => format!("  queue    empty; the next profile is due in {}", duration(next.since(now))),
        None => "  queue    empty".into(),
    });
}

fn list(lines: &mut Vec<String>, label: &str, items: impl ExactSizeIterator<Item = String>) {
    let more = items.len().saturating_sub(SHOWN);
    let items = items.take(SHOWN).chain((more > 0).then(|| format!("and {more} more")));
    lines.extend(items.map(|item| format!("  {label:8} {item}")));
}

fn rows<'a>(overview: &'a Overview, part: &'a Part) -> impl Iterator<Item = HostRow<'a>> {
    let (source, backlog, now) = (&part.status, &part.status.backlog, overview.now);
    let no_host = source.hosts.is_empty().then_some(None);
    source.hosts.iter().map(Some).chain(no_host).map(move |host| {
        let waiting = host.filter(|host| host.ready_at > now);
        let Health { state, part, healthy, summary, advice, last_success, last_new, index, .. } =
            overview.health_on_host(part, host);
        HostRow {
            source: &source.name,
            kind: source.kind,
            state,
            names: backlog.names,
            unread: backlog.unread,
            read: backlog.read,
            gone: backlog.gone,
            forbidden: backlog.forbidden,
            failed: backlog.failed.len(),
            due: backlog.due,
            posts: backlog.posts,
            requests_left: backlog.requests_left,
            seconds_left: source.time_left.as_secs(),
            host: host.map(|host| host.host.as_str()),
            wait_seconds: waiting.map_or(0, |host| host.ready_at.since(now).as_secs_f64().ceil() as u64),
            wait_until: waiting.map(|host| host.ready_at.to_string()),
            cause: waiting.map(|host| host.cause.to_string()),
            answers: host.map(answers),
            part,
            healthy,
            summary,
            advice,
            last_success,
            last_new,
            index,
        }
    })
}
