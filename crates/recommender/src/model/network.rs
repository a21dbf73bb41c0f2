//! The learned part of a score: an ensemble of small networks, each a linear term plus one hidden layer.

use super::feature::Features;
use crate::storage::stored;

const HIDDEN: usize = 32;

/// A value for each hidden unit. Loops over these compile to vector instructions.
pub(crate) type Units = [f32; HIDDEN];

/// Inputs are clamped to this many standard deviations from their mean, so that an unusual profile cannot push the
/// network far outside its training data.
const MOST_DEVIATIONS: f32 = 6.0;

/// The weights of one network, or gradients of the same shape.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Weights {
    /// The linear term's weight for each input.
    pub direct: Vec<f32>,
    /// Each input's weights into the hidden layer.
    pub hidden: Vec<Units>,
    pub bias: Units,
    pub output: Units,
}

impl Weights {
    pub fn zero(inputs: usize) -> Self {
        Self {
            direct: vec![0.0; inputs],
            hidden: vec![[0.0; HIDDEN]; inputs],
            bias: [0.0; HIDDEN],
            output: [0.0; HIDDEN],
        }
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut f32> {
        self.direct
            .iter_mut()
            .chain(self.hidden.as_flattened_mut())
            .chain(&mut self.bias)
            .chain(&mut self.output)
    }

    /// The output, and the hidden units' activations.
    #[inline]
    pub fn forward(&self, inputs: &[f32]) -> (f32, Units) {
        let (mut units, mut sum) = (self.bias, 0.0);
        for ((&input, hidden), direct) in inputs.iter().zip(&self.hidden).zip(&self.direct) {
            sum += input * direct;
            add_scaled(&mut units, input, hidden);
        }
        let units = units.map(|unit| unit.max(0.0));
        (sum + units.iter().zip(&self.output).map(|(unit, output)| unit * output).sum::<f32>(), units)
    }

    /// Backpropagates one row and adds the result to `gradient`. `slope` is the derivative of the loss by this
    /// row's output.
    #[inline]
    pub fn backward(&self, inputs: &[f32], units: &Units, slope: f32, gradient: &mut Self) {
        let inner: Units =
            std::array::from_fn(|at| if units[at] > 0.0 { slope * self.output[at] } else { 0.0 });
        add_scaled(&mut gradient.output, slope, units);
        add_scaled(&mut gradient.bias, 1.0, &inner);
        for ((&input, hidden), direct) in inputs.iter().zip(&mut gradient.hidden).zip(&mut gradient.direct) {
            *direct += input * slope;
            add_scaled(hidden, input, &inner);
        }
    }
}

#[inline]
fn add_scaled(to: &mut Units, factor: f32, units: &Units) {
    for (to, unit) in to.iter_mut().zip(units) {
        *to += factor * unit;
    }
}

/// An ensemble of networks. An untrained one has no members, and adds 0 to every score.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Network {
    /// Each input's mean, and the reciprocal of its standard deviation.
    pub(crate) scaling: Vec<(f32, f32)>,
    pub(crate) members: Vec<Weights>,
}

stored!(Network as json);

impl Network {
    pub(crate) fn standardise(&self, inputs: &mut [f32]) {
        for (input, (mean, scale)) in inputs.iter_mut().zip(&self.scaling) {
            *input = ((*input - mean) * scale).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS);
        }
    }

    /// What to add to the fixed logit of a candidate with these features.
    pub(crate) fn correction(&self, mut features: impl Features) -> f32 {
        let inputs = features.values_mut();
        self.standardise(inputs);
        self.members.iter().map(|member| member.forward(inputs).0).sum::<f32>()
            / self.members.len().max(1) as f32
    }
}

/// Converts logits to probabilities that add up to 1.
pub(crate) fn soft_max(logits: &[f32]) -> Vec<f64> {
    let most = logits.iter().copied().fold(f32::MIN, f32::max);
    // The floor keeps every candidate above 0, because a score of 0 marks a link that only fills the list.
    let weights: Vec<f64> = logits.iter().map(|logit| f64::from(logit - most).max(-60.0).exp()).collect();
    let sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / sum).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_the_slope_of_the_output() {
        let mut weights = Weights::zero(3);
        weights.all().zip(0..).for_each(|(weight, at)| *weight = (at as f32 * 0.7).sin());
        let inputs = [0.5, -1.0, 2.0];
        let (output, units) = weights.forward(&inputs);
        let mut gradient = Weights::zero(3);
        weights.backward(&inputs, &units, 1.0, &mut gradient);
        for (at, slope) in gradient.all().enumerate() {
            let mut nudged = weights.clone();
            *nudged.all().nth(at).unwrap() += 1e-3;
            assert!(((nudged.forward(&inputs).0 - output) / 1e-3 - *slope).abs() < 0.02, "weight {at}");
        }
    }
}
