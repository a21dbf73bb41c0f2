//! Size limits for the parts of a record. A part over its limit is dropped or truncated, and the rest of the record is
//! kept.

use tagcube_posts::Record;

use crate::error::Problem;

/// The most tags that one record may have.
pub const MAX_TAGS: usize = 10_000;

/// The longest tag, or name of a user, source or folder, in bytes. Sites allow at most 255 characters.
pub const MAX_NAME_LENGTH: usize = 1 << 10;

/// People paste whole paragraphs into titles. A note is bounded only by its record.
const MAX_TITLE_LENGTH: usize = 16 << 10;

/// Servers refuse much shorter links, but drawing tools store a whole document in the fragment.
const MAX_LINK_LENGTH: usize = 64 << 10;

/// The longest table row, including unused columns such as an icon. A row must fit in memory to be split into cells.
pub const MAX_ROW_LENGTH: usize = 64 << 20;

pub const MAX_FOLDER_DEPTH: usize = 100;

/// Every bookmark stores a copy of its folder's path, so a long path would cost memory for each of them.
const MAX_FOLDER_PATH_LENGTH: usize = 4 << 10;

/// Refuses folders that are nested too deeply.
pub fn check_nesting(depth: usize, line: u64) -> Result<(), Problem> {
    if depth > MAX_FOLDER_DEPTH {
        return Err(Problem::at(line, format!("folders nest past the limit of {MAX_FOLDER_DEPTH} levels")));
    }
    Ok(())
}

/// Truncates a folder path, given outermost folder first, to the limits.
pub fn folder_path<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut length = 0;
    let names = names.into_iter().map(|name| &name[..name.floor_char_boundary(MAX_NAME_LENGTH)]);
    let fitting = names.filter(|name| !name.trim().is_empty()).take(MAX_FOLDER_DEPTH).take_while(|name| {
        length += name.len();
        length <= MAX_FOLDER_PATH_LENGTH
    });
    fitting.map(str::to_owned).collect()
}

/// Whether the link and the owner are within their limits. They cannot be truncated, because they would then identify
/// something else.
pub fn is_usable(Record { source, user, post, .. }: &Record) -> bool {
    post.link.len() <= MAX_LINK_LENGTH && source.iter().chain(user).all(|name| name.len() <= MAX_NAME_LENGTH)
}

/// Drops tags and truncates the title to fit the limits. Returns whether anything changed.
pub fn shorten(Record { post, .. }: &mut Record) -> bool {
    let before = (post.tags.len(), post.title.len());
    post.tags.retain(|tag| tag.len() <= MAX_NAME_LENGTH);
    post.tags.truncate(MAX_TAGS);
    post.title.truncate(post.title.floor_char_boundary(MAX_TITLE_LENGTH));
    before != (post.tags.len(), post.title.len())
}

/// Whether `odd` malformed records out of `all` are few enough to be accidents. More than that mean that the file is
/// broken or was misread.
pub fn is_rare(odd: usize, all: usize) -> bool {
    odd * 10 <= all || (odd == 1 && all >= 3)
}
