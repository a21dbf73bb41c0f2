//! Finding the cube's tags in titles, folder names and addresses.

use crate::content::words::{is_topical, is_unspaced, start_of};
use crate::cube::{Cube, TagId};

const LINES_READ: usize = 20;

/// The longest tag looked for inside text that has no spaces.
const LONGEST_UNSPACED: usize = 8;

/// The tags that a text mentions, ascending: as a line, a word, or two words joined in the usual ways.
pub(super) fn tags_in(cube: &Cube, text: &str) -> Vec<TagId> {
    let mut tags = Vec::new();
    phrases(text, |phrase| {
        let lower = phrase.to_lowercase();
        // Someone has `the` and `http` as tags, but a text that has those words does not mean them. The two
        // languages are the only topics of one letter.
        if is_topical(&lower) || ["C", "R"].contains(&phrase) {
            tags.extend(cube.tag(phrase).or_else(|| cube.tag(&lower)));
        }
    });
    tags.sort_unstable();
    tags.dedup();
    tags
}

/// All that a tag could be spelled as in a text.
pub(crate) fn phrases(text: &str, mut each: impl FnMut(&str)) {
    for line in text.lines().filter(|line| !line.is_empty()).take(LINES_READ).map(start_of) {
        each(line);
        let words = line.split(|c: char| is_unspaced(c) || !(c.is_alphanumeric() || "+#.".contains(c)));
        let words: Vec<&str> = words
            .map(|word| word.trim_matches('.').trim_start_matches('#'))
            .filter(|word| !word.is_empty())
            .collect();
        for word in &words {
            each(word);
            if word.contains('.') {
                word.split('.').for_each(&mut each);
            }
        }
        for pair in words.windows(2) {
            ["_", "", "-"].into_iter().for_each(|joint| each(&pair.join(joint)));
        }
        for run in line.split(|c| !is_unspaced(c)).filter(|run| !run.is_empty()) {
            let starts: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
            for (first, &start) in starts.iter().enumerate() {
                starts[first..]
                    .iter()
                    .take(LONGEST_UNSPACED + 1)
                    .skip(1)
                    .for_each(|&end| each(&run[start..end]));
            }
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
