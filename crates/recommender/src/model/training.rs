//! Fitting the network so that right answers outrank wrong ones: a soft-max loss, minimised by Adam.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::feature::Features;
use super::network::{Network, Units, Weights};

/// The minimum number of examples for training. With fewer, the network would mostly learn noise.
const FEWEST_EXAMPLES: usize = 150;
const MEMBERS: u64 = 4;
const BATCH: usize = 16;
const MOST_EPOCHS: usize = 16;
/// The learning rate falls from this to 0.
const FIRST_RATE: f32 = 0.01;
/// The precision (one over the variance) of a Gaussian prior on each weight.
const PRIOR: f32 = 40.0;
/// The limit on the rows that one network visits in training, which bounds the time for any size of cube.
const MOST_ROW_VISITS: usize = 4_000_000;

/// Negative sampling: each list keeps this many wrong answers with the highest fixed logits, and a random sample of
/// as many others.
const WRONG_KEPT: usize = 32;
const RIGHT_KEPT: usize = 20;

/// A list's loss is divided by this power of its number of right answers. At 0 every answer would count equally,
/// and at 1 every list.
pub(crate) const ANSWERS_POWER: f32 = 0.7;
/// A feature whose standard deviation is below `NO_DEVIATION` is treated as constant. Others are scaled as if
/// theirs were at least `LEAST_DEVIATION`.
const NO_DEVIATION: f64 = 1e-4;
const LEAST_DEVIATION: f64 = 0.05;

/// The usual decay rates of Adam's two moments (Kingma and Ba, 2015), as 1 − β, and its usual ε.
const MEAN_RATE: f32 = 0.1;
const SQUARE_RATE: f32 = 0.001;
const EPSILON: f32 = 1e-8;

/// A training example: one list of candidates whose right answers are known.
pub(crate) struct Example<F> {
    /// The right answers first.
    rows: Vec<F>,
    /// Each row's fixed logit. A sampled row also gets the log of the number of rows that it represents.
    offsets: Vec<f32>,
    right: usize,
    weight: f32,
}

impl<F: Features> Example<F> {
    /// Takes each candidate's features, its fixed logit, and whether it is a right answer. `None` unless there are
    /// both right and wrong answers.
    pub fn new(candidates: impl Iterator<Item = (F, f32, bool)>, weight: f32, seed: u64) -> Option<Self> {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let (mut right, mut wrong): (Vec<_>, Vec<_>) = candidates.partition(|&(_, _, is_right)| is_right);
        if right.is_empty() || wrong.is_empty() {
            return None;
        }
        right.shuffle(&mut random);
        right.truncate(RIGHT_KEPT);
        wrong.sort_by(|a, b| b.1.total_cmp(&a.1));
        if let Some(rest) = wrong.get_mut(WRONG_KEPT..).filter(|rest| rest.len() > WRONG_KEPT) {
            rest.shuffle(&mut random);
            let stands_for = (rest.len() as f32 / WRONG_KEPT as f32).ln();
            rest.iter_mut().for_each(|(_, offset, _)| *offset += stands_for);
            wrong.truncate(2 * WRONG_KEPT);
        }
        let (rows, offsets) = right.iter().chain(&wrong).map(|&(row, offset, _)| (row, offset)).unzip();
        Some(Self { rows, offsets, right: right.len(), weight })
    }

    /// A copy with other rows. `change` gives each row's replacement, and an amount to add to its fixed logit.
    pub fn remapped<G>(&self, change: impl Fn(F) -> (G, f32)) -> Example<G> {
        let changed = self.rows.iter().map(|&row| change(row)).zip(&self.offsets);
        let (rows, offsets) = changed.map(|((row, shift), offset)| (row, offset + shift)).unzip();
        Example { rows, offsets, right: self.right, weight: self.weight }
    }

