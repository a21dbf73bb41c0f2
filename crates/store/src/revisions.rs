//! Tracks how each transaction changes the public posts, which decides whether an older index may still be used.
//!
//! Revisions are random, because a counter would repeat its values after an older copy of the store is restored.

use rusqlite::Connection;
use tagcube_datadir::Select;
use tagcube_posts::Post;

use crate::account::AccountId;
use crate::error::Error;
use crate::row::{COLUMNS, NEXT_COLUMN, Row};
use crate::snapshot::Snapshot;
use crate::version::Version;
use crate::visibility::{Audience, Policy};

/// An index that is more transactions behind than this is rebuilt from scratch.
const REVISIONS_KEPT: i64 = 1000;

#[derive(Clone, Copy, Default)]
pub struct PublicChange {
    /// Posts that became public.
    pub additions: u32,
    /// Whether a post, tag or user name that was visible before has been removed or changed.
    pub alters: bool,
}

impl PublicChange {
    pub fn include(&mut self, other: Self) {
        self.additions = self.additions.saturating_add(other.additions);
        self.alters |= other.alters;
    }
}

/// The `added` of the posts that become public in this transaction.
pub fn next_addition(db: &Connection) -> Result<i64, Error> {
    Ok(db.value("SELECT max(additions) + 1 FROM public_revisions", [])?)
}

/// Call it at the end of each transaction that changes a post.
pub fn new_revision(db: &Connection, change: PublicChange) -> Result<(), Error> {
    db.execute("UPDATE meta SET revision = random()", [])?;
    if change.alters || change.additions > 0 {
        db.execute(
            "INSERT INTO public_revisions (additions) SELECT max(additions) + ? FROM public_revisions",
            [change.additions.max(1)],
        )?;
        db.execute(
            "DELETE FROM public_revisions
             WHERE additions <= (SELECT additions FROM public_revisions ORDER BY 1 DESC LIMIT 1 OFFSET ?)",
            [if change.alters { 1 } else { REVISIONS_KEPT }],
        )?;
    }
    Ok(())
}

impl Snapshot<'_> {
    /// As [`Self::revision`], for the posts that are visible under a policy.
    pub fn visible_revision(&self, policy: Policy) -> Result<String, Error> {
        let sql = "SELECT revision FROM public_revisions ORDER BY additions DESC LIMIT 1";
        Ok(if policy.include_private { self.revision() } else { self.db.value(sql, [])? })
    }

    /// The number of visible posts that have been added since a [`Self::visible_revision`]. `None` if anything
    /// that was visible then has been removed or changed.
    pub fn additions_since(&self, revision: &str, policy: Policy) -> Result<Option<u64>, Error> {
        if policy.include_private {
            return Ok((revision == self.revision()).then_some(0));
        }
        let sql = "SELECT (SELECT max(additions) FROM public_revisions) - additions
                   FROM public_revisions WHERE revision = ?";
        Ok(self.db.optional_value(sql, [revision])?.map(i64::unsigned_abs))
    }

    /// The posts that [`Self::additions_since`] counts, by account, as [`Self::visible_posts`] gives them.
    pub fn posts_since(&self, revision: &str, mut each: impl FnMut(AccountId, &Post)) -> Result<(), Error> {
        let mut select = self.db.prepare(&format!(
            "SELECT {COLUMNS}, account FROM public_revisions CROSS JOIN accounts CROSS JOIN posts ON account = id
             WHERE revision = ? AND accounts.added > additions AND posts.added > additions AND NOT private AND NOT withdrawn"
        ))?;
        let (mut rows, mut version) = (select.query([revision])?, Version::default());
        while let Some(row) = rows.next()? {
            Row::read(row)?.decode_into(&mut version)?;
            Audience::Cube(Policy::default()).drop_unseen_tags(&mut version);
            each(AccountId(row.get(NEXT_COLUMN)?), &version.post);
        }
        Ok(())
    }
}
