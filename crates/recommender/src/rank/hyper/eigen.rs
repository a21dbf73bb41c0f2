//! `hyper-eigen`: every set votes with its entry in M's leading eigenvector.

use faer::{Mat, Side};
use rayon::prelude::*;

use super::sets::Sets;
use crate::rank::product::Product;
use crate::rank::{Ranker, Shortlist, Why, reason};
use crate::sparse::{Matrix, MatrixBuilder, best, summed};
use crate::{Error, Id, Profile};

/// Rows per block of M. Blocks are built side by side, and never copied into one array.
const BLOCK: usize = 256;
/// Entries of M's lower triangle that fit in about 3 GB.
const MOST_ENTRIES: usize = 360_000_000;
/// A product is summed in this many parts however many threads there are, so that it rounds the same.
const PARTS: usize = 4;
const BASIS: usize = 24;
const MOST_RESTARTS: usize = 50;
const TOLERANCE: f64 = 1e-10;

pub(super) struct Central {
    sets: Sets,
    centrality: Vec<(Id, f64)>,
    dense: Vec<f64>,
    votes: Product,
    remark: Option<String>,
}

impl Central {
    pub fn new(sets: Sets, threshold: f64, remark: Option<String>) -> Result<Self, Error> {
        let blocks = lower_triangle(&sets, threshold)?;
        let dense = leading_eigenvector(sets.len(), |vector| multiply(&blocks, vector));
        let centrality = (0..).zip(dense.iter().copied()).filter(|&(_, weight)| weight > 0.0).collect();
        Ok(Self { votes: Product::new(sets.members.flipped(), None), sets, centrality, dense, remark })
    }
}

impl Ranker for Central {
    fn rank<'a>(&'a self, _: &'a Profile, list: &mut Shortlist) -> Why<'a> {
        self.votes.offer(&self.centrality, list);
        Box::new(|link| {
            let sets = self.sets.members.columns.row(link).ids.iter();
            let owners = summed(sets.map(|&set| (self.sets.owner(set), self.dense[set as usize])).collect());
            let owners: Vec<Id> = best(owners, usize::MAX).into_iter().map(|(user, _)| user).collect();
            format!(
                "{}, ranked by how central they are; the same for everyone",
                reason::saved_by(&self.sets.cube, &owners)
            )
        })
    }

    fn remark(&self) -> Option<String> {
        self.remark.clone()
    }
}

fn lower_triangle(sets: &Sets, threshold: f64) -> Result<Vec<Matrix>, Error> {
    sets.check_work()?;
    let test = sets.test(threshold, 0);
    let block = |start: &usize| {
        let mut block = MatrixBuilder::default();
        for set in *start as Id..(start + BLOCK).min(sets.len()) as Id {
            let mut row = sets.affinities(sets.links(set), Some(sets.owner(set)), &test);
            row.retain(|&(other, _)| other < set);
            row.sort_unstable_by_key(|&(other, _)| other);
            block.push(&row);
        }
        block.finish(sets.len())
    };
    let mut blocks: Vec<Matrix> = Vec::new();
    for starts in (0..sets.len()).step_by(BLOCK).collect::<Vec<_>>().chunks(16) {
        blocks.par_extend(starts.par_iter().map(block));
        if blocks.iter().map(|block| block.values().len()).sum::<usize>() > MOST_ENTRIES {
            let problem = format!(
                "hyper-eigen: more than {MOST_ENTRIES} pairs of sets overlap; use by=users, or alpha to keep fewer"
            );
            return Err(Error::TooLarge(problem));
        }
    }
    Ok(blocks)
}

fn multiply(lower: &[Matrix], vector: &[f64]) -> Vec<f64> {
    let part = |first: usize| {
        let mut product = vec![0.0; vector.len()];
        for (at, block) in lower.iter().enumerate().skip(first).step_by(PARTS) {
            for (set, row) in (at * BLOCK..).zip(block.rows()) {
                product[set] += row.dot(vector);
                row.iter().for_each(|(other, value)| product[other as usize] += value * vector[set]);
            }
        }
        product
    };
    let parts: Vec<Vec<f64>> = (0..PARTS).into_par_iter().map(part).collect();
    (0..vector.len()).map(|set| parts.iter().map(|part| part[set]).sum()).collect()
}

/// The limit of iterating M + cI from all ones, for a symmetric M with no negative entry; all 0 if M is.
///
/// Restarted Lanczos searches the span of those same iterates, so it has the same limit, also where the
/// leading eigenvalue is shared. It needs tens of products where plain iteration can need thousands.
fn leading_eigenvector(len: usize, multiply: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    let mut vector = vec![(len as f64).sqrt().recip(); len];
    for _ in 0..MOST_RESTARTS {
        let Some((better, converged)) = lanczos(vector, &multiply) else { return vec![0.0; len] };
        vector = better;
        if converged {
            break;
        }
    }
    // The sign is arbitrary, and sets cut off from the leading ones are left with rounding noise.
    let sign = vector.iter().sum::<f64>().signum();
    vector.iter().map(|value| value * sign).map(|value| if value > TOLERANCE { value } else { 0.0 }).collect()
}

/// The best estimate within [`BASIS`] products of `start`, and whether it is good enough.
fn lanczos(start: Vec<f64>, multiply: &impl Fn(&[f64]) -> Vec<f64>) -> Option<(Vec<f64>, bool)> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let add = |to: &mut [f64], factor: f64, other: &[f64]| {
        to.iter_mut().zip(other).for_each(|(to, other)| *to += factor * other)
    };
    let mut projected = Mat::<f64>::zeros(BASIS, BASIS);
    let mut basis = vec![start];
    let remainder = loop {
        let step = basis.len() - 1;
        let mut next = multiply(&basis[step]);
        for (at, earlier) in basis.iter().enumerate() {
            projected[(step, at)] = dot(&next, earlier);
            add(&mut next, -projected[(step, at)], earlier);
        }
        let length = dot(&next, &next).sqrt();
        if length <= TOLERANCE * projected[(0, 0)] || basis.len() == BASIS {
            break length;
        }
        basis.push(next.into_iter().map(|value| value / length).collect());
    };
    let last = basis.len() - 1;
    let eigen = projected.submatrix(0, 0, basis.len(), basis.len()).self_adjoint_eigen(Side::Lower).ok()?;
    let (value, weights) = (eigen.S()[last], eigen.U().col(last));
    let mut vector = vec![0.0; basis[0].len()];
    for (direction, &weight) in basis.iter().zip(weights.iter()) {
        add(&mut vector, weight, direction);
    }
    (value > 0.0).then(|| (vector, (remainder * weights[last]).abs() <= TOLERANCE * value))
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
            assert!((found - expected / 50f64.sqrt()).abs() < 1e-9);
        }
        assert_eq!(found[3], 0.0);
    }

    #[test]
    fn equal_groups_share_and_an_empty_matrix_scores_zero() {
        let found = leading([[0., 1., 0., 0.], [1., 0., 0., 0.], [0., 0., 0., 1.], [0., 0., 1., 0.]]);
        assert!(found.iter().all(|value| (value - 0.5).abs() < 1e-9));
        assert_eq!(leading([[0.; 2]; 2]), [0.0, 0.0]);
    }
}
