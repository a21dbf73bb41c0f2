//! The leading eigenvector of a large symmetric matrix.

use faer::{Mat, Side};

const MOST_PRODUCTS: usize = 2000;
/// The largest residual that counts as converged, relative to the eigenvalue.
const TOLERANCE: f64 = 1e-9;

/// The limit of power iteration on M + cI from a vector of ones, for a symmetric M with no negative entry. It is
/// all 0 if M is.
///
/// Each step takes the best vector in the span of the estimate, its residual and the previous step (Knyazev's
/// locally optimal method). This stays within the span of the power iterates, so it has the same limit even if the
/// leading eigenvalue is repeated. It needs about the square root of their number of steps.
pub(super) fn leading_eigenvector(len: usize, multiply: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    let with_image = |vector: Vec<f64>| Pair { image: multiply(&vector), vector };
    let mut estimate = with_image(vec![(len as f64).sqrt().recip(); len]);
    let mut last_step = None;
    for _ in 0..MOST_PRODUCTS {
        let value = dot(&estimate.vector, &estimate.image);
        if value <= 0.0 {
            return vec![0.0; len];
        }
        let mut residual = estimate.image.clone();
        add(&mut residual, -value, &estimate.vector);
        if dot(&residual, &residual).sqrt() <= TOLERANCE * value {
            break;
        }
        let mut basis = vec![estimate];
        for direction in [Some(with_image(residual)), last_step.take()].into_iter().flatten() {
            basis.extend(direction.orthonormal_to(&basis));
        }
        let weights = best_weights(&basis);
        let step = Pair::sum(len, basis.iter().zip(weights.iter().copied()).skip(1));
        estimate = Pair::sum(len, [(&basis[0], weights[0]), (&step, 1.0)].into_iter());
        last_step = Some(step);
    }
    // The sign is arbitrary, and sets cut off from the leading ones are left with rounding noise.
    let sign = estimate.vector.iter().sum::<f64>().signum();
    estimate.vector.iter().map(|value| if value * sign > TOLERANCE { value * sign } else { 0.0 }).collect()
}

/// The leading eigenvector of M confined to an orthonormal basis.
fn best_weights(basis: &[Pair]) -> Vec<f64> {
    let confined =
        Mat::from_fn(basis.len(), basis.len(), |row, column| dot(&basis[row].vector, &basis[column].image));
    match confined.self_adjoint_eigen(Side::Lower) {
        Ok(eigen) => eigen.U().col(basis.len() - 1).iter().copied().collect(),
        Err(_) => vec![1.0],
    }
}

/// A vector and M times it. Combining pairs spares a product.
struct Pair {
    vector: Vec<f64>,
    image: Vec<f64>,
}

impl Pair {
    fn sum<'a>(len: usize, terms: impl Iterator<Item = (&'a Self, f64)>) -> Self {
        let mut sum = Self { vector: vec![0.0; len], image: vec![0.0; len] };
        terms.for_each(|(pair, weight)| sum.add(weight, pair));
        sum
    }

    fn add(&mut self, factor: f64, other: &Self) {
        add(&mut self.vector, factor, &other.vector);
        add(&mut self.image, factor, &other.image);
    }

    /// Orthonormalises the pair against a basis. `None` if it lies almost entirely within the basis's span.
    fn orthonormal_to(mut self, basis: &[Self]) -> Option<Self> {
        let before = dot(&self.vector, &self.vector).sqrt();
        for other in basis {
            self.add(-dot(&self.vector, &other.vector), other);
        }
        let length = dot(&self.vector, &self.vector).sqrt();
        self.vector.iter_mut().chain(&mut self.image).for_each(|value| *value /= length);
        (length > 1e-6 * before).then_some(self)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(to: &mut [f64], factor: f64, other: &[f64]) {
    to.iter_mut().zip(other).for_each(|(to, other)| *to += factor * other);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leading<const N: usize>(matrix: [[f64; N]; N]) -> Vec<f64> {
        leading_eigenvector(N, |vector| {
            matrix.iter().map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
        })
    }

    #[test]
    fn a_star_does_not_oscillate_and_an_outsider_gets_nothing() {
        let found = leading([[0., 3., 4., 0.], [3., 0., 0., 0.], [4., 0., 0., 0.], [0.; 4]]);
        for (found, expected) in found.iter().zip([5.0, 3.0, 4.0, 0.0]) {
            assert!((found - expected / 50f64.sqrt()).abs() < 1e-8);
        }
        assert_eq!(found[3], 0.0);
    }

    #[test]
    fn equal_groups_share_and_an_empty_matrix_scores_zero() {
        let found = leading([[0., 1., 0., 0.], [1., 0., 0., 0.], [0., 0., 0., 1.], [0., 0., 1., 0.]]);
        assert!(found.iter().all(|value| (value - 0.5).abs() < 1e-8));
        assert_eq!(leading([[0.; 2]; 2]), [0.0, 0.0]);
    }
}
