//! Merging, replacing and withdrawing posts, in one pass along an account's links.

use rusqlite::{CachedStatement, Transaction};

use crate::inserter::Inserter;
use crate::row::{COLUMNS, NEXT_COLUMN, Row};
use crate::{Changes, Error, Mode, Scope};

/// An account that a batch may write to.
pub struct OpenAccount {
    pub id: i64,
    /// It has no posts to look up or withdraw.
    pub is_new: bool,
    pub has_profile: bool,
    /// The batch has only a part of its posts.
    pub is_spared: bool,
    /// The last link written. Links come in order, so the batch lacks those between it and the next.
    pub reached: String,
}

/// One batch's way through the posts table.
pub struct Pass<'a> {
    /// `None` when merging.
    scope: Option<Scope>,
    select: CachedStatement<'a>,
    insert: Inserter<'a>,
    update: CachedStatement<'a>,
    withdraw: CachedStatement<'a>,
    changes: Changes,
}

impl<'a> Pass<'a> {
    pub fn new(db: &'a Transaction, mode: Mode) -> Result<Self, Error> {
        let scope = match mode {
            Mode::Merge => None,
            Mode::Replace { scope, .. } => Some(scope),
        };
        let is_gone = scope == Some(Scope::Gone);
        let table = format!("posts ({COLUMNS}, account, withdrawn)");
        let values = format!("(?, ?, ?, ?, ?, ?, ?, ?, ?, {is_gone})");
        Ok(Self {
            scope,
            select: db.prepare_cached(&format!(
                "SELECT {COLUMNS}, withdrawn FROM posts WHERE account = ? AND link = ?"
            ))?,

            insert: Inserter::new(db, &table, &values)?,
            update: db.prepare_cached(&format!("REPLACE INTO {table} VALUES {values}"))?,
            // Any text sorts before any blob, so an empty blob stands for "to the end".
            withdraw: db.prepare_cached(
                "UPDATE posts SET withdrawn = 1
                 WHERE account = ?1 AND link > ?2 AND link < coalesce(?3, x'') AND NOT withdrawn
                   AND (?4 OR NOT private)",
            )?,
            changes: Changes::default(),
        })
    }

    pub fn write(&mut self, account: &mut OpenAccount, row: Row) -> Result<(), Error> {
        self.withdraw_up_to(account, Some(row.link))?;
        let Self { scope, select, insert, update, changes, .. } = self;
        let is_gone = *scope == Some(Scope::Gone);
        let mut found = (!account.is_new).then(|| select.query((account.id, row.link))).transpose()?;
        let Some(found) = found.as_mut().map_or(Ok(None), |rows| rows.next())? else {
            *(if is_gone { &mut changes.withdrawn } else { &mut changes.added }) += 1;
            return insert.push(account.id, row);
        };
        let (stored, was_withdrawn) = (Row::read(found)?, found.get::<_, bool>(NEXT_COLUMN)?);
        // Only the site can bring back what its user deleted there. An old export cannot.
        if scope.is_none() && was_withdrawn && account.has_profile {
            changes.outdated += 1;
            return Ok(());
        }
        changes.kept_private += u64::from(scope.is_none() && stored.private && !row.private);
        let mut settle = |wanted: Row| {
            if wanted == stored && was_withdrawn == is_gone {
                changes.unchanged += 1;
                return Ok(());
            }
            *(if is_gone { &mut changes.withdrawn } else { &mut changes.updated }) += 1;
            wanted.write(update, account.id)
        };
        if scope.is_some() || row == stored {
            // A site's rules stay with the post, whichever file tells of it next.
            return settle(Row { site: row.site.or(stored.site), ..row });
        }
        let mut merged = stored.decode()?;
        merged.merge(row.decode()?);
        merged.drop_repeated_tags();
        Row::with_entry(&merged, settle)
    }

    pub fn finish(mut self) -> Result<Changes, Error> {
        self.insert.flush()?;
        Ok(self.changes)
    }

    /// Withdraws the posts that the batch has passed over on its way to `link`, or to its end.
    pub fn withdraw_up_to(&mut self, account: &mut OpenAccount, link: Option<&str>) -> Result<(), Error> {
        if account.is_new || account.is_spared || matches!(self.scope, None | Some(Scope::Partial)) {
            return Ok(());
        }
        let private_too = self.scope == Some(Scope::Everything);
        self.changes.withdrawn +=
            self.withdraw.execute((account.id, &account.reached, link, private_too))? as u64;
        link.unwrap_or_default().clone_into(&mut account.reached);
        Ok(())
    }
}
