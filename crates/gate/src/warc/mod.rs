//! Recordings in the WARC format (ISO 28500): writing, reading and replaying them.

mod read;
pub mod replay;
pub mod write;

use std::path::Path;

use tagcube_datadir::StateError;

use crate::names::encode;

/// Whether a recording contains `name` as a whole word, in an address or in a page.
pub fn mentions(recording: &Path, name: &str) -> Result<bool, StateError> {
    let spellings = [name.to_owned(), encode(name), quick_xml::escape::escape(name).into_owned()];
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
