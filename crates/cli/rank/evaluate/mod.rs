//! `evaluate`.

mod command;
mod figures;
mod heading;
mod rankers;
mod runs;
mod saved_split;

pub use command::EvaluateArgs;
