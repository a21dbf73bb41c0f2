//! The distribution of one count.

use serde::Serialize;
use tagcube_recommender::sparse::ratio;

/// The distribution of a count, such as the number of links per user.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Distribution {
    /// `COUNTED_per_THING`, such as `links_per_user`.
    pub name: &'static str,
    /// The smallest value.
    pub min: usize,
    /// The largest value.
    pub max: usize,
    /// The mean.
    pub mean: f64,
    /// The standard deviation, of the whole population.
    pub deviation: f64,
    /// The bins that are not empty, ascending.
    pub bins: Vec<Bin>,
}

/// One point of a distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Bin {
    /// The count, rounded to a tenth of a decade except in `tags_per_post`.
    pub value: usize,
    /// How many users, links or tags have this value.
    pub count: usize,
}

/// How often each value was seen, by value.
#[derive(Default)]
pub(super) struct Histogram(Vec<usize>);

impl Histogram {
    pub fn of(values: impl IntoIterator<Item = usize>) -> Self {
        let mut histogram = Self::default();
        values.into_iter().for_each(|value| histogram.add(value));
        histogram
    }

    pub fn add(&mut self, value: usize) {
        if self.0.len() <= value {
            self.0.resize(value + 1, 0);
        }
        self.0[value] += 1;
    }

    /// The distribution with one bin for each value.
    pub fn exact(&self, name: &'static str) -> Distribution {
        let seen = self.0.iter().enumerate().filter(|&(_, &count)| count > 0);
        let bins: Vec<Bin> = seen.map(|(value, &count)| Bin { value, count }).collect();
        let average = |of: &dyn Fn(f64) -> f64| {
            let sum = bins.iter().map(|bin| of(bin.value as f64) * bin.count as f64).sum();
            ratio(sum, bins.iter().map(|bin| bin.count as f64).sum())
        };
        let mean = average(&|value| value);
        Distribution {
            name,
            min: bins.first().map_or(0, |bin| bin.value),
            max: bins.last().map_or(0, |bin| bin.value),
            mean,
            deviation: average(&|value| (value - mean).powi(2)).sqrt(),
            bins,
        }
    }

    /// The distribution with bins of equal width on a log axis, which smooths the tail.
    pub fn binned(&self, name: &'static str) -> Distribution {
        let exact = self.exact(name);
        let merged = exact.bins.chunk_by(|a, b| log_round(a.value) == log_round(b.value)).map(|bins| Bin {
            value: log_round(bins[0].value),
            count: bins.iter().map(|bin| bin.count).sum(),
        });
        Distribution { bins: merged.collect(), ..exact }
    }
}

/// round(10^round(log10 x, 1)), the thesis's note 3.1. 0 stays 0.
fn log_round(value: usize) -> usize {
    let tenths = ((value as f64).log10() * 10.0).round();
    10f64.powf(tenths / 10.0).round() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_are_a_tenth_of_a_decade_wide() {
        assert_eq!([0, 1, 6, 7, 9, 11, 12, 112, 113].map(log_round), [0, 1, 6, 6, 10, 10, 13, 100, 126]);
    }

    #[test]
    fn the_summary_is_taken_before_binning() {
        let spread = Histogram::of([2, 4, 4, 4, 5, 5, 7, 9]).binned("a_per_b");
        assert_eq!((spread.min, spread.max, spread.mean, spread.deviation), (2, 9, 5.0, 2.0));
        assert_eq!(spread.bins.last(), Some(&Bin { value: 10, count: 1 }));
    }
}
