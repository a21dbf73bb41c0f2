//! Scores of one ranked list, and their averages with confidence intervals.

use derive_more::{Add, Div, Sum};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tagcube_recommender::ndcg;
use tagcube_recommender::sparse::ratio;

/// The customary number for a percentile interval.
const RESAMPLES: usize = 1000;

pub(crate) fn harmonic_mean(a: f64, b: f64) -> f64 {
    ratio(2.0 * a * b, a + b)
}

/// The accuracy of one list down to the depth k, or the mean over many lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Add, Div, Sum)]
pub struct Accuracy {
    /// The number of hits divided by k.
    pub precision: f64,
    /// The number of hits divided by the number of targets.
    pub recall: f64,
    /// Normalised discounted cumulative gain.
    pub ndcg: f64,
    /// The reciprocal of the first hit's rank.
    pub mrr: f64,
    /// Average precision: the sum of the precisions at each hit, divided by the number of targets, as in trec_eval.
    pub map: f64,
    /// 1 if there is a hit.
    pub hit_rate: f64,
}

impl Accuracy {
    pub(crate) fn of(hits: &[bool], k: usize, targets: usize) -> Self {
        let places = || (1..).zip(hits).take(k).filter(|&(_, &hit)| hit).map(|(place, _)| f64::from(place));
        let found = places().count() as f64;
        let precisions = (1..).zip(places()).fold(0.0, |sum, (found, place)| sum + f64::from(found) / place);
        Self {
            precision: found / k as f64,
            recall: found / targets as f64,
            ndcg: ndcg(hits, k, targets),
            mrr: places().next().map_or(0.0, f64::recip),
            map: precisions / targets as f64,
            hit_rate: found.min(1.0),
        }
    }

    pub(crate) fn mean(lists: impl ExactSizeIterator<Item = Self>) -> Self {
        let count = lists.len() as f64;
        lists.sum::<Self>() / count
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(self) -> f64 {
        harmonic_mean(self.precision, self.recall)
    }
}

/// 95% percentile bootstrap intervals for nDCG and for F1. Every ranker gets the same resamples.
pub(crate) fn intervals(lists: &[Accuracy], seed: u64) -> [(f64, f64); 2] {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let means: Vec<Accuracy> = (0..RESAMPLES)
        .map(|_| Accuracy::mean(lists.iter().map(|_| lists[random.random_range(0..lists.len())])))
        .collect();
    let figures: [fn(Accuracy) -> f64; 2] = [|mean| mean.ndcg, Accuracy::f1];
    figures.map(|figure| {
        let mut figures: Vec<f64> = means.iter().copied().map(figure).collect();
        figures.sort_unstable_by(f64::total_cmp);
        (figures[RESAMPLES / 40], figures[RESAMPLES - 1 - RESAMPLES / 40])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hit_in_third_place_gains_a_half() {
        let list = Accuracy::of(&[false, false, true, true], 3, 2);
        assert_eq!((list.precision, list.recall), (1.0 / 3.0, 0.5));
        assert!((list.ndcg - 0.5 / (1.0 + 1.0 / 3f64.log2())).abs() < 1e-12);
    }

    #[test]
    fn average_precision_is_over_all_targets_and_ends_at_the_depth() {
        let hits = [false, true, false, true, true];
        let (deep, shallow) = (Accuracy::of(&hits, 4, 5), Accuracy::of(&hits, 1, 5));
        assert_eq!((deep.mrr, deep.map, deep.hit_rate), (0.5, (0.5 + 0.5) / 5.0, 1.0));
        assert_eq!((shallow.mrr, shallow.map, shallow.hit_rate), (0.0, 0.0, 0.0));
    }

    #[test]
    fn the_interval_of_coin_flips_is_two_standard_errors_wide_each_way() {
        let flips: Vec<Accuracy> = (0..400).map(|at| Accuracy::of(&[at % 2 == 0], 1, 1)).collect();
        let [(low, high), _] = intervals(&flips, 0);
        assert!((low - 0.451).abs() < 0.01 && (high - 0.549).abs() < 0.01, "{low} {high}");
    }
}
