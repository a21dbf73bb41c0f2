//! One person against the crowd, in the space of a sentence model. There are three scores, which fail differently.
//!
//! The discriminant is a ridge regression that tells the person's titles from the crowd's, so it finds what is broadly
//! their kind of reading. Closeness to the few nearest posts finds each separate interest, however small. On
//! validation data the two did as well as a kernel ridge regression, at a small part of its cost. The third is the cosine
//! with the mean of the latest few dozen posts, which follows what the person is working on now.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, MatRef, Par, Side};
use itertools::izip;
use rayon::prelude::*;

use super::history::OwnPost;
use super::sentences::{Embedding, Sentences, TITLES_AT_ONCE, add_second_moment, columns, dot, weighted_sum};

const RIDGE: f32 = 0.01;
/// Closeness is the mean cosine with this many of the nearest posts.
const NEAREST_POSTS: usize = 3;
/// These bring each score to a standard deviation of about 1, so that one prior suits the weights of all features.
const DISCRIMINANT_SCALE: f32 = 5.0;
const CLOSENESS_SCALE: f32 = 10.0;
/// With fewer candidates than this, they are compared with the newest links and not with one another.
const ENOUGH_TITLES: usize = 200;

/// How a title compares in meaning with a person's posts. Each score is 0 for an average candidate.
#[derive(Clone, Copy, Default)]
pub(crate) struct MeaningFit {
    pub discriminant: f32,
    pub closeness: f32,
    pub lately: f32,
}

pub(super) struct Meaning {
    /// The vectors of the posts that the model can read, one in each column, and their weights, which add up to 1.
    posts: Mat<f32>,
    weights: Vec<f32>,
    /// The mean of those vectors under the weights for "lately".
    lately: Vec<f32>,
    /// Scales the scores down if the model can read under half of the person's titles, so that they are not judged
    /// by a few.
    pub trust: f32,
}

impl Meaning {
    /// `history` is the posts that were given to the model. `None` if it can read none of them.
    pub fn new(history: &[OwnPost]) -> Option<Self> {
        let (vectors, mut weights): (Vec<&Embedding>, Vec<f32>) =
            history.iter().filter_map(|post| Some((post.vector.as_ref()?, post.weights[0]))).unzip();
        let readable: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= readable);
        let trust = (2.0 * readable / history.iter().map(|post| post.weights[0]).sum::<f32>()).min(1.0);
        let lately =
            weighted_sum(history.iter().filter_map(|post| Some((post.vector.as_ref()?, post.weights[1]))));
        (readable > 0.0).then(|| Self { posts: columns(&vectors), weights, lately, trust })
    }

    /// The fit of each title that has a vector.
    pub fn fits(&self, sentences: &Sentences, titles: &[Option<Embedding>]) -> Vec<Option<MeaningFit>> {
        let mut compared: Vec<&Embedding> = titles.iter().flatten().collect();
        let asked = compared.len();
        if asked == 0 {
            return vec![None; titles.len()];
        } else if asked < ENOUGH_TITLES {
            compared.extend(sentences.newest.iter().flatten().take(ENOUGH_TITLES));
        }
        let each = (compared.len() as f32).recip();
        let direction =
            self.direction(sentences, &weighted_sum(compared.iter().map(|&vector| (vector, each))));
        let discriminants = Vec::from_iter(compared.iter().map(|vector| dot(vector, &direction)));
        let closenesses = self.closenesses(&compared);
        let cosines_lately = Vec::from_iter(compared.iter().map(|vector| dot(vector, &self.lately)));
        let [discriminants, closenesses, cosines_lately] =
            [discriminants, closenesses, cosines_lately].map(centred);
        // The length of a mean depends on how alike its posts are, so this score has no fixed scale.
        let lately_scale = (each * dot(&cosines_lately, &cosines_lately)).sqrt().max(1e-6).recip();
        let mut fits = (0..asked).map(|at| MeaningFit {
            discriminant: self.trust * DISCRIMINANT_SCALE * discriminants[at],
            closeness: self.trust * CLOSENESS_SCALE * closenesses[at],
            lately: self.trust * lately_scale * cosines_lately[at],
        });
        titles.iter().map(|title| title.as_ref().and_then(|_| fits.next())).collect()
    }

    /// The weights of the ridge regression, in which the person's posts and the crowd each weigh 1 in all.
    fn direction(&self, sentences: &Sentences, usual: &[f32]) -> Vec<f32> {
        let mut moments =
            sentences.crowd_moment().cloned().unwrap_or_else(|| Mat::zeros(usual.len(), usual.len()));
        add_second_moment(&mut moments, self.posts.clone(), self.weights.iter().copied());
        (0..usual.len()).for_each(|at| moments[(at, at)] += RIDGE);
        let own = |at: usize| {
            self.posts.row(at).iter().zip(&self.weights).map(|(x, weight)| x * weight).sum::<f32>()
        };
        let difference = Mat::from_fn(usual.len(), 1, |at, _| own(at) - usual[at]);
        let solved = moments
            .llt(Side::Lower)
            .map_or_else(|_| difference.clone(), |factors| factors.solve(&difference));
        solved.col(0).iter().copied().collect()
    }

    fn closenesses(&self, titles: &[&Embedding]) -> Vec<f32> {
        titles
            .par_chunks(TITLES_AT_ONCE)
            .flat_map_iter(|titles| self.closenesses_of(columns(titles).as_ref()))
            .collect()
    }

    fn closenesses_of(&self, titles: MatRef<f32>) -> Vec<f32> {
        let mut cosines = Mat::zeros(self.posts.ncols(), titles.ncols());
        matmul(&mut cosines, Accum::Replace, self.posts.transpose(), titles, 1.0, Par::Seq);
        let nearest = NEAREST_POSTS.min(self.posts.ncols());
        let closeness = |title: usize| {
            let mut highest = [f32::MIN; NEAREST_POSTS];
            for &cosine in cosines.col_as_slice(title) {
                if cosine > highest[NEAREST_POSTS - 1] {
                    highest[NEAREST_POSTS - 1] = cosine;
                    highest.sort_unstable_by(|a, b| b.total_cmp(a));
                }
            }
            highest[..nearest].iter().sum::<f32>() / nearest as f32
        };
        (0..titles.ncols()).map(closeness).collect()
    }
}

