//! One person against the crowd: for each term, how much likelier it is in their posts than in other people's.
//!
//! Two estimates are kept, as they fail differently. The log odds of naive Bayes also count the common words that
//! a person never uses. Fisher's discriminant, with a diagonal covariance, lets one rare word weigh a lot. Both
//! have a closed form, and on validation cuts they did better together than a ridge regression or an SVM that
//! is fitted for each person.

use foldhash::HashMap;

use super::crowd::{Crowd, LEVELS, by_level, level};
use super::history::OwnPost;
use super::terms::{BLOCKS, Block, CATEGORIES, Category, Term, Terms};
use crate::sparse::best;

/// Naive Bayes's prior count for a term of each [`Block`]. A tag is used on purpose, so once means more.
const PRIOR_COUNTS: [f32; BLOCKS.len()] = [1.5, 1.5, 1.5, 0.3];
/// Added to a term's variance, so that no term counts as rarer than one in some three thousand links.
const RIDGE: f32 = 3e-4;
/// Brings the discriminant of an ordinary title to about a standard score.
const LIFT_SCALE: f32 = 1.5;
const KEYS_KEPT: usize = 150;
/// A main topic is in about two posts or more, allowing for their weights, and in this share of the history.
const MAIN_TOPIC_POSTS: f32 = 1.6;
const MAIN_TOPIC_SHARE: f32 = 0.1;
/// A link that shares no word, site or subject with a history is still related to it if its standard score in n-grams
/// is this high.
const LEAST_LIFT: f32 = 0.5;

/// The statistics of one term in a person's posts.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The share of their posts that have it, over all time and lately.
    shares: [f32; 2],
    /// The share of other people's links that have it.
    usual: f32,
    /// How much higher the term's log odds are than those of a term that the person never used.
    odds: f32,
    /// The discriminant's weights, over all time and lately.
    lift: [f32; 2],
    is_topical: bool,
}

/// How one block of a link's terms fits a person.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockFit {
    pub odds: f32,
    /// The discriminant as a standard score, over all time and lately.
    scores: [f32; 2],
}

impl BlockFit {
    /// The fits in which the odds, the lift or the recent lift is 1, and the other two are 0.
    pub(super) const UNITS: [Self; 3] = {
        const SINH_1: f32 = 1.175_201;
        [
            Self { odds: 1.0, scores: [0.0, 0.0] },
            Self { odds: 0.0, scores: [SINH_1, 0.0] },
            Self { odds: 0.0, scores: [0.0, SINH_1] },
        ]
    };

    pub fn lift(self) -> f32 {
        damped(self.scores[0])
    }

    pub fn lift_lately(self) -> f32 {
        damped(self.scores[1])
    }

    /// An upper bound on the weighted sum of the two lifts. Damping keeps a score's sign and never enlarges it.
    #[inline]
    pub(super) fn lift_bound(self, weights: [f32; 2]) -> f32 {
        (weights[0] * self.scores[0]).max(0.0) + (weights[1] * self.scores[1]).max(0.0)
    }
}

/// The inverse hyperbolic sine. It grows like the logarithm, so a near copy of one post does not outweigh
/// everything else. `f32::asinh` is slower, and more precise than a score needs.
fn damped(score: f32) -> f32 {
    (score.abs() + (score * score + 1.0).sqrt()).ln().copysign(score)
}

/// How a link's site, or another category of it, fits a person.
#[derive(Clone, Copy, Default)]
pub(crate) struct CategoryFit {
    /// How many of the person's posts are in this category, and how many would be by chance.
    pub count: f32,
    pub expected: f32,
    /// The person's recent share of this category, divided by other people's share.
    pub lift_lately: f32,
    /// Other people's share of this category.
    pub usual: f32,
}

/// How a link fits a person.
#[derive(Clone, Default)]
pub(crate) struct Fit {
    pub blocks: [BlockFit; BLOCKS.len()],
    pub categories: [CategoryFit; CATEGORIES],
    /// Whether the link and some post of theirs are about one word.
    pub shares_topic: bool,
    /// How many posts of equal weight the history is worth (Kish's effective sample size).
    pub posts: f32,
}

pub(crate) struct Taste {
    usages: HashMap<u32, Usage>,
    /// The terms of `usages` in a fixed order, each with its vocabulary.
    met: Vec<(Term, usize)>,
    idf: [f32; LEVELS],
    /// For each block, the log odds of a term that the person never used, by its level.
    unused_odds: [[f32; LEVELS]; BLOCKS.len()],
    /// For each block, the discriminant's standard deviation over the crowd, over all time and lately.
    deviations: [[f32; 2]; BLOCKS.len()],
    /// The share of posts that have each category at all.
    category_shares: [f32; CATEGORIES],
    posts: f32,
    others: f32,
    /// Words and sites to search for, heaviest first.
    pub(super) keys: Vec<(u32, f64)>,
}

/// Words of titles and words of tags share one vocabulary.
fn vocabulary(block: Block) -> usize {
    if block == Block::TagWords { Block::Words as usize } else { block as usize }
}

/// The vocabulary of the first category. The categories come after the blocks.
const CATEGORY: usize = BLOCKS.len();

