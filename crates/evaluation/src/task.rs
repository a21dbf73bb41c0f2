//! What the tasks for links and for tags have in common.

use std::fmt::Display;

use tagcube_recommender::Error;

use crate::figures::Figures;

/// A set of cases from an experiment's test part, each with its right answers.
pub trait Task {
    /// The kind of ranker that this task measures.
    type Ranker: Display;

    /// The number of cases.
    fn cases(&self) -> usize;

    /// The ranker's figures at each depth in `ks`, and its remark if it has one. `done` is called once per case.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the cube is past this ranker's limit.
    fn measure(
        &self,
        ranker: &Self::Ranker,
        ks: &[usize],
        done: impl Fn() + Sync,
    ) -> Result<(Vec<Figures>, Option<String>), Error>;
}
