//! Cutting text into words, in any script.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
pub(crate) use tagcube_posts::is_unspaced;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Only the start of a text is read: a title longer than this is a pasted page.
const MOST_CHARACTERS: usize = 300;

/// In bytes. A longer run of letters is an id.
const LONGEST_WORD: usize = 48;

/// They still count towards a score, where they tell languages and styles apart. But nothing is "about" them.
static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().collect());

/// Hiragana, and the commonest function words of Chinese.
fn is_particle(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{309f}')
        || (c > '\u{4d00}' && "的了是我你他她們们這这那個个與与也就都而於于嗎吗麼么讓让".contains(c))
}

pub(crate) fn start_of(text: &str) -> &str {
    match text.len() <= MOST_CHARACTERS {
        true => text,
        false => &text[..text.char_indices().nth(MOST_CHARACTERS).map_or(text.len(), |(at, _)| at)],
    }
}

/// The start of a text, in lower case and with full-width and other variant forms made plain.
pub(crate) fn folded(text: &str) -> Cow<'_, str> {
    let text = start_of(text);
    match text.is_ascii() {
        true if text.bytes().fold(false, |any, byte| any | byte.is_ascii_uppercase()) => {
            text.to_ascii_lowercase().into()
        }
        true => text.into(),
        false => text.nfkc().flat_map(char::to_lowercase).collect::<String>().into(),
    }
}

/// The words of a [`folded`] text. Unspaced text gives each pair of neighbouring characters, which needs no
/// dictionary. `c++` and `c#` keep their signs.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_letter = |c: char| c.is_alphanumeric() || is_combining_mark(c);
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = skip(rest, |byte| !byte.is_ascii_alphanumeric(), |c| !is_letter(c));
            let (here, mut chars) = (rest, rest.chars());
            let first = chars.next()?;
            if is_unspaced(first) {
                let second = chars.next().filter(|&c| is_unspaced(c));
                let length = first.len_utf8() + second.map_or(0, char::len_utf8);
                let goes_on = second.is_some() && chars.next().is_some_and(is_unspaced);
                rest = &here[if goes_on { first.len_utf8() } else { length }..];
                return Some(&here[..length]);
            }
            rest = skip(here, |byte| byte.is_ascii_alphanumeric(), |c| is_letter(c) && !is_unspaced(c));
            let letters = here.len() - rest.len();
            let sign = ["++", "#"].into_iter().find(|sign| letters == 1 && rest.starts_with(sign));
            if letters <= LONGEST_WORD {
                return Some(&here[..letters + sign.map_or(0, str::len)]);
            }
        }
    })
}

/// As `trim_start_matches`. The two tests agree on ASCII, which is most of all text and need not be decoded.
#[inline]
fn skip(text: &str, byte_matches: impl Fn(u8) -> bool, char_matches: impl Fn(char) -> bool) -> &str {
    match text.bytes().enumerate().find(|&(_, byte)| !(byte.is_ascii() && byte_matches(byte))) {
        Some((at, byte)) if byte.is_ascii() => &text[at..],
        Some((at, _)) => text[at..].trim_start_matches(char_matches),
        None => "",
    }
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
pub(crate) fn is_topical(word: &str) -> bool {
    let may_be_topical = match word.is_ascii() {
        true => word.len() > 1,
        false => {
            (word.chars().nth(1).is_some() || word.starts_with(is_unspaced)) && !word.contains(is_particle)
        }
    };
    may_be_topical && !is_number(word) && !STOP_WORDS.contains(word)
}

/// Without an English plural's `s`. In other languages that only joins a few more words.
pub(super) fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with(['s', 'u', 'i'])).unwrap_or(word)
}

/// A number for the script that a title is in. One letter of a rarer script decides, since titles in any
/// language borrow Latin names, and Japanese borrows Han. `None` without a letter.
pub(super) fn script(title: &str) -> Option<u8> {
    let rank = |c: char| match c {
        '\u{3041}'..='\u{30ff}' => 200,
        '\u{ac00}'..='\u{d7a3}' => 199,
        '\u{3400}'..='\u{9fff}' => 198,
        // From Cyrillic to Khmer, scripts start on multiples of 128. Greek is left out for its use in maths.
        '\u{400}'..='\u{17ff}' => (u32::from(c) >> 7) as u8,
        '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => 1,
        _ => 0,
    };
    match title.is_ascii() {
        true => title.bytes().any(|byte| byte.is_ascii_alphabetic()).then_some(0),
        false => title.chars().filter(|c| c.is_alphabetic()).map(rank).max(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> String {
        words(&folded(text)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn words_are_found_in_any_script() {
        assert_eq!(cut("Kilns, C++ & C#: Ｒｕｓｔ-2024 a+b"), "kilns c++ c# rust 2024 a b");
        assert_eq!(cut("Rustで陶芸の窯。釉"), "rust で陶 陶芸 芸の の窯 釉");
        assert_eq!(cut("Обжиг КЕРАМИКИ, Cafe\u{301}, मिट्टी"), "обжиг керамики café मिट्टी");
    }

    #[test]
    fn nothing_is_about_a_function_word_or_a_number() {
        let topical: Vec<&str> = words("the http 2024 x86 xidu3z a kiln の窯 陶芸 и und")
            .filter(|word| is_topical(word))
            .collect();
        assert_eq!(topical, ["x86", "kiln", "陶芸"]);
    }
}
