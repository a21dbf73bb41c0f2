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
        let is_hidden = || site.is_some_and(|site| site.hides(tag));
        match self {
            Self::Owner => is_cube_tag(tag),
            Self::Cube(_) => is_cube_tag(tag) && !is_hidden(),
            Self::Export(policy) => policy.include_private || !(has_prefix(tag, "for:") || is_hidden()),
        }
    }
}

/// False for `for:NAME`, which sent a link to someone in private, and for the site's own `system:` tags.
pub fn is_cube_tag(tag: &str) -> bool {
    !has_prefix(tag, "for:") && !has_prefix(tag, "system:")
}

fn has_prefix(tag: &str, prefix: &str) -> bool {
    tag.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}
