//! The hypergeometric family (Molineris, 2009): a neighbour counts by how unlikely it is that their links
//! overlap yours by chance.

mod eigen;
mod leading;
mod rounds;
mod score;
mod sets;
mod tail;

use std::sync::Arc;

use rayon::prelude::*;

use self::eigen::Central;
use self::rounds::{Rounds, Rule};
use self::score::{Base, Refined};
pub use self::score::{Change, MovedSet};
use self::sets::{By, Sets};
pub(crate) use self::tail::Tail;
use super::{Method, Ranker, links_of};
use crate::evaluate::metrics::ndcg;
use crate::holdout::{Holdout, Question, Recipe};
use crate::spec::Options;
use crate::{Cube, Error, Index};

/// How many held-back users judge each candidate for `tests=auto`, and how deep their lists are.
const JUDGES: usize = 300;
const JUDGED_DEPTH: usize = 20;

pub(super) fn hyper(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(Hyper { family: Family::read(options)?, rounds: read_rounds(options)? }))
}

pub(super) fn eigen(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(Eigen(Family::read(options)?)))
}

/// The settings that the whole family has.
struct Family {
    by: By,
    /// The Bonferroni correction, if any.
    alpha: Option<(f64, Tests)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Tests {
    OnePerSet,
    Fixed(f64),
    Fitted,
}

impl Family {
    fn read(options: &mut Options) -> Result<Self, Error> {
        let by = options.choice("by", &[("users", By::Users), ("tags", By::Tags)])?.unwrap_or(By::Users);
        let alpha = options.number("alpha", 0.0..=1.0)?;
        let tests = match options.text("tests") {
            Some("auto") => Tests::Fitted,
            _ => options.number("tests", 1.0..=1e18)?.map_or(Tests::OnePerSet, Tests::Fixed),
        };
        match alpha {
            Some(0.0) => Err(options.invalid("`alpha` must be above 0; leave it out for no correction")),
            None if tests != Tests::OnePerSet => {
                Err(options.invalid("`tests` needs `alpha`, as in alpha=0.5,tests=auto"))
            }
            _ => Ok(Self { by, alpha: alpha.map(|alpha| (alpha, tests)) }),
        }
    }

    /// The least surprise that counts, and a remark if the number of tests was fitted.
    fn threshold(&self, sets: &Sets) -> (f64, Option<String>) {
        let Some((alpha, tests)) = self.alpha else { return (0.0, None) };
        let all = sets.len().max(1) as f64;
        let (tests, remark) = match tests {
            Tests::OnePerSet => (all, None),
            Tests::Fixed(tests) => (tests, None),
            Tests::Fitted => match self.fitted_tests(&sets.cube, alpha, all) {
                Some(tests) => (tests, Some(format!("tests=auto chose {tests}"))),
                None => (all, Some(format!("tests=auto found too few posts to hold back, and took {all}"))),
            },
        };
        (bonferroni(alpha, tests), remark)
    }

    /// The number of tests under which the base score best finds each user's latest posts.
    fn fitted_tests(&self, cube: &Cube, alpha: f64, all: f64) -> Option<f64> {
        let holdout = Holdout::new(cube, Recipe::latest(0));
        let questions: Vec<Question> = holdout.questions().take(JUDGES).collect();
        if questions.is_empty() {
            return None;
        }
        let sets = Sets::new(&holdout.cube, self.by);
        let quality = |tests: f64| {
            let ranker = Base::new(sets.clone(), bonferroni(alpha, tests), None);
            let gains = questions.par_iter().map(|question| {
                let links = links_of(&ranker, &holdout.cube, &question.profile(&holdout.cube), JUDGED_DEPTH);
                let hits: Vec<bool> =
                    links.iter().map(|link| question.targets.binary_search(link).is_ok()).collect();
                ndcg(&hits, JUDGED_DEPTH, question.targets.len())
            });
            gains.collect::<Vec<f64>>().iter().sum::<f64>()
        };
        let candidates = (0..).map(|power| 4f64.powi(power)).take_while(|&tests| tests < all).chain([all]);
        candidates
            .map(|tests| (quality(tests), tests))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, tests)| tests)
    }
}

/// P ≤ alpha / tests, as a least surprise. The margin keeps a P that equals the limit on its right side.
fn bonferroni(alpha: f64, tests: f64) -> f64 {
    (tests / alpha).ln() - 1e-9
}

fn read_rounds(options: &mut Options) -> Result<Option<Rounds>, Error> {
    const MOST: usize = 1000;
    let steps = options.number("steps", 1..=MOST)?;
    let is_cut = options.choice("evolve", &[("swap", false), ("cut", true)])?;
    let most = options.number("rounds", 1..=MOST)?;
    let cut = match options.text("cut") {
        Some("gap") => Some(Rule::CutAtGap),
        _ => options.number("cut", 0.0..=0.999_999)?.map(Rule::Cut),
    };
    let neighbours = options.number("neighbours", 1..=1_000_000)?;
    let (rule, most) = match (steps, is_cut) {
        (Some(2..), Some(_)) => return Err(options.invalid("`steps` and `evolve` exclude each other")),
        _ if cut.is_some() && is_cut != Some(true) => return Err(options.invalid("`cut` needs evolve=cut")),
        (_, None) if most.is_some() => {
            return Err(options.invalid("`rounds` needs `evolve`; for plain recursion use `steps`"));
        }
        (None, None) if neighbours.is_some() => {
            return Err(options.invalid("`neighbours` needs `steps` or `evolve`"));
        }
        (None | Some(1), None) => return Ok(None),
        (Some(steps), None) => (Rule::Keep, steps - 1),
        (_, Some(false)) => (Rule::Swap, most.unwrap_or(2)),
        (_, Some(true)) => (cut.unwrap_or(Rule::Cut(0.5)), most.unwrap_or(2)),
    };
    Ok(Some(Rounds { rule, most, neighbours: neighbours.unwrap_or(200) }))
}

struct Hyper {
    family: Family,
    rounds: Option<Rounds>,
}

impl Method for Hyper {
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error> {
        let sets = Sets::new(index.cube(), self.family.by);
        let (threshold, remark) = self.family.threshold(&sets);
        let base = Base::new(sets, threshold, remark);
        Ok(match self.rounds {
            None => Box::new(base),
            Some(rounds) => Box::new(Refined::new(base, rounds)?),
        })
    }

    fn is_interactive(&self) -> bool {
        self.rounds.is_none() && !matches!(self.family.alpha, Some((_, Tests::Fitted)))
    }
}

struct Eigen(Family);

impl Method for Eigen {
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error> {
        let sets = Sets::new(index.cube(), self.0.by);
        let (threshold, remark) = self.0.threshold(&sets);
        Ok(Box::new(Central::new(sets, threshold, remark)?))
    }

    fn is_interactive(&self) -> bool {
        false
    }
}
