//! Keeps a list from being dominated by one interest, one site, one feed or bulk account, or the front page.

use std::collections::VecDeque;

use super::quotas::Quotas;
use crate::cube::{HostId, UserId};
use crate::list::Item;

/// The limits apply to every run of this many positions.
pub(super) const WINDOW: usize = 10;
/// One site gets this many positions, or [`SITE_MOST`] if no other link has at least [`CLOSE`] times its score.
const SITE_USUAL: usize = 3;
const SITE_MOST: usize = 5;
/// A site with a large share of all links gets that share of the positions, but no more than this while other sites
/// have links with close scores.
const LARGE_SITE_USUAL: usize = 7;
const CLOSE: f64 = 0.05;
const PUBLISHER_MOST: usize = 2;
/// At most this many links are from the top tenth by points, which a reader could see on a front page.
const POPULAR_MOST: usize = 7;
/// A link that is moved down gets the previous link's score times this. The gap is small, but survives rounding to
/// `f32`.
const JUST_UNDER: f64 = 0.999;

/// Someone who supplies many links, and must not fill a list alone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Publisher {
    /// A stranger's bulk account, or a group of copies of one account.
    Account(UserId),
    /// One of the feeds that the person follows.
    Feed(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Pick {
    pub item: Item,
    pub score: f64,
    pub host: Option<HostId>,
    /// The share of all links that are on the link's host. If nearly everything is on one host, the few poor links
    /// elsewhere must not be forced in.
    pub host_share: f64,
    /// The link's only source, if it is one that must be limited.
    pub publisher: Option<Publisher>,
    pub is_popular: bool,
    /// Whether it is too old to take a position that is reserved for its interest.
    pub is_stale: bool,
    /// A bit for each of the person's interests that it is in.
    pub interests: u64,
    /// A length of the list, and the bit of an interest that the link joins once the list has that length.
    pub joins_later: Option<(usize, u64)>,
}

/// Which part of a list is being drawn.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// The start, from a few candidates. It ends where they offer too little variety.
    Start,
    /// The rest, after these links.
    After(&'a [Pick]),
}

impl<'a> Part<'a> {
    pub(super) fn earlier(self) -> &'a [Pick] {
        if let Self::After(earlier) = self { earlier } else { &[] }
    }
}

