//! Who sees which post and which tag. Withdrawn posts are seen by nobody.

use tagcube_posts::{Post, Site};

use crate::version::Version;

/// The prefixes of tags that only their owner was meant to see: del.icio.us's `for:NAME`, and BibSonomy's hidden
/// tags. They are private on any post, because a file need not say which site it is from.
const PRIVATE_PREFIXES: [&str; 5] = ["for", "hidden", "send", "sent", "relevantfor"];

/// The prefixes of tags that a site adds itself. BibSonomy also allows them before its hidden tags.
const SYSTEM_PREFIXES: [&str; 2] = ["sys", "system"];

/// How private posts are treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Policy {
    /// Treat private posts as public.
    pub include_private: bool,
}

/// Which posts may be written to a file that can be passed on. Every command that writes posts out must apply it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExportPolicy {
    /// Export private posts and private tags too.
    pub include_private: bool,
    /// Export posts from Hatena too, although its terms reportedly forbid passing them on.
    pub include_hatena: bool,
}

/// Why a post is not written out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeldBack {
    /// Only its owner may see it.
    Private,
    /// Its site's terms forbid it.
    Hatena,
}

impl ExportPolicy {
    /// Why such a post may not be exported, or `None` if it may.
    pub fn holds_back(self, private: bool, site: Option<Site>) -> Option<HeldBack> {
        let is_restricted = site == Some(Site::Hatena) && !self.include_hatena;
        (private && !self.include_private)
            .then_some(HeldBack::Private)
            .or(is_restricted.then_some(HeldBack::Hatena))
    }
}

/// Who is reading the posts, which decides the posts and tags that are returned.
#[derive(Clone, Copy)]
pub enum Audience {
    Owner,
    Cube(Policy),
    Export(ExportPolicy),
}

impl Audience {
    pub fn sees_post(self, private: bool, site: Option<Site>) -> bool {
        match self {
            Self::Owner => true,
            Self::Cube(policy) => policy.include_private || !private,
            Self::Export(policy) => policy.holds_back(private, site).is_none(),
        }
    }

    pub fn sees_private(self) -> bool {
        self.sees_post(true, None)
    }

    /// Replaces what everyone sees of a public post by `whole`, which its owner sees.
    pub fn add_private_versions(self, public: &mut Version, mut whole: Version) {
        if let Self::Export(_) = self {
            let texts = |post: &Post| {
                let tags = std::collections::BTreeSet::from_iter(post.tags.clone());
                (post.title.clone(), post.note.clone(), post.folder.clone(), tags)
            };
            if texts(&whole.post) == texts(&public.post) {
                return;
            }
            // Whoever reads the file trusts its flag, so a record with any private text must have it.
            whole.post.private = true;
        }
        *public = whole;
    }

    pub fn drop_unseen_tags(self, Version { post, site, .. }: &mut Version) {
        post.tags.retain(|tag| self.sees_tag(tag, *site));
    }

    fn sees_tag(self, tag: &str, site: Option<Site>) -> bool {
        match self {
            Self::Owner => is_cube_tag(tag),
            Self::Cube(_) => enters_cube(tag, site),
            Self::Export(policy) => policy.include_private || !is_private_tag(tag, site),
        }
    }
}

/// False for a tag that is an instruction to a site and says nothing of its link, such as `for:NAME`,
/// `system:unfiled` and `linkding:bookmarks.archived`.
pub fn is_cube_tag(tag: &str) -> bool {
    let Some((prefix, _)) = tag.split_once(':') else { return true };
    !is_among(prefix, &PRIVATE_PREFIXES)
        && !is_among(prefix, &SYSTEM_PREFIXES)
        && tag != "linkding:bookmarks.archived"
}

/// Whether a tag on a post from this site is in the cube, under any policy.
pub fn enters_cube(tag: &str, site: Option<Site>) -> bool {
    is_cube_tag(tag) && !site.is_some_and(|site| site.hides(tag))
}

/// Whether the tag's site shows it only to its owner.
fn is_private_tag(tag: &str, site: Option<Site>) -> bool {
    let plain = tag.split_once(':').filter(|(prefix, _)| is_among(prefix, &SYSTEM_PREFIXES));
    let prefix = plain.map_or(tag, |(_, rest)| rest).split_once(':').map(|(prefix, _)| prefix);
    prefix.is_some_and(|prefix| is_among(prefix, &PRIVATE_PREFIXES))
        || site.is_some_and(|site| site.hides(tag))
}

fn is_among(prefix: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|known| known.eq_ignore_ascii_case(prefix))
}
