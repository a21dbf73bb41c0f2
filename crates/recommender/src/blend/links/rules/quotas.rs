//! How many places of a list each of a person's interests is owed.

/// An interest is owed its next place once its share of the places is this near to a whole one.
const EARLY: f32 = 0.25;

/// Interests are bits of a `u64`.
pub(super) const MOST_INTERESTS: usize = u64::BITS as usize;

pub(super) struct Quotas {
    /// Of the history.
    shares: Vec<f32>,
    shown: Vec<f32>,
    /// The places that went to some interest. The others are owed to none: a real history has a long tail, and the
    /// link that fits it best often has no word of any one group.
    taken: f32,
    /// What is owed is made up by the end of each run of this many places, so that the best links still lead.
    period: usize,
}

impl Quotas {
    pub fn new(mut shares: Vec<f32>, period: usize) -> Self {
        shares.truncate(MOST_INTERESTS);
        Self { shown: vec![0.0; shares.len()], shares, taken: 0.0, period }
    }

    /// The interests that must have the place after `filled` if all are to get their due in time.
    pub fn due(&self, filled: usize) -> u64 {
        let left = (self.period - filled % self.period) as f32;
        let owed =
            |at: usize| (self.shares[at] * (self.taken + left) + EARLY - self.shown[at]).floor().max(0.0);
        // The places that are left would go to whatever leads, so that one's due needs no keeping.
        let leading = (0..self.shown.len())
            .max_by(|&a, &b| self.shown[a].total_cmp(&self.shown[b]))
            .filter(|_| self.taken > 0.0 && self.period > 1);
        let behind = (0..self.shares.len()).filter(|&at| owed(at) > 0.0 && (Some(at) != leading));
        if behind.clone().map(owed).sum::<f32>() >= left { behind.map(|at| 1 << at).sum() } else { 0 }
    }

    /// Notes a link of these interests.
    pub fn count(&mut self, interests: u64) {
        self.taken += f32::from(interests != 0);
        self.shown.iter_mut().enumerate().for_each(|(at, shown)| *shown += (interests >> at & 1) as f32);
    }
}
