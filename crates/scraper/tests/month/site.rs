//! A site of 6,000 users with periods of 503, which checks the timing of each request independently of the
//! crawler.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tagcube_gate::{Clock, Failure, Moment, Request, Response, Transport};

use crate::clock::Simulated;

pub const DELAY: Duration = Duration::from_secs(25);
pub const MAX_BACKOFF: Duration = Duration::from_secs(3600);
pub const NAMES: u64 = 6000;
const LATENCY: Duration = Duration::from_millis(400);
const DAY: u64 = 86_400;

#[derive(Debug, Default)]
pub struct Books {
    pub requests: u64,
    pub refused: u64,
    pub early: u64,
    /// The requests made outside any backoff, and the time that they took.
    pub calm_requests: u64,
    pub calm_time: Duration,
    /// The oldest that robots.txt has been when a page was requested.
    pub oldest_robots: Duration,
    robots_at: Moment,
    last_came: Moment,
    owed: Duration,
    retry_after: Duration,
}

#[derive(Clone)]
pub struct Site {
    pub clock: Arc<Simulated>,
    pub books: Arc<Mutex<Books>>,
}

impl Transport for Site {
    fn send<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, Failure>> {
        Box::pin(async move {
            let now = self.clock.true_time();
            let response = answer(request, now.seconds().unsigned_abs());
            self.books.lock().unwrap().enter(now, request, &response);
            self.clock.sleep(LATENCY).await;
            Ok(response)
        })
    }
}

impl Books {
    fn enter(&mut self, now: Moment, request: &Request, response: &Response) {
        let since = now.since(self.last_came);
        let owed = self.owed.max(self.retry_after);
        self.early += u64::from(self.requests > 0 && since < LATENCY + owed);
        if owed == DELAY {
            self.calm_requests += 1;
            self.calm_time += since;
        }
        match request.url.path() {
            "/robots.txt" if response.status == 200 => self.robots_at = now + LATENCY,
            "/robots.txt" => {}
            _ => self.oldest_robots = self.oldest_robots.max(now.since(self.robots_at)),
        }
        let is_refused = response.status == 503;
        self.owed =
            if is_refused { self.owed.clamp(DELAY, MAX_BACKOFF) * 2 } else { (self.owed / 2).max(DELAY) };
        self.retry_after =
            Duration::from_secs(response.headers.first().map_or(0, |(_, value)| value.parse().unwrap()));
        self.refused += u64::from(is_refused);
        self.requests += 1;
        self.last_came = now;
    }
}

fn answer(request: &Request, second: u64) -> Response {
    // Twenty minutes of 503 every day, and five hours every fourth, with a Retry-After on odd days.
    let day = second / DAY;
    let spell = if day % 4 == 1 { 5 * 3600 } else { 20 * 60 };
    if (DAY / 2..DAY / 2 + spell).contains(&(second % DAY)) {
        return Response::new(503, "").with("Retry-After", if day % 2 == 1 { "300" } else { "0" });
    }
    let body = match request.url.path() {
        "/robots.txt" => "User-agent: *\nDisallow: /search\n".into(),
        // Each half hour shows other names, so that all have been shown after twenty days.
        "/popular/" | "/recent/" => {
            let shown = second * NAMES / (20 * DAY);
            (shown..shown + 200).map(|number| format!("<a class=user>u{}</a>", number % NAMES)).collect()
        }
        user => profile(user[2..].parse().unwrap(), request.url.query().unwrap_or_default()),
    };
    Response::new(200, body)
}

/// 26 pages on average. Some profiles are longer than one visit reads.
fn profile(user: u64, query: &str) -> String {
    let pages = if user.is_multiple_of(20) { 120 } else { 1 + user * 7 % 41 };
    let page: u64 = query.strip_prefix("page=").map_or(1, |page| page.parse().unwrap());
    let next =
        if page < pages { format!("<a rel=next href=?page={}>earlier</a>", page + 1) } else { String::new() };
    format!(
        "<ol class=posts><li class=post><h4 class=desc><a href=http://a.example/{user}/{page}>A</a></h4></ol>{next}"
    )
}
