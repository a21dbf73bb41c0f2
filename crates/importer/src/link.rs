//! Decides whether the text in a link field is a usable link.

use tagcube_posts::is_web_link;

/// Bookmarklets, and addresses that mean something only inside one browser.
const BROWSER_SCHEMES: [&str; 14] = [
    "javascript",
    "vbscript",
    "data",
    "blob",
    "place",
    "about",
    "view-source",
    "chrome",
    "edge",
    "brave",
    "opera",
    "vivaldi",
    "chrome-extension",
    "moz-extension",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// Empty, or meaningful only inside a browser.
    Unusable,
    /// It has a scheme, and means the same everywhere.
    Address,
    /// A data set's id, or a relative address: it means something only within its source.
    Plain,
}

impl LinkKind {
    pub fn of(link: &str) -> Self {
        if link.starts_with("https://") || link.starts_with("http://") {
            return Self::Address;
        }
        let length = link.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '-'));
        let (scheme, rest) = link.split_at(length.unwrap_or(link.len()));
        if !rest.starts_with(':') || !scheme.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return if link.is_empty() { Self::Unusable } else { Self::Plain };
        }
        // "Note: see below" is a sentence.
        let is_unusable =
            rest.starts_with(": ") || BROWSER_SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme));
        if is_unusable { Self::Unusable } else { Self::Address }
    }
}

/// Removes line breaks, as browsers do. Links copied from e-mail often have them.
pub fn tidy_link(link: impl Into<String>) -> String {
    let link = link.into();
    match memchr::memchr2(b'\n', b'\r', link.as_bytes()) {
        Some(_) => link.split(['\n', '\r']).map(str::trim_ascii).collect(),
        None => link,
    }
}

/// Whether this is a web address, with a scheme or starting with `www.`. A table that has one is not a data set of
/// plain ids.
pub fn is_typed_address(text: &str) -> bool {
    is_web_link(text) || text.starts_with("www.")
}

/// Tells addresses, `example.org/page` and `42` from `n/a`, `Total` and prose.
pub fn looks_like_link(text: &str) -> bool {
    let is_one_word = !text.contains(char::is_whitespace);
    text.contains("://") || (is_one_word && text.contains(|c: char| matches!(c, '.' | ':' | '0'..='9')))
}
