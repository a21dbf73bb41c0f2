//! The ways to write a batch to the store, and the counts of what changed.

use derive_more::AddAssign;

/// How a batch is combined with the versions that its origin already has in the store. Other origins' versions
/// stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Each version gets the union of tags and the earliest time, and keeps any private mark.
    Merge,
    /// The batch replaces the origin's versions of the posts in it.
    Replace {
        /// Whether the batch has all of its users' posts, so that the origin's other versions are deleted.
        complete: bool,
        /// When the batch was read from its site. The batch is ignored for a user who has a later profile.
        read_at: Option<i64>,
    },
    /// The batch is what a site shows the public, and replaces the crawl's versions.
    Profile {
        /// Which of the stored posts are withdrawn if the batch lacks them.
        scope: Scope,
        /// As for [`Mode::Replace`].
        read_at: Option<i64>,
    },
}

/// Which of a user's public posts a profile claims to list. A post in that scope is withdrawn if the profile
/// lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Only some, so nothing is withdrawn.
    Partial,
    /// All posts that were saved after a time. An older or undated post may just have scrolled out of the feed.
    Window {
        /// In Unix seconds. A post of this very second is outside the window.
        since: i64,
    },
    /// All public posts.
    Public,
    /// The site no longer has the user: every public post is withdrawn, also those in the batch.
    Gone,
}

/// The number of a batch's posts that had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, AddAssign)]
pub struct Changes {
    /// New to the store.
    pub added: u64,
    /// Changed, or no longer withdrawn.
    pub updated: u64,
    /// Already there.
    pub unchanged: u64,
    /// Newly withdrawn.
    pub withdrawn: u64,
    /// Left out, because their owner was forgotten.
    pub forgotten: u64,
    /// Left out, because the store has a later profile of their owner.
    pub outdated: u64,
    /// Public in the batch, and still private because an origin marks them so or their site has withdrawn them.
    pub kept_private: u64,
    /// Private by default in the batch, and still public because an earlier import published them.
    pub kept_public: u64,
    /// Posts that others can see now and could not before.
    pub made_public: u64,
    /// Posts whose points, comments or discussion were stored or changed. That alone does not count as `updated`.
    pub stories: u64,
}
