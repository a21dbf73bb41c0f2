//! Merging, replacing and withdrawing posts, in one pass along an account's links.

use rusqlite::{CachedStatement, Transaction};

use crate::error::Error;
use crate::inserter::Inserter;
use crate::mode::{Changes, Mode, Scope};
use crate::revisions::{PublicChange, next_addition};
use crate::row::{COLUMNS, NEXT_COLUMN, Row};

/// An account that a batch may write to.
pub struct OpenAccount {
    pub id: i64,
    /// It has no posts to look up or withdraw.
    pub is_new: bool,
    pub has_profile: bool,
    /// The batch has only a part of its posts.
    pub is_spared: bool,
    /// Its first public post would change what someone else is called.
    pub would_rename: bool,
    pub has_additions: bool,
    /// The last link written. Links come in order, so the batch lacks those between it and the next.
    pub reached: String,
}

/// One batch's way through the posts table.
pub struct Pass<'a> {
    mode: Mode,
    select: CachedStatement<'a>,
    insert: Inserter<'a>,
    update: CachedStatement<'a>,
    withdraw: CachedStatement<'a>,
    mark_account: CachedStatement<'a>,
    /// The `added` of what becomes public.
    addition: i64,
    changes: Changes,
    public: PublicChange,
}

impl<'a> Pass<'a> {
    pub fn new(db: &'a Transaction, mode: Mode, withdrawn_times: &[i64]) -> Result<Self, Error> {
        let times = withdrawn_times.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
        let table = format!("posts ({COLUMNS}, account, note_imported, added, withdrawn)");
        let values = |more: &str| format!("(?, ?, ?, ?, ?, ?, ?, ?, ?, {more}, {})", is_gone(mode));
        let addition = next_addition(db)?;
        Ok(Self {
            mode,
            select: db.prepare_cached(&format!(
                "SELECT {COLUMNS}, withdrawn, note_imported, added FROM posts WHERE account = ? AND link = ?"
            ))?,
            insert: Inserter::new(db, &table, &values(&format!("{}, {addition}", !is_crawled(mode))))?,
            update: db.prepare_cached(&format!("REPLACE INTO {table} VALUES {}", values("?, ?")))?,
            // Any text sorts before any blob, so an empty blob stands for "to the end".
            withdraw: db.prepare_cached(&format!(
                "UPDATE posts SET withdrawn = 1
                 WHERE account = ?1 AND link > ?2 AND link < coalesce(?3, x'') AND NOT withdrawn
                   AND private = ?4 AND (?5 IS NULL OR time > ?5 OR time IN ({times}))",
            ))?,
            mark_account: db.prepare_cached("UPDATE accounts SET added = ? WHERE id = ?")?,
            addition,
            changes: Changes::default(),
            public: PublicChange::default(),
        })
    }

    pub fn write(&mut self, account: &mut OpenAccount, row: Row) -> Result<(), Error> {
        self.withdraw_up_to(account, Some(row.link))?;
        let Self { mode, select, insert, update, addition, changes, public, .. } = self;
        let published = PublicChange { additions: 1, alters: account.would_rename };
        let (mode, is_gone) = (*mode, is_gone(*mode));
        let mut found = (!account.is_new).then(|| select.query((account.id, row.link))).transpose()?;
        let Some(found) = found.as_mut().map_or(Ok(None), |rows| rows.next())? else {
            *(if is_gone { &mut changes.withdrawn } else { &mut changes.added }) += 1;
            if !is_gone && !row.private {
                changes.made_public += 1;
                public.include(published);
                account.has_additions = true;
            }
            return insert.push(account.id, row);
        };
        let (stored, was_withdrawn) = (Row::read(found)?, found.get::<_, bool>(NEXT_COLUMN)?);
        let had_imported_note = found.get::<_, bool>(NEXT_COLUMN + 1)? && !stored.note.is_empty();
        let mut added: i64 = found.get(NEXT_COLUMN + 2)?;
        // An old export cannot show others what its user has since deleted or hidden on the site.
        if mode == Mode::Merge && was_withdrawn && account.has_profile && !row.private {
            changes.outdated += 1;
            return Ok(());
        }
        if is_crawled(mode) && stored.private {
            changes.unchanged += 1;
            return Ok(());
        }
        changes.kept_private += u64::from(mode == Mode::Merge && stored.private && !row.private);
        let mut settle = |wanted: Row| {
            let has_imported_note = !wanted.note.is_empty()
                && ((had_imported_note && wanted.note == stored.note)
                    || (!is_crawled(mode) && wanted.note == row.note));
            let is_same = wanted == stored && was_withdrawn == is_gone;
            *match is_same {
                true => &mut changes.unchanged,
                false if is_gone => &mut changes.withdrawn,
                false => &mut changes.updated,
            } += 1;
            match (!was_withdrawn && !stored.private, !is_gone && !wanted.private) {
                (false, false) => {}
                (false, true) => {
                    changes.made_public += 1;
                    public.include(published);
                    (added, account.has_additions) = (*addition, true);
                }
                (true, is_public) => public.alters |= !is_public || wanted != stored,
            }
            if is_same && has_imported_note == had_imported_note {
                return Ok(());
            }
            update.raw_bind_parameter(NEXT_COLUMN + 2, has_imported_note)?;
            update.raw_bind_parameter(NEXT_COLUMN + 3, added)?;
            wanted.write(update, account.id)
        };
        let mut entry = match mode {
            _ if row == stored => return settle(row),
            // A site's rules stay with the post, whichever file tells of it next.
            Mode::Replace { .. } => return settle(Row { site: row.site.or(stored.site), ..row }),
            Mode::Merge => stored.decode()?,
            Mode::Profile { .. } => row.decode()?,
        };
        match mode {
            Mode::Merge => entry.merge(row.decode()?),
            _ => entry.keep_unshown(stored.decode()?, had_imported_note),
        }
        entry.drop_repeated_tags();
        Row::with_entry(&entry, settle)
    }

    /// Call it for each account once the batch has no more of its posts.
    pub fn close(&mut self, account: &mut OpenAccount) -> Result<(), Error> {
        if account.has_additions {
            self.mark_account.execute((self.addition, account.id))?;
        }
        self.withdraw_up_to(account, None)
    }

    pub fn finish(mut self) -> Result<(Changes, PublicChange), Error> {
        self.insert.flush()?;
        Ok((self.changes, self.public))
    }

    /// Withdraws the posts that the batch has passed over on its way to `link`, or to its end.
    fn withdraw_up_to(&mut self, account: &mut OpenAccount, link: Option<&str>) -> Result<(), Error> {
        let since = match self.mode {
            _ if account.is_new || account.is_spared => return Ok(()),
            Mode::Replace { complete: true, .. }
            | Mode::Profile { scope: Scope::Public | Scope::Gone, .. } => None,
            Mode::Profile { scope: Scope::Window { since }, .. } => Some(since),
            _ => return Ok(()),
        };
        let mut withdraw =
            |private| self.withdraw.execute((account.id, &account.reached, link, private, since));
        let (public, private) = (withdraw(false)?, if is_crawled(self.mode) { 0 } else { withdraw(true)? });
        self.changes.withdrawn += (public + private) as u64;
        self.public.alters |= public > 0;
        link.unwrap_or_default().clone_into(&mut account.reached);
        Ok(())
    }
}

fn is_crawled(mode: Mode) -> bool {
    matches!(mode, Mode::Profile { .. })
}

fn is_gone(mode: Mode) -> bool {
    matches!(mode, Mode::Profile { scope: Scope::Gone, .. })
}
