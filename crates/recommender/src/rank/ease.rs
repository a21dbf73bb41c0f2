//! EASE (Steck, 2019): ridge regression of each link on all the others.
//!
//! The usual form inverts a links × links matrix. With G = (B Bᵀ + λI)⁻¹, which is users × users, the Woodbury
//! identity gives the same score for an unsaved link h: ⟨G B x, b⟩ / (1 − bᵀ G b), where x is the profile and
//! b is h's column of B. That is a vote of neighbours, some of them against.

use std::sync::Arc;

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use rayon::prelude::*;

use super::product::Product;
use super::{Method, Ranker, Shortlist, Why, reason};
use crate::sparse::{Accumulator, ratio};
use crate::spec::Options;
use crate::{Cube, Error, Id, Index, Kind, Profile};

/// Inverting holds three dense matrices, which at this size take 3.5 GB.
const MOST_USERS: usize = 12_000;

pub(super) fn ease(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(Ease { lambda: options.number("lambda", 0.001..=1e9)?.unwrap_or(50.0) }))
}

struct Ease {
    lambda: f64,
}

impl Method for Ease {
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error> {
        let cube = index.cube().clone();
        let users = cube.len(Kind::User);
        if users > MOST_USERS {
            let problem = format!(
                "ease inverts a users × users matrix, and takes at most {MOST_USERS} users, not {users}"
            );
            return Err(Error::TooLarge(problem));
        }
        let saved = cube.t.binary();
        let mut gram = Mat::<f64>::zeros(users, users);
        for user in 0..users {
            let column = gram.col_as_slice_mut(user);
            Accumulator::product(&saved.rows.row(user as Id).to_vector(), &saved.columns)
                .drain(|other, shared| column[other as usize] = shared);
            column[user] += self.lambda;
        }
        let factors = gram
            .llt(Side::Lower)
            .map_err(|_| Error::Invalid("ease: lambda is too small for this cube".into()))?;
        drop(gram);
        let inverse = factors.inverse();
        let leverage = |savers: &[Id]| -> f64 {
            let within = |column: &[f64]| savers.iter().map(|&user| column[user as usize]).sum::<f64>();
            savers.iter().map(|&user| within(inverse.col_as_slice(user as usize))).sum()
        };
        let scale = cube
            .ids(Kind::Link)
            .into_par_iter()
            .map(|link| ratio(1.0, 1.0 - leverage(cube.savers(link))))
            .collect();
        Ok(Box::new(Prepared { votes: Product::new(saved.flipped(), Some(scale)), inverse, cube }))
    }

    fn is_interactive(&self) -> bool {
        false
    }
}

struct Prepared {
    cube: Cube,
    inverse: Mat<f64>,
    votes: Product,
}

impl Ranker for Prepared {
    fn rank<'a>(&'a self, profile: &'a Profile, list: &mut Shortlist) -> Why<'a> {
        let mut weights = vec![0.0; self.cube.len(Kind::User)];
        Accumulator::product(&profile.saved(), &self.votes.table().rows).drain(|user, shared| {
            for (weight, entry) in weights.iter_mut().zip(self.inverse.col_as_slice(user as usize)) {
                *weight += shared * entry;
            }
        });
        self.votes.offer(&(0..).zip(weights.iter().copied()).collect::<Vec<_>>(), list);
        Box::new(move |link| {
            let voters = reason::voters(&self.cube, link, |user| weights[user as usize]);
            reason::vote(&self.cube, profile, &voters, &[Kind::Link])
        })
    }
}
