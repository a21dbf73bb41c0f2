//! Why a question has no answer.

use tagcube_recommender::Kind;
use tagcube_store::Lookup;

/// Any failure of this crate.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The question has no meaning, or is past a limit.
    #[error("{0}")]
    Invalid(String),
    /// A name fits nothing that this viewer may know of. The text says so to the operator.
    #[error("{1}")]
    Unknown(Unknown, String),
    /// A name fits several people. Only the operator is told, since some may not be public.
    #[error(transparent)]
    Ambiguous(Lookup),
    /// The question is about `me`, and the store has none of these accounts.
    #[error("the store has no account of yours (me = {0:?})")]
    NoMe(Vec<String>),
    /// Private posts are treated as public, and the viewer is not `me`.
    #[error("everyone's private posts are treated as public, so only `me` may ask")]
    OnlyForMe,
    /// The question is about the viewer's own inbox or feedback, and they have shown no key.
    #[error("that takes a key")]
    KeyNeeded,
    /// The store could not be opened for writing, or was held by another writer for too long.
    #[error(transparent)]
    Unwritable(tagcube_store::Error),
    /// The store or the index failed. The message may name files, and people who are not public.
    #[error(transparent)]
    Failed(tagcube_recommender::Error),
    /// The search index could not be written or read.
    #[error(transparent)]
    Search(tagcube_search::Error),
    /// The file of vectors could not be rewritten.
    #[error(transparent)]
    Vectors(#[from] tagcube_sentences::Error),
}

impl Error {
    /// Whether another writer held the store, so that trying again may succeed.
    pub fn is_store_busy(&self) -> bool {
        matches!(self, Self::Unwritable(tagcube_store::Error::Busy))
    }
}

/// A name that fits nothing.
#[derive(Debug)]
pub struct Unknown {
    /// What it should have named.
    pub kind: Kind,
    /// As it was typed.
    pub name: String,
    /// Public names like it, the likeliest first.
    pub nearest: Vec<String>,
}

impl From<tagcube_recommender::Error> for Error {
    fn from(error: tagcube_recommender::Error) -> Self {
        match error {
            tagcube_recommender::Error::Invalid(why) => Self::Invalid(why),
            error => Self::Failed(error),
        }
    }
}

impl From<tagcube_store::Error> for Error {
    fn from(error: tagcube_store::Error) -> Self {
        Self::Failed(error.into())
    }
}

impl From<tagcube_search::Error> for Error {
    fn from(error: tagcube_search::Error) -> Self {
        match error {
            tagcube_search::Error::TooLong(_) => Self::Invalid(error.to_string()),
            tagcube_search::Error::Store(error) => error.into(),
            error => Self::Search(error),
        }
    }
}

impl From<Lookup> for Error {
    fn from(error: Lookup) -> Self {
        match (error.to_string(), error) {
            (text, Lookup::Unknown { typed, nearest }) => {
                Self::Unknown(Unknown { kind: Kind::User, name: typed, nearest }, text)
            }
            (_, ambiguous) => Self::Ambiguous(ambiguous),
        }
    }
}
