//! How long to wait for a host: a pure function of its last answer.

use std::fmt;
use std::time::{Duration, SystemTime};

use tagcube_datadir::Moment;

use crate::http::{Failure, Response};

/// How long after it was sent a request may reach its host. Only a process that dies with a request in
/// flight needs this guess: the others count from the end of the answer.
pub(crate) const FLIGHT: Duration = Duration::from_millis(250);

/// How long a copy of robots.txt may be used.
pub(crate) const ROBOTS_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// Servers give the end of a rate limit as seconds from now or as a Unix time. Past this it is the second.
const LONGEST_RESET: Duration = Duration::from_secs(1_000_000_000);

/// Why a host is being waited for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    /// The configured spacing of requests.
    #[default]
    Delay,
    /// The spacing that robots.txt asks for.
    CrawlDelay,
    /// It answered with this status.
    Status(u16),
    /// It said when to come back.
    RetryAfter,
    /// It gave no whole answer.
    Network,
    /// It answers again, and the wait is shrinking.
    Recovering,
}

impl Cause {
    /// The causes that carry no status.
    const NAMED: [Self; 5] =
        [Self::Delay, Self::CrawlDelay, Self::RetryAfter, Self::Network, Self::Recovering];

    /// Whether this is the ordinary spacing, and no sign of trouble.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Delay | Self::CrawlDelay)
    }

    pub(crate) fn named(name: &str) -> Self {
        let status = name.strip_prefix("HTTP ").and_then(|status| status.parse().ok()).map(Self::Status);
        let named = || Self::NAMED.into_iter().find(|cause| cause.to_string() == name);
        status.or_else(named).unwrap_or_default()
    }
}

/// Its name in crawl.db and in reports.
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

/// What an answer means for the pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Success,
    /// Refusals come back fast, so they must never speed the crawl up.
    Refusal,
    /// The host is overloaded, and the request is repeated for as long as the backoff allows.
    Busy(Cause),
    /// Something broke, and the request is repeated a few times.
    Fault(Cause),
}

impl Verdict {
    pub fn of(answer: &Result<Response, Failure>) -> Self {
        match answer {
            Ok(response) => Self::of_status(response.status),
            Err(Failure::NotRecorded | Failure::NoCertificates) => Self::Refusal,
            Err(_) => Self::Fault(Cause::Network),
        }
    }

    pub fn of_status(status: u16) -> Self {
        match status {
            // 999 is how del.icio.us said 429.
            429 | 503 | 999 => Self::Busy(Cause::Status(status)),
            408 | 500.. => Self::Fault(Cause::Status(status)),
            404 | 410 | ..400 => Self::Success,
            _ => Self::Refusal,
        }
    }
}

/// How far apart the requests to a host are when all is well.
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

/// What is remembered of one host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pace {
    pub last_at: Moment,
    /// Crawl-delay is not in this, so that a site which mends an absurd one is crawled again.
    pub not_before: Moment,
    pub backoff: Duration,
    pub spacing: Duration,
    pub cause: Cause,
}

impl Pace {
    /// A last request in the future means that the clock has been set back since. How much of the wait has
    /// passed is then unknown, so it starts again now.
    pub fn as_of(self, now: Moment) -> Self {
        let last_at = self.last_at.min(now + FLIGHT);
        Self { last_at, not_before: last_at + self.not_before.since(self.last_at), ..self }
    }

    /// When the next request may start, and why not earlier.
    pub fn ready(&self, spacing: Spacing) -> (Moment, Cause) {
        let spaced = self.last_at + spacing.span();
        if spaced > self.not_before { (spaced, spacing.cause()) } else { (self.not_before, self.cause) }
    }

    /// The pace after an answer that ended at `now`. Waits count from there, so a slow host gets more rest.
    pub fn after(
        self,
        verdict: Verdict,
        retry_after: Duration,
        now: Moment,
        spacing: Spacing,
        max_backoff: Duration,
    ) -> Self {
        let (backoff, cause) = match verdict {
            // Doubling ends one step past the limit: a week's outage must not earn a week's wait.
            Verdict::Busy(cause) | Verdict::Fault(cause) => {
                (self.backoff.min(max_backoff).max(spacing.span()).saturating_mul(2), cause)
            }
            Verdict::Refusal => (self.backoff, Cause::Recovering),
            Verdict::Success => (self.backoff / 2, Cause::Recovering),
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

/// How long an answer asks to be left alone, by Retry-After or by a rate limit that is used up: zero if it does not say.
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
    // Both dates are on the site's clock, so their difference holds whichever clock is wrong.
    let from = header("date").and_then(date).unwrap_or(now);
    let asked =
        header("retry-after").and_then(|value| seconds(value).or_else(|| Some(date(value)?.since(from))));
    let until_reset = |prefix: &str| {
        let reset = seconds(header(&format!("{prefix}ratelimit-reset"))?)?;
        let wait = if reset > LONGEST_RESET { (Moment::default() + reset).since(from) } else { reset };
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

    /// The wait after each answer, given as a status and its Retry-After.
    fn waits(spacing: Spacing, answers: &[(u16, u64)]) -> Vec<u64> {
        let (mut pace, mut now) = (Pace::default(), Moment::default());
        let wait = |&(status, retry_after)| {
            let verdict = Verdict::of(&Ok(Response::new(status, "")));
            pace = pace.after(verdict, seconds(retry_after), now, spacing, seconds(100));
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
