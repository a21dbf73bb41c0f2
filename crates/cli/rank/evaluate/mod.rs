//! `evaluate`.

mod command;
mod figures;
mod heading;
mod rankers;
mod runs;
mod saved_split;
mod split_folder;

pub use command::EvaluateArgs;
