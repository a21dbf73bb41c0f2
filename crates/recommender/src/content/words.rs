//! Which words of a text ranking reads, and which of them can name a topic.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use tagcube_text::{fold, is_unspaced, lowercase, stem};
use twox_hash::XxHash3_64;

/// Only the start of a text is read: a title longer than this is a pasted page.
const MAX_CHARACTERS: usize = 300;

/// In bytes. A longer run of letters is an id.
const MAX_WORD_LENGTH: usize = 48;

/// Stop words still count towards a score, because they tell languages and styles apart, but they never name a topic.
static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().collect());

/// The hashes of words such as "project" and "David". Two titles can share one without being about the same thing.
static VAGUE_WORDS: LazyLock<HashSet<u32>> =
    LazyLock::new(|| include_str!("vague_words.txt").split_whitespace().map(word_hash).collect());

/// The same for all spellings of a word that search treats as equal.
pub(crate) fn word_hash(word: &str) -> u32 {
    XxHash3_64::oneshot_with_seed(0, stem(&fold(word)).as_bytes()) as u32
}

/// Whether the word with this hash is too vague to name an interest, or to be the reason for a link.
pub(super) fn is_vague(hash: u32) -> bool {
    VAGUE_WORDS.contains(&hash)
}

/// Hiragana, and the commonest function words of Chinese.
fn is_particle(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{309f}')
        || (c > '\u{4d00}' && "的了是我你他她們们這这那個个與与也就都而於于嗎吗麼么讓让".contains(c))
}

pub(crate) fn start_of(text: &str) -> &str {
    match text.len() <= MAX_CHARACTERS {
        true => text,
        false => &text[..text.char_indices().nth(MAX_CHARACTERS).map_or(text.len(), |(at, _)| at)],
    }
}

/// The start of a text in lower case. It keeps its accents, because reasons quote its words.
pub(crate) fn lowercase_start(text: &str) -> Cow<'_, str> {
    lowercase(start_of(text))
}

/// The words of a text, without very long ones.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    tagcube_text::words(text).filter(|word| word.len() <= MAX_WORD_LENGTH)
}

/// Whether a word is a date, a count or an id, and not a name such as `x86` or `w3c`.
pub(crate) fn is_number(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let turns = || {
        word.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
    };
    digits > 0 && (digits == word.len() || digits > 2 || (word.len() > 4 && turns() > 1))
}

/// Whether a link can be said to be about this word.
pub fn is_topical(word: &str) -> bool {
    let may_be_topical = match word.is_ascii() {
        true => word.len() > 1,
        false => {
            let is_long_enough = word.chars().nth(1).is_some() || word.starts_with(is_unspaced);
            is_long_enough && word.starts_with(char::is_alphanumeric) && !word.contains(is_particle)
        }
    };
    may_be_topical && !is_number(word) && !STOP_WORDS.contains(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_about_a_function_word_or_a_number() {
        let topical: Vec<&str> = words("the http 2024 x86 xidu3z a kiln の窯 陶芸 и und ❤\u{fe0f}")
            .filter(|word| is_topical(word))
            .collect();
        assert_eq!(topical, ["x86", "kiln", "陶芸"]);
    }
}