/// The terms of a history, counted.
struct Tally {
    /// At this point `usual` is still a number of links and not a share.
    usages: HashMap<u32, Usage>,
    /// Each term with its vocabulary, in the order met, so that sums do not depend on a hash map's order.
    met: Vec<(Term, usize)>,
    /// The share of posts that have any term of each vocabulary, over all time and lately.
    totals: [[f32; 2]; CATEGORY + CATEGORIES],
}

impl Tally {
    fn new(history: &[OwnPost], sampled: f32) -> Self {
        let mut met: Vec<(Term, usize)> = Vec::new();
        let mut usages =
            HashMap::<u32, Usage>::with_capacity_and_hasher(history.len() * 30, Default::default());
        let mut totals = [[0.0f32; 2]; CATEGORY + CATEGORIES];
        for OwnPost { terms, weights, is_in_crowd, .. } in history {
            let blocks = BLOCKS
                .into_iter()
                .flat_map(|block| terms.block(block).iter().map(move |term| (term, vocabulary(block))));
            let categories =
                terms.categories.iter().zip(CATEGORY..).filter_map(|(term, at)| Some((term.as_ref()?, at)));
            let mut has = [false; CATEGORY + CATEGORIES];
            for (term, vocabulary) in blocks.chain(categories) {
                let usage = usages.entry(term.hash).or_insert_with(|| {
                    met.push((*term, vocabulary));
                    Usage { usual: term.frequency.into(), ..Usage::default() }
                });
                usage.shares = [0, 1].map(|at| usage.shares[at] + weights[at]);
                // In a small store a person's own links are much of the crowd.
                usage.usual -= if *is_in_crowd { sampled } else { 0.0 };
                usage.is_topical |= term.is_topical;
                has[vocabulary] = true;
            }
            for (total, _) in totals.iter_mut().zip(has).filter(|&(_, has)| has) {
                *total = [0, 1].map(|at| total[at] + weights[at]);
            }
        }
        Self { usages, met, totals }
    }
}

impl Taste {
    /// `sampled` is the share of the cube's links that the crowd counted.
    pub(super) fn new(history: &[OwnPost], crowd: &Crowd, sampled: f32) -> Self {
        let posts = history
            .iter()
            .map(|post| post.weights[0].powi(2))
            .sum::<f32>()
            .max(1e-9)
            .recip()
            .min(history.len() as f32);
        let own_links = sampled * history.iter().filter(|post| post.is_in_crowd).count() as f32;
        let others = (crowd.size as f32 - own_links).max(0.0) + 1.0;

        let Tally { mut usages, met, totals } = Tally::new(history, sampled);
        let odds = |block: usize, count: f32, usual: f32| {
            ((count + PRIOR_COUNTS[block]) / (posts * totals[block][0] * usual + PRIOR_COUNTS[block])).ln()
        };
        let unused_odds = BLOCKS
            .map(|block| by_level(|frequency| odds(vocabulary(block), 0.0, (frequency + 1.0) / others)));
        let (idf, mut variances, mut keys) = (crowd.idf(), [[0.0f32; 2]; BLOCKS.len()], Vec::new());
        for &(term, block) in &met {
            let Some(usage) = usages.get_mut(&term.hash) else { continue };
            usage.usual = ((usage.usual.max(0.0) + 1.0) / others).min(1.0);
            let count = posts * usage.shares[0];
            if usage.is_topical || block >= CATEGORY {
                keys.push((term.hash, f64::from(count.ln_1p() * (usage.shares[0] / usage.usual).ln_1p())));
            }
            if block < CATEGORY {
                usage.odds = odds(block, count, usage.usual) - unused_odds[block][level(term.frequency)];
                usage.lift = [0, 1]
                    .map(|at| (usage.shares[at] / totals[block][at] - usage.usual) / (usage.usual + RIDGE));
                variances[block] =
                    [0, 1].map(|at| variances[block][at] + usage.lift[at].powi(2) * usage.usual);
            }
        }
        let deviations =
            BLOCKS.map(|block| variances[vocabulary(block)].map(|variance| variance.sqrt().max(1e-3)));
        Self {
            usages,
            met,
            idf,
            unused_odds,
            deviations,
            category_shares: std::array::from_fn(|at| totals[CATEGORY + at][0]),
            posts,
            others,
            keys: best(keys, KEYS_KEPT),
        }
    }

    pub(crate) fn fit(&self, terms: &Terms) -> Fit {
        let mut fit = Fit { posts: self.posts, ..Fit::default() };
        for (at, block) in BLOCKS.into_iter().enumerate().filter(|&(_, block)| !terms.block(block).is_empty())
        {
            let (mut odds, mut lift, mut square) = (0.0, [0.0f32; 2], 0.0);
            for term in terms.block(block) {
                let level = level(term.frequency);
                let idf = self.idf[level];
                square += idf * idf;
                odds += idf * self.unused_odds[at][level];
                if let Some(usage) = self.usages.get(&term.hash) {
                    odds += idf * usage.odds;
                    lift = [lift[0] + usage.lift[0], lift[1] + usage.lift[1]];
                    fit.shares_topic |= usage.is_topical && term.is_topical;
                }
            }
            fit.blocks[at] = self.block_fit(at, [odds, lift[0], lift[1]], square.sqrt());
        }
        for (at, term) in terms.categories.iter().enumerate() {
            fit.categories[at] = term.as_ref().map(|term| self.category_fit(at, term)).unwrap_or_default();
        }
        fit
    }

