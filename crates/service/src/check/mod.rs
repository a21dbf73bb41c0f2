//! Reading the pages behind a person's bookmarks, and finding the links that have died.

pub mod finding;
pub mod job;
mod online;
mod pass;
mod plan;
mod reader;
mod risky;
mod rot;
mod substitutes;
