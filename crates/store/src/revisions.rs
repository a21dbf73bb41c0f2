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

/// Records that a public post of this account is changed or removed in this transaction. `addition` is its
/// [`next_addition`].
pub fn mark_altered(db: &Connection, account: i64, addition: i64) -> Result<(), Error> {
    db.prepare_cached("REPLACE INTO altered_accounts VALUES (?, ?)")?.execute((account, addition))?;
    Ok(())
}

/// Call it at the end of each transaction that changes a post.
pub fn new_revision(db: &Connection, change: PublicChange) -> Result<(), Error> {
    db.execute("UPDATE meta SET revision = random()", [])?;
    if change.alters || change.additions > 0 {
        db.execute(
            "INSERT INTO public_revisions (additions, alters) SELECT max(additions) + ?, ? FROM public_revisions",
            (change.additions.max(1), change.alters),
        )?;
        keep_latest(db, REVISIONS_KEPT)?;
    }
    Ok(())
}

/// Like [`new_revision`], but no index of an earlier revision can be updated, so every index is built again.
pub fn restart_revisions(db: &Connection) -> Result<(), Error> {
    new_revision(db, PublicChange { alters: true, additions: 0 })?;
    db.execute("DELETE FROM altered_accounts", [])?;
    keep_latest(db, 1)
}

fn keep_latest(db: &Connection, revisions: i64) -> Result<(), Error> {
    db.execute(
        "DELETE FROM public_revisions
         WHERE additions <= (SELECT additions FROM public_revisions ORDER BY 1 DESC LIMIT 1 OFFSET ?)",
        [revisions],
    )?;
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
        let sql = "SELECT (SELECT max(additions) FROM public_revisions) - additions FROM public_revisions AS known
                   WHERE revision = ?
                   AND NOT EXISTS (SELECT 1 FROM public_revisions WHERE additions > known.additions AND alters)";
        Ok(self.db.optional_value(sql, [revision])?.map(i64::unsigned_abs))
    }

    /// The accounts in which a visible post has been removed or changed since a [`Self::visible_revision`], ordered by
    /// id. Some may no longer exist. `None` if the revision is too old for that to be known.
    pub fn accounts_altered_since(
        &self,
        revision: &str,
        policy: Policy,
    ) -> Result<Option<Vec<AccountId>>, Error> {
        if policy.include_private {
            return Ok((revision == self.revision()).then(Vec::new));
        }
        let sql = "SELECT additions FROM public_revisions WHERE revision = ?";
        let Some(then) = self.db.optional_value::<i64>(sql, [revision])? else { return Ok(None) };
        let sql = "SELECT account FROM altered_accounts WHERE additions > ? ORDER BY account";
        Ok(Some(self.db.column(sql, [then])?.into_iter().map(AccountId).collect()))
    }

    /// The posts that have become visible since a [`Self::visible_revision`], by account, as [`Self::visible_posts`] gives them.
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
