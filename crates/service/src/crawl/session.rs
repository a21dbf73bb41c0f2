//! The state of one crawl: its locks, a gate for each source, and its outcome so far.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::try_join_all;
use tagcube_datadir::{Job, RunningJob, StateError};
use tagcube_gate::{Budget, Cause, Crawl, Gate, Replay, Site};
use tagcube_harvester::{Roster, with_public_names};
use tagcube_sites::Source;

use crate::config::{is_valid_contact, login};
use crate::error::{Error, Invalid, Outcome};
use crate::event::{Event, Note, Problem};
use crate::runtime::block_on;
use crate::service::Service;

/// What to crawl, and for how long.
#[derive(Clone, Default)]
pub struct CrawlOptions {
    /// Keep crawling until the budget is stopped, instead of ending when nothing is due.
    pub watch: bool,
    /// Crawl only the source with this name.
    pub source: Option<String>,
    /// Limits on time and requests. Keep a clone to stop the crawl from another thread.
    pub budget: Budget,
}

/// A source with its gate.
pub struct OpenSource<'a> {
    pub source: &'a Source,
    pub gate: Gate,
}

pub struct Session<'a> {
    pub service: &'a Service,
    pub crawl: Crawl,
    pub watch: bool,
    pub sources: Vec<OpenSource<'a>>,
    /// Set whenever a profile or the store may have changed, to trigger an import in watch mode.
    pub has_written: AtomicBool,
    /// Set once any listing or profile has been read.
    pub has_read: AtomicBool,
    /// The names of the optional sources that have failed.
    unavailable: Mutex<HashSet<String>>,
    jobs: Vec<RunningJob>,
    outcome: Mutex<Outcome>,
}

impl<'a> Session<'a> {
    /// Checks that the sources can be crawled before anything is created or locked.
    pub fn open(
        service: &'a Service,
        sources: &'a [Source],
        options: &CrawlOptions,
        jobs: &[Job],
    ) -> Result<Self, Error> {
        let contact = service.config.contact.as_deref().unwrap_or_default().trim();
        if !is_valid_contact(contact) && sources.iter().any(|source| source.replay.is_none()) {
            Err(Invalid::NoContact)?;
        }
        let replays = sources.iter().map(|source| check_login(source).and_then(|()| open_replay(source)));
        let replays = replays.collect::<Result<Vec<_>, _>>()?;
        service.hold_folder(true)?;
        let jobs = jobs.iter().map(|&job| service.start_job(job, sources.iter().map(Source::name)));
        let jobs = jobs.collect::<Result<_, _>>()?;

        let (mut crawl, reporter) = (Crawl::open(&service.data, contact)?, service.clone());
        crawl.budget = options.budget.clone();
        crawl.on_wait = Arc::new(move |wait| {
            if wait.cause != Cause::Recovering {
                reporter.warn(Problem::Backoff(wait));
            }
        });
        let mut open = Vec::new();
        for (source, replay) in sources.iter().zip(replays) {
            if source.spec.has_secret_addresses {
                service.feed_names(&crawl.db)?;
            }
            let people = with_public_names(&crawl.db, source, &source.people)?;
            Roster::new(&crawl.db).set_configured(source.name(), &people, crawl.now())?;
            let site = Site { login: login(source), ..source.site.clone() };
            let gate = match replay {
                Some(replay) => Gate::replaying(&crawl, site, replay)?,
                None => Gate::live(&crawl, site),
            };
            open.push(OpenSource { source, gate });
        }
        let (has_written, has_read, unavailable, outcome) = Default::default();
        Ok(Self {
            service,
            crawl,
            watch: options.watch,
            sources: open,
            has_written,
            has_read,
            unavailable,
            jobs,
            outcome,
        })
    }

