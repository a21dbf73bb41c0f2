//! When each user is due, and in what order: pure functions of the user's progress.

use std::cmp::Reverse;
use std::time::Duration;

use tagcube_gate::Moment;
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
