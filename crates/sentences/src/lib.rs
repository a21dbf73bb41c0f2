//! Sentence vectors for titles, computed on this machine.
//!
//! - `hub` and `download` find a model in the Hugging Face cache, or fetch it there.
//! - `folder` reads what a model's files say about it, without loading it.
//! - `encoder` runs it on the texts that `language` finds it can read.
//! - `cache` keeps the results, so that a title is encoded once.
//! - [`Sentences`] joins them.

mod cache;
mod download;
mod encoder;
mod error;
mod folder;
mod hub;
mod language;
mod sentences;
mod vector;

pub use cache::{count, retain};
pub use download::Download;
pub use error::Error;
pub use hub::Hub;
pub use sentences::Sentences;
pub use vector::Vector;
