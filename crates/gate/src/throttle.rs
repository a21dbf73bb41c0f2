//! One request to a host at a time, at the host's pace, among all processes on a data folder.

use std::hash::RandomState;
use std::sync::Arc;
use std::time::Duration;

use governor::middleware::NoOpMiddleware;
use governor::state::keyed::HashMapStateStore;
use governor::{Quota, RateLimiter};
use tagcube_datadir::{CrawlDb, Lock, StateError};

use crate::clock::Clock;
use crate::crawl::{Crawl, Wait};
use crate::error::Error;
use crate::hosts::GateTables;
use crate::names::digest;
use crate::pace::{Cause, FLIGHT, Pace, ROBOTS_LIFETIME, Spacing};
use crate::site::Site;

/// Decides when a source's requests may start.
pub(crate) struct Throttle {
    crawl: Crawl,
    source: String,
    max_backoff: Duration,
    /// On [`Clock::elapsed`].
    opened_at: Duration,
    /// The crawl's own database and clock, or for a replay ones that no other process sees.
    db: CrawlDb,
    pub clock: Arc<dyn Clock>,
    is_live: bool,
    /// The database's times are those of the wall clock. This keeps the delay when that jumps ahead.
    limiter: Option<Limiter>,
}

type Limiter =
    RateLimiter<String, HashMapStateStore<String, RandomState>, Monotonic, NoOpMiddleware<Duration>>;

struct Monotonic(Arc<dyn Clock>);

impl governor::clock::Clock for Monotonic {
    type Instant = Duration;

    fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

/// The right to send one request to a host now. Others wait until it is dropped.
pub(crate) struct Turn {
    pub pace: Pace,
    pub spacing: Spacing,
    _lock: Option<Lock>,
}

impl Throttle {
    pub fn new(crawl: &Crawl, site: &Site, apart: Option<(CrawlDb, Arc<dyn Clock>)>) -> Self {
        let is_live = apart.is_none();
        let (db, clock) = apart.unwrap_or_else(|| (crawl.db.clone(), crawl.clock.clone()));
        let limiter = |quota| {
            Limiter::hashmap_with_clock_and_hasher(quota, Monotonic(clock.clone()), RandomState::new())
        };
        Self {
            crawl: crawl.clone(),
            source: site.name.clone(),
            max_backoff: site.max_backoff,
            opened_at: clock.elapsed(),
            // governor counts nanoseconds in 64 bits, which a delay of centuries would overflow.
            limiter: Quota::with_period(site.delay.min(ROBOTS_LIFETIME)).map(limiter),
            db,
            clock,
            is_live,
        }
    }

    pub fn tables(&self) -> GateTables<'_> {
        GateTables(&self.db)
    }

    /// Waits until the host is free and rested.
    pub async fn enter(&self, host: &str, spacing: Spacing) -> Result<Turn, Error> {
        // With one lock, a busy scraper would take it again the moment it let go, and a harvester would never
        // get in; so whoever is next holds a second one, which all must pass.
        let next = self.lock(host, "next", spacing).await?;
        let lock = self.lock(host, "turn", spacing).await?;
        drop(next);
        let pace = self.tables().pace(host, &*self.clock)?;
        let wait = self.wait_for(host, &pace, spacing)?;
        let cause = pace.ready(spacing).1;
        if self.is_live && !wait.is_zero() && !cause.is_routine() {
            (self.crawl.on_wait)(&Wait { source: &self.source, host, span: wait, cause });
        }
        // The system's clock is not asked again, as it may be set during the wait.
        if !wait.is_zero() {
            self.sleep(wait).await?;
        }
        while let Some(Err(early)) = self.limiter.as_ref().map(|limiter| limiter.check_key(&host.to_owned()))
        {
            self.sleep(early.wait_time_from(self.clock.elapsed())).await?;
        }
        Ok(Turn { pace, spacing, _lock: lock })
    }

    /// Notes that a request is about to leave, so that its wait is kept even if this process dies.
    pub fn depart(&self, turn: &Turn, host: &str) -> Result<(), Error> {
        if !self.crawl.budget.take_request() {
            return Err(Error::OutOfBudget);
        }
        let last_at = self.clock.now() + FLIGHT.min(turn.spacing.span());
        let not_before = last_at + turn.pace.backoff.min(self.max_backoff).max(turn.spacing.delay);
        let cause = if turn.pace.backoff.is_zero() { Cause::Delay } else { turn.pace.cause };
        Ok(self.tables().set_pace(host, Pace { last_at, not_before, cause, ..turn.pace })?)
    }

    /// What is left of the host's wait, if that is to be sat out.
    fn wait_for(&self, host: &str, pace: &Pace, spacing: Spacing) -> Result<Duration, Error> {
        let (until, cause) = pace.ready(spacing);
        let wait = until.since(self.clock.now());
        // A wait that began during this run counts in full; of an earlier run's, what was left of it.
        let asked = until.since(pace.last_at).min(wait + self.clock.elapsed().saturating_sub(self.opened_at));
        if !wait.is_zero() && asked > self.max_backoff.max(spacing.delay) {
            return Err(Error::Away { host: host.to_owned(), until, cause });
        }
        let cost = if self.is_live { wait } else { Duration::ZERO };
        self.crawl.budget.allows(&*self.crawl.clock, cost).then_some(wait).ok_or(Error::OutOfBudget)
    }

    /// Waits for one of the host's locks. A replay needs none.
    pub async fn lock(&self, host: &str, role: &str, spacing: Spacing) -> Result<Option<Lock>, Error> {
        // Before waiting, since a more patient process may hold the lock all through a long wait.
        self.wait_for(host, &self.tables().pace(host, &*self.clock)?, spacing)?;
        if !self.is_live {
            return Ok(None);
        }
        let poll = (spacing.span() / 4).clamp(Duration::from_millis(2), Duration::from_secs(1));
        // A host's name can be a person's, who may later be forgotten.
        let path = self.crawl.folder.lock_file(&format!("{}.{role}", digest(host)));
        loop {
            match Lock::take(&path, Duration::ZERO).map_err(StateError::at(&path))? {
                None => self.sleep(poll).await?,
                lock => return Ok(lock),
            }
        }
    }

    async fn sleep(&self, span: Duration) -> Result<(), Error> {
        if self.is_live {
            self.crawl.sleep(span).await;
        } else {
            self.clock.sleep(span).await;
        }
        if self.crawl.is_over() { Err(Error::OutOfBudget) } else { Ok(()) }
    }
}
