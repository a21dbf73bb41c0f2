//! Two baselines that let each of a profile's links vote for the links most often saved with it: item
//! nearest neighbours (Deshpande and Karypis), and RP3beta (Paudel et al.). Rows of the links × links matrix
//! are worked out per profile and dropped.

use crate::config::{RankerConfig, choice, config, number};
use crate::cube::{Cube, Kind, LinkId, UserId};
use crate::index::Index;
use crate::list::{LinkScorer, PreparedScorer, Shortlist, Why, reason};
use crate::sparse::{Accumulator, IdVec, best};

config! {
    /// `itemknn`. The defaults did best in a small grid on validation splits.
    ItemKnn {
        /// How two links are compared.
        weighting: Weighting = Weighting::Bm25, choice([("bm25", Weighting::Bm25), ("cosine", Weighting::Cosine)]);
        /// BM25's saturation.
        k1: f64 = 1.2, number(0.0..=1000.0), if weighting == Weighting::Bm25;
        /// How far BM25 discounts a link with many savers.
        b: f64 = 0.3, number(0.0..=1.0), if weighting == Weighting::Bm25;
        /// Added to the cosine's divisor, so that little evidence counts less.
        shrink: f64 = 10.0, number(0.0..=1e6), if weighting == Weighting::Cosine;
        /// How many links each link votes for.
        k: usize = 200, number(1..=100_000);
    }
}

/// A similarity of two links' savers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weighting {
    /// BM25, which gives more weight to users with few links.
    Bm25,
    /// The cosine, which weighs all users equally.
    Cosine,
}

impl RankerConfig<PreparedScorer> for ItemKnn {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        let (cube, &Self { weighting, k1, b, shrink, k }) = (index.cube(), self);
        let links = cube.len(Kind::Link) as f64;
        let mean_savers = cube.post_count() as f64 / links;
        let idf = |saved: f64| (links / (1.0 + saved)).ln().powi(2);
        let length = |savers: f64| [(k1 * (1.0 - b + b * savers / mean_savers) + 1.0) / (k1 + 1.0); 2];
        Ok(Box::new(match weighting {
            Weighting::Bm25 => ItemVote::new(cube, k, idf, length),
            Weighting::Cosine => {
                ItemVote { shrink, ..ItemVote::new(cube, k, |_| 1.0, |savers| [savers.sqrt(); 2]) }
            }
        }))
    }

    fn is_interactive(&self) -> bool {
        false
    }
}

config! {
    /// `rp3beta`. The defaults did best in a small grid on validation splits.
    Rp3Beta {
        /// The power of each step's probability.
        alpha: f64 = 0.6, number(0.0..=3.0);
        /// The power of a link's popularity that its score is divided by.
        beta: f64 = 0.3, number(0.0..=3.0);
        /// How many links each link votes for.
        k: usize = 200, number(1..=100_000);
    }
}

impl RankerConfig<PreparedScorer> for Rp3Beta {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        let divisors = |savers: f64| [savers.powf(self.alpha), savers.powf(self.beta)];
        Ok(Box::new(ItemVote::new(index.cube(), self.k, |saved| saved.powf(-self.alpha), divisors)))
    }

    fn is_interactive(&self) -> bool {
        false
    }
}

/// BM25, the cosine and RP3beta share one form: the summed weights of the shared savers, divided by (the product of
/// a divisor for each link + shrink).
struct ItemVote {
    k: usize,
    user_weights: IdVec<UserId, f64>,
    /// For each number of savers, the divisor of the voting link and of the link that it votes for.
    divisors: Vec<[f64; 2]>,
    shrink: f64,
}

impl ItemVote {
    /// `user_weight` takes a user's number of links.
    fn new(
        cube: &Cube,
        k: usize,
        user_weight: impl Fn(f64) -> f64,
        divisors: impl Fn(f64) -> [f64; 2],
    ) -> Self {
        Self {
            user_weights: cube.users().map(|user| user_weight(cube.links_of(user).len() as f64)).collect(),
            divisors: (0..=cube.len(Kind::User)).map(|savers| divisors(savers as f64)).collect(),
            shrink: 0.0,
            k,
        }
    }

    fn nearest(&self, cube: &Cube, link: LinkId, owner: Option<UserId>) -> Vec<(LinkId, f64)> {
        let mut shared = Accumulator::new(cube.len(Kind::Link));
        for &user in cube.savers(link).iter().filter(|&&user| Some(user) != owner) {
            shared.add_to(cube.links_of(user), self.user_weights[user]);
        }
        let divisors = |link| self.divisors[cube.savers(link).len()];
        let own = divisors(link)[0];
        let mut row = shared.take_unsorted();
        row.retain(|&(other, _)| other != link);
        row.iter_mut().for_each(|(other, value)| *value /= own * divisors(*other)[1] + self.shrink);
        best(row, self.k)
    }
}

impl LinkScorer for ItemVote {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let Shortlist { cube, profile, .. } = *list;
        let rows: Vec<(LinkId, Vec<(LinkId, f64)>)> =
            profile.links.iter().map(|&(link, _)| (link, self.nearest(cube, link, profile.owner))).collect();
        let mut scores = Accumulator::new(cube.len(Kind::Link));
        for (_, row) in &rows {
            scores.add_each(row.iter().copied());
        }
        scores.drain(|link, score| list.offer(link, score));
        Box::new(move |link| {
            let vote = |(own, row): &(LinkId, Vec<(LinkId, f64)>)| {
                Some((*own, row.iter().find(|&&(other, _)| other == link)?.1))
            };
            let votes = best(rows.iter().filter_map(vote), usize::MAX);
            let first = votes.first().map(|&(own, _)| reason::link_label(cube, own)).unwrap_or_default();
            match votes.len() {
                0 | 1 => format!("saved by people who saved your {first}"),
                count => {
                    format!("saved by people who saved your {first} and {} more of your links", count - 1)
                }
            }
        })
    }
}
