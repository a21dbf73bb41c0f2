//! Compressed sparse row matrices with 32-bit ids, which can be mapped from a file.

use std::cmp::Ordering;

use sprs::CsMatViewI;

use super::{Array, Lists, ListsBuilder, Vector, ratio};
use crate::Id;
use crate::index::stored;

/// A sparse matrix, read row by row. Cloning shares the entries.
#[derive(Clone)]
pub struct Matrix {
    pattern: Lists,
    values: Array<f32>,
    width: usize,
}

stored!(Matrix { pattern, values, width });

/// The entries of one row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row<'a> {
    /// The columns, ascending.
    pub ids: &'a [Id],
    /// The entry in each of those columns.
    pub values: &'a [f32],
}

impl Matrix {
    pub(crate) fn new(pattern: Lists, values: Array<f32>, width: usize) -> Self {
        Self { pattern, values, width }
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.pattern.len()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row. Panics past the last.
    #[inline]
    pub fn row(&self, row: Id) -> Row<'_> {
        let range = self.pattern.range(row);
        Row { ids: &self.pattern.items()[range.clone()], values: &self.values[range] }
    }

    /// Reads the start of these rows, and nothing more, so that their cache misses overlap. Short rows
    /// otherwise spend most of their time waiting for memory, one after the other.
    #[inline]
    pub(crate) fn warm(&self, rows: impl Iterator<Item = Id>) {
        let (ids, values) = (self.pattern.items(), &self.values[..]);
        let starts = rows.map(|row| self.pattern.range(row).start);
        std::hint::black_box(starts.fold(0, |sum, at| {
            sum ^ ids.get(at).unwrap_or(&0) ^ values.get(at).map_or(0, |value| value.to_bits())
        }));
    }

    /// Every row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.height() as Id).map(|row| self.row(row))
    }

    /// Every stored entry, row after row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The same matrix for the `sprs` crate, without a copy.
    pub fn as_sprs(&self) -> CsMatViewI<'_, f32, Id> {
        self.pattern.view(self.width, &self.values)
    }

    pub(crate) fn pattern(&self) -> &Lists {
        &self.pattern
    }

    pub(crate) fn transposed(&self) -> Self {
        let (pattern, values) = self.pattern.transposed(self.width, &self.values);
        Self { pattern, values: values.into(), width: self.height() }
    }

    /// The same pattern, with `change(row, column, value)` for each value.
    pub(crate) fn mapped(&self, change: impl Fn(Id, Id, f64) -> f64) -> Self {
        let mut values = Vec::with_capacity(self.values.len());
        for (id, row) in (0..).zip(self.rows()) {
            values.extend(row.iter().map(|(column, value)| change(id, column, value) as f32));
        }
        Self { pattern: self.pattern.clone(), values: values.into(), width: self.width }
    }

    /// The squared length of each row.
    pub(crate) fn squares(&self) -> Vec<f64> {
        self.rows().map(Row::square).collect()
    }
}

impl<'a> Row<'a> {
    /// Each column with its entry.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (Id, f64)> + 'a {
        self.ids.iter().zip(self.values).map(|(&id, &value)| (id, f64::from(value)))
    }

    /// The entry in a column, 0 if there is none.
    pub fn get(self, id: Id) -> f64 {
        self.ids.binary_search(&id).map_or(0.0, |at| self.values[at].into())
    }

    /// The sum of the entries.
    pub fn sum(self) -> f64 {
        self.iter().map(|(_, value)| value).sum()
    }

    pub(crate) fn square(self) -> f64 {
        self.iter().map(|(_, value)| value * value).sum()
    }

    pub(crate) fn to_vector(self) -> Vector {
        self.iter().collect()
    }

    #[inline]
    pub(crate) fn dot(self, dense: &[f64]) -> f64 {
        self.iter().map(|(id, value)| dense[id as usize] * value).sum()
    }

    /// The terms of the product with a sparse vector.
    pub(crate) fn terms(self, vector: &[(Id, f64)]) -> Vector {
        let mut terms = Vec::new();
        let (mut mine, mut theirs) = (0, 0);
        while let (Some(id), Some((other, value))) = (self.ids.get(mine), vector.get(theirs)) {
            let order = id.cmp(other);
            if order == Ordering::Equal {
                terms.push((*id, f64::from(self.values[mine]) * value));
            }
            mine += usize::from(order.is_le());
            theirs += usize::from(order.is_ge());
        }
        terms
    }
}

#[derive(Default)]
pub(crate) struct MatrixBuilder {
    pattern: ListsBuilder,
    values: Vec<f32>,
}

impl MatrixBuilder {
    /// Adds a row, whose ids must ascend.
    pub fn push(&mut self, row: &[(Id, f64)]) {
        self.pattern.push(row.iter().map(|&(id, _)| id));
        self.values.extend(row.iter().map(|&(_, value)| value as f32));
    }

    pub fn entries(&self) -> usize {
        self.values.len()
    }

    pub fn finish(self, width: usize) -> Matrix {
        Matrix { pattern: self.pattern.finish(), values: self.values.into(), width }
    }
}

/// A matrix beside its transpose, since every product here walks one and looks up in the other.
#[derive(Clone)]
pub(crate) struct Table {
    pub rows: Matrix,
    pub columns: Matrix,
}

stored!(Table { rows, columns });

impl Table {
    pub fn new(rows: Matrix) -> Self {
        Self { columns: rows.transposed(), rows }
    }

    pub fn flipped(&self) -> Self {
        Self { rows: self.columns.clone(), columns: self.rows.clone() }
    }

    pub fn mapped(&self, change: impl Fn(Id, Id, f64) -> f64 + Sync) -> Self {
        let (rows, columns) = rayon::join(
            || self.rows.mapped(&change),
            || self.columns.mapped(|column, row, value| change(row, column, value)),
        );
        Self { rows, columns }
    }

    /// 1 for every entry.
    pub fn binary(&self) -> Self {
        let ones = Array::from(vec![1.0; self.rows.values.len()]);
        let binary = |matrix: &Matrix| Matrix { values: ones.clone(), ..matrix.clone() };
        Self { rows: binary(&self.rows), columns: binary(&self.columns) }
    }

    /// The log of the number of rows over those in which this column is not 0.
    pub fn idf(&self, column: Id) -> f64 {
        (self.rows.height() as f64 / self.columns.row(column).ids.len().max(1) as f64).ln()
    }

    /// Each entry as a share of its row, times its column's [`Self::idf`].
    pub fn tfidf(&self) -> Self {
        let sums: Vec<f64> = self.rows.rows().map(Row::sum).collect();
        let idfs: Vec<f64> = (0..self.columns.height() as Id).map(|column| self.idf(column)).collect();
        self.mapped(|row, column, value| ratio(value, sums[row as usize]) * idfs[column as usize])
    }
}
