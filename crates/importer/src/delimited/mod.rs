//! Parses delimited text: tables of posts, and the files that name a data set's ids.

pub mod layout;
pub mod quotes;
pub mod rows;
