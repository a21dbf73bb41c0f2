//! Relative links.

use url::{ParseError, Url};

/// Each resolved link contains a copy of the base, so a huge base would multiply the memory that a page needs.
const MAX_BASE_LENGTH: usize = 2048;

/// Applies a `<base href>` or an `xml:base` to the base `outer`. Returns `None` if the result cannot be used as a
/// base.
pub fn rebased(outer: &Url, written: &str) -> Option<Url> {
    outer.join(written).ok().filter(|base| !base.cannot_be_a_base() && base.as_str().len() <= MAX_BASE_LENGTH)
}

/// Makes a link absolute, or returns `None` if it is empty. An absolute link is returned as it was written.
pub fn resolve(base: &Url, link: &str) -> Option<String> {
    let link = Some(link.trim_ascii()).filter(|link| !link.is_empty())?;
    match Url::parse(link) {
        Err(ParseError::RelativeUrlWithoutBase) => base.join(link).ok().map(String::from),
        _ => Some(link.to_owned()),
    }
}
