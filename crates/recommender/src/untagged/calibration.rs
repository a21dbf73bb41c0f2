//! Turning the model's score into a chance, by how often such scores were right for one person.
//!
//! This is centred isotonic regression (Oron and Flournoy, 2017): neighbouring trials are pooled until the share
//! that was right rises with the score, and chances between the pools' centres are interpolated.

/// This many wrong guesses with a perfect score are added to the trials, so that a few lucky trials prove little.
const ASSUMED_MISSES: usize = 2;

/// A tag that the model suggested for a post whose real tags were hidden from it.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub score: f64,
    pub is_right: bool,
}

/// Sums over trials with neighbouring scores.
#[derive(Clone, Copy, derive_more::AddAssign)]
struct Pool {
    trials: f64,
    scores: f64,
    hits: f64,
}

/// Points of (score, probability). They start at (0, 0) and rise in both.
pub(super) struct Calibration(Vec<(f64, f64)>);

impl Calibration {
    pub fn fit(mut trials: Vec<Trial>) -> Self {
        trials.extend([Trial { score: 1.0, is_right: false }; ASSUMED_MISSES]);
        // Among equal scores the hits come first, so that the misses are pooled with them.
        trials.sort_by(|a, b| a.score.total_cmp(&b.score).then(b.is_right.cmp(&a.is_right)));
        let mut pools = Vec::<Pool>::new();
        for Trial { score, is_right } in trials {
            let mut pool = Pool { trials: 1.0, scores: score, hits: f64::from(is_right) };
            while let Some(lower) = pools.pop_if(|lower| lower.hits / lower.trials >= pool.hits / pool.trials)
            {
                pool += lower;
            }
            pools.push(pool);
        }
        let centres = pools.iter().map(|pool| (pool.scores / pool.trials, pool.hits / pool.trials));
        Self([(0.0, 0.0)].into_iter().chain(centres).collect())
    }

    pub fn chance(&self, score: f64) -> f64 {
        let above = self.0.partition_point(|&(centre, _)| centre <= score).max(1);
        let (low, low_chance) = self.0[above - 1];
        self.0.get(above).map_or(low_chance, |&(high, high_chance)| {
            low_chance + (high_chance - low_chance) * (score - low) / (high - low)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trials(score: f64, hits: usize, all: usize) -> Vec<Trial> {
        (0..all).map(|at| Trial { score, is_right: at < hits }).collect()
    }

    #[test]
    fn a_chance_is_the_share_of_such_scores_that_were_right() {
        let calibration = Calibration::fit([trials(0.5, 10, 100), trials(0.9, 31, 98)].concat());
        for (score, chance) in [(0.25, 0.05), (0.5, 0.1), (0.701, 0.205), (0.99, 0.31)] {
            assert!((calibration.chance(score) - chance).abs() < 1e-6, "{score}");
        }
    }

    #[test]
    fn little_evidence_gives_little_chance() {
        let chances = [0, 1, 8].map(|hits| Calibration::fit(trials(0.9, hits, hits)).chance(1.0));
        assert_eq!(chances, [0.0, 1.0 / 3.0, 0.8]);
    }
}
