//! Builds the paths of pages, relative to the base address. They contain names, because ids change with every index.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tagcube_posts::is_web_link;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');

/// Maximum length of an address in bytes. Web servers commonly refuse a longer request line.
const LONGEST: usize = 8000;

/// Returns the address, or `None` if it is too long for a server to accept.
pub fn usable(address: String) -> Option<String> {
    (address.len() <= LONGEST).then_some(address)
}

/// Returns a bookmark's address if it is safe to use as a link: http(s), and not too long.
pub fn external(link: &str) -> Option<String> {
    (is_web_link(link) && link.len() <= LONGEST).then(|| link.to_owned())
}

/// The path of a named page, such as `/tag/rust`. A name that has slashes or only dots goes in the query, because
/// browsers resolve `..` in a path and proxies decode slashes.
pub fn named(page: &str, name: &str) -> String {
    if name.contains(['/', '\\']) || name.trim_matches('.').is_empty() {
        with(format!("/{page}"), "name", name)
    } else {
        format!("/{page}/{}", utf8_percent_encode(name, ESCAPED))
    }
}

pub fn user(name: &str) -> String {
    named("user", name)
}

pub fn link(name: &str) -> String {
    named("link", name)
}

pub fn tag(name: &str) -> String {
    named("tag", name)
}

/// The page of recommendations for someone who likes `tags`, which are separated by commas.
pub fn for_tags(tags: &str) -> String {
    with("/recommend", "tags", tags)
}

/// Appends a query parameter to an address, unless its value is empty.
pub fn with(address: impl AsRef<str>, key: &str, value: &str) -> String {
    match address.as_ref() {
        address if value.is_empty() => address.into(),
        address => {
            let separator = if address.contains('?') { '&' } else { '?' };
            let [key, value] = [key, value].map(|text| utf8_percent_encode(text, ESCAPED));
            format!("{address}{separator}{key}={value}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_stays_one_name() {
        let expected = ["/tag/c%2B%2B", "/tag/a%3Fb%23c", "/tag?name=..", "/tag?name=tcp%2Fip"];
        assert_eq!(["c++", "a?b#c", "..", "tcp/ip"].map(tag), expected);
        assert_eq!(with(tag("."), "for", "a&b"), "/tag?name=.&for=a%26b");
    }
}
