//! The parts that every learned score is built from: features, their weights, a small network and its training.

mod feature;
mod network;
mod training;
mod weights;

pub(crate) use self::feature::{Evidence, Feature, Features, Scale, features};
pub(crate) use self::network::{Network, soft_max};
pub(crate) use self::training::{ANSWERS_POWER, Example, fit_linear, train};
pub(crate) use self::weights::{fitted_weights, signatures, weights_by_name};
