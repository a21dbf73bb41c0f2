//! Infers the format of a column of times, which a single cell does not show.

use std::cmp::Ordering;
use std::ops::Range;

use tagcube_posts::{DateOrder, TimeError, parse_time};

use crate::draft::Draft;
use crate::error::{Problem, excerpt};
use crate::limits::is_rare;

/// The spreadsheet serial numbers of the days from 1970 to 2100. Read as Unix times, they would all fall on one day.
const SPREADSHEET_DAYS: Range<f64> = 25_569.0..73_051.0;

/// Plausible years. Read as Unix times, they would all fall in one hour.
const YEARS: Range<u16> = 1900..2100;

#[derive(Clone, Copy)]
pub enum Dates {
    Written(Option<DateOrder>),
    SpreadsheetDays,
    Years,
}

impl Dates {
    pub fn of(sample: &[&Draft], order: Option<DateOrder>, is_table: bool) -> Result<Self, Problem> {
        let dated: Vec<_> =
            sample.iter().filter(|draft| parse_time(&draft.time, order) != Ok(None)).collect();
        let dated = || dated.iter().copied();
        let Some(first) = dated().next() else { return Ok(Self::Written(order)) };
        if is_table && dated().all(|draft| spreadsheet_day(&draft.time).is_some()) {
            return Ok(Self::SpreadsheetDays);
        }
        if is_table && dated().all(|draft| is_year(&draft.time)) {
            return Ok(Self::Years);
        }
        let is_unreadable = |draft: &&Draft| parse_time(&draft.time, order) == Err(TimeError::Unreadable);
        if is_table && dated().all(is_unreadable) {
            return Err(Problem::UnknownTimes { line: first.line, value: excerpt(&first.time) });
        }
        let numeric =
            || dated().filter(|draft| draft.time.bytes().take(3).any(|byte| !byte.is_ascii_digit()));
        // The majority decides the order of day and month. A few dates in the other order are dropped later, but many
        // of them make the file an error.
        let shown: Vec<_> =
            numeric().filter_map(|draft| Some((order_shown_by(&draft.time)?, draft))).collect();
        let day_first = shown.iter().filter(|(order, _)| *order == DateOrder::DayFirst).count();
        let order = order.or(match (2 * day_first).cmp(&shown.len()) {
            Ordering::Greater => Some(DateOrder::DayFirst),
            Ordering::Less => Some(DateOrder::MonthFirst),
            Ordering::Equal => shown.first().map(|&(order, _)| order),
        });
        let mixed: Vec<_> =
            shown.iter().filter(|(_, draft)| parse_time(&draft.time, order).is_err()).collect();
        if let Some((_, draft)) = mixed.first().filter(|_| !is_rare(mixed.len(), shown.len())) {
            return Err(Problem::MixedDates { line: draft.line, value: excerpt(&draft.time) });
        }
        let open: Vec<_> =
            numeric().filter(|draft| parse_time(&draft.time, order) == Err(TimeError::Ambiguous)).collect();
        if let Some(draft) = open.first().filter(|_| !is_rare(open.len(), dated().count())) {
            return Err(Problem::AmbiguousDate { line: draft.line, value: excerpt(&draft.time) });
        }
        Ok(Self::Written(order))
    }

    pub fn read(self, text: &str) -> Result<Option<i64>, TimeError> {
        match self {
            Self::Written(order) => parse_time(text, order),
            Self::Years if is_year(text) => parse_time(&format!("{text}-01-01"), None),
            Self::Years => parse_time(text, None),
            Self::SpreadsheetDays => {
                spreadsheet_day(text).map_or_else(|| parse_time(text, None), |time| Ok(Some(time)))
            }
        }
    }
}

/// The order of a date that can be read in one order only, such as 25/04/2006.
fn order_shown_by(text: &str) -> Option<DateOrder> {
    let fits = |order| parse_time(text, Some(order)).is_ok();
    match (fits(DateOrder::DayFirst), fits(DateOrder::MonthFirst)) {
        (true, false) => Some(DateOrder::DayFirst),
        (false, true) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// Converts a spreadsheet's serial day number to Unix seconds.
fn spreadsheet_day(text: &str) -> Option<i64> {
    let days = text.replace(',', ".").parse().ok().filter(|days| SPREADSHEET_DAYS.contains(days))?;
    Some(((days - SPREADSHEET_DAYS.start) * 86_400.0).round() as i64)
}

fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year| YEARS.contains(&year))
}
