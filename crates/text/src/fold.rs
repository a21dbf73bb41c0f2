//! Removing the differences between spellings of a word: case, variant forms and accents.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_canonical;

/// The text in lower case, with full-width and other variant forms replaced by the usual ones (NFKC).
/// Accents stay, so the result can be shown to a reader.
pub fn lowercase(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        text.into()
    } else if text.is_ascii() {
        text.to_ascii_lowercase().into()
    } else {
        text.nfkc().flat_map(char::to_lowercase).collect::<String>().into()
    }
}

/// The form in which words are compared: [`lowercase`], and without accents. A mark stays where it makes a different
/// letter, as in kana, Cyrillic, Thai and the scripts of India.
pub fn fold(text: &str) -> Cow<'_, str> {
    let lower = lowercase(text);
    if lower.is_ascii() {
        return lower;
    }
    let mut folded = String::with_capacity(lower.len());
    let mut push = |letter| match letter {
        // Unicode has no decomposition for these letters.
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' | 'ð' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        // Combining accents, the optional vowel points of Hebrew and Arabic, and variation selectors.
        '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{64b}'..='\u{652}' | '\u{fe00}'..='\u{fe0f}' => {}
        _ => folded.push(letter),
    };
    for letter in lower.chars() {
        match letter {
            // Latin and Greek, and the one Russian letter whose dots are usually left out.
            '\u{c0}'..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' | 'ё' => decompose_canonical(letter, &mut push),
            _ => push(letter),
        }
    }
    folded.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_variant_forms_are_folded() {
        assert_eq!(fold("Été Cafe\u{301} Straße ŁÓDŹ İzmir Ｒｕｓｔ"), "ete cafe strasse lodz izmir rust");
        assert_eq!(fold("Ёж за\u{301}мок ΟΔΌΣ οδός كَتَبَ"), "еж замок οδοσ οδοσ كتب");
        assert_eq!(lowercase("CAFE\u{301}"), "café");
    }

    #[test]
    fn marks_that_make_another_letter_stay() {
        for text in ["が", "мой", "їжак", "मिट्टी", "ไม้", "한글"] {
            assert_eq!(fold(text), text);
            assert_eq!(fold(&text.nfd().collect::<String>()), text);
        }
        assert_eq!(fold("ｶﾞ"), "ガ");
    }
}
