//! When a crawl must end: out of time, out of requests, or told to.

use std::time::Duration;

use tokio::sync::watch;

use crate::clock::Clock;

/// What a crawl may still spend. Clones share it, so that a signal handler can hold one.
#[derive(Clone)]
pub struct Budget {
    /// On [`Clock::elapsed`], so that setting the system's clock neither ends a run nor prolongs it.
    max_time: Option<Duration>,
    left: watch::Sender<Left>,
}

struct Left {
    requests: u64,
    stopped: bool,
}

impl Left {
    fn is_nothing(&self) -> bool {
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
    /// A budget that ends after `max_time` or `requests`, which include those for robots.txt.
    pub fn new(max_time: Option<Duration>, requests: Option<u64>) -> Self {
        let left = Left { requests: requests.unwrap_or(u64::MAX), stopped: false };
        Self { max_time, left: watch::Sender::new(left) }
    }

    /// Ends every wait and every request in flight.
    pub fn stop(&self) {
        self.left.send_modify(|left| left.stopped = true);
    }

    /// Whether the budget was given a `max_time`.
    pub fn has_time_limit(&self) -> bool {
        self.max_time.is_some()
    }

    /// Whether [`Self::stop`] was called.
    pub fn is_stopped(&self) -> bool {
        self.left.borrow().stopped
    }

    /// Waits for [`Self::stop`].
    pub async fn stopped(&self) {
        let _ = self.left.subscribe().wait_for(|left| left.stopped).await;
    }

    /// Whether a request could still be made after `wait`.
    pub(crate) fn allows(&self, clock: &dyn Clock, wait: Duration) -> bool {
        (self.max_time.is_none() || wait < self.time_left(clock)) && !self.left.borrow().is_nothing()
    }

    /// Whether it was stopped or its time has run out, however many requests are left.
    pub(crate) fn is_out_of_time(&self, clock: &dyn Clock) -> bool {
        self.is_stopped() || self.time_left(clock).is_zero()
    }

    fn time_left(&self, clock: &dyn Clock) -> Duration {
        self.max_time.map_or(Duration::MAX, |max_time| max_time.saturating_sub(clock.elapsed()))
    }

    pub(crate) fn take_request(&self) -> bool {
        self.left.send_if_modified(|left| {
            let is_granted = !left.is_nothing();
            left.requests -= u64::from(is_granted);
            is_granted
        })
    }

    /// Waits for `span`, or less if the budget ends first.
    pub(crate) async fn sleep(&self, clock: &dyn Clock, span: Duration) {
        let mut left = self.left.subscribe();
        tokio::select! {
            biased;
            _ = left.wait_for(Left::is_nothing) => {}
            () = clock.sleep(span.min(self.time_left(clock))) => {}
        }
    }

    /// Runs a request that is already paid for, until a stop or the deadline.
    pub(crate) async fn limit<T>(&self, clock: &dyn Clock, request: impl Future<Output = T>) -> Option<T> {
        let mut left = self.left.subscribe();
        let deadline = async { clock.sleep(self.time_left(clock)).await };
        tokio::select! {
            biased;
            answer = request => Some(answer),
            _ = left.wait_for(|left| left.stopped) => None,
            () = deadline, if self.max_time.is_some() => None,
        }
    }
}
