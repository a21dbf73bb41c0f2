//! Turns scored links into a list, by finding each link's interest, site, story and account, and varying them.

use foldhash::HashSet;

use super::quotas::{MOST_INTERESTS, Quotas};
use super::variety::{Part, Pick, Publisher, WINDOW, varied};
use crate::blend::links::query::{Context, Query};
use crate::blend::side_info::host_share;
use crate::content::{Headline, Matcher};
use crate::cube::{LinkId, UserId};
use crate::list::Item;
use crate::sparse::best_ids;

/// A neighbour with at least this cosine is not treated as a stranger, however large their account is.
const NEIGHBOUR_COSINE: f32 = 0.2;
/// A link's score is multiplied by this for each better link on the same story, and once more if the person has
/// saved the same title.
const REPEAT: f64 = 0.05;
const MOST_REPEATS: usize = 4;
const QUOTA_PERIOD: usize = 10;
/// This share of a list is reserved for entries of followed feeds, however well other links fit. Entries that are
/// stale, or whose feed is very busy or often dismissed, have a prior below 0 and must compete by score.
const FOLLOWED_SHARE: f32 = 0.3;
/// How many links of earlier daily lists count towards the quotas.
const SHOWN_COUNTED: usize = 50;
/// For each position that is reserved for links similar to recent saves, this many of the most similar links
/// compete by score. `LEAST_LIKENESS` is their minimum similarity, which is high enough that sharing one frequent
/// word does not pass.
const SIMILAR_PER_PLACE: f32 = 3.0;
const LEAST_LIKENESS: f64 = 0.05;

/// The first `n` links, one for each page.
pub(crate) fn list(
    query: &Query,
    scores: impl Iterator<Item = (Item, f64)>,
    part: Part,
    n: usize,
) -> Vec<Pick> {
    let (cube, start) = (&query.context.cube, part.earlier());
    let typed = &query.profile.typed[..query.profile.typed.len().min(MOST_INTERESTS)];
    let typed_tags: Vec<_> = typed.iter().map(|typed| cube.tag(typed)).collect();
    let pick = |(item, score)| {
        let (host, publisher, interests) = match item {
            Item::Followed(at) => (None, Some(Publisher::Feed(query.scope.followed[at].feed)), 0),
            Item::Link(link) => {
                let has = |(at, tag): (usize, &Option<_>)| {
                    u64::from(tag.is_some_and(|tag| cube.tags_on(link).get(tag) > 0.0)) << at
                };
                let account = sole_source(query, link).map(Publisher::Account);
                (cube.host_of(link), account, typed_tags.iter().enumerate().map(has).sum())
            }
        };
        let host_share = host.map_or(0.0, |host| host_share(cube, host));
        let is_stale = item.link().is_some_and(|link| query.scope.is_stale(cube, link));
        Pick {
            item,
            score,
            host,
            host_share,
            publisher,
            is_popular: query.is_popular(item),
            is_stale,
            interests,
            joins_later: None,
        }
    };
    let mut picks: Vec<Pick> = scores.map(pick).collect();
    let savers = |pick: &Pick| pick.item.link().map(|link| cube.savers(link).len());
    let best_first = |a: &Pick, b: &Pick| b.score.total_cmp(&a.score).then_with(|| savers(b).cmp(&savers(a)));
    picks.sort_by(best_first);
    let mut pages = HashSet::default();
    let page = |item| match item {
        Item::Link(link) => Some(cube.page_of(link)),
        Item::Followed(at) => cube.page(&query.scope.followed[at].link, ""),
    };
    // The links of `start` stay for now, because other links may repeat their stories.
    pages.extend(start.iter().filter_map(|pick| page(pick.item)));
    let is_in_start = |pick: &Pick| start.iter().any(|other| other.item == pick.item);
    picks.retain(|pick| is_in_start(pick) || page(pick.item).is_none_or(|page| pages.insert(page)));

    let mut shares = vec![(typed.len() as f32).recip(); typed.len()];
    if let Some(matcher) = &query.matcher {
        // A link that lacks a typed tag can join that interest by its title only if it has no tags at all.
        let may_join = |item: Item, at: usize| {
            let is_untagged = || item.link().is_none_or(|link| cube.tags_on(link).ids.is_empty());
            typed_tags.get(at).is_none_or(|tag| tag.is_none() || is_untagged())
        };
        read_titles(matcher, &mut picks, may_join);
        picks.sort_by(best_first);
        shares = matcher.interests().iter().map(|interest| interest.share).collect();
        if matcher.reactions.share_of_saves() > 0.0 && shares.len() < MOST_INTERESTS {
            mark_similar_to_saves(matcher, &mut picks, shares.len());
            shares.push(matcher.reactions.share_of_saves());
        }
    }
    // Typed interests take turns from the first position, because someone who types three expects all three at the
    // top.
    let period = if typed.is_empty() && query.profile.post_count() > 0 { QUOTA_PERIOD } else { 1 };
    let is_reserved = |item| matches!(item, Item::Followed(at) if query.entry_priors[&at] >= 0.0);
    if picks.iter().any(|pick| is_reserved(pick.item)) {
        picks
            .iter_mut()
            .filter(|pick| is_reserved(pick.item))
            .for_each(|pick| pick.interests |= bit(Some(shares.len())));
        shares.iter_mut().for_each(|share| *share *= 1.0 - FOLLOWED_SHARE);
        shares.push(FOLLOWED_SHARE);
    }
    // An interest that has no fresh links must not keep positions from the others.
    let present =
        picks.iter().filter(|pick| !pick.is_stale).fold(0, |present, pick| present | pick.interests);
    shares.iter_mut().zip(0..).for_each(|(share, at)| *share *= f32::from(present & bit(Some(at)) != 0));
    let quotas = match query.matcher.as_ref().filter(|_| query.scope.drawn_at.is_some()) {
        Some(matcher) => Quotas::new(shares, period).daily(interests_shown(query, matcher)),
        None => Quotas::new(shares, period),
    };
    picks.retain(|pick| !is_in_start(pick));
    varied(picks, quotas, part, n)
}

