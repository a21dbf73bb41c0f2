//! Counts and durations, formatted for messages.

use std::collections::BTreeMap;
use std::time::Duration;

use tagcube_store::LinkState;

/// "2,500".
pub fn grouped(number: impl TryInto<u64>) -> String {
    let mut digits = number.try_into().unwrap_or(u64::MAX).to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// "1 post", "2,500 posts".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = grouped(number);
    match noun {
        _ if number == "1" => format!("1 {noun}"),
        "person" => format!("{number} people"),
        _ => format!("{number} {noun}s"),
    }
}

/// ", 3 gone, 1 failed". Counts of zero are omitted.
pub fn nonzero(counts: &[(u64, &str)]) -> String {
    let present = counts.iter().filter(|(number, _)| *number > 0);
    present.map(|(number, what)| format!(", {} {what}", grouped(*number))).collect()
}

/// "12 bookmarks: 10 ok, 2 dead".
pub fn link_states(states: &BTreeMap<LinkState, u64>) -> String {
    let counts = Vec::from_iter(states.iter().map(|(state, number)| (*number, state.name())));
    count(states.values().sum::<u64>(), "bookmark") + &nonzero(&counts).replacen(',', ":", 1)
}

/// "2.5 seconds", "3 hours".
pub fn duration(span: Duration) -> String {
    const DAY: u64 = 86_400;
    let (unit, name) = match span.as_secs() {
        0 => return format!("{} ms", span.as_millis()),
        1..10 => return format!("{:.1} seconds", span.as_secs_f32()),
        10..90 => (1, "second"),
        90..5400 => (60, "minute"),
        5400..129_600 => (3600, "hour"),
        seconds if seconds < 90 * DAY => (DAY, "day"),
        seconds if seconds < 548 * DAY => (7 * DAY, "week"),
        _ => (365 * DAY, "year"),
    };
    count(span.div_duration_f64(Duration::from_secs(unit)).round() as u64, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_durations_take_the_largest_fitting_unit() {
        assert_eq!([1, 999, 1_234_567].map(|n| count(n, "post")), ["1 post", "999 posts", "1,234,567 posts"]);
        let words = [5, 89, 90, 3600, 7200, 864_000, 63_072_000].map(|n| duration(Duration::from_secs(n)));
        assert_eq!(
            words,
            ["5.0 seconds", "89 seconds", "2 minutes", "60 minutes", "2 hours", "10 days", "2 years"]
        );
    }
}
