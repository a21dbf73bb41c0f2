//! Parses dates as people write them. Each part is recognised separately, because a list of whole formats would need
//! every combination of order, separator, time of day and zone.

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};

/// The order of a date that is all numbers and does not start with a four-digit year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// 25/04/2006
    DayFirst,
    /// 04/25/2006
    MonthFirst,
    /// 06/04/25
    YearFirst,
}

/// Why a time could not be parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    /// The format is unknown, or the date does not exist.
    #[error("not a time")]
    Unreadable,
    /// The day and the month could be swapped, so a [`DateOrder`] is needed.
    #[error("either the day or the month could be first")]
    Ambiguous,
}

const MAX_LENGTH: usize = 100;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FILLERS: [&str; 11] = ["t", "at", "of", "st", "nd", "rd", "th", "m", "年", "月", "日"];

/// The zone names of RFC 2822 and some other unambiguous ones, with their offsets in minutes east of UTC. `BST` is
/// taken to be British.
#[rustfmt::skip]
const ZONES: [(&str, i32); 36] = [
    ("z", 0), ("ut", 0), ("utc", 0), ("gmt", 0), ("wet", 0), ("west", 60), ("bst", 60), ("cet", 60), ("mez", 60),
    ("cest", 120), ("mesz", 120), ("eet", 120), ("sast", 120), ("eest", 180), ("msk", 180), ("hkt", 480),
    ("sgt", 480), ("awst", 480), ("jst", 540), ("kst", 540), ("acst", 570), ("aest", 600), ("aedt", 660),
    ("nzst", 720), ("nzdt", 780), ("brt", -180), ("edt", -240), ("est", -300), ("cdt", -300), ("cst", -360),
    ("mdt", -360), ("mst", -420), ("pdt", -420), ("pst", -480), ("akst", -540), ("hst", -600),
];

/// A run of digits or of letters, with the characters on either side.
#[derive(Clone, Copy)]
struct Word<'a> {
    before: Option<char>,
    text: &'a str,
    after: Option<char>,
}

#[derive(Default)]
struct DateParts<'a> {
    date: Vec<Word<'a>>,
    month: Option<i8>,
    /// Hour, minute and second, as far as they are given.
    clock: Vec<i8>,
    is_afternoon: Option<bool>,
    /// Seconds east of UTC.
    offset: i32,
    /// Set once a numeric offset has begun.
    offset_sign: Option<i32>,
    /// A named zone, which applies if there is no numeric offset.
    zone: Option<TimeZone>,
}

pub fn parse(text: &str, order: Option<DateOrder>) -> Result<i64, TimeError> {
    // JavaScript adds the zone's name in brackets.
    let text = text.split('(').next().filter(|text| text.len() <= MAX_LENGTH).unwrap_or_default();
    let (text, zone) = split_zone(text);
    let mut parts = DateParts { zone, ..DateParts::default() };
    let text = text.to_lowercase();
    for word in words(&text) {
        let is_number = word.text.starts_with(|c: char| c.is_ascii_digit());
        let taken = if is_number { parts.take_number(word) } else { parts.take_name(word.text) };
        taken.ok_or(TimeError::Unreadable)?;
    }
    parts.seconds(parts.day(order)?).ok_or(TimeError::Unreadable)
}

/// Splits off a last word that names a zone in the IANA database, such as `America/Chicago`.
fn split_zone(text: &str) -> (&str, Option<TimeZone>) {
    let is_name = |word: &str| word.contains('/') && word.starts_with(char::is_alphabetic);
    let split = text.trim_end().rsplit_once(' ').filter(|(_, last)| is_name(last));
    split.and_then(|(rest, name)| Some((rest, Some(TimeZone::get(name).ok()?)))).unwrap_or((text, None))
}

fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(char::is_alphanumeric)?;
        let is_number = text.as_bytes()[start].is_ascii_digit();
        let length = text[start..].find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != is_number);
        at = length.map_or(text.len(), |length| start + length);
        let (before, after) = (text[..start].chars().next_back(), text[at..].chars().next());
        Some(Word { before, text: &text[start..at], after })
    })
}

