//! Compares tagcube's rankers on posts that they have not seen, and describes a folksonomy in [`stats`].
//!
//! An [`Experiment`] splits the posts into a training part and a test part. A [`Task`] asks a ranker about the test
//! part, and returns [`Figures`].

mod comparison;
mod error;
mod experiment;
mod figures;
mod grid;
mod links;
mod metrics;
mod parts;
mod pool;
mod record;
mod run;
mod selection;
mod split;
pub mod stats;
mod tags;
mod task;

pub use self::comparison::{Lead, compare_with_first};
pub use self::error::{EmptyStep, Error};
pub use self::experiment::{Design, Experiment, Targets, Testing, Validation};
pub use self::figures::{Figures, Soft, horizons, main_depth};
pub use self::grid::Grid;
pub use self::links::LinkTask;
pub use self::metrics::Accuracy;
pub use self::record::Record;
pub use self::run::{Flaw, Run, RunReport};
pub use self::split::Split;
pub use self::tags::TagTask;
pub use self::task::Task;
