//! The job that checks a person's bookmarks. It reports only counts, because the bookmarks are private, and a link that
//! fails is a result and not a failure of the job.

use std::collections::BTreeMap;
use std::time::Duration;

use tagcube_datadir::Job;
use tagcube_gate::{Budget, Crawl};
use tagcube_query::{Bookmark, Error as QueryError};
use tagcube_store::{LinkState, Person};

use super::pass::Pass;
use super::plan::Plan;
use super::reader::Reader;
use crate::crawl::session::Session;
use crate::error::Error;
use crate::event::{Note, Problem};
use crate::runtime::block_on;
use crate::service::Service;

/// How long a single `run` checks, so that a large library does not delay the day's links.
const TIME_IN_ONE_RUN: Duration = Duration::from_mins(5);

/// How often a long-running process looks for bookmarks that have become due.
const POLL: Duration = Duration::from_mins(30);

/// What one pass over a person's bookmarks did.
#[derive(Default)]
pub struct Checked {
    /// The number of bookmarks that it gave each state.
    pub states: BTreeMap<LinkState, u64>,
    /// The number that were due and are left for a later pass.
    pub postponed: u64,
    /// Whether it ended without a sign that the machine is online.
    pub seems_offline: bool,
}

/// Checks the bookmarks of `me` that are due: once, or until the crawl ends in watch mode.
pub fn keep_checking(session: &Session) {
    let Session { service, crawl, watch, .. } = session;
    let max_time = if *watch { Duration::MAX } else { TIME_IN_ONE_RUN };
    session.repeat(POLL, || {
        let me = match service.data_folder().person(None) {
            Err(QueryError::NoMe(_)) => return Ok(()),
            me => me?,
        };
        match service.check_due(crawl, &me, None, max_time) {
            // If someone is running `check` by hand, the work is being done.
            Ok(_) | Err(Error::Busy(_)) => Ok(()),
            Err(error) => Err(error),
        }
    });
}

impl Service {
    /// Checks a person's bookmarks that are due, or with `state` all those in that state, until the budget ends. This tells
    /// their sites that someone has saved them, so call it only at that person's or the operator's request.
    pub fn check(&self, person: &Person, state: Option<LinkState>, budget: Budget) -> Result<Checked, Error> {
        self.check_due(&self.open_crawl(budget)?, person, state, Duration::MAX)
    }

    /// The number of `me`'s bookmarks in each state, if the config has them checked.
    pub fn scheduled_checks(&self) -> Result<Option<BTreeMap<LinkState, u64>>, Error> {
        let mut states = BTreeMap::new();
        if let Some(Ok(me)) = self.config.pages.check.then(|| self.data_folder().person(None)) {
            for bookmark in Bookmark::all_of(&self.store()?.snapshot()?, &me)? {
                *states.entry(bookmark.status().state).or_default() += 1;
            }
        }
        Ok(self.config.pages.check.then_some(states))
    }

    fn check_due(
        &self,
        crawl: &Crawl,
        person: &Person,
        state: Option<LinkState>,
        max_time: Duration,
    ) -> Result<Checked, Error> {
        let (job, store) = (self.start_job(Job::Check, std::iter::empty())?, self.open_store()?);
        let reader = Reader::new(self, crawl);
        let make_plan = |state| {
            let bookmarks = Bookmark::all_of(&store.snapshot()?, person)?;
            Ok::<_, Error>(Plan::new(bookmarks, state, crawl.now().seconds(), |url| reader.is_listed(url)))
        };
        let plan = make_plan(state)?;
        if plan.len() == 0 {
            // An earlier pass may have been killed before it erased its hosts.
            return self.forget_unused_hosts(&store, []).map(|()| Checked::default());
        }
        let pass = Pass::new(self, crawl, person, &reader)?;
        let ended = block_on(std::slice::from_ref(&job), pass.run(&plan, max_time))?;
        let (states, seems_offline) = (pass.states.take(), pass.seems_offline());
        drop(pass);

        // The names of hosts are erased as soon as they are not needed. A portal may have forged their robots.txt.
        let remaining = if seems_offline { Plan::default() } else { make_plan(None)? };
        self.forget_unused_hosts(&store, remaining.targets().map(|target| target.url.clone()))?;
        ended?;
        self.index_pages(&store);
        let checked = Checked { postponed: plan.len() - states.values().sum::<u64>(), states, seems_offline };
        self.note(Note::Checked { states: &checked.states, postponed: checked.postponed });
        if seems_offline {
            self.warn(Problem::Offline);
        }
        Ok(checked)
    }
}
