//! A reader's daily commands: `today`, `save`, `dismiss` and `mute`.

mod feedback;
mod save;
mod today;

pub use feedback::{Dismiss, Mute};
pub use save::Save;
pub use today::Today;
