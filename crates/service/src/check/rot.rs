//! The policy on link rot: which state a finding gives a link, and when the link is checked again.

use std::time::Duration;

use tagcube_scraper::feed_retry_interval;
use tagcube_store::{LinkState, LinkStatus};

use super::finding::Finding;
use super::online::Confidence;

const DAY: i64 = 86_400;

/// A link is dead once its host was found gone on this many days, the last at least [`GONE_FOR`] after the first.
const GONE_DAYS: u32 = 3;
const GONE_FOR: i64 = 5 * DAY;

/// A link that was unreachable this many times in a row is checked as rarely as a dead one. That takes about ten days.
const QUICK_RETRIES: u32 = 14;

/// The status after a check at `now`.
pub fn after_check(old: &LinkStatus, finding: &Finding, confidence: Confidence, now: i64) -> LinkStatus {
    let has_no_answer = matches!(finding, Finding::HostGone | Finding::NoAnswer);
    if confidence == Confidence::Offline || (has_no_answer && confidence == Confidence::Unconfirmed) {
        // The fault may be ours, so this neither adds to the evidence nor takes from it.
        let reason = "there was no answer, and this machine may have been offline".into();
        return match old.state {
            LinkState::Dead => old.clone(),
            _ => LinkStatus {
                state: LinkState::Unreachable,
                reason,
                checked_at: now,
                failures: 0,
                ..old.clone()
            },
        };
    }
    let failed = |state, reason: &str| LinkStatus {
        state,
        reason: reason.into(),
        checked_at: now,
        failures: if old.state == state { old.failures.saturating_add(1) } else { 1 },
        gone_days: 0,
        gone_since: None,
        final_url: old.final_url.clone(),
    };
    match finding {
        Finding::Found { final_url, has_moved, .. } => LinkStatus {
            state: if *has_moved { LinkState::Moved } else { LinkState::Ok },
            checked_at: now,
            final_url: final_url.clone(),
            ..LinkStatus::default()
        },
        Finding::Dead(reason) => failed(LinkState::Dead, reason),
        Finding::Unreachable(reason) => failed(LinkState::Unreachable, reason),
        Finding::Forbidden(reason) => failed(LinkState::Forbidden, reason),
        Finding::Skipped(reason) => failed(LinkState::Skipped, reason),
        Finding::NoAnswer => failed(LinkState::Unreachable, "the server did not answer"),
        Finding::HostGone => {
            // A first sighting in the future means that the clock was set back, so the count starts again.
            let since = old.gone_since.filter(|since| *since <= now);
            let is_new_day = old.checked_at.div_euclid(DAY) != now.div_euclid(DAY);
            let gone_days = since.map_or(1, |_| old.gone_days.saturating_add(is_new_day.into()));
            let status = match since.is_some_and(|since| gone_days >= GONE_DAYS && now - since >= GONE_FOR) {
                true => failed(LinkState::Dead, "its host has been gone for days"),
                false if old.state == LinkState::Dead => failed(LinkState::Dead, &old.reason),
                false => failed(LinkState::Unreachable, "its host was not found, or refused the connection"),
            };
            LinkStatus { gone_days, gone_since: since.or(Some(now)), ..status }
        }
    }
}

/// Whether a link should be checked now. A last check in the future means that the clock was set back.
pub fn is_due(status: &LinkStatus, now: i64) -> bool {
    let days = |days: u64| Duration::from_hours(24 * days);
    let interval = match status.state {
        LinkState::Unchecked => Duration::ZERO,
        LinkState::Ok | LinkState::Moved | LinkState::Skipped => days(90),
        // With no failure counted, as after being offline, this is no wait at all.
        LinkState::Unreachable if status.failures < QUICK_RETRIES => {
            feed_retry_interval(status.failures, false)
        }
        LinkState::Dead | LinkState::Forbidden if status.failures <= 1 => days(7),
        LinkState::Unreachable | LinkState::Dead | LinkState::Forbidden => days(30),
    };
    u64::try_from(now.saturating_sub(status.checked_at)).ok().is_none_or(|age| age >= interval.as_secs())
}

