//! Divides the positions of a list among a person's interests, in proportion to their size.

/// An interest is due another position once its share of the positions is within this of the next whole number.
const EARLY: f32 = 0.25;

/// Interests are bits of a `u64`.
pub(super) const MOST_INTERESTS: usize = u64::BITS as usize;

pub(super) struct Quotas {
    /// Each interest's share of the person's history.
    shares: Vec<f32>,
    shown: Vec<f32>,
    /// How many positions went to any interest. The others are not counted, because a real history has a long tail,
    /// and its best links often belong to no interest.
    taken: f32,
    /// Quotas are only enforced at the end of each run of this many positions, so that the best links can still
    /// come first.
    period: usize,
}

impl Quotas {
    pub fn new(mut shares: Vec<f32>, period: usize) -> Self {
        shares.truncate(MOST_INTERESTS);
        Self { shown: vec![0.0; shares.len()], shares, taken: 0.0, period }
    }

    /// The interests that must get the next position for all quotas to be met within this period, as bits. `filled`
    /// is the list's length so far.
    pub fn due(&self, filled: usize) -> u64 {
        let left = (self.period - filled % self.period) as f32;
        let owed =
            |at: usize| (self.shares[at] * (self.taken + left) + EARLY - self.shown[at]).floor().max(0.0);
        // The leading interest needs no reserved positions, because it would get the remaining ones anyway.
        let leading = (0..self.shown.len())
            .max_by(|&a, &b| self.shown[a].total_cmp(&self.shown[b]))
            .filter(|_| self.taken > 0.0 && self.period > 1);
        let behind = (0..self.shares.len()).filter(|&at| owed(at) > 0.0 && (Some(at) != leading));
        if behind.clone().map(owed).sum::<f32>() >= left { behind.map(|at| 1 << at).sum() } else { 0 }
    }

    /// Records that a link of these interests was added to the list.
    pub fn count(&mut self, interests: u64) {
        self.taken += f32::from(interests != 0);
        self.shown.iter_mut().enumerate().for_each(|(at, shown)| *shown += (interests >> at & 1) as f32);
    }
}
