//! The limits that end a crawl: time, number of requests, or a stop signal.

use std::time::Duration;

use tokio::sync::watch;

use crate::clock::Clock;

/// The time and requests that a crawl has left. Clones share their state, so that a signal handler can hold one.
#[derive(Clone)]
pub struct Budget {
    /// Measured by [`Clock::elapsed`], so that changing the system clock neither ends a run nor prolongs it.
    max_time: Option<Duration>,
    remaining: watch::Sender<Remaining>,
}

struct Remaining {
    requests: u64,
    stopped: bool,
}

impl Remaining {
    fn is_exhausted(&self) -> bool {
        self.stopped || self.requests == 0
    }
}

impl Default for Budget {
    /// A budget without limits.
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Budget {
    /// A budget that ends after `max_time`, or after this many `requests`, including those for robots.txt.
    pub fn new(max_time: Option<Duration>, requests: Option<u64>) -> Self {
        let remaining = Remaining { requests: requests.unwrap_or(u64::MAX), stopped: false };
        Self { max_time, remaining: watch::Sender::new(remaining) }
    }

    /// Ends every wait and every request in flight.
    pub fn stop(&self) {
        self.remaining.send_modify(|remaining| remaining.stopped = true);
    }

    /// Whether the budget was given a `max_time`.
    pub fn has_time_limit(&self) -> bool {
        self.max_time.is_some()
    }

    /// Whether [`Self::stop`] was called.
    pub fn is_stopped(&self) -> bool {
        self.remaining.borrow().stopped
    }

    /// Waits for [`Self::stop`].
    pub async fn stopped(&self) {
        let _ = self.remaining.subscribe().wait_for(|remaining| remaining.stopped).await;
    }

    /// Whether a request could still be made after `wait`.
    pub(crate) fn allows(&self, clock: &dyn Clock, wait: Duration) -> bool {
        (self.max_time.is_none() || wait < self.time_left(clock)) && !self.remaining.borrow().is_exhausted()
    }

    /// Whether the crawl was stopped or its time has run out. The number of requests is ignored.
    pub(crate) fn is_out_of_time(&self, clock: &dyn Clock) -> bool {
        self.is_stopped() || self.time_left(clock).is_zero()
    }

    fn time_left(&self, clock: &dyn Clock) -> Duration {
        self.max_time.map_or(Duration::MAX, |max_time| max_time.saturating_sub(clock.elapsed()))
    }

    pub(crate) fn take_request(&self) -> bool {
        self.remaining.send_if_modified(|remaining| {
            let is_granted = !remaining.is_exhausted();
            remaining.requests -= u64::from(is_granted);
            is_granted
        })
    }

    /// Waits for `span`, or less if the budget ends first.
    pub(crate) async fn sleep(&self, clock: &dyn Clock, span: Duration) {
        let mut remaining = self.remaining.subscribe();
        tokio::select! {
            biased;
            _ = remaining.wait_for(Remaining::is_exhausted) => {}
            () = clock.sleep(span.min(self.time_left(clock))) => {}
        }
    }

    /// Runs a request that has already been counted. Returns `None` if a stop or the deadline comes first.
    pub(crate) async fn limit<T>(&self, clock: &dyn Clock, request: impl Future<Output = T>) -> Option<T> {
        let deadline = async { clock.sleep(self.time_left(clock)).await };
        tokio::select! {
            biased;
            result = request => Some(result),
            () = self.stopped() => None,
            () = deadline, if self.max_time.is_some() => None,
        }
    }
}
