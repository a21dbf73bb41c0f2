//! Write transactions, and finding or creating the accounts that a batch is written to.

use std::path::Path;

use rusqlite::Transaction;
use tagcube_datadir::Select;

use crate::account::{account_id, insert_account};
use crate::batch::Batch;
use crate::error::Error;
use crate::marks::enforce_marks;
use crate::me::accounts_of_me;
use crate::mode::{Changes, Mode};
use crate::origin::Origin;
use crate::pass::{OpenAccount, Pass};
use crate::post_table::PostTable;
use crate::privacy_log::{self, LoggedChange};
use crate::rename::settle_name;
use crate::revisions::{PublicChange, new_revision};
use crate::row::Row;
use crate::secret::is_forgotten;
use crate::stories::write_story;

/// One write transaction. Dropping it, or any error, undoes all of it.
pub struct Writer<'a> {
    pub(crate) db: Transaction<'a>,
    has_changed: bool,
    public: PublicChange,
    /// The store's file, beside which changes of privacy are logged. `None` to log nothing.
    path: Option<&'a Path>,
    privacy_changes: Vec<LoggedChange>,
}

/// What happens to the posts of one of a batch's owners.
enum Target {
    Forgotten,
    Outdated,
    Open(OpenAccount),
}

impl<'a> Writer<'a> {
    pub(crate) fn new(db: Transaction<'a>, path: Option<&'a Path>) -> Self {
        Self { db, has_changed: false, public: PublicChange::default(), path, privacy_changes: Vec::new() }
    }

    /// Writes a batch: as the crawl's if it is a profile, and otherwise as an import.
    pub fn apply(&mut self, batch: &mut Batch, mode: Mode) -> Result<Changes, Error> {
        let origin = if matches!(mode, Mode::Profile { .. }) { Origin::Crawl } else { Origin::Import };
        self.apply_from(&origin, batch, mode)
    }

    pub(crate) fn apply_from(
        &mut self,
        origin: &Origin,
        batch: &mut Batch,
        mode: Mode,
    ) -> Result<Changes, Error> {
        let mut targets = Vec::new();
        for (at, (source, name)) in batch.owners().iter().enumerate() {
            targets.push(self.target(source, name, batch.user_id.as_deref(), mode, batch.spares(at))?);
        }
        let is_private = batch.is_private;
        let changes = self.edit_posts(|table| {
            let (mut changes, mut pass) = (Changes::default(), Pass::new(table, origin, mode, batch)?);
            batch.for_each_post(|owner, row| {
                match &mut targets[owner] {
                    Target::Forgotten => changes.forgotten += 1,
                    Target::Outdated => changes.outdated += 1,
                    Target::Open(account) => {
                        pass.write(account, Row { private: row.private || is_private, ..row })?
                    }
                }
                Ok(())
            })?;
            for target in &mut targets {
                if let Target::Open(account) = target {
                    pass.close(account)?;
                }
            }
            changes += pass.finish()?;
            let hidden_at_once = enforce_marks(table)?;
            changes.made_public = u64::from(table.public.additions).saturating_sub(hidden_at_once);
            changes.kept_private += hidden_at_once;
            Ok(changes)
        })?;
        Ok(Changes { stories: self.write_stories(batch, &targets)?, ..changes })
    }

    /// Returns how many stories changed.
    fn write_stories(&self, batch: &mut Batch, targets: &[Target]) -> Result<u64, Error> {
        let (owners, is_private, now) = (batch.owners().to_vec(), batch.is_private, batch.made_at);
        let mut changed = 0;
        batch.for_each_story(|story| {
            if let Target::Open(account) = &targets[story.owner] {
                story.is_private |= is_private;
                changed += u64::from(write_story(&self.db, account.id, &owners[story.owner].0, story, now)?);
            }
            Ok(())
        })?;
        if changed > 0 {
            self.db.prepare_cached("UPDATE meta SET stories_revision = random()")?.execute([])?;
        }
        Ok(changed)
    }

