//! Time, behind a trait so that a month can pass in a test and a replay never waits.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tagcube_datadir::Moment;

use crate::lock::locked;

/// Tells the time and waits.
pub trait Clock: Send + Sync {
    /// The time that all processes share. It can be set, and so can jump.
    fn now(&self) -> Moment;

    /// The time since the crawl began, which never jumps. Waits within a run go by it.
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

/// Jumps over every wait, so that a replay passes the same rules as a live crawl and takes no time.
pub(crate) struct SkippingClock(Mutex<Moment>);

impl SkippingClock {
    pub fn new(now: Moment) -> Self {
        Self(now.into())
    }
}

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
