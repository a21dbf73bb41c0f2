//! The errors of this crate.

use tagcube_recommender::Kind;
use tagcube_store::Lookup;

/// Any failure of this crate.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is malformed or exceeds a limit.
    #[error("{0}")]
    Invalid(String),
    /// A name matches nothing that the viewer may see. The string is the message for the command line.
    #[error("{1}")]
    Unknown(Unknown, String),
    /// A name matches several people. Only the operator gets this error, because some of them may be private.
    #[error(transparent)]
    Ambiguous(Lookup),
    /// The request is about `me`, but the store has none of the accounts that the config lists for `me`.
    #[error("the store has no account of yours (me = {0:?})")]
    NoMe(Vec<String>),
    /// Private posts are treated as public, and the viewer is not `me`.
    #[error("everyone's private posts are treated as public, so only `me` has access")]
    OnlyForMe,
    /// The request is about the viewer's own inbox or feedback, but the viewer gave no valid key.
    #[error("this request needs a key")]
    KeyNeeded,
    /// The store could not be opened for writing, or another writer kept it locked for too long.
    #[error(transparent)]
    Unwritable(tagcube_store::Error),
    /// Reading the store or the index failed. The message may contain file names and the names of private users.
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
    /// Whether another writer had locked the store, in which case a retry may succeed.
    pub fn is_store_busy(&self) -> bool {
        matches!(self, Self::Unwritable(tagcube_store::Error::Busy))
    }
}

/// A name that was not found.
#[derive(Debug)]
pub struct Unknown {
    /// Whether a user, a link or a tag was expected.
    pub kind: Kind,
    /// The name as it was typed.
    pub name: String,
    /// Similar public names, the closest first.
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
