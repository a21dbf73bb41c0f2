//! The options for reading files.

use tagcube_posts::{DateOrder, Encoding};

use crate::columns::Columns;
use crate::tags::Separator;

/// Who may see the posts of an imported file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// A collection is public, and one person's export is private.
    #[default]
    ByKindOfFile,
    /// All posts are public but those that the file marks as private.
    Public,
    /// The file is the user's own, so it is private even if it looks like a collection.
    Own,
    /// Every post is marked as private, which also hides what other origins have published of it.
    Private,
}

/// Overrides for what cannot be detected from a file. The defaults suit every well-formed export.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Which column is which, where the header does not say.
    pub columns: Columns,
    /// The encoding, whatever the file declares.
    pub encoding: Option<&'static Encoding>,
    /// The order of dates such as 03/04/2006.
    pub date_order: Option<DateOrder>,
    /// What separates tags in a table, JSON or HTML.
    pub tag_separator: Option<Separator>,
    /// Which posts are public.
    pub visibility: Visibility,
    /// Whether the records are test data, to be compared with a store instead of imported. A table of one user then
    /// counts as part of a collection: a number identifies the user, and posts are private only if they are flagged.
    pub is_test_data: bool,
    /// The source of every record, whatever the file says.
    pub source: Option<String>,
    /// A cap on decompressed bytes, besides the usual limits.
    pub max_bytes: Option<u64>,
}
