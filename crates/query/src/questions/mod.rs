//! One file for each question: its request, its rows, and how it is answered. A request derives
//! `serde::Deserialize` for the server and, if it is a command too, `clap::Args`, whose doc comments are its help.
#![allow(missing_docs, reason = "docs/api.md defines the parameters and fields")]

pub mod link;
pub mod lists;
pub mod posts;
pub mod recommend;
pub mod search;
pub mod similar;
pub mod suggest;
pub mod tag;
pub mod untagged;
