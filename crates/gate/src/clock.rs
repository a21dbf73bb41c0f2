//! The clock. It is a trait so that a test can simulate a month, and so that a replay can skip its waits.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tagcube_datadir::Moment;

use crate::lock::locked;

/// Tells the time and waits.
pub trait Clock: Send + Sync {
    /// The wall-clock time, which all processes share. It jumps when the system clock is changed.
    fn now(&self) -> Moment;

    /// The monotonic time since the crawl began. Waits within a run are measured by it.
    fn elapsed(&self) -> Duration {
        self.now().since(Moment::default())
    }

    /// Waits for at least `span`.
    fn sleep(&self, span: Duration) -> BoxFuture<'_, ()>;
}

pub(crate) struct SystemClock(pub Instant);

impl Clock for SystemClock {
    fn now(&self) -> Moment {
        Moment::now()
    }

    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, span: Duration) -> BoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(span))
    }
}

/// A clock that skips every wait, so that a replay follows the same rules as a live crawl without taking the
/// time.
pub(crate) struct SkippingClock(pub Mutex<Moment>);

impl Clock for SkippingClock {
    fn now(&self) -> Moment {
        *locked(&self.0)
    }

    fn sleep(&self, span: Duration) -> BoxFuture<'_, ()> {
        let later = self.now() + span;
        *locked(&self.0) = later;
        // Without this a replay would never let the crawl of another source run.
        Box::pin(tokio::task::yield_now())
    }
}
