//! The binary, end to end. One test program, since each would link the whole workspace again.
#![allow(clippy::unwrap_used)]

mod crawl;
mod data;
mod manual;
mod rank;
mod sandbox;
mod web;
