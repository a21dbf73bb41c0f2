//! The commands start, autostart, serve, key and stats.

pub mod autostart;
pub mod key;
pub mod serve;
pub mod start;
pub mod stats;
