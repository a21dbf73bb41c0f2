//! How the sources, the accounts and the index are doing, for `status` and the server alike.

mod command;
mod overview;
mod verdict;

pub use command::Status;
pub use overview::Overview;
