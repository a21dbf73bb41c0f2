//! The best links under score(h) = scale(h) × ⟨query, row h⟩, exactly, without scoring every link.
//!
//! Most rankers end in this product: the terms are users for a vote of neighbours, tags for `uth`, and sets for
//! `hyper`. Define a link's mass as scale(h) times the sum of row h. For any c ≥ 0,
//!
//! score(h) ≤ scale(h) × Σ over terms t with query(t) > c of (query(t) − c) × entry(h, t)  +  c × mass(h).
//!
//! The links with the most mass are scored directly, which gives a minimum score to beat. Then c is chosen so that
//! c × mass is below that minimum for every other link. Only the few terms above c need to be read, and only links
//! whose bound reaches the minimum need their exact score.

use super::shortlist::Shortlist;
use crate::cube::LinkId;
use crate::sparse::{Accumulator, Id, IdVec, Matrix, MatrixBuilder, Row, Table, best_ids, with_ids};

/// One link in this many is scored directly. With a million links, their sums still fit in the CPU cache.
const HEAVY_ONE_IN: usize = 32;

/// `T` is the type of the terms' ids.
pub(crate) struct Product<T> {
    /// A row per link, with no negative entry.
    table: Table<LinkId, T>,
    scale: Option<IdVec<LinkId, f64>>,
    /// 0 for the heavy links.
    light_masses: IdVec<LinkId, f32>,
    most_light_mass: f64,
    /// Heaviest first.
    heavy: IdVec<u32, LinkId>,
    /// A row per term, and a column per heavy link.
    heavy_by_term: Matrix<T, u32>,
}

impl<T: Id> Product<T> {
    pub fn new(table: Table<LinkId, T>, scale: Option<IdVec<LinkId, f64>>) -> Self {
        let mass = |(link, row): (LinkId, Row<T>)| {
            (link, row.sum() * scale.as_ref().map_or(1.0, |scale| scale[link]))
        };
        let masses: Vec<(LinkId, f64)> = with_ids(table.rows.rows()).map(mass).collect();
        let mut light_masses: IdVec<LinkId, f32> = masses.iter().map(|&(_, mass)| mass as f32).collect();
        let heavy = best_ids(masses, light_masses.len() / HEAVY_ONE_IN + 1);
        let mut heavy_rows = MatrixBuilder::default();
        for &link in &heavy {
            heavy_rows.push(&table.rows.row(link).to_vector());
            light_masses[link] = 0.0;
        }
        let heavy_by_term = heavy_rows.finish(table.rows.width()).transposed();
        let most_light_mass = light_masses.iter().copied().fold(f32::MIN_POSITIVE, f32::max).into();
        Self { table, scale, light_masses, most_light_mass, heavy: heavy.into(), heavy_by_term }
    }

    pub fn table(&self) -> &Table<LinkId, T> {
        &self.table
    }

    /// `query` may have negative entries.
    pub fn offer(&self, query: &[(T, f64)], list: &mut Shortlist) {
        Accumulator::product(query, &self.heavy_by_term).drain_with_zeros(|at, product| {
            let link = self.heavy[at];
            list.offer(link, product * self.scale(link));
        });

        let cutoff = list.bar() / self.most_light_mass;
        let above: Vec<(T, f64)> = query
            .iter()
            .map(|&(term, weight)| (term, weight - cutoff))
            .filter(|&(_, excess)| excess > 0.0)
            .collect();
        let dense = Accumulator::holding(self.table.rows.width(), query);
        Accumulator::product(&above, &self.table.columns).drain_with_zeros(|link, excess| {
            let mass = f64::from(self.light_masses[link]);
            if excess * self.scale(link) + cutoff * mass >= list.bar()
                && excess > 0.0
                && mass > 0.0
                && list.scope.includes(link)
            {
                list.offer(link, self.table.rows.row(link).dot(dense.dense()) * self.scale(link));
            }
        });
    }

    #[inline]
    fn scale(&self, link: LinkId) -> f64 {
        self.scale.as_ref().map_or(1.0, |scale| scale[link])
    }
}
