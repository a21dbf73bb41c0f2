//! The bookmark record.

/// One saved link, with every text as its owner wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Post {
    /// An absolute address, never normalised, or a data set's plain id.
    pub link: String,
    /// Empty when there is none.
    pub title: String,
    /// Empty when there is none.
    pub note: String,
    /// In the owner's order. A tag may hold spaces.
    pub tags: Vec<String>,
    /// The browser folders around the bookmark, outermost first.
    pub folder: Vec<String>,
    /// When it was saved, in Unix seconds.
    pub time: Option<i64>,
    /// Whether only its owner may see it.
    pub private: bool,
}
