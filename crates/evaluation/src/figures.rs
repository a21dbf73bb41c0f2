//! What an evaluation reports.

use std::sync::Arc;

use itertools::Itertools;

use crate::metrics::{Accuracy, intervals};

/// The default depths: the thesis's twenty, spaced logarithmically from 10 to 100, plus the depth 20.
pub fn horizons() -> Vec<usize> {
    let ks = (0..20).map(|step| 10f64.powf(1.0 + f64::from(step) / 19.0).round() as usize);
    ks.chain([20]).sorted_unstable().dedup().collect()
}

/// The depth at which settings are tuned and a leader is named. It is the measured depth nearest to 20 for links,
/// or to 5 for tags.
pub fn main_depth(ks: impl IntoIterator<Item = usize>, is_links: bool) -> usize {
    let usual = if is_links { 20 } else { 5 };
    ks.into_iter().min_by_key(|k| (k.abs_diff(usual), *k)).unwrap_or(usual)
}

/// What one user was shown: a list of links, or a list of tags for each of their posts.
#[derive(Debug, PartialEq)]
pub(crate) struct Outcome {
    pub user: String,
    /// For each list, whether each position was a hit, and the number of targets.
    pub lists: Vec<(Vec<bool>, usize)>,
}

impl Outcome {
    fn at(&self, k: usize) -> impl ExactSizeIterator<Item = Accuracy> {
        self.lists.iter().map(move |(hits, targets)| Accuracy::of(hits, k, *targets))
    }
}

/// The results of one ranker at one depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Figures {
    /// The ranker's name and settings, as the user wrote them.
    pub ranker: String,
    /// The grid from which its settings were chosen, if it was tuned.
    pub grid: Option<String>,
    /// The depth: how many positions of each list were scored.
    pub k: usize,
    /// The mean accuracy over all lists.
    pub mean: Accuracy,
    /// The 95% bootstrap interval of F1.
    pub f1_interval: (f64, f64),
    /// The 95% bootstrap interval of nDCG.
    pub ndcg_interval: (f64, f64),
    /// The thesis's measures. `None` for tags.
    pub soft: Option<Soft>,
    /// From [`crate::compare_with_first`]: the p-value, and the same after Holm's correction.
    pub p: Option<(f64, f64)>,
    /// Shared by all depths.
    outcomes: Arc<[Outcome]>,
}

/// The thesis's own measures (chapter 6), and coverage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Soft {
    /// Precision in which a miss counts as much as it resembles a target.
    pub similarity: f64,
    /// Recall in which little-known links count for more.
    pub revcall: f64,
    /// The harmonic mean of `similarity` and `revcall`.
    pub f1: f64,
    /// The share of the training links that anyone was shown.
    pub coverage: f64,
}

impl Figures {
    pub(crate) fn new(ranker: &str, k: usize, outcomes: &Arc<[Outcome]>, seed: u64) -> Self {
        let lists = Vec::from_iter(outcomes.iter().flat_map(|outcome| outcome.at(k)));
        let ([ndcg_interval, f1_interval], mean) =
            (intervals(&lists, seed), Accuracy::mean(lists.into_iter()));
        let (ranker, outcomes) = (ranker.into(), outcomes.clone());
        Self { ranker, grid: None, k, mean, f1_interval, ndcg_interval, soft: None, p: None, outcomes }
    }

    /// Each evaluated user's name and accuracy, ordered by name. For tags, the accuracy is the mean over the user's
    /// posts.
    pub fn per_user(&self) -> impl ExactSizeIterator<Item = (&str, Accuracy)> {
        self.outcomes.iter().map(|outcome| (&*outcome.user, Accuracy::mean(outcome.at(self.k))))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_horizons_are_the_thesis_s() {
        let expected = [10, 11, 13, 14, 16, 18, 20, 21, 23, 26, 30, 34, 38, 43, 48, 55, 62, 70, 78, 89, 100];
        assert_eq!(super::horizons(), expected);
    }
}
