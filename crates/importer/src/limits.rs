//! How large the parts of a record may be. What is past a limit is left out, and the rest of the record stays.

use tagcube_posts::Record;

use crate::error::Problem;

/// The most tags that one record may have.
pub const TAG_COUNT: usize = 10_000;

/// In bytes, of a tag and of the name of a user, source or folder. Sites allow at most 255 characters.
const NAME: usize = 1 << 10;

/// People paste whole paragraphs into titles. A note is bounded only by its record.
const TITLE: usize = 16 << 10;

/// Servers refuse far shorter ones, but drawing tools keep a whole document in the fragment.
const LINK: usize = 64 << 10;

/// A table's row with the columns that are not used, such as an icon. It must be in memory whole to be split into cells.
pub const WHOLE_ROW: usize = 64 << 20;

pub const FOLDER_DEPTH: usize = 100;

/// Every bookmark carries its folder's path, so a long one would multiply.
const FOLDER_PATH: usize = 4 << 10;

/// Refuses folders that are nested beyond all use.
pub fn check_nesting(depth: usize, line: u64) -> Result<(), Problem> {
    if depth > FOLDER_DEPTH {
        return Err(Problem::at(line, format!("folders nest past the limit of {FOLDER_DEPTH} levels")));
    }
    Ok(())
}

/// As much of a path, outermost folder first, as a post may carry.
pub fn folder_path<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut length = 0;
    let names = names.into_iter().map(|name| &name[..name.floor_char_boundary(NAME)]);
    let fitting = names.filter(|name| !name.trim().is_empty()).take(FOLDER_DEPTH).take_while(|name| {
        length += name.len();
        length <= FOLDER_PATH
    });
    fitting.map(str::to_owned).collect()
}

/// Whether its link and its owner fit. To cut those would make them someone else's.
pub fn is_usable(Record { source, user, post, .. }: &Record) -> bool {
    post.link.len() <= LINK && source.iter().chain(user).all(|name| name.len() <= NAME)
}

/// Drops tags and cuts the title, and says whether it had to.
pub fn shorten(Record { post, .. }: &mut Record) -> bool {
    let before = (post.tags.len(), post.title.len());
    post.tags.retain(|tag| tag.len() <= NAME);
    post.tags.truncate(TAG_COUNT);
    post.title.truncate(post.title.floor_char_boundary(TITLE));
    before != (post.tags.len(), post.title.len())
}

/// Whether so many odd records are accidents. If there are more, the file is broken or misunderstood.
pub fn is_rare(odd: usize, all: usize) -> bool {
    odd * 10 <= all || (odd == 1 && all >= 3)
}
