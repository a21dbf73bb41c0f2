//! The library through its public API, on made-up corpora.
#![allow(clippy::unwrap_used)]

mod blend;
mod content;
mod contract;
mod corpora;
mod daily;
mod definitions;
mod dense;
mod index;
mod prefixes;
mod spellings;
mod tags;
mod updates;
