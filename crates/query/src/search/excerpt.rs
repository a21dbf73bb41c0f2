//! An excerpt of a text, with the matches of a query marked.

use serde::Serialize;
use tagcube_search::Query;

/// How many bytes of a long text are kept before its first match.
const BEFORE: usize = 60;

/// Pieces of text that alternate between not matching and matching. The first piece does not match, and may be empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Excerpt(Vec<String>);

impl Excerpt {
    /// A text longer than `most` bytes is truncated to that length around its first match.
    pub(crate) fn new(query: &Query, text: &str, most: usize) -> Self {
        let matches = query.matches_in(text);
        let first = matches.first().filter(|first| first.end > most).map_or(0, |first| first.start);
        let mut at = text.floor_char_boundary(first.saturating_sub(BEFORE));
        let end = text.floor_char_boundary(at + most);
        let (is_cut_at_start, mut pieces) = (at > 0, Vec::new());
        for found in matches.into_iter().take_while(|found| found.start < end) {
            pieces.extend([&text[at..found.start], &text[found.start..found.end.min(end)]].map(String::from));
            at = found.end.min(end);
        }
        pieces.push([&text[at..end], if end < text.len() { "…" } else { "" }].concat());
        pieces[0].insert_str(0, if is_cut_at_start { "…" } else { "" });
        Self(pieces)
    }

    /// Whether any part of the text matches.
    pub fn has_match(&self) -> bool {
        self.0.len() > 1
    }

    /// Each piece, and whether it matches.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().map(String::as_str).zip([false, true].into_iter().cycle())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_around_its_first_match() {
        let pieces = |text: &str| Excerpt::new(&Query::parse("kiln").unwrap(), text, 70).0;
        assert_eq!(pieces("Kiln, a kiln"), ["", "Kiln", ", a ", "kiln", ""]);
        let long = format!("{} kiln é kiln", "é".repeat(100));
        assert_eq!(pieces(&long), [&format!("…{} ", "é".repeat(30)), "kiln", " é ", "k", "…"]);
        assert_eq!(pieces(&"é".repeat(100)), ["é".repeat(35) + "…"]);
    }
}
