//! The attributes of the root element, and the rules that the reader and the writer share.

use std::collections::BTreeSet;

/// The version of tagcube's extensions to the format. Raise it only when an older tagcube would misread a file.
pub const VERSION: u32 = 1;

/// The attributes of `<posts>`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct XmlHeader {
    /// The user who owns the posts.
    pub user: Option<String>,
    /// The user's permanent id, which survives a rename, if the site has one.
    pub id: Option<String>,
    /// The name of the source that the posts were read from.
    pub source: Option<String>,
    /// That source's kind, such as `hatena`.
    pub kind: Option<String>,
    /// When the posts were read, in Unix seconds.
    pub update: Option<i64>,
    /// Whether these are all of the user's posts. Only scraped profiles say.
    pub complete: Option<bool>,
    /// Whether the site no longer has the user.
    pub gone: bool,
    /// What the last scrape saw, if the site shows only a user's newest posts.
    pub window: Option<Window>,
}

/// The part of a history that a feed shows. Times are Unix seconds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// How many posts the feed showed.
    pub shown: usize,
    /// The time of the oldest post shown. The profile has every public post that was saved after it.
    pub since: Option<i64>,
    /// The times of posts that this scrape or an earlier one found to be hidden or deleted.
    pub withdrawn: BTreeSet<i64>,
}

/// Whether XML 1.0 forbids this character, even as a character reference.
pub fn is_forbidden(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}
