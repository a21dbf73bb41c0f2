//! The commands that ask the cube: index, recommend, similar, suggest-tags and evaluate.

mod advice;
mod batches;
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
pub use feeds::prepare_folder;
pub use listing::story_line;
pub use lists::Lists;
