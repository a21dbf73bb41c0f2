//! The index: a cube with what was learned from it, in memory or mapped from a file.

mod contents;
mod file;
mod open;
mod sketch;

pub use self::contents::Index;
pub use self::open::{Freshness, IndexStatus, Step};
