//! A person's interests: those that they typed, and a few clusters of their own posts.
//!
//! A score measures how well a link fits the whole history, so the top scores tend to come from one interest. A list
//! therefore gives each interest its share of the positions, and shows each link under the interest's name.

mod clusters;
mod interest;
mod seeds;

pub(super) use self::clusters::interests;
pub(crate) use self::interest::Interest;
pub use self::interest::InterestSummary;
pub(super) use self::interest::{Marker, interest_of};
