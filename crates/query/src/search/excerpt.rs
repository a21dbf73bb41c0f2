//! An excerpt of a text, with the matches of a query marked.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;
use tagcube_search::Query;

/// How many bytes of a long text are kept before its first match.
const BEFORE: usize = 60;
/// A passage is shortened by up to this many bytes, so that it ends with a whole word.
const LONGEST_WORD: usize = 30;

/// Pieces of text that alternate between not matching and matching. The first piece does not match, and may be empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Excerpt(Vec<String>);

impl Excerpt {
    /// A text longer than `most` bytes is truncated to that length around its first match.
    pub(crate) fn new(query: &Query, text: &str, most: usize) -> Self {
        let matches = query.matches_in(text);
        let first = matches.first().filter(|first| first.end > most).map_or(0, |first| first.start);
        let start = text.floor_char_boundary(first.saturating_sub(BEFORE));
        Self::of_range(text, start..text.floor_char_boundary(start + most), matches)
    }

    /// The part of a page, of about `most` bytes, that has the most of the query. `None` if nothing matches.
    pub(crate) fn passage(query: &Query, parts: &[String], most: usize) -> Option<Self> {
        let found = parts.iter().map(|text| (text, query.matches_in(text)));
        let scored = found
            .filter_map(|(text, matches)| Some((densest(text, &matches, most - BEFORE)?, text, matches)));
        let ((_, first), text, matches) = scored.rev().max_by_key(|((score, _), ..)| *score)?;
        let (is_gap, first) = (|c: char| c.is_whitespace() || "。、，".contains(c), &matches[first..]);
        let start = text.floor_char_boundary(first[0].start.saturating_sub(BEFORE));
        let before = &text[start..first[0].start];
        // Start with the paragraph if that is near, and otherwise with a whole word.
        let kept = before.rsplit_once('\n').or(before.split_once(is_gap).filter(|_| start > 0));
        let start = first[0].start - kept.map_or(before, |(_, kept)| kept).len();
        let mut end = text.floor_char_boundary(start + most).max(first[0].end);
        if end < text.len() {
            let tail = text.floor_char_boundary(end.saturating_sub(LONGEST_WORD)).max(first[0].end);
            end = text[tail..end].rfind(is_gap).map_or(end, |gap| tail + gap);
        }
        let shown = matches.iter().filter(|found| found.start >= start).cloned().collect();
        Some(Self::of_range(&text.replace('\n', " "), start..end, shown))
    }

    /// No match may start before the range.
    fn of_range(text: &str, Range { start: mut at, end }: Range<usize>, matches: Vec<Range<usize>>) -> Self {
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

    /// The text without its marks.
    pub fn text(&self) -> String {
        self.0.concat()
    }

    /// Each piece, and whether it matches.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().map(String::as_str).zip([false, true].into_iter().cycle())
    }
}

/// Finds the `width` bytes with the most different matches, and among those the one that has them closest together.
/// Returns its score and the position of its first match.
fn densest(text: &str, matches: &[Range<usize>], width: usize) -> Option<((usize, Reverse<usize>), usize)> {
    let words = Vec::from_iter(matches.iter().map(|found| text[found.clone()].to_lowercase()));
    let score = |first: usize| {
        let (start, mut seen, mut length, mut end) = (matches[first].start, HashSet::new(), 0, 0);
        for (found, word) in matches.iter().zip(&words).skip(first) {
            if found.start > start + width {
                break;
            } else if seen.insert(word) {
                // Longer words count for more, because they are rarer.
                (length, end) = (length + word.len(), found.end);
            }
        }
        (length, Reverse(end - start))
    };
    (0..matches.len()).rev().map(|first| (score(first), first)).max_by_key(|(score, _)| *score)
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

    #[test]
    fn a_passage_is_where_the_words_are_together() {
        let filler = "clay and water ".repeat(20);
        let page =
            [format!("The kiln. {filler}Wood. {filler}\nA wood kiln is slow.\n{filler}"), "Raku".into()];
        let passage =
            |typed| Excerpt::passage(&Query::parse(typed).unwrap(), &page, 90).map(|found| found.text());
        let expected =
            "…A wood kiln is slow. clay and water clay and water clay and water clay and water clay and…";
        assert_eq!(passage("kiln wood").unwrap(), expected);
        assert_eq!(passage("raku").unwrap(), "Raku");
        assert_eq!(passage("glaze"), None);
    }

    #[test]
    fn a_passage_of_text_without_spaces_keeps_its_match() {
        let page = [format!("{0}陶芸{0}", "あ".repeat(200))];
        let passage = Excerpt::passage(&Query::parse("陶芸").unwrap(), &page, 90).unwrap();
        assert_eq!(passage.0, [format!("…{}", "あ".repeat(20)), "陶芸".into(), "あ".repeat(8) + "…"]);
    }
}
