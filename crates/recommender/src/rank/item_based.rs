//! Two baselines that let each of a profile's links vote for the links most often saved with it: item
//! nearest neighbours (Deshpande and Karypis), and RP3beta (Paudel et al.). Rows of the links × links matrix
//! are worked out per profile and dropped.

use std::sync::Arc;

use super::{Method, Ranker, Shortlist, Why, reason};
use crate::sparse::{Accumulator, best};
use crate::spec::Options;
use crate::{Cube, Error, Id, Index, Kind, Profile};

pub(super) fn itemknn(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    let is_bm25 = options.choice("weighting", &[("bm25", true), ("cosine", false)])?.unwrap_or(true);
    let similarity = if is_bm25 {
        Similarity::Bm25 {
            k1: options.number("k1", 0.0..=1000.0)?.unwrap_or(1.2),
            b: options.number("b", 0.0..=1.0)?.unwrap_or(0.3),
        }
    } else {
        Similarity::Cosine { shrink: options.number("shrink", 0.0..=1e6)?.unwrap_or(10.0) }
    };
    ItemBased::read(options, similarity)
}

pub(super) fn rp3beta(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    let similarity = Similarity::Walk {
        alpha: options.number("alpha", 0.0..=3.0)?.unwrap_or(0.6),
        beta: options.number("beta", 0.0..=3.0)?.unwrap_or(0.3),
    };
    ItemBased::read(options, similarity)
}

#[derive(Clone, Copy)]
struct ItemBased {
    similarity: Similarity,
    /// How many links each link votes for.
    k: usize,
}

#[derive(Clone, Copy)]
enum Similarity {
    Cosine { shrink: f64 },
    Bm25 { k1: f64, b: f64 },
    Walk { alpha: f64, beta: f64 },
}

impl ItemBased {
    fn read(options: &mut Options, similarity: Similarity) -> Result<Arc<dyn Method>, Error> {
        Ok(Arc::new(Self { similarity, k: options.number("k", 1..=100_000)?.unwrap_or(200) }))
    }
}

impl Method for ItemBased {
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error> {
        let cube = index.cube().clone();
        let links = cube.len(Kind::Link) as f64;
        let mean_savers = cube.post_count() as f64 / links;
        let user_weight = |saved: f64| match self.similarity {
            Similarity::Cosine { .. } => 1.0,
            Similarity::Bm25 { .. } => (links / (1.0 + saved)).ln().powi(2),
            Similarity::Walk { alpha, .. } => saved.powf(-alpha),
        };
        let factors = |savers: f64| match self.similarity {
            Similarity::Cosine { .. } => (savers.sqrt(), savers.sqrt()),
            Similarity::Bm25 { k1, b } => {
                let length = (k1 * (1.0 - b + b * savers / mean_savers) + 1.0) / (k1 + 1.0);
                (length, length)
            }
            Similarity::Walk { alpha, beta } => (savers.powf(alpha), savers.powf(beta)),
        };
        Ok(Box::new(Prepared {
            user_weights: cube
                .ids(Kind::User)
                .map(|user| user_weight(cube.links_of(user).len() as f64))
                .collect(),
            divisors: (0..=cube.len(Kind::User)).map(|savers| factors(savers as f64)).collect(),
            shrink: if let Similarity::Cosine { shrink } = self.similarity { shrink } else { 0.0 },
            k: self.k,
            cube,
        }))
    }

    fn is_interactive(&self) -> bool {
        false
    }
}

/// All three similarities are: the weight of the shared savers / (a divisor for each link + shrink).
struct Prepared {
    cube: Cube,
    k: usize,
    user_weights: Vec<f64>,
    /// By number of savers: for the voting link, and for the link voted for.
    divisors: Vec<(f64, f64)>,
    shrink: f64,
}

impl Prepared {
    fn nearest(&self, link: Id, owner: Option<Id>) -> Vec<(Id, f64)> {
        let mut shared = Accumulator::new(self.cube.len(Kind::Link));
        for &user in self.cube.savers(link).iter().filter(|&&user| Some(user) != owner) {
            shared.add_to(self.cube.links_of(user), self.user_weights[user as usize]);
        }
        let divisors = |link: Id| self.divisors[self.cube.savers(link).len()];
        let own = divisors(link).0;
        let mut row = shared.take_unsorted();
        row.retain(|&(other, _)| other != link);
        row.iter_mut().for_each(|(other, value)| *value /= own * divisors(*other).1 + self.shrink);
        best(row, self.k)
    }
}

impl Ranker for Prepared {
    fn rank<'a>(&'a self, profile: &'a Profile, list: &mut Shortlist) -> Why<'a> {
        let rows: Vec<(Id, Vec<(Id, f64)>)> =
            profile.links.iter().map(|&(link, _)| (link, self.nearest(link, profile.owner))).collect();
        let mut scores = Accumulator::new(self.cube.len(Kind::Link));
        for (_, row) in &rows {
            scores.add_each(row.iter().copied());
        }
        scores.drain(|link, score| list.offer(link, score));
        Box::new(move |link| {
            let vote = |(own, row): &(Id, Vec<(Id, f64)>)| {
                Some((*own, row.iter().find(|&&(other, _)| other == link)?.1))
            };
            let votes = best(rows.iter().filter_map(vote).collect(), usize::MAX);
            let first =
                votes.first().map(|&(own, _)| reason::link_label(&self.cube, own)).unwrap_or_default();
            match votes.len() {
                0 | 1 => format!("saved by people who saved your {first}"),
                count => {
                    format!("saved by people who saved your {first} and {} more of your links", count - 1)
                }
            }
        })
    }
}
