//! How many candidates a list is drawn from.
//!
//! Nearly everyone reads only the start of a ranking, and its links are among the first few that any source proposes. So the
//! start has its own, smaller set of candidates. It is the same however long the list is, so a shorter list is still the
//! start of a longer one.

use crate::content::{ENTRIES_READ, Retrieval};

/// The number of positions that are filled from [`Depth::START`].
pub(crate) const START_LENGTH: usize = 20;

#[derive(Clone, Copy)]
pub(crate) struct Depth {
    /// The percentage of its usual number of links that each source of shared links proposes.
    pub shared_percent: usize,
    /// How many of the newest links are measured in full, after an estimate for all of them. `None` measures all.
    pub newest: Option<usize>,
    pub older: Retrieval,
    /// How many of the links that fit best by content are kept overall, and how many for each of the person's interests.
    pub kept: usize,
    pub kept_per_interest: usize,
}

impl Depth {
    /// For the start of a ranking, and for training. On validation splits it does as well as [`Self::WHOLE`].
    pub const START: Self = Self {
        shared_percent: 35,
        newest: Some(60),
        older: Retrieval { in_all: 100, per_post: 10, per_interest: 8, entries: ENTRIES_READ / 4 },
        kept: 60,
        kept_per_interest: 5,
    };
    /// For the rest of a ranking.
    pub const WHOLE: Self = Self {
        shared_percent: 100,
        newest: None,
        older: Retrieval { in_all: 500, per_post: 500, per_interest: 40, entries: ENTRIES_READ },
        kept: 500,
        kept_per_interest: 30,
    };
    /// The rules of a daily list reject most candidates. It rarely holds an older link, so a short history retrieves few.
    pub const DAILY: Self = Self { older: Retrieval { per_post: 50, ..Self::WHOLE.older }, ..Self::WHOLE };
}
