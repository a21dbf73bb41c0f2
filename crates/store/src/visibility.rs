//! Who sees which post and which tag. Withdrawn posts are seen by nobody.

use tagcube_posts::Site;

/// How private posts are treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Policy {
    /// Treat them all as public.
    pub include_private: bool,
}

/// Whom posts are read for.
#[derive(Clone, Copy)]
pub enum Audience {
    Owner,
    Cube(Policy),
    Export(Policy),
}

impl Audience {
    pub fn sees_private_posts(self) -> bool {
        match self {
            Self::Owner => true,
            Self::Cube(policy) | Self::Export(policy) => policy.include_private,
        }
    }

    pub fn sees_tag(self, tag: &str, site: Option<Site>) -> bool {
        match self {
            Self::Owner => is_cube_tag(tag),
            Self::Cube(_) => enters_cube(tag, site),
            Self::Export(policy) => {
                policy.include_private || !(has_prefix(tag, "for:") || is_hidden(tag, site))
            }
        }
    }
}

/// False for `for:NAME`, which sent a link to someone in private, and for a site's own marks:
/// `system:...` and `linkding:bookmarks.archived`.
pub fn is_cube_tag(tag: &str) -> bool {
    !has_prefix(tag, "for:") && !has_prefix(tag, "system:") && tag != "linkding:bookmarks.archived"
}

/// Whether a tag on a post from this site is in the cube, under any policy.
pub fn enters_cube(tag: &str, site: Option<Site>) -> bool {
    is_cube_tag(tag) && !is_hidden(tag, site)
}

fn is_hidden(tag: &str, site: Option<Site>) -> bool {
    site.is_some_and(|site| site.hides(tag))
}

fn has_prefix(tag: &str, prefix: &str) -> bool {
    tag.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}
