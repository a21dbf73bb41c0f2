//! How common each term is among everyone's links: the background against which a person's taste stands out.

use rayon::prelude::*;

use super::subjects::Field;
use super::terms::{Terms, Text, field_term};
use super::title::SiteNames;
use crate::cube::{Cube, Kind, LinkId};
use crate::storage::{Array, stored};

/// Terms are counted in an even sample of this many links, which keeps each count within 16 bits.
const LINKS_READ: usize = 60_000;
/// Terms whose hashes have the same low bits share a counter. With this many counters per link, few do.
const COUNTERS_PER_LINK: usize = 128;
const FEWEST_COUNTERS: usize = 1 << 16;
const MOST_COUNTERS: usize = 1 << 22;

/// Frequencies are rounded to eight levels for each doubling, so that a function of them can be a small table.
pub(super) const LEVELS: usize = 16 * 8 + 1;
const FIRST_LEVEL: u32 = 1f32.to_bits() >> 20;

#[inline]
pub(super) fn level(frequency: u16) -> usize {
    (((f32::from(frequency) + 1.0).to_bits() >> 20) - FIRST_LEVEL) as usize
}

/// A table of `of` applied to the lowest frequency of each level.
pub(super) fn by_level(of: impl Fn(f32) -> f32) -> [f32; LEVELS] {
    std::array::from_fn(|level| of(f32::from_bits((level as u32 + FIRST_LEVEL) << 20) - 1.0))
}

#[derive(Clone)]
pub(super) struct Crowd {
    counts: Array<u16>,
    /// How many links were counted.
    pub size: usize,
    pub site_names: SiteNames,
}

stored!(Crowd { counts, size, site_names });

impl Crowd {
    pub fn new(cube: &Cube) -> Self {
        let sample: Vec<LinkId> = cube.links().step_by(cube.len(Kind::Link) / LINKS_READ + 1).collect();
        let site_names = SiteNames::new(sample.iter().map(|&link| (cube.name(link), cube.title(link))));
        let counters =
            (sample.len() * COUNTERS_PER_LINK).next_power_of_two().clamp(FEWEST_COUNTERS, MOST_COUNTERS);
        let mut counts = vec![0u16; counters];
        for links in sample.chunks(4096) {
            let read =
                |&link: &LinkId| Terms::new(&Text::of_link(cube, link, |_| true), &[&site_names], true);
            for term in links.par_iter().map(read).collect::<Vec<_>>().iter_mut().flat_map(Terms::all) {
                let count = &mut counts[term.hash as usize % counters];
                *count = count.saturating_add(1);
            }
        }
        Self { counts: counts.into(), size: sample.len(), site_names }
    }

    /// A text's terms with their frequencies. `own_names` are the site names in one person's titles.
    pub fn terms(&self, text: &Text, own_names: Option<&SiteNames>) -> Terms {
        self.counted(Terms::new(text, &[&self.site_names, own_names.unwrap_or(&self.site_names)], true))
    }

    /// Like [`Self::terms`], without n-grams.
    pub fn words(&self, text: &Text) -> Terms {
        self.counted(Terms::new(text, &[&self.site_names], false))
    }

    fn counted(&self, mut terms: Terms) -> Terms {
        let (counts, mask) = (&self.counts[..], self.counts.len() - 1);
        terms.all().for_each(|term| term.frequency = counts[term.hash as usize & mask]);
        terms
    }

    /// The share of the links that have a keyword of this field.
    pub fn share_of(&self, field: Field) -> f32 {
        f32::from(self.counts[field_term(field).hash as usize % self.counts.len()]) / self.size.max(1) as f32
    }

    /// The smoothed inverse document frequency at each [`level`].
    pub fn idf(&self) -> [f32; LEVELS] {
        by_level(|frequency| ((self.size as f32 + 2.0) / (frequency + 2.0)).ln().max(0.0) + 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_exact_for_rare_terms_and_within_an_eighth_for_common_ones() {
        let least = by_level(|frequency| frequency);
        assert!((0..16).all(|frequency| least[level(frequency)] == f32::from(frequency)));
        for frequency in [100, 5000, u16::MAX] {
            assert!((0.875..=1.0).contains(&(least[level(frequency)] / f32::from(frequency))));
        }
    }
}
