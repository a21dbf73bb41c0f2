//! What can go wrong.

use std::path::PathBuf;

/// Any failure of this crate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The store could not be read.
    #[error(transparent)]
    Store(#[from] tagcube_store::Error),
    /// The index could not be written.
    #[error("cannot write the index in {}", .folder.display())]
    Index {
        /// The index's folder.
        folder: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A name fits nothing.
    #[error("unknown {what} `{name}`{}", suggestion(.nearest))]
    Unknown {
        /// What it should have named, such as "tag" or "ranker".
        what: &'static str,
        /// The name as given.
        name: String,
        /// Known names like it, the likeliest first.
        nearest: Vec<String>,
    },
    /// A ranker, kernel or split is asked for in a way that has no meaning.
    #[error("{0}")]
    Invalid(String),
    /// The job is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// A step of an evaluation left nothing to measure.
    #[error("nothing to evaluate: {0}")]
    NothingToEvaluate(Emptied),
}

/// The step after which nothing was left to evaluate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Emptied {
    /// There was nothing to begin with.
    #[error("the corpus has no public post")]
    Corpus,
    /// The selection by activity.
    #[error("the selection of what is active both before and after {0} left no post")]
    Active(String),
    /// The core selection.
    #[error("the selection of a core of {0} left no post")]
    Core(usize),
    /// The split.
    #[error("the split {0} left no post to train on")]
    Training(String),
    /// The split, or the test file.
    #[error("the split {0} left no post to test on")]
    Test(String),
    /// Matching the two parts' users.
    #[error("no user has posts in both the training part and the test part")]
    Users,
    /// Matching the two parts' links.
    #[error("no user's test links include one that only others have in the training part")]
    Targets,
    /// Looking for links that are new to the store.
    #[error("no user with a training post has a test link that is new to the training part")]
    NewLinks,
    /// Another step, within the training part.
    #[error("in the validation split of the training part, {0}")]
    Validation(Box<Emptied>),
    /// Looking for tags to predict.
    #[error("no test post has a tag")]
    Tags,
}

fn suggestion(nearest: &[String]) -> String {
    if nearest.is_empty() { String::new() } else { format!("; the nearest: {}", nearest.join(", ")) }
}

impl Error {
    /// The same, said of a validation split.
    pub fn in_validation(self) -> Self {
        match self {
            Self::NothingToEvaluate(step) => Self::NothingToEvaluate(Emptied::Validation(step.into())),
            other => other,
        }
    }

    /// [`Error::Unknown`], with the few of `known` that are most like `name`; or all, if they are few and
    /// none is like it.
    pub(crate) fn unknown<'a>(
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        const FEW: usize = 15;
        const LONGEST: usize = 300;
        let mut nearest = tagcube_posts::nearest_names(name, known.clone());
        if nearest.is_empty() && known.clone().nth(FEW).is_none() {
            nearest.extend(known.map(str::to_owned));
        }
        // Nobody will type one that is longer, and it would bury the message.
        nearest.retain(|name| name.len() <= LONGEST);
        Self::Unknown { what, name: name.to_owned(), nearest }
    }
}
