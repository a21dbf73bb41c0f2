//! A reader's daily commands: `today`, `save`, `dismiss`, `mute`, `interests` and `follow`.

pub mod check;
pub mod duplicates;
pub mod feedback;
pub mod follow;
pub mod interests;
pub mod save;
mod suggest_follows;
pub mod today;
