//! Results on stdout or in a file, as a table, JSON or CSV.

mod cell;
mod csv;
mod report;
mod sink;
mod table;
pub mod terminal;

pub use cell::Cell;
pub use report::{Format, Report};
pub use sink::{Sink, file_start, write_document};
pub use terminal::{printable, shown};
