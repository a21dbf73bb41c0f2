//! The backup and restore jobs.

mod archive;
pub mod restore;
mod write;