/// A list of up to `n` links from `picks`, which must be sorted best first. A link that would break a limit is moved down,
/// and then scores just under the link before it. If every remaining link breaks a limit, the best is taken. An
/// interest that is due under `quotas` gets the next position for its best link.
pub(super) fn varied(picks: Vec<Pick>, mut quotas: Quotas, part: Part, n: usize) -> Vec<Pick> {
    let mut waiting = VecDeque::from(picks);
    let (mut list, mut has_moved) = (part.earlier().to_vec(), !part.earlier().is_empty());
    list.iter().for_each(|pick| quotas.count(pick.interests));
    while let Some(best) = waiting.front().filter(|_| list.len() < n) {
        let recent = &list[list.len().saturating_sub(WINDOW - 1)..];
        let popular = recent.iter().filter(|pick| pick.is_popular).count();
        let fits = |pick: &Pick, least: usize, most: usize| {
            let per_site = ((pick.host_share * WINDOW as f64).ceil() as usize).clamp(least, most);
            let on_site = recent.iter().filter(|other| other.host.is_some() && other.host == pick.host);
            let same_publisher =
                recent.iter().filter(|other| other.publisher.is_some() && other.publisher == pick.publisher);
            on_site.count() < per_site
                && same_publisher.count() < PUBLISHER_MOST
                && !(pick.is_popular && popular >= POPULAR_MOST)
        };
        // A plain id has no site, so it does not add variety to a run of one site's links.
        let is_rival = |pick: &Pick| pick.host.is_some() || pick.item.link().is_none() || best.host.is_none();
        let full = quotas.full(recent.iter().map(|pick| pick.interests), WINDOW);
        let close = waiting.iter().take_while(|pick| pick.score >= CLOSE * best.score);
        let first_close = |avoided: u64| {
            let suits =
                |pick: &Pick| pick.interests & avoided == 0 && fits(pick, SITE_USUAL, LARGE_SITE_USUAL);
            close.clone().position(|pick| is_rival(pick) && suits(pick))
        };
        let due = quotas.due(list.len());
        let is_due = |pick: &Pick| {
            pick.interests & due != 0 && !pick.is_stale && fits(pick, SITE_USUAL, LARGE_SITE_USUAL)
        };
        let next = (due != 0)
            .then(|| waiting.iter().position(is_due))
            .flatten()
            .or_else(|| first_close(full))
            .or_else(|| first_close(0));
        if next.is_none() && matches!(part, Part::Start) {
            break;
        }
        let next = next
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
        for pick in &mut waiting {
            if let Some((_, interest)) = pick.joins_later.filter(|&(length, _)| length <= list.len()) {
                pick.interests |= interest;
            }
        }
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cube::LinkId;
    use crate::sparse::Id;

    fn pick(link: usize, score: f64, host: usize, host_share: f64) -> Pick {
        Pick {
            item: LinkId::new(link).into(),
            score,
            host: Some(HostId::new(host)),
            host_share,
            publisher: None,
            is_popular: false,
            is_stale: false,
            interests: 0,
            joins_later: None,
        }
    }

    fn order(picks: &[(f64, usize, Option<usize>)]) -> Vec<usize> {
        let picks = (0..).zip(picks).map(|(link, &(score, host, account))| Pick {
            publisher: account.map(UserId::new).map(Publisher::Account),
            ..pick(link, score, host, 0.0)
        });
        let list = varied(picks.collect(), Quotas::new(Vec::new(), 1), Part::After(&[]), 99);
        assert!(list.is_sorted_by(|a, b| a.score >= b.score));
        list.iter().map(|pick| pick.item.link().unwrap().index()).collect()
    }

    #[test]
    fn a_fourth_page_of_a_site_waits_for_a_close_rival() {
        assert_eq!(
            order(&[(9., 0, None), (8., 0, None), (7., 0, None), (6., 0, None), (5., 1, None)]),
            [0, 1, 2, 4, 3]
        );
    }

    #[test]
    fn three_in_ten_are_from_outside_the_top_tenth_however_far_behind_they_are() {
        let story = |at| Pick { is_popular: at < 20, ..pick(at, if at < 20 { 9.0 } else { 0.001 }, at, 0.0) };
        let list = varied((0..30).map(story).collect(), Quotas::new(Vec::new(), 1), Part::After(&[]), 10);
        assert_eq!(list.iter().filter(|pick| pick.is_popular).count(), 7);
    }

    #[test]
    fn the_start_ends_where_it_lacks_variety_and_the_rest_keeps_the_limits_and_the_order() {
        let draw = |picks: Vec<Pick>, part| varied(picks, Quotas::new(Vec::new(), 1), part, 5);
        let start = draw((0..9).map(|link| pick(link, 2.0, 0, 0.0)).collect(), Part::Start);
        let list = draw(vec![pick(10, 9.0, 0, 0.0), pick(11, 8.0, 1, 0.0)], Part::After(&start));
        assert!(list.iter().map(|pick| pick.item.link().unwrap().index()).eq([0, 1, 2, 11, 10]));
        assert!(list.is_sorted_by(|a, b| a.score >= b.score));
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
            Part::After(&[]),
            10,
        );
        assert!(
            list.iter().map(|pick| pick.item.link().unwrap().index()).eq([0, 1, 2, 3, 4, 5, 6, 12, 7, 8])
        );
    }

    #[test]
    fn an_outsized_account_gets_two_places_even_where_there_is_one_site() {
        let mut picks = vec![(9.0, 0, None); 5];
        picks.extend([(8.0, 0, Some(7)), (7.0, 0, Some(7)), (6.0, 0, Some(7)), (5.0, 0, None)]);
        assert_eq!(order(&picks), [0, 1, 2, 3, 4, 5, 6, 8, 7]);
    }
}
