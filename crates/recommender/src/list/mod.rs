//! What every ranker for links needs to make a list: the links allowed on it, the best of them, and reasons.

mod item;
mod product;
pub(crate) mod reason;
mod scope;
mod scorer;
mod shortlist;

pub use self::item::Item;
pub(crate) use self::product::Product;
pub use self::scope::Scope;
pub use self::scorer::{Change, MovedSet};
pub(crate) use self::scorer::{LinkScorer, PreparedScorer, Why};
pub(crate) use self::shortlist::Shortlist;
