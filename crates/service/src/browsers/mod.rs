//! The browsers on this machine: finding their profiles, syncing their bookmarks, and opening a link.

pub mod account;
pub mod kinds;
pub mod open;
pub mod profiles;
pub mod sync;
