//! A compressed sparse row matrix with typed ids, over arrays that can be mapped from a file.

use sprs::CsMatViewI;

use super::id::{Id, IdVec, ids, with_ids};
use super::lists::{Lists, ListsBuilder};
use super::vector::{Vector, ratio};
use crate::storage::{Array, stored};

/// A row for each `R` and a column for each `C`. Cloning shares the entries.
#[derive(Clone)]
pub(crate) struct Matrix<R, C> {
    pattern: Lists<R, C>,
    values: Array<f32>,
    width: usize,
}

stored!(Matrix<R, C> { pattern, values, width });

/// The entries of one row of a matrix.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a, C> {
    /// The columns, ascending.
    pub ids: &'a [C],
    /// The entry in each of those columns.
    pub values: &'a [f32],
}

impl<R: Id, C: Id> Matrix<R, C> {
    /// Each list of the pattern ascends and is below `width`, and each of its items has a value.
    pub fn new(pattern: Lists<R, C>, values: Array<f32>, width: usize) -> Self {
        Self { pattern, values, width }
    }

    pub fn height(&self) -> usize {
        self.pattern.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The matrix as sprs takes it, without a copy.
    pub fn view(&self) -> CsMatViewI<'_, f32, u32> {
        let (shape, Lists { starts, items, .. }) = ((self.height(), self.width), &self.pattern);
        // SAFETY: this crate builds only valid patterns, and a mapped one has passed the index's checksum. sprs's own
        // check would read the whole matrix for each query.
        #[allow(unsafe_code)]
        unsafe {
            CsMatViewI::new_unchecked(sprs::CSR, shape, starts, items, &self.values)
        }
    }

    /// One row. Panics if there is no such row.
    #[inline]
    pub fn row(&self, row: R) -> Row<'_, C> {
        let range = self.pattern.range(row);
        Row { ids: &self.pattern.items()[range.clone()], values: &self.values[range] }
    }

    /// Prefetches these rows, so that the cache misses overlap. Otherwise most of the time for short rows is spent
    /// waiting for memory.
    #[inline]
    pub fn warm(&self, rows: impl Iterator<Item = R>) {
        let (starts, ids, values) = (&self.pattern.starts[..], &self.pattern.items[..], &self.values[..]);
        std::hint::black_box(rows.map(|row| starts[row.index()] as usize).fold(0, |sum, at| {
            sum ^ ids.get(at).unwrap_or(&0) ^ values.get(at).map_or(0, |value| value.to_bits())
        }));
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_, C>> {
        ids(0..self.height()).map(|row| self.row(row))
    }

    pub fn transposed(&self) -> Matrix<C, R> {
        let (starts, items, values) = self.view().to_other_storage().into_raw_storage();
        Matrix::new(Lists::new(starts.into(), items.into()), values.into(), self.height())
    }

    /// The same pattern, with `change(row, column, value)` for each value.
    pub fn mapped(&self, change: impl Fn(R, C, f64) -> f64) -> Self {
        let mut values = Vec::with_capacity(self.values.len());
        for (id, row) in with_ids(self.rows()) {
            values.extend(row.iter().map(|(column, value)| change(id, column, value) as f32));
        }
        Self::new(self.pattern.clone(), values.into(), self.width())
    }

    /// The squared length of each row.
    pub fn squares(&self) -> IdVec<R, f64> {
        self.rows().map(Row::square).collect()
    }

    fn cast<S: Id, D: Id>(&self) -> Matrix<S, D> {
        Matrix::new(
            Lists::new(self.pattern.starts.clone(), self.pattern.items.clone()),
            self.values.clone(),
            self.width,
        )
    }
}

impl<'a, C: Id> Row<'a, C> {
    /// Each column with its entry.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (C, f64)> + 'a {
        self.ids.iter().zip(self.values).map(|(&id, &value)| (id, f64::from(value)))
    }

    /// The entry in a column, 0 if there is none.
    pub fn get(self, id: C) -> f64 {
        self.ids.binary_search(&id).map_or(0.0, |at| self.values[at].into())
    }

    /// The sum of the entries.
    pub fn sum(self) -> f64 {
        self.iter().map(|(_, value)| value).sum()
    }

    /// The squared length.
    pub fn square(self) -> f64 {
        self.iter().map(|(_, value)| value * value).sum()
    }

    pub(crate) fn to_vector(self) -> Vector<C> {
        self.iter().collect()
    }

    /// The dot product with a dense vector, summed in `f64`. sprs would sum in `f32`, where the order of the terms
    /// decides ties.
    #[inline]
    pub(crate) fn dot(self, dense: &[f64]) -> f64 {
        self.iter().map(|(id, value)| dense[id.index()] * value).sum()
    }
}

#[derive(Default)]
pub(crate) struct MatrixBuilder {
    pattern: ListsBuilder,
    values: Vec<f32>,
}

impl MatrixBuilder {
    /// Adds a row, whose ids must ascend.
    pub fn push<C: Id>(&mut self, row: &[(C, f64)]) {
        self.pattern.push(row.iter().map(|&(id, _)| id));
        self.values.extend(row.iter().map(|&(_, value)| value as f32));
    }

    pub fn entries(&self) -> usize {
        self.values.len()
    }

    pub fn finish<R: Id, C: Id>(self, width: usize) -> Matrix<R, C> {
        Matrix::new(self.pattern.finish(), self.values.into(), width)
    }
}

/// A matrix beside its transpose, since every product here walks one and looks up in the other.
#[derive(Clone)]
pub(crate) struct Table<R, C> {
    pub rows: Matrix<R, C>,
    pub columns: Matrix<C, R>,
}

stored!(Table<R, C> { rows, columns });

impl<R: Id, C: Id> Table<R, C> {
    pub fn new(rows: Matrix<R, C>) -> Self {
        Self { columns: rows.transposed(), rows }
    }

    pub fn flipped(&self) -> Table<C, R> {
        Table { rows: self.columns.clone(), columns: self.rows.clone() }
    }

    /// The same entries under other types of id.
    pub fn cast<S: Id, D: Id>(&self) -> Table<S, D> {
        Table { rows: self.rows.cast(), columns: self.columns.cast() }
    }

    /// 1 for every entry.
    pub fn binary(&self) -> Self {
        let ones = Array::from(vec![1.0; self.rows.values.len()]);
        let rows = Matrix::new(self.rows.pattern.clone(), ones.clone(), self.rows.width());
        Self { rows, columns: Matrix::new(self.columns.pattern.clone(), ones, self.columns.width()) }
    }

    /// A column's inverse document frequency: the log of the number of rows divided by the number that have the
    /// column.
    pub fn idf(&self, column: C) -> f64 {
        (self.rows.height() as f64 / self.columns.row(column).ids.len().max(1) as f64).ln()
    }

    /// Each entry as a share of its row, times its column's [`Self::idf`].
    pub fn tfidf(&self) -> Self {
        let sums: IdVec<R, f64> = self.rows.rows().map(Row::sum).collect();
        let idfs: IdVec<C, f64> = ids(0..self.rows.width()).map(|column| self.idf(column)).collect();
        let tfidf = |row, column, value| ratio(value, sums[row]) * idfs[column];
        let (rows, columns) = rayon::join(
            || self.rows.mapped(tfidf),
            || self.columns.mapped(|column, row, value| tfidf(row, column, value)),
        );
        Self { rows, columns }
    }
}
