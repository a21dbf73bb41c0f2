//! Collects a ranker's best links. It alone decides which links are allowed, how ties are broken and how a short
//! list is filled.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::scope::Scope;
use crate::cube::{Cube, LinkId};
use crate::profile::Profile;
use crate::sparse::{Top, rounded};

/// Score, then a ranker's own tie-break, then popularity, then the link.
type SortKey = (u32, u32, u32, Reverse<LinkId>);

pub(crate) struct Shortlist<'a> {
    pub cube: &'a Cube,
    pub profile: &'a Profile,
    pub scope: &'a Scope,
    /// How many links are wanted. It may decide where a ranker stops, but never its candidates or their order, because a
    /// shorter list must be the start of a longer one.
    pub n: usize,
    top: Top<SortKey>,
    floor: u32,
    /// Whether popular links fill the places that the ranker leaves empty.
    fills: bool,
    /// The best offer for each page that has several links. They are added to `top` at the end, one for each page.
    by_page: HashMap<LinkId, SortKey>,
}

impl<'a> Shortlist<'a> {
    pub fn new(cube: &'a Cube, profile: &'a Profile, n: usize, scope: &'a Scope) -> Self {
        Self { cube, profile, scope, n, top: Top::new(n), floor: 0, fills: true, by_page: HashMap::default() }
    }

    /// Lets the list stay short, in place of filling it with popular links.
    pub fn leave_unfilled(&mut self) {
        self.fills = false;
    }

    pub fn allows(&self, link: LinkId) -> bool {
        self.scope.includes(link) && is_wanted(self.cube, self.profile, self.scope, link)
    }

    /// The links that may be recommended, most saved first, one for each page.
    pub fn popular(&self) -> impl Iterator<Item = LinkId> + use<'a> {
        let (cube, profile, scope, mut pages) = (self.cube, self.profile, self.scope, HashSet::default());
        let all = scope.subset.as_ref().map_or(cube.by_popularity(), |subset| &subset.by_popularity);
        all.iter()
            .copied()
            .filter(move |&link| is_wanted(cube, profile, scope, link) && pages.insert(cube.page_of(link)))
    }

    /// The minimum score that can still enter the list, allowing for rounding.
    #[inline]
    pub fn bar(&self) -> f64 {
        f64::from(f32::from_bits(self.floor)) * (1.0 - 1e-6)
    }

    #[inline]
    pub fn offer(&mut self, link: LinkId, score: f64) {
        if score > self.bar() {
            self.offer_with_tie_break(link, score, 0.0);
        }
    }

    /// Each link may be offered once.
    #[inline]
    pub fn offer_with_tie_break(&mut self, link: LinkId, score: f64, tie_break: f64) {
        let (score, tie_break) = (rounded(score), rounded(tie_break));
        if score < self.floor || (score, tie_break) == (0, 0) || !self.scope.includes(link) {
            return;
        }
        let key = (score, tie_break, self.cube.savers(link).len() as u32, Reverse(link));
        if self.top.floor().is_some_and(|floor| key <= *floor) || !self.allows(link) {
            return;
        }
        if let [page, _, ..] = *self.cube.same_page(&link) {
            self.by_page.entry(page).and_modify(|best| *best = key.max(*best)).or_insert(key);
        } else {
            self.top.offer(key);
            self.floor = self.top.floor().map_or(0, |&(score, ..)| score);
        }
    }

    /// The best links that were offered, and the popular links that fill the remaining positions.
    pub fn finish(mut self) -> (Vec<(LinkId, f32)>, Vec<LinkId>) {
        let popular = self.popular();
        self.by_page.into_values().for_each(|key| self.top.offer(key));
        let ranked: Vec<(LinkId, f32)> =
            self.top.finish().map(|(score, _, _, Reverse(link))| (link, f32::from_bits(score))).collect();
        let taken: HashSet<LinkId> = ranked.iter().map(|&(link, _)| self.cube.page_of(link)).collect();
        let filler = popular.filter(|&link| !taken.contains(&self.cube.page_of(link)));
        let filler = filler.take(if self.fills { self.n - ranked.len() } else { 0 }).collect();
        (ranked, filler)
    }
}

fn is_wanted(cube: &Cube, profile: &Profile, scope: &Scope, link: LinkId) -> bool {
    !profile.has_page(cube, link)
        && !scope.feedback.as_ref().is_some_and(|feedback| feedback.rules_out(cube, link))
}
