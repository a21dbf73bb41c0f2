//! Times as `crawl.db` stores them.

use std::ops::Add;
use std::time::Duration;

use derive_more::Display;
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};

/// A point in time, in Unix microseconds. Its arithmetic saturates, because a site may ask for a wait of any length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display)]
#[display("{}", tagcube_posts::format_time(self.seconds()))]
pub struct Moment(i64);

impl Moment {
    /// Later than anything that will happen.
    pub const NEVER: Self = Self(i64::MAX);

    /// The system's time.
    pub fn now() -> Self {
        Self(Timestamp::now().as_microsecond())
    }

    /// Whole Unix seconds.
    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }

    /// The time from `earlier` to this, or zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(micros(span)))
    }
}

/// A duration in microseconds, rounded up so that a wait is never too short.
pub fn micros(span: Duration) -> i64 {
    span.as_nanos().div_ceil(1000).try_into().unwrap_or(i64::MAX)
}

impl ToSql for Moment {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl FromSql for Moment {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        i64::column_result(value).map(Self)
    }
}
