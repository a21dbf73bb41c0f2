//! The terms of the newest links as one sparse matrix, which estimates how well each of those links fits a person.
//!
//! The matrix is read term by term, so an estimate costs only as much as the person's own terms touch. It leaves out the
//! evidence of terms that the person has never used, which is small: a long history lacks only rare terms, and a short
//! one says little against any.

use itertools::Itertools;
use rayon::prelude::*;

use super::crowd::{Crowd, level};
use super::taste::{BlockFit, CategoryFit, Fit, Taste};
use super::terms::{BLOCKS, CATEGORIES, Text};
use crate::cube::{Cube, LinkId};
use crate::sparse::{Id, Lists};
use crate::storage::{Array, stored};

/// Each link has one column for each block, and one for its categories.
const COLUMNS_PER_LINK: usize = BLOCKS.len() + 1;
/// A row's key is a term's hash, with its category, or `WORD`, in the lowest bits.
const KIND_BITS: u32 = 4;
const WORD: u32 = CATEGORIES as u32;

#[derive(Clone)]
pub(super) struct TermMatrix {
    /// A hash table of the rows' keys. The position of a key among all keys is its row.
    keys: Lists<u32, u32>,
    /// The columns of each row.
    rows: Lists<u32, u32>,
    /// For each column of a block, the length of the link's vector of idf weights.
    lengths: Array<f32>,
}

stored!(TermMatrix { keys, rows, lengths });

/// The sums from which each link's fit with one person is estimated. Links are numbered in the order that they were given.
pub(crate) struct Estimates<'a> {
    taste: &'a Taste,
    lengths: &'a [[f32; COLUMNS_PER_LINK]],
    /// For a block these are the sums of the odds and of the two lifts. Only the first is used for categories.
    sums: Vec<[[f32; 3]; COLUMNS_PER_LINK]>,
    /// The weights of the odds and of the two lifts of each block.
    weights: [[f32; 3]; BLOCKS.len()],
}

impl Estimates<'_> {
    #[inline]
    pub fn of(&self, link: usize) -> f32 {
        self.sum(link, |fit, [odds, lift, lately]| {
            odds * fit.odds + lift * fit.lift() + lately * fit.lift_lately()
        })
    }

    /// An upper bound on [`Self::of`], which needs no logarithms.
    #[inline]
    pub fn bound(&self, link: usize) -> f32 {
        self.sum(link, |fit, [odds, lifts @ ..]| odds * fit.odds + fit.lift_bound(lifts))
    }

    #[inline]
    fn sum(&self, link: usize, of_block: impl Fn(BlockFit, [f32; 3]) -> f32) -> f32 {
        let (sums, lengths) = (&self.sums[link], &self.lengths[link]);
        let blocks = (0..BLOCKS.len()).filter(|&block| sums[block] != [0.0; 3]).map(|block| {
            of_block(self.taste.block_fit(block, sums[block], lengths[block]), self.weights[block])
        });
        blocks.sum::<f32>() + sums[BLOCKS.len()][0]
    }
}

fn key(hash: u32, kind: u32) -> u32 {
    hash << KIND_BITS | kind
}

fn bucket(key: u32, buckets: usize) -> u32 {
    (key >> KIND_BITS) % buckets as u32
}

impl TermMatrix {
    pub fn new(cube: &Cube, crowd: &Crowd, links: &[LinkId]) -> Self {
        let terms: Vec<_> =
            links.par_iter().map(|&link| crowd.terms(&Text::of_link(cube, link, |_| true), None)).collect();
        let (idf, mut entries, mut lengths) = (crowd.idf(), Vec::new(), Vec::new());
        for terms in &terms {
            for block in BLOCKS.map(|block| terms.block(block)) {
                entries.extend(block.iter().map(|term| (key(term.hash, WORD), u32::new(lengths.len()))));
                lengths.push(block.iter().map(|term| idf[level(term.frequency)].powi(2)).sum::<f32>().sqrt());
            }
            let keys =
                terms.categories.iter().zip(0..).filter_map(|(term, at)| Some(key(term.as_ref()?.hash, at)));
            entries.extend(keys.map(|key| (key, u32::new(lengths.len()))));
            lengths.push(0.0);
        }
        // A term is in several links on average, so few terms share a bucket.
        let buckets = entries.len() / 4 + 1;
        entries.par_sort_unstable_by_key(|&(key, column)| (bucket(key, buckets), key, column));
        let rows = || entries.chunk_by(|a, b| a.0 == b.0);
        let mut keys = rows().map(|row| row[0].0).peekable();
        let in_bucket = |at| Vec::from_iter(keys.peeking_take_while(|&key| bucket(key, buckets) == at));
        Self {
            keys: (0..buckets as u32).map(in_bucket).collect(),
            rows: rows().map(|row| row.iter().map(|&(_, column)| column)).collect(),
            lengths: lengths.into(),
        }
    }

    fn columns(&self, key: u32) -> &[u32] {
        let mut rows = self.keys.range(bucket(key, self.keys.len()));
        rows.find(|&row| self.keys.items()[row] == key).map_or(&[], |row| self.rows.get(u32::new(row)))
    }

    /// Estimates `logit` for each link. `logit` must be linear in each block's odds and lifts, with a separate term for each
    /// category.
    pub fn estimates<'a>(&'a self, taste: &'a Taste, logit: impl Fn(&Fit) -> f32) -> Estimates<'a> {
        let lengths = self.lengths.as_chunks().0;
        let mut sums = vec![[[0.0f32; 3]; COLUMNS_PER_LINK]; lengths.len()];
        let by_column = sums.as_flattened_mut();
        let mut add = |columns: &[u32], values: [f32; 3]| {
            for column in columns {
                by_column[column.index()].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
        };
        taste.each_word(|hash, values| add(self.columns(key(hash, WORD)), values));

        let of_category = |category: usize, value: CategoryFit| {
            let mut fit = Fit::default();
            fit.categories[category] = value;
            logit(&fit)
        };
        let unused: [f32; CATEGORIES] = std::array::from_fn(|at| of_category(at, taste.unused_category(at)));
        for (category, term) in taste.categories() {
            let columns = self.columns(key(term.hash, category as u32));
            if !columns.is_empty() {
                add(
                    columns,
                    [of_category(category, taste.category_fit(category, term)) - unused[category], 0.0, 0.0],
                );
            }
        }

        let weights = BLOCKS.map(|block| {
            BlockFit::UNITS.map(|unit| {
                let mut fit = Fit::default();
                fit.blocks[block as usize] = unit;
                logit(&fit) - logit(&Fit::default())
            })
        });
        Estimates { taste, lengths, sums, weights }
    }
}
