//! Merging, replacing and withdrawing one origin's versions, in one pass along an account's links.

use rusqlite::CachedStatement;
use tagcube_datadir::Select;

use crate::batch::Batch;
use crate::error::Error;
use crate::inserter::Inserter;
use crate::mode::{Changes, Mode, Scope};
use crate::origin::Origin;
use crate::post_table::{Effect, PostTable};
use crate::row::{COLUMNS, NEXT_COLUMN, PARAMETERS, Row};
use crate::stored_post::load;
use crate::versions::Versions;

/// An account that a batch may write to.
pub struct OpenAccount {
    pub id: i64,
    /// It has no posts to look up or withdraw.
    pub is_new: bool,
    /// The batch has only a part of its posts.
    pub is_spared: bool,
    pub has_additions: bool,
    /// The last link written. Links come in order, so the batch lacks those between it and the next.
    pub reached: String,
}

/// Writes one batch to the posts table.
pub struct Pass<'a, 'db> {
    table: &'a mut PostTable<'db>,
    origin: &'a Origin,
    mode: Mode,
    withdrawn_times: Vec<i64>,
    has_only_links: bool,
    select: CachedStatement<'db>,
    insert: Inserter<'db>,
    passed_over: CachedStatement<'db>,
    /// Whether the batch can lift private marks, and the store has a post that a mark hides.
    lifts_marks: bool,
    changes: Changes,
}

impl<'a, 'db> Pass<'a, 'db> {
    pub fn new(
        table: &'a mut PostTable<'db>,
        origin: &'a Origin,
        mode: Mode,
        batch: &Batch,
    ) -> Result<Self, Error> {
        let db = table.db;
        let values =
            format!("({PARAMETERS}, '{}', {}, 0)", origin.to_string().replace('\'', "''"), table.addition);
        Ok(Self {
            select: db.prepare_cached(&format!(
                "SELECT {COLUMNS}, origin IS ? AND NOT withdrawn FROM posts WHERE account = ? AND link = ?"
            ))?,
            insert: Inserter::new(
                db,
                &format!("posts ({COLUMNS}, account, origin, added, withdrawn)"),
                &values,
            )?,
            // Any text sorts before any blob, so an empty blob stands for "to the end".
            passed_over: db.prepare_cached(
                "SELECT link, time, origin IS NULL FROM posts
                 WHERE account = ?1 AND link > ?2 AND link < coalesce(?3, x'') AND NOT withdrawn
                   AND (origin IS NULL OR origin = ?4 OR (?4 = 'crawl' AND NOT private))",
            )?,
            lifts_marks: matches!(mode, Mode::Replace { .. })
                && db
                    .exists("SELECT 1 FROM posts WHERE (marked OR hidden_by_mark) AND hidden_by_mark", [])?,
            changes: Changes::default(),
            table,
            origin,
            mode,
            withdrawn_times: batch.withdrawn_times.clone(),
            has_only_links: batch.has_only_links,
        })
    }

    pub fn write(&mut self, account: &mut OpenAccount, row: Row) -> Result<(), Error> {
        self.withdraw_up_to(account, Some(row.link))?;
        if matches!(self.mode, Mode::Profile { scope: Scope::Gone, .. }) {
            return self.withdraw(account.id, row.link);
        }
        // Most posts are new or unchanged, and neither kind needs decoding.
        let mut rows =
            (!account.is_new).then(|| self.select.query((self.origin, account.id, row.link))).transpose()?;
        let is_same = match rows.as_mut().map_or(Ok(None), |rows| rows.next())? {
            Some(found) => Some(found.get(NEXT_COLUMN)? && Row::read(found)? == row),
            None => None,
        };
        drop(rows);
        match is_same {
            None => self.add(account, row)?,
            Some(true) => self.changes.unchanged += 1,
            Some(false) => self.update(account.id, row)?,
        }
        Ok(())
    }

    /// Call it for each account once the batch has no more of its posts.
    pub fn close(&mut self, account: &mut OpenAccount) -> Result<(), Error> {
        self.withdraw_up_to(account, None)
    }

    pub fn finish(mut self) -> Result<Changes, Error> {
        self.insert.flush()?;
        Ok(self.changes)
    }

    fn add(&mut self, account: &mut OpenAccount, row: Row) -> Result<(), Error> {
        self.changes.added += 1;
        self.table.has_written = true;
        if row.is_marked {
            self.table.accounts_to_check.insert(account.id);
        } else if !row.private && std::mem::replace(&mut account.has_additions, true) {
            // The account's first public post has already updated its row, so the others only need counting.
            self.table.public.additions += 1;
        } else if !row.private {
            self.table.count_published(account.id)?;
        }
        if self.lifts_mark(row, None) {
            self.note_lifted(account.id, row);
        }
        self.insert.push(account.id, row)
    }

