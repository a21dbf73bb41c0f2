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
/// The vectors of this many titles stay in the processor's cache.
pub(super) const TITLES_AT_ONCE: usize = 256;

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
    scale_to_unit(&mut vector).then(|| vector.into())
}

/// Returns false for a vector without a direction.
fn scale_to_unit(vector: &mut [f32]) -> bool {
    let length = dot(vector, vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal()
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

/// Adds the weighted sum of the outer products of the columns with themselves to the lower triangle of `moment`.
pub(super) fn add_second_moment(
    moment: &mut Mat<f32>,
    mut columns: Mat<f32>,
    weights: impl Iterator<Item = f32>,
) {
    for (at, root) in (0..columns.ncols()).zip(weights.map(f32::sqrt)) {
        columns.col_as_slice_mut(at).iter_mut().for_each(|value| *value *= root);
    }
    let (left, right) = (columns.as_ref(), columns.transpose());
    matmul(moment, TriangularLower, Accum::Add, left, Rectangular, right, Rectangular, 1.0, Par::Seq);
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
        let newest = unit_vectors(&*model, &sentences_of(cube, newest), true);
        let each = (newest.iter().flatten().count() as f32 + PRIOR_TITLES).recip();
        let mean = weighted_sum(newest.iter().flatten().map(|vector| (vector, each)));
        Self { newest: centred(newest, &mean), model, mean, crowd_moment: OnceLock::new() }
    }

    /// The mean outer product of the newest links' vectors, in the lower triangle. `None` if the model can read none of them.
    pub fn crowd_moment(&self) -> Option<&Mat<f32>> {
        let moment = || {
            let vectors = Vec::from_iter(self.newest.iter().flatten());
            let (dimensions, each) = (vectors.first()?.len(), (vectors.len() as f32).recip());
            let mut moment = Mat::zeros(dimensions, dimensions);
            for some in vectors.chunks(TITLES_AT_ONCE) {
                add_second_moment(&mut moment, columns(some), std::iter::repeat(each));
            }
            Some(moment)
        };
        self.crowd_moment.get_or_init(moment).as_ref()
    }

    pub fn of_texts(&self, texts: &[String], keep: bool) -> Vec<Option<Embedding>> {
        centred(unit_vectors(&*self.model, texts, keep), &self.mean)
    }

    pub fn of_links(&self, cube: &Cube, links: &[LinkId]) -> Vec<Option<Embedding>> {
        self.of_texts(&sentences_of(cube, links), true)
    }
}

fn sentences_of(cube: &Cube, links: &[LinkId]) -> Vec<String> {
    links.iter().map(|&link| sentence_of(cube.name(link), cube.title(link))).collect()
}

fn unit_vectors(model: &dyn SentenceModel, texts: &[String], keep: bool) -> Vec<Option<Embedding>> {
    let vectors = if texts.is_empty() { Vec::new() } else { model.vectors(texts, keep) };
    vectors.into_iter().map(|vector| unit(vector?)).collect()
}

/// The vectors are changed in place, because clearing fresh memory for copies takes longer than the arithmetic.
fn centred(vectors: Vec<Option<Embedding>>, mean: &[f32]) -> Vec<Option<Embedding>> {
    let centred = |mut vector: Embedding| {
        let values = Arc::make_mut(&mut vector);
        values.iter_mut().zip(mean).for_each(|(value, mean)| *value -= mean);
        scale_to_unit(values).then_some(vector)
    };
    vectors.into_iter().map(|vector| centred(vector?)).collect()
}
