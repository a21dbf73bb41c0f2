//! The scrape job, which reads users' profiles.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tagcube_datadir::{Activity, CrawlDb, Job, Moment, StateError};
use tagcube_gate::GateTables;
use tagcube_scraper::{Backlog, Event, Failure, Outcome as Visit, Scrape, Scraper, queue_full_reading};
use tagcube_sites::Source;

use super::session::{CrawlOptions, OpenSource, Session};
use super::users::SelectedUsers;
use crate::error::{Error, Outcome};
use crate::event::{Note, Problem, Task};
use crate::service::Service;

/// A scrape that reads nobody has failed if this many users are newly gone. One or two may really have left.
const TOO_MANY_GONE: u64 = 5;

/// What a scrape did for one source.
#[derive(Default, serde::Serialize)]
#[expect(missing_docs, reason = "the fields are the columns of the command's JSON and CSV output")]
pub struct Scraped {
    pub source: String,
    pub requests: u64,
    pub read: u64,
    pub partly: u64,
    pub gone: u64,
    pub forbidden: u64,
    pub failed: u64,
}

impl Service {
    /// Reads the profiles that are due, or else those of `users`. With `full` it reads every page again. If a scrape is
    /// already running, a full reading is queued for that scrape, and no rows are returned.
    pub fn scrape(
        &self,
        options: &CrawlOptions,
        users: &[String],
        full: bool,
    ) -> Result<(Outcome, Vec<Scraped>), Error> {
        let sources = self.config.sources_to_crawl(options.source.as_deref())?;
        let is_running =
            |source: &Source| Job::Scrape.activity(&self.data, source.name()) == Activity::Running;
        // A crawl in watch mode never ends, so trying again later would not help.
        if full && sources.iter().all(is_running) {
            let db = CrawlDb::open(&self.data.crawl_db())?;
            let (users, outcome) = SelectedUsers::register(self, &db, &sources, users)?;
            for source in &sources {
                queue_full_reading(&db, source.name(), users.of(source), Moment::now())?;
            }
            self.note(Note::HandedOver);
            return Ok((outcome, Vec::new()));
        }
        let session = Session::open(self, &sources, options, &[Job::Scrape])?;
        let (users, outcome) = SelectedUsers::register(self, &session.crawl.db, &sources, users)?;
        session.add_outcome(outcome);
        let rows = session.each(|open| scrape_source(&session, open, users.of(open.source), full))?;
        Ok((session.close(), rows))
    }
}

/// Scrapes one source: the users in `only`, or else all who are due.
pub async fn scrape_source(
    session: &Session<'_>,
    OpenSource { source, gate }: &OpenSource<'_>,
    only: Option<&[String]>,
    full: bool,
) -> Result<Scraped, StateError> {
    let name = source.name();
    if only.is_some_and(<[_]>::is_empty) {
        return Ok(Scraped { source: name.into(), ..Scraped::default() });
    }
    let (task, done, total) =
        (session.service.start(Task::Scrape(name.into())), AtomicU64::new(0), AtomicU64::new(0));
    let report = |event: Event| match event {
        Event::Queued(users) => total.store(done.load(Relaxed) + users as u64, Relaxed),
        Event::Visiting(user) => task.update(Some((done.load(Relaxed), total.load(Relaxed))), user),
        Event::Visited { user, outcome, posts } => {
            done.fetch_add(1, Relaxed);
            task.update(Some((done.load(Relaxed), total.load(Relaxed))), user);
            session.has_written.store(true, Relaxed);
            report_visit(session, source, &format!("{user}@{name}"), outcome, posts);
        }
        Event::NoMembers(failure) if let Some(error) = failure.request_error() => session.halt(source, error),
        Event::NoMembers(failure) => session.fail_at(source, Problem::Visit(name, source, failure)),
        Event::MostWithdrawn { withdrawn, of } => session.fail(Problem::MostWithdrawn(name, withdrawn, of)),
        Event::GaveUp(failures) => session.fail_at(source, Problem::GaveUp(name, failures)),
    };
    let mut scraper = Scraper::new(gate, source, &report);
    (scraper.only, scraper.full, scraper.watch) = (only, full, session.watch);
    let scrape @ Scrape { read, partly, gone, forbidden, failed, .. } = scraper.run().await?;
    drop(task);
    summarise(session, source, scrape, gate.requests(), only.is_some())?;
    Ok(Scraped { source: name.into(), requests: gate.requests(), read, partly, gone, forbidden, failed })
}

fn report_visit(session: &Session, source: &Source, user: &str, visit: &Visit, posts: u32) {
    let service = session.service;
    match visit {
        // A long-running crawl is followed through its log, not through a progress bar.
        Visit::Read | Visit::Partly if session.watch => service.note(Note::ProfileRead(user, posts)),
        Visit::Read | Visit::Partly => {}
        Visit::SameAs(name) => service.note(Note::SamePerson(user, name)),
        Visit::OptedOut(how) => service.note(Note::OptedOut(user, how)),
        Visit::Gone => service.warn(Problem::UserGone(user, posts)),
        Visit::Forbidden(error) if source.is_optional => {
            session.fail_at(source, Problem::Request(user, source, error))
        }
        Visit::Forbidden(error) => service.warn(Problem::Request(user, source, error)),
        Visit::Halted(error) => session.halt(source, error),
        Visit::Failed(failure @ Failure::File(_)) => session.fail(Problem::Visit(user, source, failure)),
        Visit::Failed(failure) => session.fail_at(source, Problem::Visit(user, source, failure)),
    }
}

fn summarise(
    session: &Session,
    source: &Source,
    scrape: Scrape,
    requests: u64,
    has_named_users: bool,
) -> Result<(), StateError> {
    let (db, name, now) = (&session.crawl.db, source.name(), session.crawl.now());
    let backlog = &Backlog::of(db, source, now)?;
    session.has_read.fetch_or(scrape.read + scrape.partly > 0, Relaxed);
    // An optional source with no names has been reported as unavailable, and the reader has no names to add.
    if backlog.names > 0 || !source.is_optional {
        session.service.note(Note::Scraped { source: name, scrape, requests, backlog });
    }
    // A scrape that read nobody can be a failure even though no visit failed. Failed visits were already reported.
    if scrape.read + scrape.partly + scrape.failed + scrape.halted == 0 {
        let absent = scrape.gone + scrape.forbidden;
        if backlog.read == 0 && backlog.names > 0 && (absent > 0 || backlog.unread == 0) {
            session.fail_at(source, Problem::NoProfiles(name, backlog));
        } else if has_named_users && absent > 0 {
            session.fail(Problem::AllMissing(name));
        } else if scrape.newly_gone >= TOO_MANY_GONE {
            session.fail_at(source, Problem::AllMissing(name));
        }
    }
    // The gate does not start a wait that would outlast the budget, so that wait has not been reported yet.
    let hosts = if scrape.halted > 0 { GateTables(db).hosts(name, now)? } else { Vec::new() };
    if let Some(host) = hosts.iter().find(|host| host.is_backing_off(now)) {
        session.service.note(Note::HostPaused(name, host, host.ready_at.since(now)));
    }
    Ok(())
}
