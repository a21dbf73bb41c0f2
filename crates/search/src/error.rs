//! The errors of searching and indexing.

/// Any failure of this crate.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The query has more words than the limit.
    #[error("a search takes at most {0} words, where each character of Chinese or Japanese counts as one")]
    TooLong(usize),
    /// The posts could not be read.
    #[error(transparent)]
    Store(#[from] tagcube_store::Error),
    /// The index could not be written or read.
    #[error("the search index failed: {0}")]
    Index(#[from] tantivy::TantivyError),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Index(error.into())
    }
}
