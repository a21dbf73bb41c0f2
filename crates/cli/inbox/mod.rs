//! A reader's daily commands: `today`, `save`, `dismiss` and `mute`.

pub mod feedback;
pub mod save;
pub mod today;
