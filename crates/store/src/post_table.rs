//! Keeps the `posts` and `versions` tables in step.
//!
//! A row of `posts` is derived from the post's versions. If the post is public, the row holds only what others may
//! see, so a query that skips private rows cannot leak a private note. Nearly all posts have one version that equals
//! their row. Such a row names its `origin` and is stored once. Only the other posts have rows in `versions`.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Connection;
use tagcube_posts::Post;

use crate::error::Error;
use crate::privacy_log::{LoggedChange, PrivacyChange};
use crate::revisions::{PublicChange, mark_altered, next_addition};
use crate::row::{COLUMNS, PARAMETERS, Row};
use crate::stored_post::load;
use crate::version::Version;
use crate::versions::Versions;

/// What an edit did to a post, as its owner sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Added,
    Updated,
    Unchanged,
    /// It was public, and is now private.
    Hidden,
    Withdrawn,
}

/// Edits posts within a transaction, and records what that means for the index.
pub struct PostTable<'a> {
    pub db: &'a Connection,
    /// The `added` of the posts that become public in this transaction.
    pub addition: i64,
    pub public: PublicChange,
    pub has_written: bool,
    pub privacy_changes: Vec<LoggedChange>,
    /// The accounts that have gained a public post or a private mark, or have lifted a mark.
    pub accounts_to_check: BTreeSet<i64>,
    /// The links, by account, that an origin has said are no longer private.
    pub lifted_marks: BTreeMap<i64, Vec<String>>,
}

impl<'a> PostTable<'a> {
    pub fn new(db: &'a Connection) -> Result<Self, Error> {
        let (public, privacy_changes, accounts_to_check, lifted_marks) = Default::default();
        Ok(Self {
            db,
            addition: next_addition(db)?,
            public,
            has_written: false,
            privacy_changes,
            accounts_to_check,
            lifted_marks,
        })
    }

    /// Changes the versions of a post, which need not exist yet, and stores what follows from them.
    pub fn edit(
        &mut self,
        account: i64,
        link: &str,
        change: impl FnOnce(&mut Versions),
    ) -> Result<Effect, Error> {
        let stored = load(self.db, account, link)?;
        let before = stored.as_ref().map(|stored| stored.versions.clone()).unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        after.is_hidden_by_mark =
            after.has_public_version() && (after.is_hidden_by_mark || after.is_marked());
        if after == before {
            return Ok(Effect::Unchanged);
        }
        let (old_public, new_public) = (before.public_view(), after.public_view());
        let (old_own, new_own) = (before.owner_view(), after.owner_view());
        let mut added = stored.as_ref().map_or(0, |stored| stored.added);
        if old_public.is_none() && new_public.is_some() {
            self.count_published(account)?;
            added = self.addition;
        }
        if old_public.is_some() && old_public != new_public {
            self.public.alters = true;
            mark_altered(self.db, account, self.addition)?;
        }
        let change = match (old_public.is_some(), new_public.is_some()) {
            (true, false) if after.is_withdrawn_by_site => Some(PrivacyChange::WithdrawnBySite),
            (true, false) if new_own.is_some() => Some(PrivacyChange::MadePrivate),
            (false, true) if stored.is_some() => Some(PrivacyChange::PublishedAgain),
            _ => None,
        };
        self.privacy_changes.extend(change.map(|change| (account, link.to_owned(), change)));
        if after.is_marked() && !before.is_marked() {
            self.accounts_to_check.insert(account);
        }
        let effect = match (&old_own, &new_own) {
            (None, Some(_)) if stored.is_none() => Effect::Added,
            (None, None) if stored.is_some() => Effect::Unchanged,
            (_, None) => Effect::Withdrawn,
            _ if old_public.is_some() && new_public.is_none() => Effect::Hidden,
            (Some(old), Some(new)) if old.post == new.post => Effect::Unchanged,
            _ => Effect::Updated,
        };
        // A withdrawn post keeps no text. It keeps whether it was private, so that a restore does not publish it.
        let private = stored.is_some_and(|stored| stored.is_private);
        let withdrawn =
            || Version { post: Post { link: link.into(), private, ..Post::default() }, ..Version::default() };
        self.write(account, &new_public.or(new_own).unwrap_or_else(withdrawn), &after, added)?;
        Ok(effect)
    }

    /// Counts a post that is about to become public. The caller must store it with [`Self::addition`] as its `added`.
    pub fn count_published(&mut self, account: i64) -> Result<(), Error> {
        let mut mark =
            self.db.prepare_cached("UPDATE accounts SET added = ?1 WHERE id = ?2 AND added <> ?1")?;
        // With its first public post, a namesake's `alice` may have to be shown as `alice@local`.
        let renames_namesake = "SELECT 1 FROM accounts AS own JOIN accounts AS other
                 ON other.name IN (own.name, own.name || '@' || own.source) AND other.id <> own.id
             WHERE own.id = ?1 AND NOT EXISTS (SELECT 1 FROM posts WHERE account = ?1 AND NOT private AND NOT withdrawn)";
        let is_first_in_transaction = mark.execute((self.addition, account))? > 0;
        let alters =
            is_first_in_transaction && self.db.prepare_cached(renames_namesake)?.exists([account])?;
        self.public.include(PublicChange { additions: 1, alters });
        self.accounts_to_check.insert(account);
        Ok(())
    }

    fn write(&mut self, account: i64, row: &Version, versions: &Versions, added: i64) -> Result<(), Error> {
        self.has_written = true;
        let list = Vec::from_iter(versions.iter());
        let sole_origin = match list[..] {
            [(origin, version)] if version == row => Some(origin),
            _ => None,
        };
        let mut replace = self.db.prepare_cached(&format!(
            "REPLACE INTO posts ({COLUMNS}, account, origin, added, withdrawn, hidden_by_mark, withdrawn_by_site)
             VALUES ({PARAMETERS}, ?, ?, ?, ?, ?)"
        ))?;
        let (by_mark, by_site) = (versions.is_hidden_by_mark, versions.is_withdrawn_by_site);
        Row::with_version(row, |row| {
            row.write(&mut replace, account, &[&sole_origin, &added, &list.is_empty(), &by_mark, &by_site])
        })?;
        let mut delete = self.db.prepare_cached("DELETE FROM versions WHERE account = ? AND link = ?")?;
        delete.execute((account, &row.post.link))?;
        // A public story goes with the last public version, so that it does not return if the link is published again.
        if list.iter().all(|(_, version)| version.post.private) {
            let sql = "DELETE FROM stories WHERE account = ? AND link = ? AND (? OR NOT private)";
            self.db.prepare_cached(sql)?.execute((account, &row.post.link, list.is_empty()))?;
        }
        if list.is_empty() {
            let mut delete = self.db.prepare_cached("DELETE FROM pages WHERE account = ? AND link = ?")?;
            delete.execute((account, &row.post.link))?;
        }
        for (origin, version) in list.iter().filter(|_| sole_origin.is_none()) {
            let sql = format!("INSERT INTO versions ({COLUMNS}, account, origin) VALUES ({PARAMETERS}, ?)");
            let mut insert = self.db.prepare_cached(&sql)?;
            Row::with_version(version, |row| row.write(&mut insert, account, &[origin]))?;
        }
        Ok(())
    }
}