    /// Runs `work` for all sources concurrently.
    pub fn each<'s, T, F>(&'s self, work: impl Fn(&'s OpenSource) -> F) -> Result<Vec<T>, Error>
    where
        F: Future<Output = Result<T, StateError>>,
    {
        Ok(block_on(&self.jobs, try_join_all(self.sources.iter().map(work)))??)
    }

    /// Runs a job beside the crawl and reports its errors: once, or in watch mode again after each `pause`.
    pub fn repeat(&self, pause: Duration, job: impl Fn() -> Result<(), Error>) {
        loop {
            match job() {
                Ok(()) => {}
                Err(busy) if busy.is_temporary() => {
                    self.service.warn(Problem::Job(&busy));
                    self.add_outcome(Outcome::TryLater);
                }
                Err(error) => self.fail(Problem::Job(&error)),
            }
            if !self.watch || block_on(&[], self.crawl.sleep(pause)).is_err() || self.crawl.is_over() {
                break;
            }
        }
    }

    /// Reports a failure after which the crawl continues.
    pub fn fail(&self, problem: Problem) {
        self.service.report(Event::Failure(problem));
        self.add_outcome(Outcome::Failed);
    }

    /// Reports that a source's site did not answer as it should. The user did not choose an optional source and cannot
    /// repair it, so that is only noted, once for each source.
    pub fn fail_at(&self, source: &Source, problem: Problem) {
        if !source.is_optional {
            self.fail(problem);
        } else if self.unavailable.lock().is_ok_and(|mut names| names.insert(source.name().into())) {
            self.service.note(Note::SourceUnavailable(&problem));
        }
    }

    /// Reports the error that stopped the crawl of a source or a host.
    pub fn halt(&self, source: &Source, error: &tagcube_gate::Error) {
        let problem = Problem::Request(source.name(), source, error);
        match error {
            tagcube_gate::Error::OutOfBudget => {}
            // These are faults of this machine, whichever source meets them.
            tagcube_gate::Error::NoCertificates | tagcube_gate::Error::State(_) => self.fail(problem),
            _ if self.watch && error.is_temporary() => {
                self.service.warn(Problem::Paused(source.name(), error))
            }
            _ if source.is_optional || !error.is_temporary() => self.fail_at(source, problem),
            _ => {
                self.service.report(Event::Failure(problem));
                self.add_outcome(Outcome::TryLater);
            }
        }
    }

    /// The session's outcome is the worst of those that are added.
    pub fn add_outcome(&self, outcome: Outcome) {
        if let Ok(mut so_far) = self.outcome.lock() {
            *so_far = outcome.max(*so_far);
        }
    }

    /// Releases the locks, and returns the outcome.
    pub fn close(self) -> Outcome {
        let unavailable = self.unavailable.lock().map_or(0, |names| names.len());
        if unavailable > 0 && unavailable == self.sources.len() && !self.has_read.load(Ordering::Relaxed) {
            self.service.report(Event::Failure(Problem::NoSourceAvailable));
            self.add_outcome(Outcome::TryLater);
        }
        // A long-running crawl that is told to stop has succeeded, even if some user failed weeks ago.
        if self.watch && self.crawl.budget.is_stopped() {
            Outcome::Done
        } else {
            self.outcome.into_inner().unwrap_or(Outcome::Failed)
        }
    }
}

/// Only the hosted site is known to need a login. A self-hosted server that needs one will answer with HTTP 401.
fn check_login(source: &Source) -> Result<(), Invalid> {
    let is_hosted = source.spec.home == Some(source.base.as_str().trim_end_matches('/'));
    match source.login_variables.clone() {
        Some([user, key]) if is_hosted && login(source).is_none() && source.replay.is_none() => {
            Err(Invalid::NoLogin { name: source.name().into(), user, key })
        }
        _ => Ok(()),
    }
}

fn open_replay(source: &Source) -> Result<Option<Replay>, Invalid> {
    let replay = source.replay.as_deref().map(Replay::open).transpose();
    replay.map_err(|error| Invalid::Replay(source.name().into(), error))
}
