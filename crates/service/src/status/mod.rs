//! The health of the sources, the accounts and the index, for `status` and the server alike.

pub mod gather;
pub mod rules;
