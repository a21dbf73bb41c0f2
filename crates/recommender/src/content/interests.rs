//! A history's separate interests, found by grouping its posts around their words.
//!
//! A score measures how well a link fits the whole history, so the top scores tend to come from one interest, often
//! the rarest. A list therefore gives each interest its share of the positions.

use foldhash::HashMap;

use super::history::OwnPost;
use super::taste::Taste;
use super::terms::Terms;
use crate::sparse::best;

const MOST_INTERESTS: usize = 8;
/// Groups that turn out too small do not count, so more are tried.
const GROUPS_TRIED: usize = 12;
/// The minimum share of the history. A smaller interest would not earn a position among the first twenty.
const LEAST_SHARE: f32 = 0.04;
const FEWEST_POSTS: usize = 3;
/// The minimum cosine for a post to join a group, and for a link to belong to an interest.
const LEAST_COSINE: f32 = 0.2;
/// How many times a group absorbs the posts that are near its centre.
const ROUNDS: usize = 2;

/// Words by their hash, with weights that make it a unit vector.
pub(super) type WordWeights = Vec<(u32, f32)>;

pub(crate) struct Interest {
    /// The interest's share of the history, with recent posts counting more.
    pub share: f32,
    /// The mean of its posts, at length 1.
    centre: HashMap<u32, f32>,
}

fn unit(mut vector: WordWeights) -> WordWeights {
    let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|(_, weight)| *weight /= length);
    vector
}

pub(super) fn vector(terms: &Terms, taste: &Taste) -> WordWeights {
    unit(terms.topical_words().map(|word| (word.hash, taste.idf(word))).collect())
}

impl Interest {
    fn of<'a>(posts: impl Iterator<Item = &'a (WordWeights, f32)>) -> Self {
        let (mut words, mut share) = (WordWeights::new(), 0.0);
        for (vector, weight) in posts {
            words.extend(vector);
            share += weight;
        }
        words.sort_by_key(|&(hash, _)| hash);
        let sum = |same: &[(u32, f32)]| (same[0].0, same.iter().map(|(_, weight)| weight).sum());
        Self {
            share,
            centre: unit(words.chunk_by(|a, b| a.0 == b.0).map(sum).collect()).into_iter().collect(),
        }
    }

    fn cosine(&self, vector: &WordWeights) -> f32 {
        vector.iter().filter_map(|(hash, weight)| Some(weight * self.centre.get(hash)?)).sum()
    }

    /// The interest's `n` heaviest words.
    pub(super) fn keys(&self, n: usize) -> Vec<(u32, f64)> {
        best(self.centre.iter().map(|(&hash, &weight)| (hash, weight.into())), n)
    }
}

/// Makes each post an interest of its own, as typed interests are.
pub(super) fn each_alone(history: &[OwnPost], taste: &Taste) -> Vec<Interest> {
    history.iter().map(|post| Interest::of([(vector(&post.terms, taste), post.weights[0])].iter())).collect()
}

/// Clusters the posts greedily. Each cluster starts from the word with the most weight among the remaining posts.
/// Posts that end up in no cluster get no quota in a list.
pub(super) fn grouped(history: &[OwnPost], taste: &Taste) -> Vec<Interest> {
    let mut left: Vec<(WordWeights, f32)> =
        history.iter().map(|post| (vector(&post.terms, taste), post.weights[0])).collect();
    let mut interests = Vec::new();
    for _ in 0..GROUPS_TRIED {
        let mut masses = HashMap::<u32, f64>::default();
        for (vector, share) in &left {
            vector
                .iter()
                .for_each(|&(hash, weight)| *masses.entry(hash).or_default() += f64::from(share * weight));
        }
        let Some(&(seed, _)) = best(masses, 1).first().filter(|_| interests.len() < MOST_INTERESTS) else {
            break;
        };
        let mut group: Vec<_> =
            left.extract_if(.., |(vector, _)| vector.iter().any(|&(hash, _)| hash == seed)).collect();
        for _ in 0..ROUNDS {
            let interest = Interest::of(group.iter());
            group.extend(left.extract_if(.., |(vector, _)| interest.cosine(vector) >= LEAST_COSINE));
        }
        let interest = Interest::of(group.iter());
        interests.extend((group.len() >= FEWEST_POSTS && interest.share >= LEAST_SHARE).then_some(interest));
    }
    interests
}

/// The position of the interest that a link is nearest to, if it is near any.
pub(super) fn nearest(interests: &[Interest], terms: &Terms, taste: &Taste) -> Option<usize> {
    let vector = vector(Some(terms).filter(|_| !interests.is_empty())?, taste);
    let cosines = interests.iter().map(|interest| interest.cosine(&vector)).enumerate();
    cosines.filter(|&(_, cosine)| cosine >= LEAST_COSINE).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}
