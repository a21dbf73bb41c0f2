//! Stage 1: the few hundred links that are worth scoring, from two sources.

pub(super) mod by_content;
mod depth;
pub(super) mod shared;

pub(super) use self::depth::{Depth, START_LENGTH};
