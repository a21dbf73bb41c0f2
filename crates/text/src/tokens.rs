//! Splitting text into tokens and words, in any script and without a dictionary.
//!
//! Unicode's own word boundaries (UAX #29) do not suit titles and addresses: they drop the signs of `c++`, and make one
//! word of `wood_kiln.html`.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::script::is_unspaced;

/// The byte range of each token. A token is a run of letters and digits, one character of an unspaced script, or one
/// emoji, together with any combining marks. `c++` and `c#` keep their signs.
#[inline]
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(next_token(text, 0), |last| next_token(text, last.end))
}

/// The [`tokens`] as a bag of words needs them. One character of an unspaced script says little, so a run of them
/// gives each pair of neighbours instead.
#[inline]
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_run = |token: &Range<usize>| text[token.start..].starts_with(is_unspaced);
    let (mut tokens, mut last_pair_end) = (tokens(text).peekable(), 0);
    std::iter::from_fn(move || {
        loop {
            let token = tokens.next()?;
            if let Some(next) =
                tokens.peek().filter(|next| next.start == token.end && is_in_run(&token) && is_in_run(next))
            {
                last_pair_end = next.end;
                return Some(&text[token.start..next.end]);
            } else if token.end != last_pair_end {
                return Some(&text[token]);
            }
        }
    })
}

fn next_token(text: &str, from: usize) -> Option<Range<usize>> {
    let rest = skip(
        &text[from..],
        |byte| !byte.is_ascii_alphanumeric(),
        |c| !c.is_alphanumeric() && !stands_alone(c),
    );
    let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
    let rest = &rest[first.len_utf8()..];
    let rest = match stands_alone(first) {
        true => rest.trim_start_matches(is_mark),
        false => skip(
            rest,
            |byte| byte.is_ascii_alphanumeric(),
            |c| is_mark(c) || (c.is_alphanumeric() && !stands_alone(c)),
        ),
    };
    let end = text.len() - rest.len();
    let sign_length = match rest.as_bytes() {
        [b'+', b'+', ..] if first.is_ascii_alphabetic() => 2,
        [b'#', ..] if first.is_ascii_alphabetic() && end == start + 1 => 1,
        _ => 0,
    };
    Some(start..end + sign_length)
}

/// `trim_start_matches`, with a fast path for ASCII. The two predicates must agree on ASCII characters.
#[inline]
fn skip(text: &str, byte_matches: impl Fn(u8) -> bool, char_matches: impl Fn(char) -> bool) -> &str {
    match text.bytes().enumerate().find(|&(_, byte)| !(byte.is_ascii() && byte_matches(byte))) {
        Some((at, byte)) if byte.is_ascii() => &text[at..],
        Some((at, _)) => text[at..].trim_start_matches(char_matches),
        None => "",
    }
}

/// Whether a character is a token by itself. The ranges are those of emoji.
fn stands_alone(c: char) -> bool {
    is_unspaced(c) || matches!(c, '\u{2600}'..='\u{27bf}' | '\u{2b50}' | '\u{1f300}'..='\u{1faff}')
}

/// Includes the voicing marks of half-width kana, and the vowels and finals of decomposed Hangul, which macOS writes.
fn is_mark(c: char) -> bool {
    !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_found_in_any_script() {
        for (text, expected) in [
            ("Kilns, C++11 & F#: a+b page#top \"x", "Kilns C++ 11 F# a b page top x"),
            ("Ｒｕｓｔで陶芸★", "Ｒｕｓｔ で 陶 芸 ★"),
            ("Обжиг: Cafe\u{301}-2024", "Обжиг Cafe\u{301} 2024"),
            ("ｶﾞか\u{3099}か मिट्टी", "ｶﾞ か\u{3099} か मिट्टी"),
            (" - ", ""),
        ] {
            assert_eq!(tokens(text).map(|token| &text[token]).collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn unspaced_text_gives_pairs_of_characters() {
        let found: Vec<&str> = words("Rustで陶芸の窯。釉 c#").collect();
        assert_eq!(found, ["Rust", "で陶", "陶芸", "芸の", "の窯", "釉", "c#"]);
    }
}
