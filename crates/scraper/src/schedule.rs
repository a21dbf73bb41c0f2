//! When each user and each followed feed is due, and in what order. These are pure functions.

use std::cmp::Reverse;
use std::time::Duration;

use tagcube_gate::{Moment, digest};
use tagcube_sites::Schedule;

use crate::progress::{Progress, State, User};

const DAY: Duration = Duration::from_secs(24 * 3600);

/// After this many failed visits in a row a user is still retried at once. Further failures bring a pause.
const IMMEDIATE_RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_secs(3600);

impl User {
    /// When the user's next visit is due. A stored time later than `now` means that the clock was set back. We
    /// cannot tell how long ago it really was, so the user is due now.
    pub(crate) fn due_at(&self, schedule: &Schedule, now: Moment) -> Moment {
        let Some(progress) = &self.progress else { return self.found_at.min(now) };
        let revisit = schedule.refresh_after.min(schedule.reread_after);
        match progress.state {
            State::Refused => Moment::NEVER,
            _ if progress.visited_at > now => now,
            State::Reading => progress.visited_at,
            State::Read => {
                (progress.visited_at + schedule.refresh_after).min(progress.reread_at(schedule, now))
            }
            // Check again soon. If a site answers 404 to everything for an hour, we should not lose its posts for
            // a week.
            State::Gone if progress.posts > 0 => {
                progress.visited_at + pause(progress.failures.max(1)).min(revisit)
            }
            State::Gone => progress.visited_at + revisit,
            // Checking daily is free: it needs no request beyond the daily one for robots.txt.
            State::Forbidden => progress.visited_at + revisit.min(DAY),
            State::Failed => {
                progress.visited_at + pause(progress.failures.saturating_sub(IMMEDIATE_RETRIES)).min(revisit)
            }
        }
    }

    /// The user's sort key in the queue; lower is sooner. The config's users come first, then those from a guided
    /// harvest, then the rest by how long they have been due. A user whose reading is unfinished or failed goes
    /// to the end of the queue.
    pub(crate) fn priority(&self, schedule: &Schedule, now: Moment) -> impl Ord + use<> {
        let state = self.progress.as_ref().map(|progress| progress.state);
        let is_first_try = !matches!(state, Some(State::Reading | State::Failed));
        let interest = if state.is_none() { self.interest } else { 0 };
        (Reverse(self.is_configured && is_first_try), Reverse(interest), self.due_at(schedule, now), self.id)
    }
}

impl Progress {
    pub(crate) fn reread_at(&self, schedule: &Schedule, now: Moment) -> Moment {
        let read = self.read_whole_at.filter(|read| *read <= now);
        read.map_or(self.visited_at.min(now), |read| read + schedule.reread_after)
    }
}

/// Zero at step 0, [`FIRST_PAUSE`] at step 1, and twice as long at each further step.
fn pause(step: u32) -> Duration {
    step.checked_sub(1).map_or(Duration::ZERO, |doublings| FIRST_PAUSE * 2_u32.pow(doublings.min(16)))
}

/// The intervals between visits to a followed feed, in hours. There are few, so that a feed keeps its time of day.
const FEED_INTERVALS: [u64; 9] = [1, 2, 3, 6, 12, 24, 48, 96, 168];

/// How many of a feed's latest entries show how often it changes.
const ENTRIES_FOR_RATE: usize = 10;

/// How often to visit a feed whose entries have these times, the latest first. All times are Unix seconds.
///
/// It is the average time between entries, counting the silence since the last one. A feed with less than an entry a
/// day is visited ten times for each entry, up to once a day, because its readers want the news while it is fresh.
pub fn feed_interval(times: &[i64], now: i64) -> Duration {
    let latest = &times[..times.len().min(ENTRIES_FOR_RATE)];
    let gap = latest.last().map_or(DAY, |&oldest| {
        Duration::from_secs(now.saturating_sub(oldest).max(0).unsigned_abs() / latest.len() as u64)
    });
    let wanted = if gap <= DAY { gap } else { DAY.max(gap / 10) };
    let mut intervals = FEED_INTERVALS.map(Duration::from_hours).into_iter();
    intervals.rfind(|&interval| interval <= wanted).unwrap_or(FIRST_PAUSE)
}

/// How long to leave a feed alone after this many failed visits in a row. The limit is a week for a feed that seems
/// to be gone for good, and otherwise a day.
pub fn feed_retry_interval(failures: u32, seems_gone: bool) -> Duration {
    pause(failures).min(if seems_gone { 7 * DAY } else { DAY })
}

