//! The entries of the feeds that a person follows. They are private, so they are not in the cube, and they join the
//! candidates of a daily list from outside.

use itertools::Itertools;

use crate::cube::DAY;

/// What following a feed adds to the logit of its entries, if it posts once a month. It is enough for an entry with
/// unfamiliar words to beat all but the best few of a day's thousand links.
const FOLLOW_LOGIT: f32 = 6.0;
/// An entry's chance is divided by this power of its feed's monthly number of entries. At 1 all feeds would get equal
/// room. A little less gives a busy feed somewhat more.
const VOLUME_POWER: f32 = 0.75;
/// An entry's chance is divided by this power of 1 + its age. The age is counted in the feed's own intervals between
/// entries, which are taken to be at least a day and at most `LONGEST_INTERVAL` days.
const AGE_POWER: f32 = 1.5;
const LONGEST_INTERVAL: f32 = 14.0;
const MONTH: f32 = 30.0;
/// This is added to the time that a feed's entries span, so that a few entries on one day do not make it look busy.
const PRIOR_DAYS: f32 = 3.0;
/// An entry is offered for this many seconds after it was published, so a list is never filled from a feed's archive. How busy
/// a feed is, is judged from the same period.
pub const OLDEST_ENTRY_AGE: i64 = 90 * DAY;
const OLDEST_DAYS: f32 = (OLDEST_ENTRY_AGE / DAY) as f32;
/// A feed's chance is multiplied by the square of (this + its saves) / (this + its dismissals).
const PRIOR_REACTIONS: f32 = 3.0;
/// Only this many entries are compared with the person's taste.
const ENTRIES_SCORED: usize = 500;

/// A recent entry of a followed feed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FollowedEntry {
    /// The entry's address.
    pub link: String,
    /// The entry's title.
    pub title: String,
    /// When it was published, or else first seen, in Unix seconds.
    pub time: i64,
    /// Any number that tells the person's feeds apart.
    pub feed: u32,
    /// The feed's title, which the reason quotes.
    pub feed_title: String,
    /// Only new entries are offered. The others show how busy the feed is, and how much the person likes it.
    pub state: EntryState,
}

/// What has happened to an entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EntryState {
    /// Nothing yet.
    #[default]
    New,
    /// It has been in a list, or a mute hides it.
    Seen,
    /// The person has saved it.
    Saved,
    /// The person has dismissed it.
    Dismissed,
}

/// The positions of the entries that may be offered, each with the logit that it gets apart from its content, highest
/// first. `now` is in Unix seconds.
pub(crate) fn entry_priors(entries: &[FollowedEntry], now: i64) -> Vec<(usize, f32)> {
    let days = |entry: &FollowedEntry| now.saturating_sub(entry.time).max(0) as f32 / DAY as f32;
    let mut priors = Vec::new();
    for feed in entries.iter().enumerate().into_group_map_by(|(_, entry)| entry.feed).into_values() {
        let count = |state| feed.iter().filter(|(_, entry)| entry.state == state).count() as f32;
        let liking =
            (PRIOR_REACTIONS + count(EntryState::Saved)) / (PRIOR_REACTIONS + count(EntryState::Dismissed));
        // A busy feed may show only its last day, so the rate is taken over the time that its entries span.
        let ages =
            Vec::from_iter(feed.iter().map(|(_, entry)| days(entry)).filter(|&age| age <= OLDEST_DAYS));
        let span = PRIOR_DAYS + ages.iter().copied().fold(0.0, f32::max);
        let interval = if ages.len() > 2 { span / ages.len() as f32 } else { MONTH };
        let of_feed = FOLLOW_LOGIT - VOLUME_POWER * (MONTH / interval).max(1.0).ln() + 2.0 * liking.ln();
        let unit = interval.clamp(1.0, LONGEST_INTERVAL);
        let offered =
            feed.iter().filter(|(_, entry)| entry.state == EntryState::New && days(entry) <= OLDEST_DAYS);
        priors.extend(offered.map(|&(at, entry)| (at, of_feed - AGE_POWER * (days(entry) / unit).ln_1p())));
    }
    priors.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    priors.truncate(ENTRIES_SCORED);
    priors
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1000 * DAY;

    fn feed(feed: u32, hours_ago: impl IntoIterator<Item = i64>) -> Vec<FollowedEntry> {
        let entry = |hours| FollowedEntry { feed, time: NOW - hours * 3600, ..FollowedEntry::default() };
        hours_ago.into_iter().map(entry).collect()
    }

    #[test]
    fn a_week_old_entry_of_a_monthly_blog_leads_the_newest_of_a_busy_feed() {
        let entries = [feed(0, 0..40), feed(1, [7 * 24, 37 * 24, 67 * 24, 97 * 24])].concat();
        let order = Vec::from_iter(entry_priors(&entries, NOW).into_iter().map(|(at, _)| at));
        assert_eq!(order[0], 40);
        assert!(!order.contains(&43), "an entry of three months ago is not offered");
    }

    #[test]
    fn dismissals_lower_a_feed_and_saves_raise_it() {
        let mut entries = [0, 1, 2].map(|number| feed(number, [1, 50, 100])).concat();
        (entries[1].state, entries[4].state, entries[7].state) =
            (EntryState::Dismissed, EntryState::Seen, EntryState::Saved);
        let order = Vec::from_iter(entry_priors(&entries, NOW).into_iter().map(|(at, _)| at));
        assert_eq!(Vec::from_iter(order.iter().filter(|&at| at % 3 == 0)), [&6, &3, &0]);
        assert!(order.iter().all(|at| at % 3 != 1));
    }
}
