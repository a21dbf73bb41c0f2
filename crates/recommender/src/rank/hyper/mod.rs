//! The hypergeometric family (Molineris, 2009): a neighbour counts by how unlikely it is that their links
//! overlap yours by chance.

mod correction;
mod eigen;
mod leading;
mod rounds;
mod score;
mod sets;

pub use self::correction::Tests;
use self::eigen::Central;
pub use self::rounds::Cut;
use self::rounds::{Rounds, Rule};
use self::score::{Base, Refined};
pub use self::sets::By;
use self::sets::Sets;
use crate::config::{RankerConfig, choice, config, number, optional};
use crate::index::Index;
use crate::list::PreparedScorer;

/// The defaults of `rounds`, `cut` and `neighbours`, which were simply chosen.
const ROUNDS: usize = 2;
const CUT: Cut = Cut::Share(0.5);
const NEIGHBOURS: usize = 200;

config! {
    /// `hyper`.
    Hyper {
        /// How links are grouped into sets.
        by: By = By::Users, choice(By::NAMED);
        /// The significance level. Without it, there is no correction for multiple testing.
        alpha: Option<f64> = None, optional(number(0.0..=1.0));
        /// The number of tests that `alpha` is divided by.
        tests: Tests = Tests::OnePerSet, Tests::read;
        /// The number of recursion steps. 1 is the base score.
        steps: Option<usize> = None, optional(number(1..=1000));
        /// How the sets move, instead of `steps`.
        evolve: Option<Evolve> = None, optional(choice([("swap", Evolve::Swap), ("cut", Evolve::Cut)]));
        /// The maximum number of rounds of `evolve`.
        rounds: Option<usize> = None, optional(number(1..=1000));
        /// Where [`Evolve::Cut`] cuts.
        cut: Option<Cut> = None, optional(Cut::read);
        /// With `steps` or `evolve`, how many entries each row of M keeps.
        neighbours: Option<usize> = None, optional(number(1..=1_000_000));
    }
}

/// How a round moves a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evolve {
    /// The best outside link replaces the worst inside one, if it is better.
    Swap,
    /// The set becomes the links that score highest for it.
    Cut,
}

impl Hyper {
    fn rounds(&self) -> Option<Rounds> {
        let (rule, most) = match self.evolve {
            None => (Rule::Keep, self.steps.filter(|&steps| steps > 1)? - 1),
            Some(Evolve::Swap) => (Rule::Swap, self.rounds.unwrap_or(ROUNDS)),
            Some(Evolve::Cut) => (Rule::Cut(self.cut.unwrap_or(CUT)), self.rounds.unwrap_or(ROUNDS)),
        };
        Some(Rounds { rule, most, neighbours: self.neighbours.unwrap_or(NEIGHBOURS) })
    }
}

impl RankerConfig<PreparedScorer> for Hyper {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        let base = Base::new(self.tests.correct(self.alpha, Sets::new(index.cube(), self.by)));
        Ok(match self.rounds() {
            None => Box::new(base),
            Some(rounds) => Box::new(Refined::new(base, rounds)?),
        })
    }

    fn is_interactive(&self) -> bool {
        self.rounds().is_none() && self.tests != Tests::Fitted
    }

    fn conflict(&self) -> Option<&'static str> {
        self.tests.conflict(self.alpha).or(match (self.steps, self.evolve) {
            (Some(2..), Some(_)) => Some("`steps` and `evolve` exclude each other"),
            _ if self.cut.is_some() && self.evolve != Some(Evolve::Cut) => Some("`cut` needs evolve=cut"),
            (_, None) if self.rounds.is_some() => {
                Some("`rounds` needs `evolve`; for plain recursion use `steps`")
            }
            (None, None) if self.neighbours.is_some() => Some("`neighbours` needs `steps` or `evolve`"),
            _ => None,
        })
    }
}

config! {
    /// `hyper-eigen`, whose settings are as for [`Hyper`].
    HyperEigen {
        /// How links are grouped into sets.
        by: By = By::Users, choice(By::NAMED);
        /// The level of significance.
        alpha: Option<f64> = None, optional(number(0.0..=1.0));
        /// The number of tests that `alpha` is divided by.
        tests: Tests = Tests::OnePerSet, Tests::read;
    }
}

impl RankerConfig<PreparedScorer> for HyperEigen {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        Ok(Box::new(Central::new(self.tests.correct(self.alpha, Sets::new(index.cube(), self.by)))?))
    }

    fn is_interactive(&self) -> bool {
        false
    }

    fn conflict(&self) -> Option<&'static str> {
        self.tests.conflict(self.alpha)
    }
}