    /// Whether an account is one of `me` and has imports, all of them private. A newer export of it should stay private too,
    /// even in a format that is public by default.
    pub fn keeps_imports_private(&self, source: &str, name: &str) -> Result<bool, Error> {
        let own = accounts_of_me(&self.db)?;
        let Some(account) = account_id(&self.db, source, name)?.filter(|id| own.contains(id)) else {
            return Ok(false);
        };
        let sql = "SELECT coalesce(min(private), 0) FROM (
                       SELECT private FROM posts WHERE account = ?1 AND origin = 'import' AND NOT withdrawn
                       UNION ALL SELECT private FROM versions WHERE account = ?1 AND origin = 'import')";
        Ok(self.db.value(sql, [account])?)
    }

    /// Every change to posts goes through here, so that private marks are enforced and the index learns of it.
    pub(crate) fn edit_posts<T>(
        &mut self,
        edit: impl FnOnce(&mut PostTable) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut table = PostTable::new(&self.db)?;
        let result = edit(&mut table)?;
        enforce_marks(&mut table)?;
        self.has_changed |= table.has_written;
        self.public.include(table.public);
        self.privacy_changes.append(&mut table.privacy_changes);
        Ok(result)
    }

    /// Records that the profile at `path`, from which this batch was read, has been imported. See
    /// [`crate::Snapshot::profile_stamp`].
    pub fn remember_profile(&mut self, path: &str, stamp: &str, batch: &Batch) -> Result<(), Error> {
        let (source, name) = batch.owners().first().cloned().unwrap_or_default();
        if !is_forgotten(&self.db, &source, batch.user_id.as_ref().unwrap_or(&name))? {
            let sql = "REPLACE INTO profile_files VALUES (?1, ?2, coalesce(
                           (SELECT id FROM accounts WHERE source = ?3 AND user_id = ?5),
                           (SELECT id FROM accounts WHERE source = ?3 AND name = ?4)))";
            self.db.prepare_cached(sql)?.execute((path, stamp, source, name, &batch.user_id))?;
        }
        Ok(())
    }

    /// Creates an account without posts, unless it exists. Returns false if its owner was forgotten.
    pub fn ensure_account(&mut self, source: &str, name: &str) -> Result<bool, Error> {
        Ok(!matches!(self.target(source, name, None, Mode::Merge, false)?, Target::Forgotten))
    }

    /// Makes everything written visible, at once.
    pub fn commit(self) -> Result<(), Error> {
        if self.has_changed {
            new_revision(&self.db, self.public)?;
        }
        if let Some(path) = self.path.filter(|_| !self.privacy_changes.is_empty()) {
            privacy_log::append(&self.db, path, &self.privacy_changes)?;
        }
        Ok(self.db.commit()?)
    }

    fn target(
        &mut self,
        source: &str,
        name: &str,
        user_id: Option<&str>,
        mode: Mode,
        is_spared: bool,
    ) -> Result<Target, Error> {
        // If the user has a permanent id, only that is checked, because their name may have passed to someone
        // else.
        if is_forgotten(&self.db, source, user_id.unwrap_or(name))? {
            return Ok(Target::Forgotten);
        }
        let settled = user_id.map(|id| settle_name(&self.db, source, name, id)).transpose()?;
        let (name, is_renamed) =
            settled.as_ref().map_or((name, false), |(name, is_renamed)| (name, *is_renamed));
        self.has_changed |= is_renamed;
        self.public.alters |= is_renamed;
        let sql = "SELECT id, profile_time FROM accounts WHERE source = ? AND name = ?";
        let known: Option<(i64, Option<i64>)> = self.db.optional_row(sql, (source, name))?;
        let (id, profile_time) = match known {
            Some(known) => known,
            None => (insert_account(&self.db, (source, name, user_id))?, None),
        };
        if let Mode::Replace { read_at: Some(read_at), .. } | Mode::Profile { read_at: Some(read_at), .. } =
            mode
        {
            if profile_time.is_some_and(|newest| newest > read_at) {
                return Ok(Target::Outdated);
            }
            self.db
                .prepare_cached("UPDATE accounts SET profile_time = ? WHERE id = ?")?
                .execute((read_at, id))?;
        }
        let is_new = known.is_none();
        self.has_changed |= is_new;
        Ok(Target::Open(OpenAccount { id, is_new, is_spared, has_additions: false, reached: String::new() }))
    }
}
