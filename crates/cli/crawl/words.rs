//! Counts and lengths of time, as a person reads them.

use std::time::Duration;

use indicatif::{HumanCount, HumanDuration};

/// ", 3 gone, 1 failed", leaving out what there is none of.
pub fn nonzero(counts: &[(u64, &str)]) -> String {
    let present = counts.iter().filter(|(number, _)| *number > 0);
    present.map(|(number, what)| format!(", {} {what}", HumanCount(*number))).collect()
}

pub fn spoken(span: Duration) -> String {
    const DAY: u64 = 86_400;
    match span.as_secs() {
        0 => format!("{} ms", span.as_millis()),
        1..10 => format!("{:.1} seconds", span.as_secs_f32()),
        // Ten days would be "2 weeks".
        seconds if (2..90).contains(&(seconds / DAY)) => format!("{} days", (seconds + DAY / 2) / DAY),
        _ => HumanDuration(span).to_string(),
    }
}
