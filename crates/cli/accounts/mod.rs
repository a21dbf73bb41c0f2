//! The operator's own bookmark managers: the commands `sync` and `save`.

mod config;
mod save;
mod sync;
mod syncing;

pub use config::all;
pub use save::Save;
pub use sync::Sync;
pub use syncing::{Syncing, beating, block_on};
