//! The sparse matrices under every kernel and ranker.
//!
//! A `Matrix` has sprs's layout, with typed ids, over arrays that can be mapped from the index file. sprs does
//! transposes and full products. When only the best few entries of a product are needed, [`Accumulator`] and
//! `Contenders` are much faster.

mod accumulator;
mod id;
mod lists;
mod map;
mod matrix;
mod merge;
mod top;
mod vector;

pub use self::accumulator::Accumulator;
pub use self::id::{ById, Id, IdVec, with_ids};
pub(crate) use self::id::{IdArray, id_types, ids};
pub(crate) use self::lists::{Lists, ListsBuilder};
pub(crate) use self::map::SparseMap;
pub use self::matrix::Row;
pub(crate) use self::matrix::{Matrix, MatrixBuilder, Table};
pub(crate) use self::merge::best_of_sum;
pub use self::top::Top;
pub(crate) use self::top::{Contenders, best, best_ids, rounded};
pub use self::vector::{Vector, ratio};
pub(crate) use self::vector::{cosine, distinct, entry, square, sum, summed, vote_shares};