    /// Whether a row says that its link is not private: a manager has added it without the flag or removed the flag,
    /// or it comes from `import --public --replace`. `before` has the post's earlier versions.
    fn lifts_mark(&self, row: Row, before: Option<&Versions>) -> bool {
        let was_unmarked = before.and_then(|all| all.get(self.origin)).is_some_and(|old| !old.is_marked);
        self.lifts_marks
            && if *self.origin == Origin::Import { !row.private } else { !row.is_marked && !was_unmarked }
    }

    fn note_lifted(&mut self, account: i64, row: Row) {
        self.table.accounts_to_check.insert(account);
        self.table.lifted_marks.entry(account).or_default().push(row.link.into());
    }

    fn update(&mut self, account: i64, row: Row) -> Result<(), Error> {
        let (version, origin, merges) = (row.decode()?, self.origin, self.mode == Mode::Merge);
        let (mut is_outdated, mut is_public, mut has_public_import) = (false, false, false);
        let lifts_mark = self.lifts_marks
            && self.lifts_mark(
                row,
                load(self.table.db, account, row.link)?.as_ref().map(|stored| &stored.versions),
            );
        if lifts_mark {
            self.note_lifted(account, row);
        }
        let effect = self.table.edit(account, row.link, |versions| {
            versions.is_hidden_by_mark &= !lifts_mark;
            // An old export cannot bring back what its user has since deleted or hidden on the site.
            is_outdated =
                merges && !row.private && versions.is_withdrawn_by_site && versions.iter().next().is_none();
            match merges {
                true if is_outdated => {}
                true => versions.merge(origin, version),
                false if self.has_only_links => versions.replace_privacy(version),
                false => versions.replace(origin, version),
            }
            (is_public, has_public_import) = (versions.is_public(), versions.public_import().is_some());
        })?;
        let changes = &mut self.changes;
        *match effect {
            _ if is_outdated => &mut changes.outdated,
            Effect::Added => &mut changes.added,
            Effect::Unchanged => &mut changes.unchanged,
            Effect::Updated | Effect::Hidden | Effect::Withdrawn => &mut changes.updated,
        } += 1;
        if *origin == Origin::Import && !is_outdated {
            changes.kept_private += u64::from(!row.private && !is_public);
            changes.kept_public += u64::from(row.private && is_public && has_public_import);
        }
        Ok(())
    }

    /// Withdraws the versions that the batch has passed over on its way to `link`, or to its end.
    fn withdraw_up_to(&mut self, account: &mut OpenAccount, link: Option<&str>) -> Result<(), Error> {
        let withdraws = match self.mode {
            Mode::Merge | Mode::Profile { scope: Scope::Partial, .. } => false,
            Mode::Replace { complete, .. } => complete,
            Mode::Profile { .. } => true,
        };
        if !withdraws || account.is_new || account.is_spared {
            return Ok(());
        }
        let range = (account.id, &account.reached, link, self.origin);
        let rows = self.passed_over.query_map(range, |row| <(String, Option<i64>, bool)>::try_from(row))?;
        for (link, time, has_several_versions) in rows.collect::<Result<Vec<_>, _>>()? {
            if has_several_versions || is_in_scope(self.mode, &self.withdrawn_times, time) {
                self.withdraw(account.id, &link)?;
            }
        }
        link.unwrap_or_default().clone_into(&mut account.reached);
        Ok(())
    }

    fn withdraw(&mut self, account: i64, link: &str) -> Result<(), Error> {
        let (origin, mode, times) = (self.origin, self.mode, &self.withdrawn_times);
        let was_on_site =
            |versions: &Versions| match versions.get(&Origin::Crawl).or(versions.public_import()) {
                Some(shown) => is_in_scope(mode, times, shown.post.time),
                // A post that is listed in the profile of a user who is gone.
                None => versions.iter().next().is_none(),
            };
        let effect = self.table.edit(account, link, |versions| match origin {
            Origin::Crawl if was_on_site(versions) => versions.withdraw_from_site(),
            Origin::Crawl => {}
            _ => drop(versions.remove(origin)),
        })?;
        self.changes.withdrawn += u64::from(matches!(effect, Effect::Withdrawn | Effect::Hidden));
        self.changes.updated += u64::from(effect == Effect::Updated);
        Ok(())
    }
}

/// Whether a batch that withdraws posts would list a post of this time.
fn is_in_scope(mode: Mode, withdrawn_times: &[i64], time: Option<i64>) -> bool {
    match mode {
        Mode::Profile { scope: Scope::Window { since }, .. } => {
            time.is_some_and(|time| time > since || withdrawn_times.contains(&time))
        }
        _ => true,
    }
}
