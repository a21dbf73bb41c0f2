//! Cutting text into the words that are looked up, the same way for a post and for a query.

use std::ops::Range;

use tagcube_posts::is_unspaced;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// In bytes. Words that differ only after this are ids.
const LONGEST_WORD: usize = 64;

/// Where the words of a text are. Each character of an unspaced script is one, and so is each emoji: looking for
/// them in a row finds any part of a sentence, with no dictionary. `c++` and `c#` keep their signs.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (skipped, first) =
            text[end..].char_indices().find(|&(_, c)| c.is_alphanumeric() || stands_alone(c))?;
        let (start, is_alone) = (end + skipped, stands_alone(first));
        let goes_on = |c: char| is_mark(c) || (!is_alone && c.is_alphanumeric() && !stands_alone(c));
        let rest = text[start + first.len_utf8()..].trim_start_matches(goes_on);
        let is_one_letter = first.is_ascii_alphabetic() && start + 1 + rest.len() == text.len();
        let after_sign = rest.strip_prefix("++").or(rest.strip_prefix('#').filter(|_| is_one_letter));
        end = text.len() - after_sign.filter(|_| first.is_ascii_alphabetic()).unwrap_or(rest).len();
        Some(start..end)
    })
}

fn stands_alone(c: char) -> bool {
    !c.is_ascii()
        && (is_unspaced(c)
            || matches!(c, '々' | '\u{ff66}'..='\u{ff9d}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
            || matches!(c, '\u{2600}'..='\u{27bf}' | '\u{2b50}' | '\u{1f300}'..='\u{1faff}'))
}

/// With the voicing marks of half-width kana, and the vowels and finals of Hangul as macOS takes it apart.
fn is_mark(c: char) -> bool {
    !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}'))
}

/// In lower case, with no accents, and with full-width and other variant forms made plain. The marks that make
/// another letter, as in kana and the scripts of India, stay.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Those of Latin, Greek and Cyrillic, the vowel points of Hebrew and Arabic, and variation selectors.
    let is_accent = |c: char| matches!(c, '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{64b}'..='\u{652}' | '\u{fe00}'..='\u{fe0f}');
    let mut plain = String::with_capacity(text.len());
    for letter in text.nfkd().flat_map(char::to_lowercase).filter(|&c| !is_accent(c)).nfc() {
        // Unicode does not take these apart.
        match letter {
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            letter => plain.push(letter),
        }
    }
    plain
}

/// One of the [`spans`] as it is looked up.
pub fn word(span: &str) -> String {
    let mut word = folded(span);
    word.truncate(word.floor_char_boundary(LONGEST_WORD));
    word
}

pub fn words(text: &str) -> impl Iterator<Item = String> {
    spans(text).map(|span| word(&text[span]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_in_any_script_and_spelling() {
        for (text, expected) in [
            ("Kilns, C++11 & F#: a+b page#top \"x", "kilns c++ 11 f# a b page top x"),
            ("Ｒｕｓｔで陶芸★", "rust で 陶 芸 ★"),
            ("Été Cafe\u{301} Straße ŁÓDŹ İzmir Ёж ΟΔΌΣ οδός", "ete cafe strasse lodz izmir еж οδοσ οδοσ"),
            ("ｶﾞか\u{3099}か मिट्टी", "ガ が か मिट्टी"),
        ] {
            assert_eq!(words(text).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
