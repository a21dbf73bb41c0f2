//! The points of stories: reading them from the store, and comparing them.

mod compare;
mod read;

pub(crate) use self::compare::USUAL_SLOPE;
pub use self::compare::{Popularities, Popularity, StoryPoints};
pub(crate) use self::read::IndexedPoints;
pub use self::read::story_points;
