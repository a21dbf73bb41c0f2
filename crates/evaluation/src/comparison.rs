//! Significance tests of the differences between rankers.

use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::figures::Figures;

/// The significance level: the probability of reporting a lead where there is none.
const LEVEL: f64 = 0.05;

/// Tests each ranker against the first one at the same depth, and sets its [`Figures::p`]. Holm's correction is
/// applied within each depth.
pub fn compare_with_first(figures: &mut [Figures]) {
    let mut rows = Vec::from_iter(figures);
    rows.sort_by_key(|row| row.k);
    for rows in rows.chunk_by_mut(|a, b| a.k == b.k) {
        let first = ndcgs(rows[0]);
        let tests: Option<Vec<f64>> =
            rows[1..].iter().map(|row| paired_t_test(&first, &ndcgs(row))).collect();
        let Some(tests) = tests else { continue };
        for (row, p) in rows[1..].iter_mut().zip(tests.iter().copied().zip(holm(&tests))) {
            row.p = Some(p);
        }
    }
}

/// The rankers with the best nDCG at one depth, as far as the tests can tell. It is displayed as a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Lead<'a> {
    /// The ranker with the highest nDCG, followed by every ranker that it does not beat significantly. A single
    /// name means that this ranker leads.
    pub best: Vec<&'a str>,
    k: usize,
    pairs: usize,
}

impl<'a> Lead<'a> {
    /// `None` with fewer than two rankers. The best ranker is picked after seeing the results, so the correction
    /// covers all pairs.
    pub fn at(figures: &'a [Figures], k: usize) -> Option<Self> {
        let mut rankers =
            Vec::from_iter(figures.iter().filter(|row| row.k == k).map(|row| (&*row.ranker, ndcgs(row))));
        rankers.sort_by(|a, b| b.1.iter().sum::<f64>().total_cmp(&a.1.iter().sum()));
        // The pairs that include the best ranker come first.
        let pairs = (0..rankers.len()).flat_map(|a| (a + 1..rankers.len()).map(move |b| (a, b)));
        let tests =
            Vec::from_iter(pairs.map(|(a, b)| paired_t_test(&rankers[a].1, &rankers[b].1).unwrap_or(1.0)));
        let level = rankers.iter().zip([1.0].into_iter().chain(holm(&tests))).filter(|(_, p)| *p >= LEVEL);
        (!tests.is_empty()).then(|| Self {
            best: level.map(|((name, _), _)| *name).collect(),
            k,
            pairs: tests.len(),
        })
    }
}

impl fmt::Display for Lead<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.best[..] {
            [leader] => write!(out, "{leader} leads in nDCG@{}", self.k)?,
            [others @ .., last] => {
                write!(
                    out,
                    "No ranker leads in nDCG@{}: {} and {last} cannot be told apart",
                    self.k,
                    others.join(", ")
                )?;
            }
            [] => {}
        }
        match self.pairs {
            1 => write!(out, ", by a paired t-test at {}%.", 100.0 * LEVEL),
            pairs => write!(
                out,
                ", by paired t-tests at {}% with Holm's correction for {pairs} pairs.",
                100.0 * LEVEL
            ),
        }
    }
}

fn ndcgs(figures: &Figures) -> Vec<f64> {
    figures.per_user().map(|(_, accuracy)| accuracy.ndcg).collect()
}

/// The two-sided p-value. `None` with fewer than two pairs, and 1 where no pair differs.
fn paired_t_test(a: &[f64], b: &[f64]) -> Option<f64> {
    let (differences, n) = (|| a.iter().zip(b).map(|(a, b)| a - b), a.len() as f64);
    let distribution = StudentsT::new(0.0, 1.0, n - 1.0).ok()?;
    let mean = differences().sum::<f64>() / n;
    let variance = differences().map(|difference| (difference - mean).powi(2)).sum::<f64>() / (n - 1.0);
    Some(match mean.abs() / (variance / n).sqrt() {
        t if t.is_nan() => 1.0,
        t if t.is_infinite() => 0.0,
        t => 2.0 * distribution.sf(t),
    })
}

/// The p-values after Holm's step-down correction (1979), in their original order.
fn holm(tests: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..tests.len());
    order.sort_by(|&a, &b| tests[a].total_cmp(&tests[b]));
    let (mut corrected, mut least) = (tests.to_vec(), 0.0f64);
    for (done, at) in order.into_iter().enumerate() {
        least = least.max((tests.len() - done) as f64 * tests[at]).min(1.0);
        corrected[at] = least;
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_gives_the_known_result_of_student_s_sleep_data() {
        let first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
        let second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
        assert!((paired_t_test(&first, &second).unwrap() - 0.002833).abs() < 1e-6);
        assert_eq!((paired_t_test(&first, &first), paired_t_test(&[1.0], &[0.0])), (Some(1.0), None));
    }

    #[test]
    fn holm_s_correction_never_falls_as_the_p_values_rise() {
        assert_eq!(holm(&[0.25, 0.0625, 0.75, 0.3125]), [0.75, 0.25, 0.75, 0.75]);
    }
}
