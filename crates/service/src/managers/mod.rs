//! The jobs that talk to the operator's own bookmark managers: sync and save.

pub mod save;
pub mod sync;
pub mod token;
pub mod watch;
