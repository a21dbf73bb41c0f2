//! Finding the cube's tags in titles, folder names and addresses.

use std::ops::Range;

use tagcube_text::{fold, is_unspaced, lowercase, tokens};

use crate::content::words::{is_topical, start_of};
use crate::cube::{Cube, Kind, TagId};
use crate::sparse::distinct;

const LINES_READ: usize = 20;

/// The most tokens in a tag that is looked for in unspaced text, or in a name with dots.
const MAX_RUN_LENGTH: usize = 8;

/// The tags that a text mentions, ascending: as a line, a word, or two words joined in the usual ways.
pub(super) fn tags_in(cube: &Cube, text: &str) -> Vec<TagId> {
    // A store of stories alone has no tags to find, and splitting a long history into phrases takes a while.
    if cube.len(Kind::Tag) == 0 {
        return Vec::new();
    }
    let mut tags = Vec::new();
    phrases(text, |phrase| {
        let lower = lowercase(phrase);
        // Someone has `the` and `http` as tags, but a text that has those words does not mean them. The two
        // languages are the only topics of one letter.
        if is_topical(&lower) || ["C", "R"].contains(&phrase) {
            let without_accents = || (!lower.is_ascii()).then(|| cube.tag(&fold(&lower)))?;
            tags.extend(cube.tag(phrase).or_else(|| cube.tag(&lower)).or_else(without_accents));
        }
    });
    distinct(tags)
}

/// Calls `each` with every piece of a text that could be a tag: lines, words, and joined pairs of words.
pub(crate) fn phrases(text: &str, mut each: impl FnMut(&str)) {
    for line in text.lines().filter(|line| !line.is_empty()).take(LINES_READ).map(start_of) {
        each(line);
        let is_in_unspaced = |token: &Range<usize>| line[token.start..].starts_with(is_unspaced);
        // A run is a stretch of unspaced text, or a name with dots such as `node.js`.
        let is_same_run = |a: &Range<usize>, b: &Range<usize>| {
            is_in_unspaced(a) == is_in_unspaced(b)
                && &line[a.end..b.start] == if is_in_unspaced(a) { "" } else { "." }
        };
        let mut words = Vec::new();
        for run in Vec::from_iter(tokens(line)).chunk_by(is_same_run) {
            for (at, first) in run.iter().enumerate() {
                run[at..].iter().take(MAX_RUN_LENGTH).for_each(|last| each(&line[first.start..last.end]));
            }
            words.extend((!is_in_unspaced(&run[0])).then(|| &line[run[0].start..run[run.len() - 1].end]));
        }
        for pair in words.windows(2) {
            ["_", "", "-"].into_iter().for_each(|joint| each(&pair.join(joint)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_words_pairs_and_unspaced_text() {
        let mut found = Vec::new();
        phrases("Machine learning in C++, web2.0.\nRustで料理する", |phrase| {
            found.push(phrase.to_owned())
        });
        for phrase in ["Machine_learning", "Machinelearning", "C++", "web2.0", "Rust", "料理"] {
            assert!(found.iter().any(|found| found == phrase), "{phrase}");
        }
        assert!(!found.iter().any(|found| found.starts_with("web2.0_")), "pairs stop at a line's end");
    }
}
