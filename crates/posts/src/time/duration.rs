//! Durations as the config, the flags and the API spell them: `500ms`, `25s`, `30m`, `1h`, `7d`, `3mo`, `2y`.

use std::time::Duration;

const DAY: f64 = 86_400.0;
const YEAR: f64 = 365.0 * DAY;

/// Longer durations are typing mistakes, and would overflow later arithmetic on times.
const MAX_SECONDS: f64 = 1000.0 * YEAR;

/// Parses a duration. A month is 30 days and a year is 365, so that no calendar is needed.
///
/// The error is a message for whoever wrote the text.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let wrong = || format!("`{text}` is not a duration; write one like 500ms, 25s, 30m, 1h, 7d, 3mo or 2y");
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
    if seconds > MAX_SECONDS {
        return Err(format!("`{text}` is too long; the limit is 1000y"));
    }
    Duration::try_from_secs_f64(seconds).map_err(|_| wrong())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_unit() {
        let hours = ["12h", "60m", "7d", "1w", "3mo", "2y", "1.5 d"]
            .map(|text| parse_duration(text).unwrap().as_secs() / 3600);
        assert_eq!(hours, [12, 1, 168, 168, 2160, 17_520, 36]);
        for (text, millis) in [("500ms", 500), ("1.5 s", 1500)] {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_duration() {
        for text in ["", "25", "s", "-1s", "-7d", "soon", "5 parsecs", "1e9s", "infs", "99999y"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
