//! Keeps a list from being dominated by one interest, one site or one bulk account.

use std::collections::VecDeque;

use super::quotas::Quotas;
use crate::cube::{HostId, LinkId, UserId};

/// The limits apply to every run of this many positions.
const WINDOW: usize = 10;
/// One site gets this many positions, or [`SITE_MOST`] if no other link has at least [`CLOSE`] times its score.
const SITE_USUAL: usize = 3;
const SITE_MOST: usize = 5;
/// A site with a large share of all links gets that share of the positions, but no more than this while other sites
/// have links with close scores.
const LARGE_SITE_USUAL: usize = 7;
const CLOSE: f64 = 0.05;
const ACCOUNT_MOST: usize = 2;
/// A link that is moved down gets the previous link's score times this. The gap is small, but survives rounding to
/// `f32`.
const JUST_UNDER: f64 = 0.999;

#[derive(Clone, Copy)]
pub(crate) struct Pick {
    pub link: LinkId,
    pub score: f64,
    pub host: Option<HostId>,
    /// The share of all links that are on the link's host. If nearly everything is on one host, the few poor links
    /// elsewhere must not be forced in.
    pub host_share: f64,
    /// The bulk account or group of copies that is the link's only saver, if there is one.
    pub account: Option<UserId>,
    /// A bit for each of the person's interests that it is in.
    pub interests: u64,
}

/// The first `n` of `picks`, which must be sorted best first. A link that would break a limit is moved down, and
/// then scores just under the link before it. If every remaining link breaks a limit, the best is taken. An
/// interest that is due under `quotas` gets the next position for its best link.
pub(super) fn varied(picks: Vec<Pick>, mut quotas: Quotas, n: usize) -> Vec<Pick> {
    let mut waiting = VecDeque::from(picks);
    let mut list: Vec<Pick> = Vec::new();
    let mut has_moved = false;
    while let Some(best) = waiting.front().filter(|_| list.len() < n) {
        let recent = &list[list.len().saturating_sub(WINDOW - 1)..];
        let fits = |pick: &Pick, least: usize, most: usize| {
            let per_site = ((pick.host_share * WINDOW as f64).ceil() as usize).clamp(least, most);
            let on_site = recent.iter().filter(|other| other.host.is_some() && other.host == pick.host);
            let by_account =
                recent.iter().filter(|other| other.account.is_some() && other.account == pick.account);
            on_site.count() < per_site && by_account.count() < ACCOUNT_MOST
        };
        // A plain id has no site, so it does not add variety to a run of one site's links.
        let is_rival = |pick: &Pick| pick.host.is_some() || best.host.is_none();
        let mut close = waiting.iter().take_while(|pick| pick.score >= CLOSE * best.score);
        let due = quotas.due(list.len());
        let is_due = |pick: &Pick| pick.interests & due != 0 && fits(pick, SITE_USUAL, LARGE_SITE_USUAL);
        let next = (due != 0)
            .then(|| waiting.iter().position(is_due))
            .flatten()
            .or_else(|| close.position(|pick| is_rival(pick) && fits(pick, SITE_USUAL, LARGE_SITE_USUAL)))
            .or_else(|| waiting.iter().position(|pick| fits(pick, SITE_MOST, WINDOW)))
            .or_else(|| waiting.iter().position(|pick| fits(pick, WINDOW, WINDOW)))
            .or_else(|| waiting.iter().position(|pick| pick.interests & due != 0));
        let Some(mut pick) = waiting.remove(next.unwrap_or(0)) else { break };
        // Ties are later ordered by popularity, which would undo a move among equal scores.
        has_moved |= next.is_some_and(|at| at > 0);
        if let Some(before) = list.last().filter(|before| has_moved && before.score * JUST_UNDER < pick.score)
        {
            pick.score = before.score * JUST_UNDER;
        }
        quotas.count(pick.interests);
        list.push(pick);
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sparse::Id;

    fn pick(link: usize, score: f64, host: usize, host_share: f64) -> Pick {
        Pick {
            link: LinkId::new(link),
            score,
            host: Some(HostId::new(host)),
            host_share,
            account: None,
            interests: 0,
        }
    }

    fn order(picks: &[(f64, usize, Option<usize>)]) -> Vec<usize> {
        let picks = (0..).zip(picks).map(|(link, &(score, host, account))| Pick {
            account: account.map(UserId::new),
            ..pick(link, score, host, 0.0)
        });
        let list = varied(picks.collect(), Quotas::new(Vec::new(), 1), 99);
        assert!(list.is_sorted_by(|a, b| a.score >= b.score));
        list.iter().map(|pick| pick.link.index()).collect()
    }

    #[test]
    fn a_fourth_page_of_a_site_waits_for_a_close_rival() {
        assert_eq!(
            order(&[(9., 0, None), (8., 0, None), (7., 0, None), (6., 0, None), (5., 1, None)]),
            [0, 1, 2, 4, 3]
        );
    }

    #[test]
    fn a_sixth_waits_for_any_rival() {
        let mut picks = vec![(9.0, 0, None); 7];
        picks.push((0.001, 1, None));
        assert_eq!(order(&picks), [0, 1, 2, 3, 4, 7, 5, 6]);
    }

    #[test]
    fn a_site_with_nearly_all_links_yields_to_a_close_rival_only() {
        let large = (0..12).map(|link| pick(link, 9.0, 0, 0.95));
        let list = varied(
            large.chain([pick(12, 5.0, 1, 0.01), pick(13, 0.001, 2, 0.01)]).collect(),
            Quotas::new(Vec::new(), 1),
            10,
        );
        assert!(list.iter().map(|pick| pick.link.index()).eq([0, 1, 2, 3, 4, 5, 6, 12, 7, 8]));
    }

    #[test]
    fn an_outsized_account_gets_two_places_even_where_there_is_one_site() {
        let mut picks = vec![(9.0, 0, None); 5];
        picks.extend([(8.0, 0, Some(7)), (7.0, 0, Some(7)), (6.0, 0, Some(7)), (5.0, 0, None)]);
        assert_eq!(order(&picks), [0, 1, 2, 3, 4, 5, 6, 8, 7]);
    }
}
