//! Following feeds: adding and removing follows, and visiting the feeds.

pub mod manage;
mod outcome;
pub mod refresh;
pub mod suggest;
pub mod wanted;
