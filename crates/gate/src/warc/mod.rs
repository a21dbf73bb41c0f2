//! Recordings in the WARC format (ISO 28500): writing, reading and replaying them.

mod read;
mod replay;
mod write;

use std::io;
use std::path::{Path, PathBuf};

pub use replay::Replay;
pub use write::Recorder;

/// A recording that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct WarcError {
    path: PathBuf,
    cause: io::Error,
}

/// Whether a recording holds `name` as a whole word, in an address or in a page.
pub fn mentions(recording: &Path, name: &str) -> Result<bool, WarcError> {
    let spellings = [name.to_owned(), crate::encode(name), quick_xml::escape::escape(name).into_owned()];
    let holds = |text: &str| spellings.iter().any(|word| holds_word(text, word));
    let mut is_found = false;
    read::responses(recording, |url, response| {
        is_found = is_found || holds(url.as_str()) || holds(&String::from_utf8_lossy(&response.body));
        Ok(())
    })?;
    Ok(is_found)
}

fn holds_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins))
}
