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
    /// A name is not known.
    #[error("unknown {what} `{name}`{}", suggestion(.nearest))]
    Unknown {
        /// The kind of name, such as "tag" or "ranker".
        what: &'static str,
        /// The name as given.
        name: String,
        /// Known names like it, the likeliest first.
        nearest: Vec<String>,
    },
    /// The settings of a ranker, kernel or split are invalid.
    #[error("{0}")]
    Invalid(String),
    /// The job is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
}

fn suggestion(nearest: &[String]) -> String {
    if nearest.is_empty() { String::new() } else { format!("; the nearest: {}", nearest.join(", ")) }
}

impl Error {
    /// An [`Error::Unknown`] that suggests the known names most like `name`. If none is similar and there are only
    /// a few, it lists them all.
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
        // A longer name is no use as a suggestion, and would bury the message.
        nearest.retain(|name| name.len() <= LONGEST);
        Self::Unknown { what, name: name.to_owned(), nearest }
    }
}
