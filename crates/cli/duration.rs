//! Durations as the config and the flags spell them: `500ms`, `25s`, `30m`, `1h`, `7d`, `3mo`, `2y`.

use std::str::FromStr;
use std::time::Duration;

/// A length of time. A month is 30 days and a year 365, so that no calendar is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Span(pub Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        tagcube_posts::parse_duration(text).map(Self)
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
