//! EASE (Steck, 2019): ridge regression of each link on all the others.
//!
//! The usual form inverts a links × links matrix. With G = (B Bᵀ + λI)⁻¹, which is users × users, the Woodbury
//! identity gives the same score for an unsaved link h: ⟨G B x, b⟩ / (1 − bᵀ G b), where x is the profile and b is
//! h's column of B. That is a vote of neighbours in which some weights are negative.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use rayon::prelude::*;

use crate::config::{RankerConfig, config, number};
use crate::cube::{Kind, LinkId, UserId};
use crate::error::Error;
use crate::index::Index;
use crate::list::{LinkScorer, PreparedScorer, Product, Shortlist, Why, reason};
use crate::sparse::{Accumulator, Id, IdVec, ratio};

/// Inverting holds three dense matrices, which at this size take 3.5 GB.
const MOST_USERS: usize = 12_000;

config! {
    /// `ease`.
    Ease {
        /// The regularisation strength. The default did best in a small grid on validation splits.
        lambda: f64 = 50.0, number(0.001..=1e9);
    }
}

impl RankerConfig<PreparedScorer> for Ease {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        let cube = index.cube();
        let users = cube.len(Kind::User);
        if users > MOST_USERS {
            let problem = format!(
                "ease inverts a users × users matrix, and takes at most {MOST_USERS} users, not {users}"
            );
            return Err(Error::TooLarge(problem));
        }
        let saved = cube.user_links.binary();
        let mut gram = Mat::<f64>::zeros(users, users);
        // Counts of shared links are exact in `f32`.
        for (&shared, (user, other)) in &(&saved.rows.view() * &saved.columns.view()) {
            gram[(other.index(), user.index())] = shared.into();
        }
        (0..users).for_each(|user| gram[(user, user)] += self.lambda);
        let factors = gram
            .llt(Side::Lower)
            .map_err(|_| Error::Invalid("ease: lambda is too small for this cube".into()))?;
        drop(gram);
        let inverse = factors.inverse();
        let leverage = |savers: &[UserId]| -> f64 {
            let within = |column: &[f64]| savers.iter().map(|&user| column[user.index()]).sum::<f64>();
            savers.iter().map(|&user| within(inverse.col_as_slice(user.index()))).sum()
        };
        let scale = |link| ratio(1.0, 1.0 - leverage(cube.savers(LinkId::new(link))));
        let scale: Vec<f64> = (0..cube.len(Kind::Link)).into_par_iter().map(scale).collect();
        Ok(Box::new(EaseScorer { votes: Product::new(saved.flipped(), Some(scale.into())), inverse }))
    }

    fn is_interactive(&self) -> bool {
        false
    }
}

struct EaseScorer {
    inverse: Mat<f64>,
    votes: Product<UserId>,
}

impl LinkScorer for EaseScorer {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let Shortlist { cube, profile, .. } = *list;
        let mut weights = IdVec::from(vec![0.0; cube.len(Kind::User)]);
        Accumulator::product(&profile.saved(), &self.votes.table().rows).drain(|user, shared| {
            for (weight, entry) in weights.iter_mut().zip(self.inverse.col_as_slice(user.index())) {
                *weight += shared * entry;
            }
        });
        self.votes.offer(&weights.entries().collect::<Vec<_>>(), list);
        reason::vote(list, weights, 0.0)
    }
}
