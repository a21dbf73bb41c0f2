//! Relative links.

use url::{ParseError, Url};

/// Makes a link absolute, or returns `None` if it is empty. An absolute link is returned as it was written.
pub fn resolve(base: &Url, link: &str) -> Option<String> {
    let link = Some(link.trim_ascii()).filter(|link| !link.is_empty())?;
    match Url::parse(link) {
        Err(ParseError::RelativeUrlWithoutBase) => base.join(link).ok().map(String::from),
        _ => Some(link.to_owned()),
    }
}
