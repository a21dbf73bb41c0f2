//! The rate limiter. It allows one request to a host at a time, across all processes that use a data folder.

use std::hash::RandomState;
use std::sync::Arc;
use std::time::Duration;

use governor::middleware::NoOpMiddleware;
use governor::state::keyed::HashMapStateStore;
use governor::{Quota, RateLimiter};
use tagcube_datadir::{CrawlDb, Lock, StateError};
use tokio::sync::OwnedSemaphorePermit;

use crate::clock::Clock;
use crate::crawl::{Crawl, Wait};
use crate::error::Error;
use crate::hosts::GateTables;
use crate::names::digest;
use crate::pace::{Cause, Pace, ROBOTS_LIFETIME, Spacing, TRANSIT_TIME};
use crate::queue::Queue;
use crate::site::Site;

/// Decides when a source's requests may start.
pub(crate) struct Throttle {
    crawl: Crawl,
    source: String,
    max_backoff: Duration,
    /// When this throttle was created, by [`Clock::elapsed`].
    opened_at: Duration,
    /// The crawl's database and clock. A replay has private ones, which no other process sees.
    db: CrawlDb,
    pub clock: Arc<dyn Clock>,
    is_live: bool,
    /// Enforces the delay on the monotonic clock. The times in the database are wall-clock times, which would
    /// allow an early request if the system clock jumped ahead.
    limiter: Option<Limiter>,
    pub queue: Option<Queue>,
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

/// Permission to send one request to a host now. Other requests wait until it is dropped.
pub(crate) struct Permit {
    pub pace: Pace,
    pub spacing: Spacing,
    /// The request's place among those in flight, if their number is limited.
    pub slot: Option<OwnedSemaphorePermit>,
    _lock: Option<Lock>,
    _turn: Option<OwnedSemaphorePermit>,
}

impl Throttle {
    pub fn new(crawl: &Crawl, site: &Site, replay: Option<(CrawlDb, Arc<dyn Clock>)>) -> Self {
        let is_live = replay.is_none();
        let (db, clock) = replay.unwrap_or_else(|| (crawl.db.clone(), crawl.clock.clone()));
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
            queue: site.max_in_flight.map(Queue::new),
            db,
            clock,
            is_live,
        }
    }

    pub fn tables(&self) -> GateTables<'_> {
        GateTables(&self.db)
    }

    /// Waits until no other request to the host is in flight, and the host's delay has passed.
    pub async fn acquire(&self, host: &str, spacing: Spacing) -> Result<Permit, Error> {
        let (mut turn, mut slot) = (None, None);
        if let Some(queue) = &self.queue {
            // The delay is waited out before a slot or a lock is taken. It is checked again under the lock.
            turn = queue.turn_at(host).await;
            let wait = self.remaining_wait(host, &self.tables().pace(host, &*self.clock)?, spacing)?;
            if !wait.is_zero() {
                self.sleep(wait).await?;
            }
            slot = queue.request_slot().await;
        }
        // Two locks make the queue fair. With only one, a busy scraper would retake it the moment it let go, and
        // starve the harvester. So a task must hold `next` while it waits for `turn`.
        let next = self.lock(host, "next", spacing).await?;
        let lock = self.lock(host, "turn", spacing).await?;
        drop(next);
        let pace = self.tables().pace(host, &*self.clock)?;
        let wait = self.remaining_wait(host, &pace, spacing)?;
        let cause = pace.ready(spacing).1;
        if self.is_live && !wait.is_zero() && !cause.is_routine() {
            (self.crawl.on_wait)(&Wait { source: &self.source, host, span: wait, cause });
        }
        // The wall clock is not read again after the sleep, because it may have been changed meanwhile.
        if !wait.is_zero() {
            self.sleep(wait).await?;
        }
        while let Some(Err(early)) = self.limiter.as_ref().map(|limiter| limiter.check_key(&host.to_owned()))
        {
            self.sleep(early.wait_time_from(self.clock.elapsed())).await?;
        }
        Ok(Permit { pace, spacing, slot, _lock: lock, _turn: turn })
    }

    /// Records that a request is about to be sent, so that the wait after it holds even if this process dies.
    pub fn record_start(&self, permit: &Permit, host: &str) -> Result<(), Error> {
        if !self.crawl.budget.take_request() {
            return Err(Error::OutOfBudget);
        }
        let last_at = self.clock.now() + TRANSIT_TIME.min(permit.spacing.span());
        let not_before = last_at + permit.pace.backoff.min(self.max_backoff).max(permit.spacing.delay);
        let cause = if permit.pace.backoff.is_zero() { Cause::Delay } else { permit.pace.cause };
        Ok(self.tables().set_pace(host, Pace { last_at, not_before, cause, ..permit.pace })?)
    }

    /// The rest of the host's wait. Fails if the wait exceeds `max_backoff` or the crawl's budget.
    fn remaining_wait(&self, host: &str, pace: &Pace, spacing: Spacing) -> Result<Duration, Error> {
        let (until, cause) = pace.ready(spacing);
        let wait = until.since(self.clock.now());
        // The length to compare with `max_backoff`: the whole wait if it began during this run, or else the part
        // that was left when this run began.
        let asked = until.since(pace.last_at).min(wait + self.clock.elapsed().saturating_sub(self.opened_at));
        if !wait.is_zero() && asked > self.max_backoff.max(spacing.delay) {
            return Err(Error::WaitTooLong { host: host.to_owned(), until, cause });
        }
        let cost = if self.is_live { wait } else { Duration::ZERO };
        self.crawl.budget.allows(&*self.crawl.clock, cost).then_some(wait).ok_or(Error::OutOfBudget)
    }

    /// Waits for one of the host's locks. A replay needs none.
    pub async fn lock(&self, host: &str, role: &str, spacing: Spacing) -> Result<Option<Lock>, Error> {
        // Check the wait before taking the lock, because a process with a larger `max_backoff` may hold the lock
        // throughout a long wait.
        self.remaining_wait(host, &self.tables().pace(host, &*self.clock)?, spacing)?;
        if !self.is_live {
            return Ok(None);
        }
        let poll = (spacing.span() / 4).clamp(Duration::from_millis(2), Duration::from_secs(1));
        // The lock file is named by a hash, because a host name can identify a person who is later forgotten.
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