fn centred(scores: Vec<f32>) -> Vec<f32> {
    let mean = scores.iter().sum::<f32>() / scores.len() as f32;
    scores.into_iter().map(|score| score - mean).collect()
}

/// Fills in the fits of titles that the model cannot read, by a linear regression on their fit by words. If they got
/// the crowd's mean instead, every good English title would overtake them.
pub(crate) fn imputed(by_words: &[f32], fits: &[Option<MeaningFit>]) -> Vec<MeaningFit> {
    let one = |score: fn(MeaningFit) -> f32| {
        imputed_scores(by_words, &Vec::from_iter(fits.iter().map(|fit| fit.map(score))))
    };
    let scores = izip!(one(|fit| fit.discriminant), one(|fit| fit.closeness), one(|fit| fit.lately));
    scores.map(|(discriminant, closeness, lately)| MeaningFit { discriminant, closeness, lately }).collect()
}

fn imputed_scores(by_words: &[f32], scores: &[Option<f32>]) -> Vec<f32> {
    let known = || by_words.iter().zip(scores).filter_map(|(&fit, &score)| Some((fit, score?)));
    let mean = |of: &dyn Fn((f32, f32)) -> f32| known().map(of).sum::<f32>() / known().count().max(1) as f32;
    let (usual_fit, usual_score) = (mean(&|(fit, _)| fit), mean(&|(_, score)| score));
    let covariance = mean(&|(fit, score)| (fit - usual_fit) * (score - usual_score));
    // The slope is never negative, so that unreadable titles keep their order by words.
    let slope = (covariance / mean(&|(fit, _)| (fit - usual_fit).powi(2)).max(1e-6)).max(0.0);
    let highest = known().map(|(_, score)| score).fold(0.0, f32::max);
    let expected = |fit: f32| (usual_score + slope * (fit - usual_fit)).min(highest);
    by_words.iter().zip(scores).map(|(&fit, score)| score.unwrap_or_else(|| expected(fit))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unreadable_title_gets_the_score_of_readable_ones_that_fit_as_well() {
        let scores = [Some(-1.0), Some(1.0), Some(3.0), None, None];
        assert_eq!(imputed_scores(&[0.0, 4.0, 8.0, 6.0, 99.0], &scores), [-1.0, 1.0, 3.0, 2.0, 3.0]);
        assert_eq!(imputed_scores(&[1.0, 2.0], &[None, None]), [0.0, 0.0]);
    }
}
