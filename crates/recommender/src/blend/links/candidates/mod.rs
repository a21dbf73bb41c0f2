//! Stage 1: the few hundred links that are worth scoring, from two sources.

pub(super) mod by_content;
pub(super) mod shared;
