//! Scores from a sentence model: how close a title is in meaning to a person's titles, compared with other titles.

use std::sync::Arc;

use super::history::OwnPost;
use super::title::sentence_of;
use crate::cube::{Cube, LinkId};

/// How many of the latest posts are used. A visitor's titles must be encoded while they wait.
const POSTS_READ: usize = 300;
/// A post counts as the mean of its weights over all time and lately.
const LATELY_SHARE: f32 = 0.5;
/// The crowd's mean is shrunk towards 0 as if by this many extra titles, because the mean of a few titles is not
/// typical.
const PRIOR_TITLES: f32 = 10.0;
const ENOUGH_TITLES: usize = 200;

/// Turns texts into vectors whose cosine tells how alike they are in meaning.
pub trait SentenceModel: Send + Sync {
    /// A non-zero vector for each text, or `None` for a text that the model cannot read. Unless `keep` is set,
    /// nothing about the texts may be stored.
    fn vectors(&self, texts: &[String], keep: bool) -> Vec<Option<Vec<f32>>>;
}

/// A title's vector, centred on the crowd's mean and scaled to length 1.
pub(super) type Embedding = Vec<f32>;

pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions, which one sum in a fixed order forbids.
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    a.iter().zip(b).for_each(|(a, b)| sums = std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

fn unit(mut vector: Vec<f32>) -> Option<Embedding> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal().then_some(vector)
}

fn weighted_sum<'a>(vectors: impl Iterator<Item = (&'a Embedding, f32)>) -> Vec<f32> {
    vectors.fold(Vec::new(), |mut sum, (vector, weight)| {
        sum.resize(vector.len(), 0.0);
        sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
        sum
    })
}

/// A model, with the vectors of the newest links, which stand for the crowd.
pub(super) struct Sentences {
    model: Arc<dyn SentenceModel>,
    mean: Vec<f32>,
    pub newest: Vec<Option<Embedding>>,
}

impl Sentences {
    pub fn new(model: Arc<dyn SentenceModel>, cube: &Cube, newest: &[LinkId]) -> Self {
        let uncentred = Self { model, mean: Vec::new(), newest: Vec::new() };
        let newest = uncentred.of_links(cube, newest);
        let each = (newest.iter().flatten().count() as f32 + PRIOR_TITLES).recip();
        let sentences =
            Self { mean: weighted_sum(newest.iter().flatten().map(|vector| (vector, each))), ..uncentred };
        Self { newest: newest.into_iter().map(|vector| sentences.centred(vector?)).collect(), ..sentences }
    }

    fn centred(&self, mut vector: Embedding) -> Option<Embedding> {
        vector.iter_mut().zip(&self.mean).for_each(|(value, mean)| *value -= mean);
        unit(vector)
    }

    fn of_texts(&self, texts: &[String], keep: bool) -> Vec<Option<Embedding>> {
        let vectors = if texts.is_empty() { Vec::new() } else { self.model.vectors(texts, keep) };
        vectors.into_iter().map(|vector| self.centred(unit(vector?)?)).collect()
    }

    pub fn of_links(&self, cube: &Cube, links: &[LinkId]) -> Vec<Option<Embedding>> {
        self.of_texts(
            &links.iter().map(|&link| sentence_of(cube.name(link), cube.title(link))).collect::<Vec<_>>(),
            true,
        )
    }
}

/// The vectors of a person's titles.
pub(super) struct Meaning {
    /// The vectors of the first posts of the history.
    posts: Vec<Option<Embedding>>,
    /// Their weighted mean.
    centre: Vec<f32>,
    /// Scales the scores down if the model can read under half of the person's titles, so that they are not judged
    /// by a few.
    trust: f32,
}

impl Meaning {
    pub fn new(sentences: &Sentences, history: &[OwnPost], keep: bool) -> Self {
        let history = &history[..history.len().min(POSTS_READ)];
        let sentence = |OwnPost { text, .. }: &OwnPost| match text.link {
            "" => text.tags.join(" ").replace('_', " "),
            link => sentence_of(link, text.title),
        };
        let posts = sentences.of_texts(&history.iter().map(sentence).collect::<Vec<_>>(), keep);
        let weight = |post: &OwnPost| (1.0 - LATELY_SHARE) * post.weights[0] + LATELY_SHARE * post.weights[1];
        let weighed =
            || posts.iter().zip(history).filter_map(|(vector, post)| Some((vector.as_ref()?, weight(post))));
        let readable: f32 = weighed().map(|(_, weight)| weight).sum();
        let centre = weighted_sum(weighed().map(|(vector, weight)| (vector, weight / readable)));
        let trust = (2.0 * readable / history.iter().map(weight).sum::<f32>()).min(1.0);
        Self { posts, centre, trust }
    }

    /// Each title's standard score along the direction from the background's mean to the person's mean. The
    /// background is `titles` itself, or the newest links if `titles` is too short.
    pub fn scores(&self, sentences: &Sentences, titles: &[Option<&Embedding>]) -> Vec<Option<f32>> {
        let mut others: Vec<&Embedding> = titles.iter().copied().flatten().collect();
        if others.len() < ENOUGH_TITLES {
            others = sentences.newest.iter().flatten().collect();
        }
        let each = (others.len() as f32).recip();
        let mean = weighted_sum(others.iter().map(|&vector| (vector, each)));
        let direction: Vec<f32> = self.centre.iter().zip(&mean).map(|(own, usual)| own - usual).collect();
        let usual = dot(&mean, &direction);
        let along = |vector: &Embedding| dot(vector, &direction) - usual;
        let deviation = (each * others.iter().map(|vector| along(vector).powi(2)).sum::<f32>()).sqrt();
        let score = |vector: &Embedding| self.trust * along(vector) / deviation;
        titles.iter().map(|title| title.filter(|_| deviation.is_normal()).map(score)).collect()
    }

    /// A link's cosine with each of the first posts of the history.
    pub fn cosines<'a>(&'a self, vector: &'a Embedding) -> impl Iterator<Item = f32> {
        self.posts.iter().map(|post| post.as_ref().map_or(0.0, |post| dot(post, vector)))
    }
}

/// Estimates the scores of titles that the model cannot read, by a linear regression on their fit by words. If they
/// got the crowd's mean instead, every good English title would overtake them.
pub(crate) fn imputed(by_words: &[f32], scores: &[Option<f32>]) -> Vec<f32> {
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
        assert_eq!(imputed(&[0.0, 4.0, 8.0, 6.0, 99.0], &scores), [-1.0, 1.0, 3.0, 2.0, 3.0]);
        assert_eq!(imputed(&[1.0, 2.0], &[None, None]), [0.0, 0.0]);
    }
}
