//! Finds the address in text that someone copied out of a sentence in order to look it up.

use crate::key::is_web_link;

const OPENING: [char; 11] = ['(', '[', '<', '"', '\'', '`', '“', '‘', '«', '（', '「'];
const CLOSING: [char; 20] =
    [')', ']', '>', '"', '\'', '`', '”', '’', '»', '）', '」', '.', ',', ';', ':', '!', '?', '…', '。', '、'];
/// The most characters that are taken off the end.
const MOST_CLOSING: usize = 5;

/// Whether the text is an http or https address, perhaps in brackets or quotes, or as a Markdown link.
pub fn is_pasted_web_link(text: &str) -> bool {
    is_web_link(without_opening(text))
}

/// The web addresses that the text may mean, the most literal first. There can be several, because a final bracket or
/// full stop may belong to the address, as in `Apple_Inc.`. The scheme may be left out if the host has a dot.
pub fn pasted_addresses(text: &str) -> Vec<String> {
    let shortened = std::iter::successors(Some(without_opening(text)), |text| text.strip_suffix(CLOSING));
    let has_domain =
        |text: &str| text.split('/').next().is_some_and(|host| host.trim_matches(CLOSING).contains('.'));
    let with_scheme = |text: &str| match is_web_link(text) {
        true => Some(text.to_owned()),
        false => has_domain(text).then(|| format!("http://{text}")),
    };
    shortened.take(1 + MOST_CLOSING).filter_map(with_scheme).collect()
}

fn without_opening(text: &str) -> &str {
    let text = text.trim();
    let markdown_target = text.split_once("](").filter(|_| !is_web_link(text)).map(|(_, target)| target);
    markdown_target.unwrap_or(text).trim_start_matches(OPENING)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_is_taken_off_one_character_at_a_time() {
        for (text, expected) in [
            (" <http://a.example/x> ", &["http://a.example/x>", "http://a.example/x"][..]),
            ("[A](http://a.example/x)", &["http://a.example/x)", "http://a.example/x"]),
            (
                "a.example/x_(y).",
                &["http://a.example/x_(y).", "http://a.example/x_(y)", "http://a.example/x_(y"],
            ),
            ("kiln.", &[]),
            ("", &[]),
        ] {
            assert_eq!(pasted_addresses(text), expected, "{text}");
        }
    }
}
