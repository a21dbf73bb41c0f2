//! What a position in a daily list can hold.

use crate::cube::LinkId;

/// A link of the cube, or an entry of a followed feed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    /// A link that someone has posted.
    Link(LinkId),
    /// A position in the entries that were given to [`Scope::with_followed`](super::Scope::with_followed).
    Followed(usize),
}

impl Item {
    /// `None` for an entry of a feed.
    pub fn link(self) -> Option<LinkId> {
        match self {
            Self::Link(link) => Some(link),
            Self::Followed(_) => None,
        }
    }
}

impl From<LinkId> for Item {
    fn from(link: LinkId) -> Self {
        Self::Link(link)
    }
}
