//! Any time that is read must come back from its RFC 3339 form.
#![no_main]

use tagcube_posts::{DateOrder, format_time, parse_time};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for order in [None, Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst), Some(DateOrder::YearFirst)] {
        if let Ok(Some(time)) = parse_time(text, order) {
            assert_eq!(parse_time(&format_time(time).to_string(), None), Ok(Some(time)));
        }
    }
});
