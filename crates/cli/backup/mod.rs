//! The commands `backup` and `restore`.

mod archive;
mod restore;
mod write;

pub use restore::Restore;
pub use write::Backup;
