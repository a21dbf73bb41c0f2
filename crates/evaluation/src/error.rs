//! Why an experiment could not be set up.

/// An error in setting up an experiment.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The posts could not be read, or the design is invalid.
    #[error(transparent)]
    Recommender(#[from] tagcube_recommender::Error),
    /// A step of the experiment left nothing to measure.
    #[error("nothing to evaluate: {0}")]
    NothingToEvaluate(EmptyStep),
}

/// The step of an experiment that left nothing to evaluate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EmptyStep {
    /// The corpus was empty.
    #[error("the corpus has no public post")]
    Corpus,
    /// The selection by activity.
    #[error("the selection of what is active both before and after {0} left no post")]
    Active(String),
    /// The core selection.
    #[error("the selection of a core of {0} left no post")]
    Core(usize),
    /// The split left the training part empty.
    #[error("the split {0} left no post to train on")]
    Training(String),
    /// The split or the test file left the test part empty.
    #[error("the split {0} left no post to test on")]
    Test(String),
    /// The two parts have no user in common.
    #[error("no user has posts in both the training part and the test part")]
    Users,
    /// No test link can be found in the training part.
    #[error("no user's test links include one that only others have in the training part")]
    Targets,
    /// No test link is new to the training part.
    #[error("no user with a training post has a test link that is new to the training part")]
    NewLinks,
    /// One of the other steps failed in the validation split.
    #[error("in the validation split of the training part, {0}")]
    Validation(Box<EmptyStep>),
    /// There are no tags to predict.
    #[error("no test post has a tag")]
    Tags,
}

impl Error {
    /// Marks the error as one of the validation split.
    pub fn in_validation(self) -> Self {
        match self {
            Self::NothingToEvaluate(step) => Self::NothingToEvaluate(EmptyStep::Validation(step.into())),
            other => other,
        }
    }
}
