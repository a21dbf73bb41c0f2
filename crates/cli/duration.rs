//! Durations as the config and the flags spell them: `500ms`, `25s`, `30m`, `1h`, `7d`, `3mo`, `2y`.

use std::str::FromStr;
use std::time::Duration;

const DAY: f64 = 86_400.0;
const YEAR: f64 = 365.0 * DAY;

/// Longer spans are typing mistakes, and would overflow the clock arithmetic further in.
const LONGEST: f64 = 1000.0 * YEAR;

/// A length of time. A month is 30 days and a year 365, so that no calendar is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Span(pub Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong =
            || format!("`{text}` is not a duration; write one like 500ms, 25s, 30m, 1h, 7d, 3mo or 2y");
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).ok_or_else(wrong)?);
        let unit = match unit.trim() {
            "ms" => 0.001,
            "s" => 1.0,
            "m" | "min" => 60.0,
            "h" => 3600.0,
            "d" => DAY,
            "w" => 7.0 * DAY,
            "mo" => 30.0 * DAY,
            "y" => YEAR,
            _ => return Err(wrong()),
        };
        let seconds = number.trim().parse::<f64>().map_err(|_| wrong())? * unit;
        if seconds > LONGEST {
            return Err(format!("`{text}` is too long; the limit is 1000y"));
        }
        Duration::try_from_secs_f64(seconds).map(Self).map_err(|_| wrong())
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_unit() {
        for (text, millis) in [("500ms", 500), ("1.5 s", 1500), ("30m", 1_800_000), ("3mo", 7_776_000_000)] {
            assert_eq!(text.parse(), Ok(Span(Duration::from_millis(millis))), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_duration() {
        for text in ["", "25", "s", "-1s", "5 parsecs", "1e9s", "infs", "99999y"] {
            assert!(text.parse::<Span>().is_err(), "{text}");
        }
    }
}