/// When to visit a feed next, in Unix seconds. Its address gives it a fixed place within each `interval`, which
/// spreads the visits of all feeds evenly. The result is never more than `interval` away, so that a daily run misses no
/// daily feed.
pub fn next_feed_visit(address: &str, interval: Duration, now: i64) -> i64 {
    const SOONEST: i64 = 15 * 60;
    let interval = interval.as_secs().clamp(1, u32::MAX.into()) as i64;
    let phase = i64::from_str_radix(&digest(address)[..12], 16).unwrap_or_default();
    now + (interval - (now - phase).rem_euclid(interval)).max(SOONEST)
}

#[cfg(test)]
mod tests {
    use tagcube_sites::Person;

    use super::*;

    const SCHEDULE: Schedule = Schedule {
        harvest_every: DAY,
        refresh_after: DAY.saturating_mul(7),
        reread_after: DAY.saturating_mul(30),
        max_pages: 50,
        max_queue: 5000,
        keep_listed: DAY,
    };

    fn day(number: u32) -> Moment {
        Moment::default() + number * DAY
    }

    fn user(id: i64, found: u32, visit: Option<(State, u32)>) -> User {
        let progress = visit.map(|(state, visited)| Progress {
            state,
            visited_at: day(visited),
            read_whole_at: Some(day(0)),
            ..Progress::default()
        });
        User {
            id,
            person: Person::named("u"),
            is_configured: false,
            interest: 0,
            found_at: day(found),
            progress,
        }
    }

    #[test]
    fn a_profile_is_due_for_a_refresh_or_a_reread_whichever_comes_first() {
        let due = |visited| user(1, 0, Some((State::Read, visited))).due_at(&SCHEDULE, day(99));
        assert_eq!([due(0), due(28)], [day(7), day(30)]);
    }

    #[test]
    fn a_user_who_keeps_failing_is_tried_ever_less_often() {
        let hours = [1, 2, 3, 4, 5, 99].map(|failures| {
            let progress = Progress { state: State::Failed, failures, ..Progress::default() };
            let user = User { progress: Some(progress), ..user(1, 0, None) };
            user.due_at(&SCHEDULE, day(99)).since(day(0)).as_secs() / 3600
        });
        assert_eq!(hours, [0, 0, 1, 2, 4, 7 * 24]);
    }

    #[test]
    fn a_user_whose_posts_were_withdrawn_is_soon_looked_for_again() {
        let hours = [(5, 1), (5, 2), (5, 99), (0, 1)].map(|(posts, failures)| {
            let progress = Progress { state: State::Gone, posts, failures, ..Progress::default() };
            let user = User { progress: Some(progress), ..user(1, 0, None) };
            user.due_at(&SCHEDULE, day(99)).since(day(0)).as_secs() / 3600
        });
        assert_eq!(hours, [1, 2, 7 * 24, 7 * 24]);
    }

    #[test]
    fn a_feed_is_visited_about_as_often_as_it_changes() {
        let hours = |gap: i64, silence: i64| {
            let times = Vec::from_iter((1..=20).map(|entry| -3600 * (silence + gap * entry)));
            feed_interval(&times, 0).as_secs() / 3600
        };
        assert_eq!(
            [0, 1, 4, 24, 7 * 24, 30 * 24, 365 * 24].map(|gap| hours(gap, 0)),
            [1, 1, 3, 24, 24, 48, 168]
        );
        assert_eq!(hours(1, 1000 * 24), 168, "a busy feed that fell silent years ago");
        assert_eq!(feed_interval(&[], 0), DAY);
    }

    #[test]
    fn feeds_that_were_read_together_are_then_spread_over_the_day_and_keep_their_times() {
        let mut per_hour = [0; 24];
        for address in (0..2400).map(|number| format!("https://blog{number}.example/feed")) {
            let second = next_feed_visit(&address, DAY, 0);
            per_hour[(second as usize - 1) / 3600] += 1;
            if second > 900 {
                assert_eq!(next_feed_visit(&address, DAY, second + 60), second + 86_400);
            }
        }
        assert!(per_hour.iter().all(|visits| (60..140).contains(visits)), "{per_hour:?}");
    }

    #[test]
    fn the_queue_is_given_then_promising_then_longest_waiting() {
        let mut users = [
            User { is_configured: true, ..user(6, 0, Some((State::Reading, 9))) },
            user(5, 8, None),
            user(4, 0, Some((State::Read, 0))),
            User { interest: 1, ..user(3, 9, None) },
            User { interest: 2, ..user(2, 9, None) },
            User { is_configured: true, ..user(1, 0, Some((State::Read, 2))) },
        ];
        users.sort_by_key(|user| user.priority(&SCHEDULE, day(99)));
        assert_eq!(users.map(|user| user.id), [1, 2, 3, 4, 5, 6]);
    }
}
