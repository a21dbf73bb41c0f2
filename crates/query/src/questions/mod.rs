//! One file for each question, with its request, its rows and the code that answers it. A request derives
//! `serde::Deserialize` for the server. If it is also a command, it derives `clap::Args`, and its doc comments are the
//! help.
#![allow(missing_docs, reason = "docs/api.md defines the parameters and fields")]

pub mod duplicates;
pub mod link;
pub mod link_report;
pub mod lists;
pub mod popular;
pub mod posts;
pub mod recent;
pub mod recommend;
pub mod search;
pub mod similar;
pub mod suggest;
pub mod tag;
pub mod untagged;
