//! Divides the positions of a list among a person's interests, in proportion to their size.

/// An interest is due another position once its share of the positions is within this of the next whole number.
const EARLY: f32 = 0.25;
/// While other links score nearly as well, an interest gets at most this many times its share, plus one position.
const MOST_EXCESS: f32 = 1.5;

/// Interests are bits of a `u64`.
pub(super) const MOST_INTERESTS: usize = u64::BITS as usize;

pub(super) struct Quotas {
    /// Each interest's share of the person's history. They add up to less than 1, because a real history has a long
    /// tail.
    shares: Vec<f32>,
    /// The positions that each interest has earned so far, less those that it got.
    credits: Vec<f32>,
    /// Quotas are only enforced at the end of each run of this many positions, so that the best links can still
    /// come first.
    period: usize,
    is_daily: bool,
}

impl Quotas {
    pub fn new(mut shares: Vec<f32>, period: usize) -> Self {
        shares.truncate(MOST_INTERESTS);
        Self { credits: vec![0.0; shares.len()], shares, period, is_daily: false }
    }

    /// The quotas of a daily list, given the interests of the links in earlier lists. Each interest has a ceiling, and
    /// carries its credit over, so that a small one gets a position every few days. The credit is under one position, so
    /// that an interest which lacked links cannot take over.
    pub fn daily(mut self, earlier: impl Iterator<Item = u64>) -> Self {
        self.is_daily = true;
        for interests in earlier {
            self.count(interests);
            self.credits.iter_mut().for_each(|credit| *credit = credit.clamp(0.0, 1.0 - EARLY));
        }
        self
    }

    /// The interests that must get the next position for all quotas to be met within this period, as bits. `filled`
    /// is the list's length so far.
    pub fn due(&self, filled: usize) -> u64 {
        let left = (self.period - filled % self.period) as f32;
        let owed = |at: usize| (self.credits[at] + self.shares[at] * left + EARLY).floor().max(0.0);
        // The interest that is furthest ahead in a ranking would get the remaining positions anyway.
        let ahead =
            (0..self.shares.len()).filter(|&at| self.credits[at] < 0.0 && !self.is_daily && self.period > 1);
        let leading = ahead.min_by(|&a, &b| self.credits[a].total_cmp(&self.credits[b]));
        let behind = (0..self.shares.len()).filter(|&at| owed(at) > 0.0 && Some(at) != leading);
        if behind.clone().map(owed).sum::<f32>() >= left { behind.map(|at| 1 << at).sum() } else { 0 }
    }

    /// The interests that have had enough of `window` positions, as bits, given the interests of the latest links.
    pub fn full(&self, latest: impl Iterator<Item = u64> + Clone, window: usize) -> u64 {
        let count = |at: usize| latest.clone().filter(|interests| interests >> at & 1 == 1).count() as f32;
        let is_full = |&at: &usize| count(at) > (MOST_EXCESS * self.shares[at] * window as f32).ceil();
        (0..self.shares.len()).filter(|at| self.is_daily && is_full(at)).map(|at| 1 << at).sum()
    }

    /// Records that a link of these interests was added to the list.
    pub fn count(&mut self, interests: u64) {
        // A ranking divides only the positions that go to an interest, because it has no rule against links that fit
        // badly, and its best links often belong to none.
        if interests == 0 && !self.is_daily {
            return;
        }
        for (at, (credit, share)) in self.credits.iter_mut().zip(&self.shares).enumerate() {
            *credit += share - (interests >> at & 1) as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interest_of_a_twentieth_is_due_at_the_end_of_every_second_list() {
        let due_at_last = |earlier: &[u64]| {
            let mut quotas = Quotas::new(vec![0.05], 10).daily(earlier.iter().copied());
            (0..9).for_each(|_| quotas.count(0));
            quotas.due(9)
        };
        assert_eq!(due_at_last(&[]), 0);
        assert_eq!(due_at_last(&[0; 10]), 1);
        assert_eq!(due_at_last(&[[0; 19].as_slice(), &[1]].concat()), 0);
    }

    #[test]
    fn an_interest_of_a_fifth_is_full_at_four_in_ten() {
        let full =
            |count| Quotas::new(vec![0.2], 10).daily([].into_iter()).full(std::iter::repeat_n(1, count), 10);
        assert_eq!([full(3), full(4)], [0, 1]);
    }
}
