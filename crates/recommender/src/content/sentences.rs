//! The vectors that a sentence model gives for titles, centred on the crowd's mean.

use std::sync::{Arc, OnceLock};

use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::triangular::matmul;
use faer::{Accum, Mat, Par};

use super::title::sentence_of;
use crate::cube::{Cube, LinkId};

/// The crowd's mean is shrunk towards 0 as if by this many extra titles, because the mean of a few titles is not
/// typical.
const PRIOR_TITLES: f32 = 10.0;

/// Turns texts into vectors whose cosine tells how alike they are in meaning.
pub trait SentenceModel: Send + Sync {
    /// A non-zero vector for each text, or `None` for a text that the model cannot read. Unless `keep` is set,
    /// nothing about the texts may be stored.
    fn vectors(&self, texts: &[String], keep: bool) -> Vec<Option<Vec<f32>>>;
}

/// A title's vector, centred on the crowd's mean and scaled to length 1.
pub(super) type Embedding = Arc<[f32]>;

pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions, which one sum in a fixed order forbids.
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    a.iter().zip(b).for_each(|(a, b)| sums = std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

pub(super) fn unit(mut vector: Vec<f32>) -> Option<Embedding> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal().then(|| vector.into())
}

pub(super) fn weighted_sum<'a>(vectors: impl Iterator<Item = (&'a Embedding, f32)>) -> Vec<f32> {
    vectors.fold(Vec::new(), |mut sum, (vector, weight)| {
        sum.resize(vector.len(), 0.0);
        sum.iter_mut().zip(vector.iter()).for_each(|(sum, value)| *sum += weight * value);
        sum
    })
}

/// A matrix with one vector in each column. There must be at least one.
pub(super) fn columns(vectors: &[&Embedding]) -> Mat<f32> {
    let mut matrix = Mat::zeros(vectors[0].len(), vectors.len());
    vectors.iter().enumerate().for_each(|(at, vector)| matrix.col_as_slice_mut(at).copy_from_slice(vector));
    matrix
}

/// The weighted sum of the outer products of the columns with themselves. Only its lower triangle is filled.
pub(super) fn second_moment(mut columns: Mat<f32>, weights: &[f32]) -> Mat<f32> {
    for (at, root) in weights.iter().map(|weight| weight.sqrt()).enumerate() {
        columns.col_as_slice_mut(at).iter_mut().for_each(|value| *value *= root);
    }
    let mut moment = Mat::zeros(columns.nrows(), columns.nrows());
    let (left, right) = (columns.as_ref(), columns.transpose());
    matmul(
        &mut moment,
        TriangularLower,
        Accum::Replace,
        left,
        Rectangular,
        right,
        Rectangular,
        1.0,
        Par::Seq,
    );
    moment
}

/// A model, with the vectors of the newest links, which stand for the crowd.
pub(super) struct Sentences {
    model: Arc<dyn SentenceModel>,
    mean: Vec<f32>,
    pub newest: Vec<Option<Embedding>>,
    crowd_moment: OnceLock<Option<Mat<f32>>>,
}

impl Sentences {
    pub fn new(model: Arc<dyn SentenceModel>, cube: &Cube, newest: &[LinkId]) -> Self {
        let uncentred = Self { model, mean: Vec::new(), newest: Vec::new(), crowd_moment: OnceLock::new() };
        let newest = uncentred.of_links(cube, newest);
        let each = (newest.iter().flatten().count() as f32 + PRIOR_TITLES).recip();
        let sentences =
            Self { mean: weighted_sum(newest.iter().flatten().map(|vector| (vector, each))), ..uncentred };
        Self { newest: newest.into_iter().map(|vector| sentences.centred(&vector?)).collect(), ..sentences }
    }

    fn centred(&self, vector: &[f32]) -> Option<Embedding> {
        let mut vector = vector.to_vec();
        vector.iter_mut().zip(&self.mean).for_each(|(value, mean)| *value -= mean);
        unit(vector)
    }

    /// The [`second_moment`] of the newest links' vectors. `None` if the model can read none of them.
    pub fn crowd_moment(&self) -> Option<&Mat<f32>> {
        let moment = || {
            let vectors = Vec::from_iter(self.newest.iter().flatten());
            let weights = vec![(vectors.len() as f32).recip(); vectors.len()];
            (!vectors.is_empty()).then(|| second_moment(columns(&vectors), &weights))
        };
        self.crowd_moment.get_or_init(moment).as_ref()
    }

    pub fn of_texts(&self, texts: &[String], keep: bool) -> Vec<Option<Embedding>> {
        let vectors = if texts.is_empty() { Vec::new() } else { self.model.vectors(texts, keep) };
        vectors.into_iter().map(|vector| self.centred(&unit(vector?)?)).collect()
    }

    pub fn of_links(&self, cube: &Cube, links: &[LinkId]) -> Vec<Option<Embedding>> {
        self.of_texts(
            &links.iter().map(|&link| sentence_of(cube.name(link), cube.title(link))).collect::<Vec<_>>(),
            true,
        )
    }
}
