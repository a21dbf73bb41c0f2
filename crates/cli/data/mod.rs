//! The commands import, export, forget, backup and restore.

pub mod backup;
pub mod export;
pub mod forget;
pub mod import;
pub mod read;
