//! The cube's three axes, and the ids along them. An id means something only in its own cube.

use crate::sparse::{Id, id_types};

id_types! {
    /// A user. Ids follow the order of names, so "ties go by name" is a comparison of ids.
    pub UserId;
    /// A link, in the order of their most common spellings.
    pub LinkId;
    /// A tag, in the order of their most common spellings.
    pub TagId;
    /// A post, by user and then by link.
    pub PostId;
    pub(crate) HostId;
}

/// An axis of the cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// People.
    User,
    /// What they saved.
    Link,
    /// The words they filed it under.
    Tag,
}

impl Kind {
    /// All three.
    pub const ALL: [Self; 3] = [Self::User, Self::Link, Self::Tag];

    /// "user", "link" or "tag".
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Link => "link",
            Self::Tag => "tag",
        }
    }
}

/// A user, link or tag, for questions whose kind is known only when they are asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnyId {
    pub(crate) kind: Kind,
    pub(crate) number: u32,
}

impl AnyId {
    /// Whether this is a user, a link or a tag.
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// The id's position among the ids of its kind.
    pub fn index(self) -> usize {
        self.number.index()
    }
}

macro_rules! axes {
    ($($id:ident: $kind:ident, $method:ident;)+) => {$(
        impl From<$id> for AnyId {
            #[inline]
            fn from(id: $id) -> Self {
                Self { kind: Kind::$kind, number: id.0 }
            }
        }

        impl AnyId {
            #[doc = concat!("`None` unless it is a ", stringify!($method), ".")]
            #[inline]
            pub fn $method(self) -> Option<$id> {
                (self.kind == Kind::$kind).then_some($id(self.number))
            }
        }
    )+};
}

axes! {
    UserId: User, user;
    LinkId: Link, link;
    TagId: Tag, tag;
}
