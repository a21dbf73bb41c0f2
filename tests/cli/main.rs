//! The binary, end to end. One test program, since each would link the whole workspace again.
#![allow(clippy::unwrap_used)]

mod accounts;
mod backup;
mod check;
mod crawl;
mod data;
mod follow;
mod inbox;
mod layers;
mod manual;
mod page_text;
mod rank;
mod sandbox;
mod search;
mod start;
mod web;
