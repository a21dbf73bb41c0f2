//! A person's daily links. Each day's list is drawn once and stored, and is filtered by the current index and feedback
//! whenever it is read.

mod draw;
mod entries;
mod open;
mod reasons;

pub use entries::InboxEntry;
pub use open::Inbox;

/// The default length of a daily list.
pub const DAILY_LINKS: usize = 10;