#[cfg(test)]
mod tests {
    use super::Confidence::{Confirmed, Offline, Unconfirmed};
    use super::*;

    const HOUR: i64 = 3600;

    fn found() -> Finding {
        Finding::Found { final_url: None, has_moved: false, contents: None }
    }

    /// The state after each check, which is given with its hour.
    fn states(checks: impl IntoIterator<Item = (i64, Finding, Confidence)>) -> Vec<&'static str> {
        let mut status = LinkStatus::default();
        let check = |(hour, finding, confidence)| {
            status = after_check(&status, &finding, confidence, 1000 * DAY + hour * HOUR);
            status.state.name()
        };
        checks.into_iter().map(check).collect()
    }

    fn gone(hours: &[i64]) -> impl Iterator<Item = (i64, Finding, Confidence)> {
        hours.iter().map(|&hour| (hour, Finding::HostGone, Confirmed))
    }

    #[test]
    fn a_host_must_be_gone_on_three_days_that_span_five() {
        assert_eq!(states(gone(&[0, 48, 120])), ["unreachable", "unreachable", "dead"]);
        for hours in [&[0, 1, 2, 3, 4][..], &[0, 24, 48, 72, 96, 119], &[0, 2400], &[0, 1, 2400, 2401]] {
            assert!(!states(gone(hours)).contains(&"dead"), "{hours:?}");
        }
    }

    #[test]
    fn any_sign_of_the_host_starts_the_count_again() {
        for sign in [found(), Finding::Unreachable("HTTP 503".into()), Finding::NoAnswer] {
            let checks = gone(&[0, 48]).chain([(72, sign, Confirmed)]).chain(gone(&[120, 144, 168]));
            assert!(!states(checks).contains(&"dead"));
        }
        // So does a clock that was set back.
        assert!(!states(gone(&[0, 48, -2400, -2376])).contains(&"dead"));
    }

    #[test]
    fn a_year_without_proof_of_being_online_kills_nothing() {
        let every_day =
            |finding: Finding, confidence| (0..365).map(move |day| (24 * day, finding.clone(), confidence));
        for checks in [
            every_day(Finding::HostGone, Offline),
            every_day(Finding::HostGone, Unconfirmed),
            every_day(Finding::Dead("HTTP 404".into()), Offline),
            every_day(found(), Offline),
            every_day(Finding::NoAnswer, Confirmed),
        ] {
            assert!(states(checks).iter().all(|state| *state == "unreachable"));
        }
    }

    #[test]
    fn a_dead_link_stays_dead_while_we_are_offline_and_can_come_back() {
        let missing = (0, Finding::Dead("HTTP 404".into()), Unconfirmed);
        let checks = [
            missing,
            (200, Finding::HostGone, Offline),
            (300, Finding::HostGone, Confirmed),
            (400, found(), Confirmed),
        ];
        assert_eq!(states(checks), ["dead", "dead", "dead", "ok"]);
    }

    #[test]
    fn links_are_due_again_by_their_state() {
        use LinkState::*;
        for (state, failures, hours) in [
            (Ok, 0, 90 * 24),
            (Unreachable, 1, 1),
            (Unreachable, 3, 4),
            (Unreachable, 13, 24),
            (Unreachable, 14, 30 * 24),
            (Dead, 1, 7 * 24),
            (Dead, 2, 30 * 24),
            (Forbidden, 1, 7 * 24),
        ] {
            let status = LinkStatus { state, failures, checked_at: DAY, ..LinkStatus::default() };
            let due = [DAY - 1, DAY + hours * HOUR - 1, DAY + hours * HOUR].map(|now| is_due(&status, now));
            assert_eq!(due, [true, false, true], "{state:?} {failures}");
        }
        assert!(is_due(&LinkStatus::default(), 0));
        assert!(is_due(&after_check(&LinkStatus::default(), &Finding::HostGone, Offline, DAY), DAY));
    }
}
