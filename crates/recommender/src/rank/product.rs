//! The best links under score(h) = scale(h) × ⟨query, row h⟩, exactly, without scoring every link.
//!
//! Most rankers end in this product: the terms are users for a vote of neighbours, tags for `uth`, and
//! sets for `hyper`. Call scale(h) times the sum of row h its mass. For any c ≥ 0,
//!
//! score(h) ≤ scale(h) × Σ over terms t with query(t) > c of (query(t) − c) × entry(h, t)  +  c × mass(h).
//!
//! The heaviest links are scored outright, which sets a bar. Then c is chosen so that c × mass is below the
//! bar for every other link. Only the few terms above c need walking, and only links whose bound reaches
//! the bar need their true score.

use super::Shortlist;
use crate::Id;
use crate::sparse::{Accumulator, Table, best};

/// At most one link in this many is scored outright. Past that, walking the terms is as cheap.
const HEAVY_ONE_IN: usize = 8;
const FIRST_BATCH: usize = 32;

pub(super) struct Product {
    /// A row per link, with no negative entry.
    table: Table,
    scale: Option<Vec<f64>>,
    masses: Vec<f32>,
    /// Heaviest first, ties by id.
    heavy: Vec<Id>,
}

impl Product {
    pub fn new(table: Table, scale: Option<Vec<f64>>) -> Self {
        let mut product = Self { table, scale, masses: Vec::new(), heavy: Vec::new() };
        let masses =
            (0..).zip(product.table.rows.rows()).map(|(link, row)| (row.sum() * product.scale(link)) as f32);
        product.masses = masses.collect();
        let masses = (0..).zip(&product.masses).map(|(link, &mass)| (link, f64::from(mass))).collect();
        let heavy = best(masses, product.masses.len() / HEAVY_ONE_IN + 1);
        product.heavy = heavy.into_iter().map(|(link, _)| link).collect();
        product
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// `query` may be in any order, and have negative entries.
    pub fn offer(&self, query: &[(Id, f64)], list: &mut Shortlist) {
        let dense = Accumulator::holding(self.table.rows.width(), query);
        let score = |link: Id| self.table.rows.row(link).dot(dense.dense()) * self.scale(link);

        let (mut scored, mut spent) = (0, 0);
        let (next, cutoff) = loop {
            let Some(&next) = self.heavy.get(scored) else { return };
            let cutoff = list.bar() / f64::from(self.masses[next as usize]);
            let walk: usize =
                above(query, cutoff).map(|(term, _)| self.table.columns.row(term).ids.len()).sum();
            if walk <= spent || scored + 1 == self.heavy.len() {
                break (next, cutoff);
            }
            let end = (scored + scored / 2 + FIRST_BATCH).min(self.heavy.len() - 1);
            for &link in &self.heavy[scored..end] {
                spent += self.table.rows.row(link).ids.len();
                list.offer(link, score(link));
            }
            scored = end;
        };

        let mut excess = Accumulator::new(self.masses.len());
        for (term, weight) in above(query, cutoff) {
            excess.add_row(self.table.columns.row(term), weight - cutoff);
        }
        let next_mass = self.masses[next as usize];
        excess.drain(|link, excess| {
            let mass = self.masses[link as usize];
            let is_scored = || mass > next_mass || (mass == next_mass && link < next);
            if excess * self.scale(link) + cutoff * f64::from(mass) >= list.bar()
                && !is_scored()
                && list.in_scope(link)
            {
                list.offer(link, score(link));
            }
        });
    }

    #[inline]
    fn scale(&self, link: Id) -> f64 {
        self.scale.as_ref().map_or(1.0, |scale| scale[link as usize])
    }
}

fn above(query: &[(Id, f64)], cutoff: f64) -> impl Iterator<Item = (Id, f64)> {
    query.iter().copied().filter(move |&(_, weight)| weight > cutoff)
}
