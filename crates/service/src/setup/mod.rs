//! The set-up job, which writes a first config.

pub mod like;
pub mod write;
