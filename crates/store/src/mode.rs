//! How a batch meets the store, and what came of it.

use std::ops::AddAssign;

/// How a batch meets what the store already has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Each post gets the union of tags and the earliest time, and is private if either record is.
    Merge,
    /// The batch is the truth about its posts.
    Replace {
        /// What it says about those it lacks.
        scope: Scope,
        /// When it was read from its site. It is ignored for a user who has a later profile.
        read_at: Option<i64>,
    },
}

/// Which of a user's posts a replacing batch claims to list. Those of them that it lacks are withdrawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Only some, so nothing is withdrawn.
    Partial,
    /// All that a site shows. Private posts came from their owner's export, and stay.
    Public,
    /// All of them.
    Everything,
    /// The site no longer has the user: every public post is withdrawn, also those in the batch.
    Gone,
}

/// What became of a batch, in posts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    /// Public in the batch, and still private because the store's record is.
    pub kept_private: u64,
}

impl AddAssign for Changes {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.updated += other.updated;
        self.unchanged += other.unchanged;
        self.withdrawn += other.withdrawn;
        self.forgotten += other.forgotten;
        self.outdated += other.outdated;
        self.kept_private += other.kept_private;
    }
}