    /// Each right answer competes with all the wrong ones, and not with the other right ones.
    fn add_gradient(&self, weights: &Weights, gradient: &mut Weights) {
        let passes: Vec<(f32, Units)> = self.rows.iter().map(|row| weights.forward(row.values())).collect();
        let logits = || passes.iter().zip(&self.offsets).map(|((output, _), offset)| output + offset);
        let most = logits().fold(f32::MIN, f32::max);
        let odds: Vec<f32> = logits().map(|logit| (logit - most).max(-40.0).exp()).collect();
        let (right, wrong) = odds.split_at(self.right);
        let all_wrong: f32 = wrong.iter().sum();
        let each = self.weight / (self.right as f32).powf(ANSWERS_POWER);
        let pressure: f32 = right.iter().map(|odds| each / (odds + all_wrong)).sum();
        let slopes = (right.iter().map(|odds| -each * all_wrong / (odds + all_wrong)))
            .chain(wrong.iter().map(|odds| odds * pressure));
        for ((row, (_, units)), slope) in self.rows.iter().zip(&passes).zip(slopes) {
            weights.backward(row.values(), units, slope, gradient);
        }
    }
}

/// The same examples give the same network, on any number of threads.
pub(crate) fn train<F: Features>(mut examples: Vec<Example<F>>) -> Network {
    if examples.len() < FEWEST_EXAMPLES {
        return Network::default();
    }
    let mut network = Network { scaling: scaling(&examples), members: Vec::new() };
    examples
        .iter_mut()
        .flat_map(|example| &mut example.rows)
        .for_each(|row| network.standardise(row.values_mut()));
    // Trailing features that never vary, such as `content` in a cube without titles, get no random initial weights.
    // Appending a feature therefore changes nothing in a cube where it is constant.
    let live = network.scaling.iter().rposition(|&(_, scale)| scale > 0.0).map_or(0, |last| last + 1);
    let options = FitOptions { live, prior: PRIOR, row_visits: MOST_ROW_VISITS, lowest: f32::MIN };
    network.members = (0..MEMBERS).into_par_iter().map(|seed| fit(&examples, options, seed)).collect();
    network
}

/// Fits one weight for each feature, none of them below `lowest`. With no live hidden unit, the network is linear.
pub(crate) fn fit_linear<F: Features>(examples: &[Example<F>], prior: f32, lowest: f32) -> F {
    let weights = fit(examples, FitOptions { live: 0, prior, row_visits: usize::MAX, lowest }, 0);
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&weights.direct))
}

#[derive(Clone, Copy)]
struct FitOptions {
    /// How many of the first features feed the hidden layer.
    live: usize,
    /// The precision of the Gaussian prior on each weight.
    prior: f32,
    /// Limits the number of epochs.
    row_visits: usize,
    /// The lower bound on each weight.
    lowest: f32,
}

fn scaling<F: Features>(examples: &[Example<F>]) -> Vec<(f32, f32)> {
    let (mut sums, mut squares, mut rows) = (vec![0.0; F::ALL.len()], vec![0.0; F::ALL.len()], 0.0);
    for row in examples.iter().flat_map(|example| &example.rows) {
        for ((sum, square), &input) in sums.iter_mut().zip(&mut squares).zip(row.values()) {
            *sum += f64::from(input);
            *square += f64::from(input).powi(2);
        }
        rows += 1.0;
    }
    let scale = |(sum, square): (&f64, &f64)| {
        let deviation = (square / rows - (sum / rows).powi(2)).max(0.0).sqrt();
        // Nothing was learned about a constant input, so its scale of 0 keeps it out of the score if it varies
        // later.
        (
            (sum / rows) as f32,
            if deviation > NO_DEVIATION { deviation.max(LEAST_DEVIATION).recip() as f32 } else { 0.0 },
        )
    };
    sums.iter().zip(&squares).map(scale).collect()
}

