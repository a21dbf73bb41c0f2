//! The profile as a weighted sum of its closest neighbours, by ridge regression.
//!
//! This is what `ease` (Steck, 2019) computes, restricted to one profile's neighbours so that no inverse need be
//! stored. Unlike a plain vote, it does not count twice what two neighbours both explain. Four regressions with
//! different settings are solved together by conjugate gradients, in the lanes of one vector.

use std::array::from_fn;

use super::preferences::Preferences;
use super::subgraph::Subgraph;
use crate::cube::{Cube, Kind, UserId};
use crate::sparse::Id;

/// A neighbour's weight in each regression.
#[derive(
    Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable, derive_more::AddAssign, derive_more::MulAssign,
)]
#[repr(C)]
pub(crate) struct RidgeWeights {
    pub plain: f32,
    /// `rare` discounts popular links, `rare_lately` also favours the latest links, and `rarest` discounts popular
    /// links more.
    pub rare: f32,
    pub rare_lately: f32,
    pub rarest: f32,
}

/// One value for each regression, in the order of [`RidgeWeights`]. Loops over these compile to vector
/// instructions.
type Lanes = [f32; FITS];
const FITS: usize = 4;

/// The systems are well conditioned, and the order of links settles long before the weights do.
const ITERATIONS: usize = 6;

/// The regularisation strength of each regression, in units of an account's number of links.
const STRENGTHS: Lanes = [5.0, 1.0, 1.0, 0.3];

/// For each user, their weight w in each regression: (B D Bᵀ + Λ) w = B D x, where D weighs the links and x is
/// the profile.
pub(crate) fn fit(
    cube: &Cube,
    users: &[UserId],
    subgraph: &Subgraph,
    preferences: &Preferences,
) -> Vec<Lanes> {
    let rows = &subgraph.shared_rows;
    let shared = &subgraph.links[..subgraph.shared.len()];
    let savers: Vec<usize> = shared.iter().map(|&link| cube.savers(link).len()).collect();
    let rarities = savers.into_iter().map(|savers| (savers as f32).sqrt().recip());
    let link_weights: Vec<Lanes> = rarities.map(|rarity| [1.0, rarity, rarity, rarity * rarity]).collect();
    let mut profile = vec![[0.0; FITS]; link_weights.len()];
    for known in &preferences.links {
        if let Some(at) = subgraph.shared.get(&known.link).map(|at| at.index()) {
            profile[at] = from_fn(|lane| link_weights[at][lane] * [1.0, 1.0, known.recency, 1.0][lane]);
        }
    }

    let usual_size = cube.post_count() as f32 / cube.len(Kind::User) as f32;
    let (mut ridge, mut diagonal, mut target) = (Vec::new(), Vec::new(), Vec::new());
    for (row, &user) in (0..).zip(users) {
        let (links, size) = (rows.get(row), cube.links_of(user).len() as f32);
        let between = (usual_size * size).sqrt();
        // Λ, and the part of B D Bᵀ that comes from links with one saver.
        let own: Lanes = from_fn(|lane| {
            STRENGTHS[lane] * [usual_size, between, between, between][lane] + size - links.len() as f32
        });
        let shared = gathered(links, &link_weights);
        ridge.push(own);
        diagonal.push(from_fn(|lane| own[lane] + shared[lane]));
        target.push(gathered(links, &profile));
    }
    solve(target, &diagonal, |weights| {
        let mut on_links = vec![[0.0; FITS]; link_weights.len()];
        for (row, weight) in (0..).zip(weights) {
            for &link in rows.get(row) {
                let sum = &mut on_links[link.index()];
                *sum = from_fn(|lane| sum[lane] + weight[lane]);
            }
        }
        let on_links = zipped(&on_links, &link_weights, |sum, weight, _| sum * weight);
        let image = |(row, (weight, ridge)): (u32, (&Lanes, &Lanes))| {
            let shared = gathered(rows.get(row), &on_links);
            from_fn(|lane| shared[lane] + ridge[lane] * weight[lane])
        };
        (0..).zip(weights.iter().zip(&ridge)).map(image).collect()
    })
}

/// Conjugate gradients, preconditioned by the matrix's diagonal.
fn solve(target: Vec<Lanes>, diagonal: &[Lanes], multiply: impl Fn(&[Lanes]) -> Vec<Lanes>) -> Vec<Lanes> {
    let mut solution = vec![[0.0; FITS]; target.len()];
    let mut residual = target;
    let precondition = |residual: &[Lanes]| zipped(residual, diagonal, |value, diagonal, _| value / diagonal);
    let mut direction = precondition(&residual);
    let mut size = dot(&residual, &direction);
    for _ in 0..ITERATIONS {
        let image = multiply(&direction);
        let step = quotient(size, dot(&direction, &image));
        solution = zipped(&solution, &direction, |value, direction, lane| value + step[lane] * direction);
        residual = zipped(&residual, &image, |value, image, lane| value - step[lane] * image);
        let steepest = precondition(&residual);
        let next_size = dot(&residual, &steepest);
        let turn = quotient(next_size, size);
        direction =
            zipped(&steepest, &direction, |steepest, direction, lane| steepest + turn[lane] * direction);
        size = next_size;
    }
    solution
}

#[inline]
fn gathered(links: &[u32], values: &[Lanes]) -> Lanes {
    links
        .iter()
        .map(|&link| values[link.index()])
        .fold([0.0; FITS], |sum, value| from_fn(|lane| sum[lane] + value[lane]))
}

#[inline]
fn zipped(a: &[Lanes], b: &[Lanes], combine: impl Fn(f32, f32, usize) -> f32) -> Vec<Lanes> {
    a.iter().zip(b).map(|(a, b)| from_fn(|lane| combine(a[lane], b[lane], lane))).collect()
}

fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    a.iter().zip(b).fold([0.0; FITS], |sum, (a, b)| from_fn(|lane| sum[lane] + a[lane] * b[lane]))
}

/// Divides lane by lane, and gives 0 in a lane that has already converged.
fn quotient(above: Lanes, below: Lanes) -> Lanes {
    from_fn(|lane| if below[lane] > 1e-20 { above[lane] / below[lane] } else { 0.0 })
}
