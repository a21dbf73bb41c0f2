//! What every stage of tagcube agrees on: the [`Post`] record, and the keys that decide when two links
//! or two tags are the same.

mod key;
mod post;
mod text;

pub use key::{host_of, is_web_link, link_key, tag_key};
pub use post::Post;
pub use text::{from_spreadsheet_cell, to_spreadsheet_cell};
