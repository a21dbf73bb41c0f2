//! The parts of the `Search` question that the full-text index does not provide.

pub mod excerpt;
pub mod finder;
pub mod names;
pub mod vectors;
