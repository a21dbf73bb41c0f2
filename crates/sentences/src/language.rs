//! Tells whether a model can read a text, from its tokenizer alone.
//!
//! A model returns a vector for any text. But texts in a language that it does not know get nearly the same vector
//! whatever they are about, so ranking them by their words works better.

use std::collections::HashMap;

use tagcube_text::{Script, is_not_english, script_of};

/// A vocabulary covers a script if it has this many pieces of two or more letters in that script. English MiniLM has
/// single letters of many scripts, but few longer pieces outside Latin.
const MIN_LONG_PIECES: usize = 100;
/// A vocabulary also covers a script if it has this many pieces of any length, because Chinese is often split into
/// single characters. English MiniLM has 488 Chinese pieces, and multilingual MiniLM has 18,000.
const MIN_PIECES: usize = 1000;

/// The scripts that a vocabulary covers. `None` stands for those that the detector cannot name.
pub struct Coverage(Vec<Option<Script>>);

impl Coverage {
    pub fn of(pieces: impl Iterator<Item = String>) -> Self {
        let mut counts = HashMap::<_, (usize, usize)>::new();
        for piece in pieces {
            let mut letters = piece.chars().filter(|letter| letter.is_alphabetic());
            if let Some(first) = letters.next() {
                let (all, long) = counts.entry(script_of(first)).or_default();
                *all += 1;
                *long += usize::from(letters.next().is_some());
            }
        }
        // However small a vocabulary is, it covers its main script.
        let most = counts.values().map(|&(all, _)| all).max();
        counts
            .retain(|_, &mut (all, long)| long >= MIN_LONG_PIECES || all >= MIN_PIECES || Some(all) == most);
        Self(counts.into_keys().collect())
    }

    /// Whether the model can read `text`. `pieces` counts the tokens of a word, apart from the unknown token.
    pub fn reads(&self, text: &str, pieces: impl Fn(&str) -> usize) -> bool {
        let words = || text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
        // Count bytes, so that a Chinese character weighs as much as three Latin letters.
        let letters = words().flat_map(str::chars);
        let all: usize = letters.clone().map(char::len_utf8).sum();
        let uncovered: usize =
            letters.filter(|&letter| !self.0.contains(&script_of(letter))).map(char::len_utf8).sum();
        if 3 * uncovered > all || words().all(|word| pieces(word) == 0) {
            return false;
        }
        // A model that covers several scripts is multilingual, and also knows other languages in Latin letters.
        if self.0 != [Some(Script::Latin)] {
            return true;
        }
        // Require both signs. English names and jargon also split into many pieces, and the detector makes mistakes on
        // short texts.
        let split: Vec<usize> = words().filter(|word| pieces(word) > 1).map(str::len).collect();
        let is_fragmented = split.len() >= 2 && 2 * split.iter().sum::<usize>() >= all;
        !(is_fragmented && is_not_english(text))
    }
}

#[cfg(test)]
mod tests {
    use super::Coverage;

    /// Every pair of `letters`.
    fn pairs(letters: &str) -> impl Iterator<Item = String> {
        letters.chars().flat_map(|first| letters.chars().map(move |second| format!("{first}{second}")))
    }

    fn english() -> Coverage {
        Coverage::of(pairs("abcdefghijklmnop").chain("абвгдеж陶器の窯".chars().map(String::from)))
    }

    #[test]
    fn a_script_with_only_its_letters_in_the_vocabulary_is_not_read() {
        for (text, is_read) in [
            ("Обжиг керамики дома", false),
            ("Rustで陶器の窯を作る - Blog", false),
            ("The meaning of 窯 in pottery", true),
            ("2026 / 12", false),
            ("", false),
        ] {
            assert_eq!(english().reads(text, |_| 1), is_read, "{text}");
        }
    }

    #[test]
    fn another_language_is_refused_only_if_its_words_fall_apart() {
        let german = "Warum die Glasur nach dem Brennen nicht auf der Schale bleibt";
        assert!(!english().reads(german, |_| 2));
        assert!(english().reads(german, |_| 1));
        assert!(english().reads("Why the glaze will not stay on the bowl after firing", |_| 2));
    }

    #[test]
    fn a_multilingual_vocabulary_reads_its_scripts_and_no_others() {
        let coverage = Coverage::of(pairs("abcdefghijklmnop").chain(pairs("абвгдежзикл")));
        assert!(coverage.reads("Обжиг керамики дома", |_| 3));
        assert!(coverage.reads("Warum die Glasur nach dem Brennen nicht auf der Schale bleibt", |_| 2));
        assert!(!coverage.reads("陶器の窯", |_| 3));
    }
}