    /// The fit of a block, from the sums over its terms of the odds and of the two lifts, and the length of their vector.
    #[inline]
    pub(super) fn block_fit(&self, block: usize, [odds, lift @ ..]: [f32; 3], length: f32) -> BlockFit {
        let scale = LIFT_SCALE * self.idf[0] / length;
        BlockFit {
            odds: odds / length,
            scores: [0, 1].map(|when| scale * lift[when] / self.deviations[block][when]),
        }
    }

    #[inline]
    pub(super) fn category_fit(&self, category: usize, term: &Term) -> CategoryFit {
        let unused = Usage { usual: (f32::from(term.frequency) + 1.0) / self.others, ..Usage::default() };
        self.usage_fit(category, self.usages.get(&term.hash).unwrap_or(&unused))
    }

    /// The fit of a rare value of a category, which the person has never had.
    pub(super) fn unused_category(&self, category: usize) -> CategoryFit {
        self.usage_fit(category, &Usage { usual: self.others.recip(), ..Usage::default() })
    }

    #[inline]
    fn usage_fit(&self, category: usize, &Usage { shares, usual, .. }: &Usage) -> CategoryFit {
        let (count, expected) = (self.posts * shares[0], self.posts * self.category_shares[category] * usual);
        CategoryFit { count, expected, lift_lately: shares[1] / usual, usual }
    }

    /// Calls `each` with the hash of each word, n-gram and tag of the person's, and what it adds to the sums of
    /// [`Self::block_fit`].
    pub(super) fn each_word(&self, mut each: impl FnMut(u32, [f32; 3])) {
        for &(ref term, block) in self.met.iter().filter(|&&(_, vocabulary)| vocabulary < CATEGORY) {
            let Usage { odds, lift, .. } = self.usages[&term.hash];
            let odds = self.idf(term) * (odds + self.unused_odds[block][level(term.frequency)]);
            each(term.hash, [odds, lift[0], lift[1]]);
        }
    }

    /// The person's sites and the other values of categories that they have, each with its category.
    pub(super) fn categories(&self) -> impl Iterator<Item = (usize, &Term)> {
        self.met.iter().filter_map(|(term, vocabulary)| Some((vocabulary.checked_sub(CATEGORY)?, term)))
    }

    #[inline]
    pub(super) fn idf(&self, term: &Term) -> f32 {
        self.idf[level(term.frequency)]
    }

    /// Whether much of the person's history is about a word, ever or lately, however common it is elsewhere.
    pub(super) fn is_main_topic(&self, word: &Term) -> bool {
        self.usages.get(&word.hash).is_some_and(|&Usage { shares: [ever, lately], is_topical, .. }| {
            is_topical && self.posts * ever >= MAIN_TOPIC_POSTS && ever.max(lately) >= MAIN_TOPIC_SHARE
        })
    }

    /// Whether any of the person's posts has a term.
    pub(super) fn has(&self, term: &Term) -> bool {
        self.usages.contains_key(&term.hash)
    }

    /// How many times more common a word is in the person's posts than in other people's links.
    pub(super) fn lift(&self, word: u32) -> f32 {
        self.usages.get(&word).map_or(0.0, |usage| usage.shares[0] / usage.usual)
    }

    /// How strongly a word is one of the person's topics. It is 0 if none of their posts is about it.
    pub(super) fn salience(&self, word: &Term) -> f32 {
        let usage = self.usages.get(&word.hash).filter(|usage| usage.is_topical);
        usage.map_or(0.0, |usage| {
            (self.posts * usage.shares[0]).ln_1p() * (usage.shares[0] / usage.usual).ln_1p() * self.idf(word)
        })
    }
}

impl Fit {
    /// Whether the link's terms have anything to do with the person.
    #[inline]
    pub fn is_related(&self) -> bool {
        self.shares_topic
            || self.category(Category::Site).count > 0.0
            || self.category(Category::Subject).count > 0.0
            || self.block(Block::Grams).lift() >= LEAST_LIFT
    }

    pub fn block(&self, block: Block) -> BlockFit {
        self.blocks[block as usize]
    }

    pub fn category(&self, category: Category) -> CategoryFit {
        self.categories[category as usize]
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn the_bound_on_lifts_holds_for_scores_and_weights_of_either_sign() {
        let values = [-30.0, -0.4, 0.0, 0.01, 0.4, 30.0];
        for (ever, lately, first, second) in iproduct!(values, values, values, values) {
            let bound = BlockFit { odds: 0.0, scores: [ever, lately] }.lift_bound([first, second]);
            assert!(
                bound >= first * ever.asinh() + second * lately.asinh(),
                "{ever} {lately} {first} {second}"
            );
        }
    }
}
