//! Making untrusted text safe to print on a terminal.

use std::borrow::Cow;

use tagcube_posts::{clipped, is_web_link};

/// In characters. A truncated link is useless, so this is above the length of any real link.
const LONGEST_LINK: usize = 2048;
const LONGEST_TEXT: usize = 500;
const LONGEST_MESSAGE_LINE: usize = 2 * LONGEST_LINK;

/// Control characters can send commands to a terminal, and direction overrides can disguise a link.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// Returns the text on one line, with unsafe characters replaced.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let shown = |c: char| match c {
        c if !is_unsafe(c) => c,
        c if c.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    Cow::Owned(text.chars().map(shown).collect())
}

/// Like [`printable`], and also limits the length. For names, titles and reasons in output meant for people.
pub fn shown(text: &str) -> String {
    printable(&clipped(text, if is_web_link(text) { LONGEST_LINK } else { LONGEST_TEXT })).into_owned()
}

/// Makes each line of a message [`printable`], and limits its length.
pub fn message_lines(text: &str) -> String {
    let line = |line| printable(&clipped(line, LONGEST_MESSAGE_LINE)).into_owned();
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Like [`printable`], but keeps line breaks.
pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_overrides_are_replaced() {
        assert_eq!(printable("a\x1b[2J\u{9b}b\r\n\u{202e}日本"), "a\u{fffd}[2J\u{fffd}b  \u{fffd}日本");
        assert_eq!(printable_lines("a\x07\nb"), "a\u{fffd}\nb");
    }
}
