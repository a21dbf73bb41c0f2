//! The inverted index from words and sites to links, newest first.
//!
//! The links saved since any date are a prefix of that order. A search among recent links therefore reads only
//! recent entries.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::terms::{keys, leading_tags, topical_hashes};
use super::title::SiteNames;
use crate::cube::{Cube, LinkId, TagId};
use crate::sparse::{Id, IdArray, Lists, ListsBuilder, best_of_sum, ids, with_ids};
use crate::storage::{Array, stored};

/// How many entries a thorough search reads.
pub(crate) const ENTRIES_READ: usize = 160_000;
/// A search spreads its reading over at least this many terms.
const FEWEST_TERMS: usize = 40;

#[derive(Clone)]
pub(crate) struct Postings {
    /// Every link, by when it was last saved. Among undated ones the most saved come first.
    pub newest: Array<LinkId>,
    /// Each link's position in `newest`.
    pub places: IdArray<LinkId, u32>,
    /// For each bucket of term hashes, the positions in `newest` of the links that have such a term.
    lists: Lists<u32, u32>,
}

stored!(Postings { newest, places, lists });

impl Postings {
    pub(super) fn new(cube: &Cube, site_names: &SiteNames) -> Self {
        let (newest, by_link) = rayon::join(|| newest_first(cube), || lists_of_links(cube, site_names));
        let mut places = vec![0; by_link.len()];
        with_ids(&newest).for_each(|(place, link): (u32, _)| places[link.index()] = place);
        let by_place = by_link.gathered(&newest);
        drop(by_link);
        let (lists, _) = by_place.transposed(width(cube), &vec![(); by_place.items().len()]);
        Self { newest: newest.into(), places: places.into(), lists }
    }

    /// The places of the links that may have a term, ascending.
    pub fn of(&self, hash: u32) -> &[u32] {
        self.lists.get(hash % self.lists.len() as u32)
    }

    /// The `n` links in a range of positions whose matching terms have the most weight. `terms` must have the
    /// heaviest first.
    pub fn search(&self, terms: &[(u32, f64)], among: Range<usize>, n: usize) -> Vec<LinkId> {
        self.search_where(terms, among, n, ENTRIES_READ, |_| true)
    }

    /// Like [`Self::search`], among the links that `keeps` accepts. It stops after about `entries` entries.
    pub fn search_where(
        &self,
        terms: &[(u32, f64)],
        among: Range<usize>,
        n: usize,
        entries: usize,
        keeps: impl Fn(LinkId) -> bool,
    ) -> Vec<LinkId> {
        let (mut lists, mut read) = (Vec::new(), 0);
        for &(hash, weight) in terms {
            let places = self.of(hash);
            let [start, end] =
                [among.start, among.end].map(|edge| places.partition_point(|place| place.index() < edge));
            let places = &places[start..end.clamp(start, start + entries / FEWEST_TERMS)];
            lists.push(places.iter().map(move |&place| (place, weight)));
            read += places.len();
            if read > entries {
                break;
            }
        }
        let link = |place: u32| self.newest[place.index()];
        let best = best_of_sum(lists, n, |place, sum| keeps(link(place)).then_some(sum));
        best.into_iter().map(|(place, _)| link(place)).collect()
    }
}

fn newest_first(cube: &Cube) -> Vec<LinkId> {
    let mut dated: Vec<(Option<i64>, LinkId)> =
        cube.by_popularity().iter().map(|&link| (cube.last_saved(link), link)).collect();
    dated.sort_by_key(|&(time, _)| Reverse(time));
    dated.into_iter().map(|(_, link)| link).collect()
}

/// The number of buckets. A collision only retrieves extra candidates, which scoring then rejects.
fn width(cube: &Cube) -> usize {
    (cube.by_popularity().len() + 4096).next_power_of_two()
}

/// The lists that each link is in.
fn lists_of_links(cube: &Cube, site_names: &SiteNames) -> Lists<LinkId, u32> {
    const LINKS_AT_ONCE: usize = 4096;
    let (links, mask) = (cube.links().count(), u32::new(width(cube) - 1));
    let of_tag = |tag| {
        let mut hashes = Vec::new();
        topical_hashes(cube.name(tag), |hash| hashes.push(hash & mask));
        hashes
    };
    let of_tags: Lists<TagId, u32> = cube.tags().map(of_tag).collect();
    let of_some = |start: usize| {
        let (mut all, mut lists) = (ListsBuilder::default(), Vec::new());
        for link in ids(start..links.min(start + LINKS_AT_ONCE)) {
            keys(cube.name(link), cube.title(link), site_names, |hash| lists.push(hash & mask));
            leading_tags(cube, link, |_| true).into_iter().for_each(|tag| lists.extend(of_tags.get(tag)));
            lists.sort_unstable();
            lists.dedup();
            all.push(lists.drain(..));
        }
        all.finish::<u32, u32>()
    };
    let parts: Vec<_> = (0..links).into_par_iter().step_by(LINKS_AT_ONCE).map(of_some).collect();
    let mut all = ListsBuilder::default();
    parts.into_iter().for_each(|part| all.append(&part));
    all.finish()
}
