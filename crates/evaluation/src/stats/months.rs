//! When users, links and tags were first seen.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;
use tagcube_recommender::{Cube, Kind};

/// What was new in one month, in UTC.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Month {
    /// Such as `2006-04`.
    pub month: String,
    /// Users whose first post is in this month.
    pub users: usize,
    /// Links first saved in it.
    pub links: usize,
    /// Tags first used in it.
    pub tags: usize,
}

/// Stands for "never seen": it is later than any time, and is not a valid date.
const NEVER: i64 = i64::MAX;

pub(super) fn arrivals(cube: &Cube) -> Vec<Month> {
    let mut first = Kind::ALL.map(|kind| vec![NEVER; cube.len(kind)]);
    for post in cube.posts() {
        for id in post.ids() {
            let first = &mut first[id.kind() as usize][id.index()];
            *first = post.time.unwrap_or(NEVER).min(*first);
        }
    }
    let mut months: BTreeMap<(i16, i8), [usize; 3]> = BTreeMap::new();
    for (kind, times) in first.iter().enumerate() {
        for time in times.iter().filter_map(|&time| Timestamp::from_second(time).ok()) {
            let date = Offset::UTC.to_datetime(time);
            months.entry((date.year(), date.month())).or_default()[kind] += 1;
        }
    }
    let listed = |((year, month), [users, links, tags]): ((i16, i8), [usize; 3])| Month {
        month: format!("{year:04}-{month:02}"),
        users,
        links,
        tags,
    };
    months.into_iter().map(listed).collect()
}
