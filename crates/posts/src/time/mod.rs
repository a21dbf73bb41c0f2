//! Times as exports and spreadsheets spell them. A time without a zone is in UTC.

mod duration;
mod written;

use std::fmt::Display;

pub use duration::parse_duration;
use jiff::Timestamp;
pub use written::{DateOrder, TimeError};

/// The values that programs write for a missing time.
const ABSENT: [&str; 12] =
    ["", "0", "-1", "-", "na", "n/a", "nan", "nat", "null", "none", "\\N", "0000-00-00 00:00:00"];

/// 0001-01-01. RFC 3339 parsers accept nothing earlier, and Go and .NET use it to mean "no time".
const YEAR_ONE: i64 = -62_135_596_800;

/// Reads a date, or a count of seconds, milliseconds, microseconds or nanoseconds, as Unix seconds.
pub fn parse_time(text: &str, order: Option<DateOrder>) -> Result<Option<i64>, TimeError> {
    let text = text.trim();
    if ABSENT.iter().any(|absent| absent.eq_ignore_ascii_case(text)) {
        return Ok(None);
    }
    let seconds = if let Some(time) = compact_date(text).or_else(|| unix_time(text)) {
        time
    } else if let Ok(time) = text.parse::<Timestamp>() {
        time.as_second()
    } else {
        written::parse(text, order)?
    };
    Timestamp::from_second(seconds).map_err(|_| TimeError::Unreadable)?;
    Ok((seconds > YEAR_ONE).then_some(seconds))
}

/// Unix seconds in RFC 3339, such as `2006-04-25T08:43:22Z`.
pub fn format_time(seconds: i64) -> impl Display {
    Timestamp::from_second(seconds).unwrap_or(if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

/// Parses dates such as 20060425 and 20060425084322. Read as Unix times, they would fall in 1970 and after 2600.
fn compact_date(text: &str) -> Option<i64> {
    let is_compact = matches!(text.len(), 8 | 14)
        && (text.starts_with("199") || text.starts_with("20"))
        && text.bytes().all(|byte| byte.is_ascii_digit());
    let (date, clock) = is_compact.then(|| text.split_at(8))?;
    format!("{date}T{clock:0<6}Z").parse().ok().map(Timestamp::as_second)
}

/// Parses a Unix time, and infers its unit from its size: 10^11 is the year 5138 in seconds, but 1973 in milliseconds.
fn unix_time(text: &str) -> Option<i64> {
    let mut count = text.parse::<i64>().ok().or_else(|| formatted_number(text))?;
    while count.unsigned_abs() >= 100_000_000_000 {
        count /= 1000;
    }
    Some(count)
}

/// A number with a fraction, an exponent or a spreadsheet's thousands separators.
fn formatted_number(text: &str) -> Option<i64> {
    const GROUPING: [char; 7] = [',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}'];
    if text.contains(':') {
        return None;
    }
    let groups: Vec<&str> = text.split(GROUPING).collect();
    let thousands = groups.iter().skip(1).take_while(|group| group.len() == 3).count();
    if thousands >= 2 && groups[0].len() <= 3 && groups.len() <= thousands + 2 {
        return groups[..=thousands].concat().parse().ok();
    }
    let number: f64 = text.replace(',', ".").parse().ok()?;
    (number.abs() < 9e18).then_some(number as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2006-04-25T08:43:22Z
    const MOMENT: i64 = 1_145_954_602;
    const MIDNIGHT: i64 = 1_145_923_200;

    #[test]
    fn one_moment_in_many_spellings() {
        for text in [
            "1145954602",
            "1145954602123",
            "1145954602123456",
            "1145954602123456789",
            "1145954602.75",
            "1145954602,75",
            "1,145,954,602",
            "1.145.954.602,00",
            "1.145954602E+09",
            "20060425084322",
            "2006-04-25T08:43:22Z",
            "2006-04-25T10:43:22.5+02:00",
            "2006-04-25T08:43:22",
            "2006-04-25 08:43:22.123 UTC",
            "2006/4/25 8:43:22",
            "25.04.2006 08:43:22",
            "4/25/06 8:43:22 AM",
            "25/Apr/2006:11:43:22 +0300",
            "Tue, 25 Apr 2006 04:43:22 EDT",
            "Tue, 25 Apr 2006 03:43:22 America/Chicago",
            "Tue, 25 Apr 2006 18:43:22 AEST",
            "Tue Apr 25 03:13:22 -05:30 2006",
            "Tue Apr 25 2006 10:43:22 GMT+0200 (Central European Summer Time)",
            "April 25th, 2006 at 5:43:22 p.m. JST",
        ] {
            assert_eq!(parse_time(text, None), Ok(Some(MOMENT)), "{text}");
        }
    }

    #[test]
    fn a_day_starts_at_midnight_utc() {
        for text in
            ["2006-04-25", "20060425", "25-Apr-06", "25 April 2006", "2006年4月25日", "4/25/2006 12:00 AM"]
        {
            assert_eq!(parse_time(text, None), Ok(Some(MIDNIGHT)), "{text}");
        }
    }

    #[test]
    fn day_and_month_are_never_guessed() {
        let day = |text, order| parse_time(text, order).map(|time| format_time(time.unwrap()).to_string());
        assert_eq!(day("03/04/2006", None), Err(TimeError::Ambiguous));
        assert_eq!(day("03/04/2006", Some(DateOrder::DayFirst)).unwrap(), "2006-04-03T00:00:00Z");
        assert_eq!(day("03/04/2006", Some(DateOrder::MonthFirst)).unwrap(), "2006-03-04T00:00:00Z");
        assert_eq!(day("03/04/06", Some(DateOrder::YearFirst)).unwrap(), "2003-04-06T00:00:00Z");
        assert_eq!(day("04/04/2006", None).unwrap(), "2006-04-04T00:00:00Z");
        assert_eq!(day("25/04/2006", Some(DateOrder::MonthFirst)), Err(TimeError::Unreadable));
    }

    #[test]
    fn no_time_is_not_now_and_nonsense_is_no_time() {
        for text in ["", " 0 ", "NULL", "0001-01-01T00:00:00Z"] {
            assert_eq!(parse_time(text, None), Ok(None), "{text}");
        }
        for text in ["yesterday", "2006-02-30", "inf", "08:43", "25 April", "2006-04-25 25:00", "1e300"] {
            assert_eq!(parse_time(text, None), Err(TimeError::Unreadable), "{text}");
        }
    }
}
