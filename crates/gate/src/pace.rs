//! The backoff policy: how long to wait for a host, as a pure function of its last response.

use std::fmt;
use std::time::{Duration, SystemTime};

use tagcube_datadir::Moment;

use crate::http::{Failure, Response};

/// An allowance for the time that a request takes to reach its host. It matters only if the process dies with a
/// request in flight. Otherwise the wait is counted from the end of the response.
pub(crate) const TRANSIT_TIME: Duration = Duration::from_millis(250);

/// How long a copy of robots.txt may be used.
pub(crate) const ROBOTS_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// RateLimit-Reset holds either seconds from now or a Unix time. A value above this is a Unix time.
const MAX_RELATIVE_RESET: Duration = Duration::from_secs(1_000_000_000);

/// The reason for a wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    /// The configured spacing of requests.
    #[default]
    Delay,
    /// The spacing that robots.txt asks for.
    CrawlDelay,
    /// The host responded with this error status.
    Status(u16),
    /// The host said when to retry.
    RetryAfter,
    /// The host gave no complete response.
    Network,
    /// The host is responding again, and the backoff is shrinking.
    Recovering,
}

impl Cause {
    /// The causes that carry no status.
    const NAMED: [Self; 5] =
        [Self::Delay, Self::CrawlDelay, Self::RetryAfter, Self::Network, Self::Recovering];

    /// Whether this is the normal spacing, as opposed to a backoff.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Delay | Self::CrawlDelay)
    }

    pub(crate) fn named(name: &str) -> Self {
        let status = name.strip_prefix("HTTP ").and_then(|status| status.parse().ok()).map(Self::Status);
        let named = || Self::NAMED.into_iter().find(|cause| cause.to_string() == name);
        status.or_else(named).unwrap_or_default()
    }
}

/// The cause's name in crawl.db and in reports.
impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Status(status) => return write!(out, "HTTP {status}"),
            Self::Delay => "delay",
            Self::CrawlDelay => "Crawl-delay",
            Self::RetryAfter => "Retry-After",
            Self::Network => "network error",
            Self::Recovering => "recovering",
        })
    }
}

/// How the result of a request affects backoff and retries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResponseClass {
    Success,
    /// The request was rejected, as with 403. The backoff stays as it is: rejections come back fast, and must
    /// never speed the crawl up.
    Rejected,
    /// The host is overloaded. The request is retried for as long as `max_backoff` allows.
    Busy(Cause),
    /// A server or network error. The request is retried a few times.
    Failed(Cause),
}

impl ResponseClass {
    pub fn of(result: &Result<Response, Failure>) -> Self {
        match result {
            Ok(response) => Self::of_status(response.status),
            Err(Failure::NotRecorded | Failure::NoCertificates) => Self::Rejected,
            Err(_) => Self::Failed(Cause::Network),
        }
    }

    pub fn of_status(status: u16) -> Self {
        match status {
            // del.icio.us used 999 in place of 429.
            429 | 503 | 999 => Self::Busy(Cause::Status(status)),
            408 | 500.. => Self::Failed(Cause::Status(status)),
            404 | 410 | ..400 => Self::Success,
            _ => Self::Rejected,
        }
    }
}

/// The time between requests to a host when there is no backoff.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spacing {
    pub delay: Duration,
    pub crawl_delay: Duration,
}

impl Spacing {
    pub fn span(self) -> Duration {
        self.delay.max(self.crawl_delay)
    }

    fn cause(self) -> Cause {
        if self.crawl_delay > self.delay { Cause::CrawlDelay } else { Cause::Delay }
    }
}

/// The stored state of one host's rate limit and backoff.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pace {
    pub last_at: Moment,
    /// The earliest time of the next request. It excludes Crawl-delay, so that a site which corrects an absurd
    /// value is crawled again.
    pub not_before: Moment,
    pub backoff: Duration,
    pub spacing: Duration,
    pub cause: Cause,
}

impl Pace {
    /// Corrects for a system clock that was set back, which shows as a last request in the future. We cannot tell
    /// how much of the wait has passed, so the wait starts again now.
    pub fn as_of(self, now: Moment) -> Self {
        let last_at = self.last_at.min(now + TRANSIT_TIME);
        Self { last_at, not_before: last_at + self.not_before.since(self.last_at), ..self }
    }

    /// When the next request may start, and the reason for the wait until then.
    pub fn ready(&self, spacing: Spacing) -> (Moment, Cause) {
        let spaced = self.last_at + spacing.span();
        if spaced > self.not_before { (spaced, spacing.cause()) } else { (self.not_before, self.cause) }
    }

    /// The state after a response that ended at `now`. The wait starts then, so a slow host gets longer gaps.
    pub fn after(
        self,
        class: ResponseClass,
        retry_after: Duration,
        now: Moment,
        spacing: Spacing,
        max_backoff: Duration,
    ) -> Self {
        let (backoff, cause) = match class {
            // The backoff stops doubling one step past the limit, so that a week's outage does not lead to a
            // week's wait.
            ResponseClass::Busy(cause) | ResponseClass::Failed(cause) => {
                (self.backoff.min(max_backoff).max(spacing.span()).saturating_mul(2), cause)
            }
            ResponseClass::Rejected => (self.backoff, Cause::Recovering),
            ResponseClass::Success => (self.backoff / 2, Cause::Recovering),
        };
        let backoff = if backoff > spacing.span() { backoff } else { Duration::ZERO };
        let wait = backoff.max(spacing.delay);
        let (wait, cause) = if retry_after > wait {
            (retry_after, Cause::RetryAfter)
        } else {
            (wait, if backoff.is_zero() { spacing.cause() } else { cause })
        };
        Self { last_at: now, not_before: now + wait, backoff, spacing: spacing.span(), cause }
    }
}