impl<'a> DateParts<'a> {
    fn take_number(&mut self, word: Word<'a>) -> Option<()> {
        let Word { before, text, after } = word;
        match (before, self.clock.len(), self.offset_sign) {
            (Some(':'), _, Some(sign)) => self.offset += sign * 60 * i32::from(text.parse::<i8>().ok()?),
            (Some(sign @ ('+' | '-')), 2.., None)
                if self.date.len() + usize::from(self.month.is_some()) > 1 =>
            {
                let number = i32::from(text.parse::<i16>().ok()?);
                let minutes = if text.len() > 2 { number / 100 * 60 + number % 100 } else { number * 60 };
                let sign = if sign == '-' { -1 } else { 1 };
                (self.offset, self.offset_sign) = (sign * minutes * 60, Some(sign));
            }
            (Some(':'), 1 | 2, _) => self.clock.push(text.parse().ok()?),
            // A fraction of a second.
            (Some('.' | ','), 3, _) if self.date.len() + usize::from(self.month.is_some()) == 3 => {}
            (_, 0, _) if after == Some(':') && text.len() <= 2 => self.clock.push(text.parse().ok()?),
            _ => self.date.push(word),
        }
        Some(())
    }

    fn take_name(&mut self, word: &str) -> Option<()> {
        let abbreviates = |name: &&str| word.len() >= 3 && name.starts_with(word);
        if let Some(month) = MONTHS.iter().position(abbreviates) {
            self.month = Some(month as i8 + 1);
        } else if let Some((_, minutes)) = ZONES.iter().find(|(name, _)| *name == word) {
            self.offset = minutes * 60;
        } else if matches!(word, "am" | "a" | "pm" | "p") {
            self.is_afternoon = Some(word.starts_with('p'));
        } else if !WEEKDAYS.iter().any(abbreviates) && !FILLERS.contains(&word) {
            return None;
        }
        Some(())
    }

    fn day(&self, order: Option<DateOrder>) -> Result<Date, TimeError> {
        let number = |word: Word| word.text.parse::<i8>().ok();
        let date =
            |year: Word, month: Option<i8>, day| Date::new(full_year(year.text)?, month?, number(day)?).ok();
        let found = match (self.month, self.date.as_slice()) {
            (Some(month), &[year, day]) if year.text.len() == 4 => date(year, Some(month), day),
            (Some(month), &[day, year]) => date(year, Some(month), day),
            (None, &[a, b, c]) if a.text.len() == 4 => date(a, number(b), c),
            (None, &[a, b, c]) => match (order, date(c, number(b), a), date(c, number(a), b)) {
                (Some(DateOrder::YearFirst), ..) => date(a, number(b), c),
                (Some(DateOrder::DayFirst), day_first, _) => day_first,
                (Some(DateOrder::MonthFirst), _, month_first) => month_first,
                // No country puts the month first in a date with dots.
                (None, Some(day_first), _) if a.after == Some('.') => Some(day_first),
                (None, Some(one), Some(other)) if one != other => return Err(TimeError::Ambiguous),
                (None, day_first, month_first) => day_first.or(month_first),
            },
            _ => None,
        };
        found.ok_or(TimeError::Unreadable)
    }

    fn seconds(&self, day: Date) -> Option<i64> {
        let part = |at: usize| self.clock.get(at).copied().unwrap_or(0);
        let hour =
            self.is_afternoon.map_or(part(0), |is_afternoon| part(0) % 12 + 12 * i8::from(is_afternoon));
        let moment = day.to_datetime(jiff::civil::Time::new(hour, part(1), part(2), 0).ok()?);
        let time = match &self.zone {
            Some(zone) if self.offset_sign.is_none() => zone.to_timestamp(moment),
            _ => Offset::from_seconds(self.offset).ok()?.to_timestamp(moment),
        };
        Some(time.ok()?.as_second())
    }
}

/// Two digits mean 1969 to 2068, as in POSIX.
fn full_year(text: &str) -> Option<i16> {
    let year: i16 = text.parse().ok()?;
    match text.len() {
        4 => Some(year),
        2 => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    }
}