fn fit<F: Features>(examples: &[Example<F>], options: FitOptions, seed: u64) -> Weights {
    let FitOptions { live, prior, row_visits, lowest } = options;
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    // The output weights start at 0, so training starts from the fixed logit, and weight decay pulls back towards
    // it.
    let mut weights = Weights::zero(F::ALL.len());
    weights.hidden[..live]
        .as_flattened_mut()
        .fill_with(|| random.random_range(-1.0..1.0) / (live as f32).sqrt());
    let rows: usize = examples.iter().map(|example| example.rows.len()).sum();
    let epochs = (row_visits / rows.max(1)).clamp(1, MOST_EPOCHS);
    let steps = epochs * examples.len().div_ceil(BATCH);
    // The prior is shared among the examples, so a network with fewer examples is regularised more strongly.
    let decay = prior / examples.len() as f32;
    let (mut means, mut squares, mut step) = (Weights::zero(F::ALL.len()), Weights::zero(F::ALL.len()), 0);
    let mut order: Vec<&Example<F>> = examples.iter().collect();
    for _ in 0..epochs {
        order.shuffle(&mut random);
        for batch in order.chunks(BATCH) {
            let mut gradient = Weights::zero(F::ALL.len());
            batch.iter().for_each(|example| example.add_gradient(&weights, &mut gradient));
            let rate = FIRST_RATE * (1.0 - step as f32 / steps as f32);
            step += 1;
            let rate =
                rate * (1.0 - (1.0 - SQUARE_RATE).powi(step)).sqrt() / (1.0 - (1.0 - MEAN_RATE).powi(step));
            let moments = means.all().zip(squares.all());
            for ((weight, slope), (mean, square)) in weights.all().zip(gradient.all()).zip(moments) {
                let slope = *slope / BATCH as f32 + decay * *weight;
                *mean += MEAN_RATE * (slope - *mean);
                *square += SQUARE_RATE * (slope * slope - *square);
                *weight = (*weight - rate * *mean / (square.sqrt() + EPSILON)).max(lowest);
                // A weight that only decays would become subnormal, where arithmetic is very slow.
                if weight.abs() < 1e-12 {
                    (*weight, *mean) = (0.0, 0.0);
                }
            }
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    crate::model::features! {
        Pair from values: [f32; 2] {
            first: Raw = values[0];
            second: Raw = values[1];
        }
    }

    /// The right answer is the one whose two features agree in sign, which no linear score can tell.
    fn example(seed: u64) -> Option<Example<Pair>> {
        let sign = if seed.is_multiple_of(2) { 1.0 } else { -1.0 };
        let rows = [([sign, sign], 0.0, true), ([1.0, -1.0], 0.0, false), ([-1.0, 1.0], 0.0, false)];
        Example::new(
            rows.into_iter().map(|(row, logit, is_right)| (Pair::measure(row), logit, is_right)),
            1.0,
            seed,
        )
    }

    #[test]
    fn learns_a_rule_that_is_not_linear() {
        let network = train((0..1000).filter_map(example).collect());
        let [right, also_right, wrong] =
            [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(|row| network.correction(Pair::measure(row)));
        assert!(right.min(also_right) > wrong + 1.0, "{right} {also_right} {wrong}");
    }

    #[test]
    fn linear_weights_are_the_log_odds_within_their_bound() {
        // A row with the first feature is right three times in four, and a row with the second once in four.
        let example = |at: u64| {
            let (row, wins) = if at < 2000 { ([1.0, 0.0], 3) } else { ([0.0, 1.0], 1) };
            let rows = [(Pair::measure(row), 0.0, at % 4 < wins), (Pair::default(), 0.0, at % 4 >= wins)];
            Example::new(rows.into_iter(), 1.0, at)
        };
        let (examples, log_odds) = (Vec::from_iter((0..4000).filter_map(example)), 3f32.ln());
        for (lowest, second) in [(f32::MIN, -log_odds), (0.0, 0.0)] {
            let weights = fit_linear(&examples, 0.0, lowest);
            assert!((weights.first - log_odds).abs() < 0.02, "{}", weights.first);
            assert!((weights.second - second).abs() < 0.02, "{}", weights.second);
        }
    }

    #[test]
    fn too_few_examples_leave_the_fixed_weights() {
        assert_eq!(train((0..20).filter_map(example).collect()).correction(Pair::measure([1.0, 1.0])), 0.0);
    }
}
