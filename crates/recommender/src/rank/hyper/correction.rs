//! The correction for multiple testing: among many sets, some overlap yours by chance.

use rayon::prelude::*;

use super::score::Base;
use super::sets::Sets;
use crate::config::number;
use crate::holdout::ndcg;
use crate::holdout::{Case, Holdout, HoldoutSplit};
use crate::list::{LinkScorer, Scope};
use crate::profile::Profile;
use crate::storage::Spill;

/// For `tests=auto`, how many held-out users validate each candidate value, and the depth of their lists. Both were
/// chosen by hand.
const VALIDATED_USERS: usize = 300;
const VALIDATED_DEPTH: usize = 20;

/// The number of tests that Bonferroni's correction divides by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tests {
    /// As many as there are sets.
    OnePerSet,
    /// This many.
    Fixed(f64),
    /// The power of 4 with which the base score best predicts each user's latest posts.
    Fitted,
}

impl Tests {
    pub(super) fn read(value: &str) -> Result<Self, String> {
        if value == "auto" { Ok(Self::Fitted) } else { number(1.0..=1e18)(value).map(Self::Fixed) }
    }

    pub(super) fn conflict(self, alpha: Option<f64>) -> Option<&'static str> {
        match alpha {
            Some(0.0) => Some("`alpha` must be above 0; leave it out for no correction"),
            None if self != Self::OnePerSet => Some("`tests` needs `alpha`, as in alpha=0.5,tests=auto"),
            _ => None,
        }
    }

    /// Sets the threshold below which the surprise of an overlap is ignored.
    pub(super) fn correct(self, alpha: Option<f64>, mut sets: Sets) -> Sets {
        let Some(alpha) = alpha else { return sets };
        let all = sets.len().max(1) as f64;
        let (tests, remark) = match self {
            Self::OnePerSet => (all, None),
            Self::Fixed(tests) => (tests, None),
            Self::Fitted => match fitted_tests(&sets, alpha, all) {
                Some(tests) => (tests, Some(format!("tests=auto chose {tests}"))),
                None => (all, Some(format!("tests=auto found too few posts to hold back, and took {all}"))),
            },
        };
        // P ≤ alpha / tests, written as a minimum surprise. The margin lets a P that equals the limit pass despite
        // rounding.
        (sets.threshold, sets.remark) = ((tests / alpha).ln() - 1e-9, remark);
        sets
    }
}

fn fitted_tests(sets: &Sets, alpha: f64, all: f64) -> Option<f64> {
    let holdout = Holdout::new(&sets.cube, HoldoutSplit::latest(0), Spill::default());
    let cases: Vec<Case> = holdout.cases().take(VALIDATED_USERS).collect();
    if cases.is_empty() {
        return None;
    }
    let (cube, sets) = (&holdout.cube, Sets::new(&holdout.cube, sets.by));
    let quality = |tests: f64| {
        let scorer = Base::new(Tests::Fixed(tests).correct(Some(alpha), sets.clone()));
        let gains = cases.par_iter().map(|case| {
            let links =
                scorer.links(cube, &Profile::of_user(cube, case.user), VALIDATED_DEPTH, &Scope::default());
            let hits: Vec<bool> = links.into_iter().map(|link| case.is_target(link)).collect();
            ndcg(&hits, VALIDATED_DEPTH, case.targets.len())
        });
        gains.collect::<Vec<f64>>().iter().sum::<f64>()
    };
    let candidates = (0..).map(|power| 4f64.powi(power)).take_while(|&tests| tests < all).chain([all]);
    candidates.map(|tests| (quality(tests), tests)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tests)| tests)
}
