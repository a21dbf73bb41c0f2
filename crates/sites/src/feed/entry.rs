//! A feed and its entries as they are written, in any format.

use crate::feed::text::Text;

/// A parsed feed, before its entries become posts.
pub struct Channel {
    pub title: String,
    pub home: Option<String>,
    pub entries: Vec<Entry>,
}

/// All addresses in it are absolute.
#[derive(Default)]
pub struct Entry {
    /// The entry's links, starting with the one most likely to be its subject.
    pub links: Vec<String>,
    /// The entry's id, if that is the address of its page.
    pub permalink: Option<String>,
    /// The attached file, such as a podcast's episode.
    pub enclosure: Option<String>,
    /// The page with the entry's comments.
    pub comments_page: Option<String>,
    pub comment_count: Option<i64>,
    pub title: String,
    /// The summary, or else the content.
    pub text: Text,
    pub tags: Vec<String>,
    pub time: Option<i64>,
}

impl Entry {
    pub fn has_link(&self) -> bool {
        !self.links.is_empty() || self.permalink.is_some() || self.enclosure.is_some()
    }
}
