//! The questions that the pages and the API both ask, with the limits that make them safe to offer to anyone.

pub mod leaders;
pub mod member;
pub mod ranking;
pub mod search;
pub mod visitor;
