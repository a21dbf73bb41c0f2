//! Time within a cube: its newest post, and the weight of older posts.

use crate::storage::stored;

/// Stands for "no time" in the array of times.
pub(super) const UNDATED: i64 = i64::MIN;

/// A day in seconds.
pub const DAY: i64 = 86_400;

/// The latest time that a post may have at `now`: the end of tomorrow, in UTC. A site's clock may run fast, and its
/// local time, read as UTC, can be 14 hours ahead. Rounding to whole days keeps the index from expiring more than
/// daily.
pub(crate) fn horizon(now: i64) -> i64 {
    (now.div_euclid(DAY) + 2).saturating_mul(DAY)
}

/// Weights stop halving here, so that their squares stay far from underflow.
const MOST_HALVINGS: f64 = 40.0;

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Clock {
    /// In seconds.
    half_life: Option<u64>,
    /// The newest time that is not beyond the horizon.
    pub newest: Option<i64>,
    /// The earliest time that is beyond the horizon.
    next: Option<i64>,
    median_age: f64,
}

stored!(Clock as json);

impl Clock {
    pub(super) fn new(times: &[i64], half_life: Option<u64>, horizon: i64) -> Self {
        let past = || times.iter().copied().filter(move |&time| time != UNDATED && time <= horizon);
        let next = times.iter().copied().filter(|&time| time > horizon).min();
        let mut clock = Self { half_life, newest: past().max(), next, median_age: 0.0 };
        if half_life.is_some() {
            let mut ages: Vec<f64> = past().map(|time| clock.age(time)).collect();
            if let Some(last) = ages.len().checked_sub(1) {
                let mut nth = |n| *ages.select_nth_unstable_by(n, f64::total_cmp).1;
                clock.median_age = nth(last / 2).midpoint(nth(last.div_ceil(2)));
            }
        }
        clock
    }

    /// Whether a cube built at `now` would treat the same posts as dated.
    pub fn holds_at(&self, now: i64) -> bool {
        self.newest <= Some(horizon(now)) && self.next.is_none_or(|next| next > horizon(now))
    }

    /// The clock of a part of the same cube.
    pub(super) fn of_part(&self, times: &[i64]) -> Self {
        Self::new(times, self.half_life, self.newest.unwrap_or(UNDATED))
    }

    /// A stored time, unless it is missing or beyond the horizon.
    #[inline]
    pub(super) fn believed(&self, time: i64) -> Option<i64> {
        (time != UNDATED && Some(time) <= self.newest).then_some(time)
    }

    /// Seconds before the newest post, and 0 for anything later.
    pub fn age(&self, time: i64) -> f64 {
        self.newest.map_or(0, |newest| newest.saturating_sub(time).max(0)) as f64
    }

    /// The weight of a post with this time in U, H and T.
    #[inline]
    pub fn weight(&self, time: Option<i64>) -> f64 {
        let Some(half_life) = self.half_life else { return 1.0 };
        let age = time.map_or(self.median_age, |time| self.age(time));
        (-(age / half_life.max(1) as f64).min(MOST_HALVINGS)).exp2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_run_from_the_newest_post_that_is_not_in_the_future() {
        let clock = Clock::new(&[100, 90, 70, 60, UNDATED, 5000], Some(10), 200);
        assert_eq!(clock.weight(Some(100)), 1.0);
        assert_eq!(clock.weight(Some(70)), 0.125);
        assert_eq!(clock.weight(clock.believed(5000)), 0.25, "the median age is 20");
        assert_eq!(clock.weight(Some(-1_000_000)), 0.5f64.powi(40));
    }
}
