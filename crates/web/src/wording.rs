//! Formats numbers, dates and other people's text for pages.

use std::borrow::{Borrow, Cow};

use jiff::Timestamp;
pub use tagcube_posts::clipped;

/// Maximum displayed length of a user name or tag, in characters.
pub const LONGEST_NAME: usize = 60;

/// Maximum displayed length of a reason or a note, in characters.
pub const LONGEST_REMARK: usize = 400;

/// Truncates a user name or tag for display.
pub fn short(name: &str) -> Cow<'_, str> {
    clipped(name, LONGEST_NAME)
}

/// Formats a number with thousands separators, as in "1,234,567".
pub fn grouped(number: impl Borrow<usize>) -> String {
    tagcube_service::words::grouped(*number.borrow())
}

/// Formats a number with its noun, as in "1 link", "2,500 links" or "3 people".
pub fn counted(number: impl Borrow<usize>, noun: &str) -> String {
    tagcube_service::words::count(*number.borrow(), noun)
}

/// Capitalises a message and ends it with a full stop.
pub fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// Formats Unix seconds as a UTC date, as in "25 Apr 2006".
pub fn day(time: i64) -> String {
    Timestamp::from_second(time).map(|time| time.strftime("%-d %b %Y").to_string()).unwrap_or_default()
}

/// Formats an age, as in "3 hours ago" or "12 days ago". It gives the date from 60 days on, and for a time that is
/// further in the future than a wrong time zone explains. Both times are in Unix seconds.
pub fn age(time: i64, now: i64) -> String {
    match now.saturating_sub(time) / 3600 {
        -14..=0 => "just now".into(),
        hours @ 1..24 => format!("{} ago", counted(hours as usize, "hour")),
        hours @ 24..1440 => format!("{} ago", counted(hours as usize / 24, "day")),
        _ => day(time),
    }
}

/// Formats what is known of a story, as in "120 points, 45 comments". With neither figure, it is "discussion".
pub fn points_and_comments(points: Option<i32>, comments: Option<u32>) -> String {
    let signed = |points: i32| {
        format!("{}{}", if points < 0 { "-" } else { "" }, counted(points.unsigned_abs() as usize, "point"))
    };
    let figures = [points.map(signed), comments.map(|comments| counted(comments as usize, "comment"))];
    figures
        .into_iter()
        .flatten()
        .reduce(|points, comments| format!("{points}, {comments}"))
        .unwrap_or("discussion".into())
}

/// Formats Unix seconds as in "25 Apr 2006, 08:43 UTC".
pub fn minute(time: i64) -> String {
    let time = Timestamp::from_second(time);
    time.map(|time| time.strftime("%-d %b %Y, %H:%M UTC").to_string()).unwrap_or_default()
}

/// The text to show for a link: its title, or its address if it has no title.
pub fn link_label<'a>(link: &'a str, title: &'a str) -> Cow<'a, str> {
    clipped(if title.trim().is_empty() { link } else { title }, 200)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_in_hours_and_then_days_and_then_a_date() {
        let ages = [-7200, 3599, 3600, 86_400, 59 * 86_400, 60 * 86_400].map(|seconds| age(0, seconds));
        assert_eq!(ages, ["just now", "just now", "1 hour ago", "1 day ago", "59 days ago", "1 Jan 1970"]);
        assert_eq!(age(86_400, 0), "2 Jan 1970");
    }

    #[test]
    fn only_the_known_figures_of_a_story_are_given() {
        let figures = [(Some(1200), Some(1)), (Some(-2), None), (None, Some(0)), (None, None)];
        let worded = figures.map(|(points, comments)| points_and_comments(points, comments));
        assert_eq!(worded, ["1,200 points, 1 comment", "-2 points", "0 comments", "discussion"]);
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!(
            [0, 999, 1000, 123_456, 1_234_567].map(grouped),
            ["0", "999", "1,000", "123,456", "1,234,567"]
        );
    }
}
