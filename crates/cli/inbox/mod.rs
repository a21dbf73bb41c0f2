//! A reader's daily commands: `today`, `open`, `save`, `dismiss`, `mute`, `interests` and `follow`.

pub mod check;
pub mod duplicates;
pub mod feedback;
pub mod follow;
pub mod interests;
mod numbers;
pub mod open;
pub mod save;
mod suggest_follows;
pub mod today;