/// The wait that a response asks for, through Retry-After or an exhausted rate limit. Zero if it asks for none.
pub(crate) fn retry_after(response: &Response, now: Moment) -> Duration {
    let header = |name: &str| response.header(name).map(str::trim);
    let seconds = |text: &str| {
        let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    let date = |text| {
        let since_epoch =
            httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        Some(Moment::default() + since_epoch)
    };
    // Both dates come from the site's clock, so their difference is right even if its clock and ours disagree.
    let from = header("date").and_then(date).unwrap_or(now);
    let asked =
        header("retry-after").and_then(|value| seconds(value).or_else(|| Some(date(value)?.since(from))));
    let until_reset = |prefix: &str| {
        let reset = seconds(header(&format!("{prefix}ratelimit-reset"))?)?;
        let wait = if reset > MAX_RELATIVE_RESET { (Moment::default() + reset).since(from) } else { reset };
        (header(&format!("{prefix}ratelimit-remaining"))? == "0").then_some(wait)
    };
    [asked, until_reset(""), until_reset("x-")].into_iter().flatten().max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPACING: Spacing = Spacing { delay: seconds(10), crawl_delay: Duration::ZERO };

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    /// The wait after each response. A response is given as its status and its Retry-After.
    fn waits(spacing: Spacing, answers: &[(u16, u64)]) -> Vec<u64> {
        let (mut pace, mut now) = (Pace::default(), Moment::default());
        let wait = |&(status, retry_after)| {
            let class = ResponseClass::of(&Ok(Response::new(status, "")));
            pace = pace.after(class, seconds(retry_after), now, spacing, seconds(100));
            now = pace.ready(spacing).0;
            now.since(pace.last_at).as_secs()
        };
        answers.iter().map(wait).collect()
    }

    #[test]
    fn failures_double_the_wait_and_successes_halve_it() {
        let answers = [200, 503, 429, 500, 403, 200, 304, 404, 200].map(|status| (status, 0));
        assert_eq!(waits(SPACING, &answers), [10, 20, 40, 80, 80, 40, 20, 10, 10]);
    }

    #[test]
    fn doubling_starts_from_the_crawl_delay_and_ends_one_step_past_the_limit() {
        let spacing = Spacing { crawl_delay: seconds(30), ..SPACING };
        let answers = [200, 503, 503, 503, 503, 200].map(|status| (status, 0));
        assert_eq!(waits(spacing, &answers), [30, 60, 120, 200, 200, 100]);
    }

    #[test]
    fn retry_after_is_never_shortened_and_never_shortens() {
        assert_eq!(waits(SPACING, &[(429, 9000), (429, 1), (200, 70)]), [9000, 40, 70]);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_on_the_sites_own_clock() {
        let now = Moment::default() + seconds(100);
        let asked = |value: &str, date: &str| {
            retry_after(&Response::new(503, "").with("Retry-After", value).with("Date", date), now)
        };
        assert_eq!(asked(" 120 ", ""), seconds(120));
        assert_eq!(asked(&"9".repeat(40), ""), Duration::MAX);
        assert_eq!(asked("Thu, 01 Jan 1970 00:05:00 GMT", "Thu, 01 Jan 1970 00:04:00 GMT"), seconds(60));
        assert_eq!(asked("Thu, 01 Jan 1970 00:05:00 GMT", ""), seconds(200));
        assert_eq!(asked("Thu, 01 Jan 1970 00:01:00 GMT", "Thu, 01 Jan 1970 00:00:10 GMT"), seconds(50));
        for nonsense in ["", "soon", "-5", "NaN"] {
            assert_eq!(asked(nonsense, ""), Duration::ZERO);
        }
    }

    #[test]
    fn a_rate_limit_that_is_used_up_is_waited_out() {
        let now = Moment::default() + seconds(2_000_000_000);
        let asked = |prefix: &str, remaining: &str, reset: &str| {
            let (left, until) = (format!("{prefix}RateLimit-Remaining"), format!("{prefix}RateLimit-Reset"));
            retry_after(&Response::new(200, "").with(&left, remaining).with(&until, reset), now).as_secs()
        };
        assert_eq!(
            [asked("", "0", "2000000300"), asked("X-", "0", "2000000300"), asked("", "0", "45")],
            [300, 300, 45]
        );
        assert_eq!(
            [asked("", "1", "2000000300"), asked("", "0", "1999999999"), asked("", "0", "soon")],
            [0; 3]
        );
    }

    #[test]
    fn causes_come_back_from_their_names() {
        for cause in Cause::NAMED.into_iter().chain([Cause::Status(503)]) {
            assert_eq!(Cause::named(&cause.to_string()), cause);
        }
    }
}
