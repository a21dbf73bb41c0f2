//! Encodes untrusted names for use in file names and addresses.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// Everything but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const MAX_STEM_LENGTH: usize = 60;

/// Percent-encodes text for use as one path segment or one query value.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Decodes the percent-encoding in a part of an address.
pub fn decode(part: &str) -> String {
    percent_decode_str(part).decode_utf8_lossy().into_owned()
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, bytes.as_ref());
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A file name, without extension, that is valid on every system. Different names give different stems, even on a
/// case-insensitive file system. A plain lower-case name is kept; any other is simplified and gets a hash
/// appended.
pub fn file_stem(name: &str) -> String {
    let simplify = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c.to_ascii_lowercase() } else { '_' };
    let simple: String = name.chars().take(MAX_STEM_LENGTH).map(simplify).collect();
    let simple = simple.trim_start_matches('-');
    if simple == name && !name.is_empty() && !is_windows_device(name) {
        return name.to_owned();
    }
    format!("{simple}+{}", &digest(name)[..24])
}

fn is_windows_device(name: &str) -> bool {
    let is_port = |prefix| name.strip_prefix(prefix).is_some_and(|n| matches!(n.as_bytes(), [b'0'..=b'9']));
    matches!(name, "con" | "prn" | "aux" | "nul") || is_port("com") || is_port("lpt")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn stems_are_safe_and_differ_in_more_than_case() {
        let (long, longer) = ("x".repeat(300), "x".repeat(301));
        let names =
            ["bob", "Bob", "BOB", "../x", "___x", "..", "", "con", "lpt1", "-rf", "花", "鳥", &long, &longer];
        let stems: HashSet<String> = names.iter().map(|name| file_stem(name).to_lowercase()).collect();
        assert_eq!(stems.len(), names.len());
        assert!(stems.contains("bob") && !stems.contains("con") && !stems.contains("lpt1"));
        for stem in stems {
            assert!((1..100).contains(&stem.len()) && !stem.starts_with('-'), "{stem}");
            assert!(stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_+".contains(c)), "{stem}");
        }
    }

    #[test]
    fn encoded_text_cannot_leave_its_place_in_an_address() {
        assert_eq!(encode("a/b?c=d&e#f é.~"), "a%2Fb%3Fc%3Dd%26e%23f%20%C3%A9.~");
    }
}
