//! The user × link × tag cube, held as its posts and three sparse projections:
//!
//! | Matrix | Entry |
//! |---|---|
//! | U, links × tags | how many users gave that link that tag |
//! | H, users × tags | how many links that user gave that tag |
//! | T, users × links | how many tags that user gave that link; 1 for a post without tags |

mod build;
mod clock;
mod count;
mod data;
mod dictionary;
mod groups;
mod ids;
mod lookup;
mod posts;
mod spellings;
mod texts;

pub(crate) use self::build::CubeBuilder;
pub use self::clock::DAY;
pub(crate) use self::clock::horizon;
pub use self::data::Cube;
pub(crate) use self::ids::HostId;
pub use self::ids::{AnyId, Kind, LinkId, PostId, TagId, UserId};
pub use self::posts::Saved;