/// The interests of the links that were shown last, oldest first.
fn interests_shown(query: &Query, matcher: &Matcher) -> impl Iterator<Item = u64> {
    let shown = query.scope.feedback.iter().flat_map(|feedback| feedback.shown.iter().take(SHOWN_COUNTED));
    let shown = Vec::from_iter(shown.copied().map(Item::Link));
    matcher.load_vectors(shown.iter().copied());
    shown
        .into_iter()
        .rev()
        .map(|item| bit(matcher.with_terms(item, |terms| matcher.interest_of(item, terms))))
}

fn bit(interest: Option<usize>) -> u64 {
    interest.and_then(|at| 1u64.checked_shl(at as u32)).unwrap_or(0)
}

/// Records each link's interest, and lowers the score of links that repeat a story. `picks` must be sorted best
/// first.
fn read_titles(matcher: &Matcher, picks: &mut [Pick], may_join: impl Fn(Item, usize) -> bool) {
    let (saved, mut better): (Vec<Headline>, Vec<Headline>) = (matcher.headlines().collect(), Vec::new());
    for pick in picks {
        let (interest, headline) = matcher
            .with_terms(pick.item, |terms| (matcher.interest_of(pick.item, terms), Headline::new(terms)));
        pick.interests |= bit(interest.filter(|&at| may_join(pick.item, at)));
        if headline.is_too_short() {
            continue;
        }
        let repeats = better.iter().filter(|other| headline.is_same_story(other)).take(MOST_REPEATS).count();
        pick.score *= REPEAT.powi(repeats as i32 + i32::from(saved.iter().any(|own| headline.is_copy(own))));
        better.push(headline);
    }
}

/// Marks the links that are most similar to recent saves as an extra interest, with the number `at`. A few more of
/// them join it for every ten positions, so the first ten do not depend on the length of the list.
fn mark_similar_to_saves(matcher: &Matcher, picks: &mut [Pick], at: usize) {
    let likeness =
        (0u32..).zip(&*picks).map(|(place, pick)| (place, f64::from(matcher.likeness_to_saves(pick.item))));
    let most_similar = best_ids(likeness.filter(|&(_, likeness)| likeness >= LEAST_LIKENESS), usize::MAX);
    let per_window = SIMILAR_PER_PLACE * matcher.reactions.share_of_saves() * WINDOW as f32;
    for (rank, place) in most_similar.into_iter().enumerate() {
        let pick = &mut picks[place as usize];
        match (rank as f32 / per_window.ceil()) as usize {
            0 => pick.interests |= 1 << at,
            windows => pick.joins_later = Some((windows * WINDOW, 1 << at)),
        }
    }
}

/// The account behind a link, if its only savers are one stranger's bulk account or copies of one account.
fn sole_source(query: &Query, link: LinkId) -> Option<UserId> {
    let Context { cube, side, .. } = query.context;
    let (&first, others) = cube.savers(link).split_first()?;
    let is_stranger =
        query.neighbourhood.users[first].affinity.cosine < NEIGHBOUR_COSINE * side.vote_weight(first);
    let is_alone = others.iter().all(|&other| side.original(other) == side.original(first));
    (is_stranger && is_alone && side.is_bulk(cube, first)).then(|| side.original(first))
}
