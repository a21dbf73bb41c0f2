//! What the result of a visit means for a follow: its new state, and when it is visited next.

use tagcube_gate::{Error, Failure, Moment};
use tagcube_scraper::{FeedFailure, FeedResponse, feed_interval, feed_retry_interval, next_feed_visit};
use tagcube_store::{Follow, FollowState};

/// A feed that has been unreachable this many times in a row counts as dead. That takes a week or two.
const FAILURES_UNTIL_DEAD: u32 = 14;

/// The follow after a visit at `now`.
pub fn after_visit(old: &Follow, result: &Result<FeedResponse, FeedFailure>, now: Moment) -> Follow {
    let visited = Follow { visited_at: now.seconds(), ..old.clone() };
    let failure = match result {
        Ok(FeedResponse { feed, is_discovered, validators, contents }) => {
            let title = contents.as_ref().map(|contents| &contents.title).filter(|title| !title.is_empty());
            return Follow {
                feed: Some(feed.to_string()),
                is_page: old.is_page || *is_discovered,
                title: title.unwrap_or(&old.title).clone(),
                state: FollowState::Ok,
                problem: String::new(),
                failures: 0,
                etag: validators.etag.clone(),
                last_modified: validators.last_modified.clone(),
                ..visited
            };
        }
        Err(failure) => failure,
    };
    let (mut state, problem) = match failure {
        FeedFailure::NoFeed => {
            (FollowState::NoFeed, "the page names no feed, and its site has none at a usual address".into())
        }
        FeedFailure::Unreadable(error) if error.is_cut_off => {
            (FollowState::Unreachable, "the feed was cut off".into())
        }
        FeedFailure::Unreadable(_) => {
            (FollowState::NoFeed, "it is not a readable RSS, Atom or JSON feed".into())
        }
        FeedFailure::Request(error) => explain(error),
    };
    let failures = old.failures.saturating_add(1);
    if state == FollowState::Unreachable && failures >= FAILURES_UNTIL_DEAD {
        state = FollowState::Dead;
    }
    Follow { state, problem, failures, ..visited }
}

/// When to visit a follow next. `entry_times` has the latest first.
pub fn next_visit(follow: &Follow, entry_times: &[i64]) -> i64 {
    let interval = match follow.state {
        FollowState::Ok => feed_interval(entry_times, follow.visited_at),
        state => feed_retry_interval(follow.failures, state != FollowState::Unreachable),
    };
    next_feed_visit(follow.best_address(), interval, follow.visited_at)
}

/// The error's own message is not used. It has the address, and could tell a member about the server's network.
fn explain(error: &Error) -> (FollowState, String) {
    use FollowState::{Dead, Forbidden, NoFeed, Unreachable};
    let (state, problem) = match error {
        Error::NoRobots(cause) => match explain(cause) {
            (Forbidden, problem) => return (Forbidden, problem),
            (_, problem) => return (Unreachable, problem),
        },
        Error::Status { status, .. } => {
            let state = match status {
                404 | 410 => Dead,
                401..=403 | 451 => Forbidden,
                _ => Unreachable,
            };
            return (state, format!("the server answered HTTP {status}"));
        }
        Error::Forbidden { .. } => (Forbidden, "the site's robots.txt forbids it"),
        Error::Private(_) => (Forbidden, "it leads to a private address"),
        Error::NotCovered(_) | Error::Redirects(_) => (Unreachable, "its redirects lead nowhere"),
        Error::Failed { failure: Failure::TooLarge, .. } => (NoFeed, "it is too large for a feed"),
        Error::NoCertificates => (Unreachable, "this machine has no CA certificates, which https needs"),
        Error::WaitTooLong { .. } => (Unreachable, "the server must be left alone for a while"),
        Error::Failed { .. } | Error::OutOfBudget | Error::State(_) => {
            (Unreachable, "the server did not answer")
        }
    };
    (state, problem.into())
}
