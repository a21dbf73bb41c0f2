//! The commands that ask the cube: index, recommend, similar, suggest-tags and evaluate.

mod advice;
mod batches;
mod encoding;
pub mod evaluate;
mod feeds;
pub mod index;
mod listing;
mod lists;
pub mod recommend;
pub mod similar;
pub mod suggest;
mod untagged;

pub use advice::{example_user, first_recommendations};
pub use encoding::Encoded;
pub use feeds::prepare_folder;
pub use index::refresh_index;
pub use lists::Lists;
