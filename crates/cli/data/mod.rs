//! The commands import, export and forget.

pub mod erase;
pub mod export;
pub mod forget;
pub mod import;
pub mod lock;
pub mod read;
pub mod removals;
mod summary;
