//! Comparing rankers on posts that they have not seen.

mod comparison;
mod experiment;
mod figures;
mod grid;
mod links;
mod parts;
mod pool;
mod record;
mod run;
mod selection;
mod split;
mod tags;
mod task;

pub use self::comparison::{Lead, compare_with_first};
pub use self::experiment::{Design, Experiment, Targets, Testing, Validation};
pub use self::figures::{Figures, Soft, horizons, main_depth};
pub use self::grid::Grid;
pub use self::links::LinkTask;
pub use self::record::Record;
pub use self::run::{Flaw, Run, RunReport};
pub use self::split::Split;
pub use self::tags::TagTask;
pub use self::task::Task;
pub use crate::error::Emptied;
pub use crate::metrics::Accuracy;
