//! The hypergeometric tail, exactly, in log space (Molineris, 2009).

/// Terms this far below the sum cannot change it.
const NEGLIGIBLE: f64 = 1e-17;

/// −log P(X ≥ x) for two sets drawn from one universe.
pub(crate) struct Tail {
    universe: usize,
    /// log k!
    factorials: Vec<f64>,
    /// log N! / (N − k)!, summed directly: the difference of two log factorials of a million would lose the
    /// digits that matter.
    falling: Vec<f64>,
}

impl Tail {
    /// Prepares for pairs of sets whose sizes add up to at most `reach`.
    pub fn new(universe: usize, reach: usize) -> Self {
        let running_sum = |term: &dyn Fn(usize) -> usize| {
            let sums = (1..=reach.min(universe)).scan(0.0, |sum, k| {
                *sum += (term(k) as f64).ln();
                Some(*sum)
            });
            std::iter::once(0.0).chain(sums).collect()
        };
        Self { universe, factorials: running_sum(&|k| k), falling: running_sum(&|k| universe + 1 - k) }
    }

    /// How surprising it is that sets of these sizes share `shared` links or more.
    pub fn surprise(&self, size_i: usize, size_j: usize, shared: usize) -> f64 {
        // Ordered, so that the result is symmetric to the last bit.
        let (a, b) = (size_i.min(size_j), size_i.max(size_j));
        let least = (a + b).saturating_sub(self.universe);
        if shared <= least {
            return 0.0;
        }
        // P(k + 1) / P(k)
        let step = |k: usize| ((a - k) * (b - k)) as f64 / ((k + 1) * (self.universe + k + 1 - a - b)) as f64;
        // Each branch sums away from the mode, where the terms only fall.
        if shared * self.universe > a * b {
            let upper = series((shared..a).map(step));
            (-self.log_chance(a, b, shared) - upper.ln()).max(0.0)
        } else {
            let lower = series((least..shared - 1).rev().map(|k| step(k).recip()));
            -(-self.log_chance(a, b, shared - 1).exp() * lower).ln_1p()
        }
    }

    /// log P(X = x)
    fn log_chance(&self, a: usize, b: usize, x: usize) -> f64 {
        let (factorial, falling) = (&self.factorials, &self.falling);
        (factorial[a] - factorial[a - x]) + (factorial[b] - factorial[b - x]) - factorial[x]
            + (falling[a + b - x] - falling[a] - falling[b])
    }
}

/// 1 + r₁ + r₁r₂ + …
fn series(ratios: impl Iterator<Item = f64>) -> f64 {
    let (mut term, mut sum) = (1.0, 1.0);
    for ratio in ratios {
        term *= ratio;
        sum += term;
        if term < sum * NEGLIGIBLE {
            break;
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_reference_values() {
        let rows: Vec<&str> = include_str!("hypergeometric.csv").lines().skip(1).collect();
        assert_eq!(rows.len(), 10);
        for row in rows {
            let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
            let [links, i, j, shared] = [0, 1, 2, 3].map(|at| cells[at] as usize);
            let found = Tail::new(links, i + j).surprise(i, j, shared);
            assert!((found - cells[4]).abs() <= 1e-6 * cells[4], "{row}: {found}");
        }
    }

    #[test]
    fn agrees_with_counting_for_every_small_case() {
        let choose =
            |n: usize, k: usize| (0..k).map(|i| n.saturating_sub(i) as f64 / (i + 1) as f64).product::<f64>();
        let links = 12;
        let tail = Tail::new(links, 2 * links);
        for (a, b) in (0..=links).flat_map(|a| (0..=links).map(move |b| (a, b))) {
            for shared in (a + b).saturating_sub(links)..=a.min(b) {
                let ways: f64 = (shared..=a.min(b)).map(|x| choose(a, x) * choose(links - a, b - x)).sum();
                let expected = -(ways / choose(links, b)).ln();
                assert!((tail.surprise(a, b, shared) - expected).abs() < 1e-10, "{a} {b} {shared}");
            }
        }
    }
}
