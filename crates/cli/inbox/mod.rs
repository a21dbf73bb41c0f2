//! A reader's daily commands: `today`, `save`, `dismiss`, `mute` and `follow`.

pub mod feedback;
pub mod follow;
pub mod save;
pub mod today;
