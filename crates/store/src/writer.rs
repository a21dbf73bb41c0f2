//! Putting batches into the store: merging, replacing and withdrawing.

use std::ops::AddAssign;

use rusqlite::{OptionalExtension, Statement, Transaction};

use crate::entry::{COLUMNS, Entry, NEXT_COLUMN};
use crate::forget::is_forgotten;
use crate::{Batch, Error};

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
}

impl AddAssign for Changes {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.updated += other.updated;
        self.unchanged += other.unchanged;
        self.withdrawn += other.withdrawn;
        self.forgotten += other.forgotten;
        self.outdated += other.outdated;
    }
}

/// One write transaction. Dropping it, or any error, undoes all of it.
pub struct Writer<'a> {
    db: Transaction<'a>,
    has_changed: bool,
}

/// An owner of a batch, as the store knows them.
enum Target {
    Forgotten,
    Outdated,
    Open(OpenAccount),
}

struct OpenAccount {
    id: i64,
    /// It has no posts to look up or withdraw.
    is_new: bool,
    has_profile: bool,
    /// The last link written. Links come in order, so the batch lacks those between it and the next.
    reached: String,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(db: Transaction<'a>) -> Self {
        Self { db, has_changed: false }
    }

    /// Writes a batch.
    pub fn apply(&mut self, batch: &mut Batch, mode: Mode) -> Result<Changes, Error> {
        let targets = batch.owners().iter().map(|(source, name)| self.target(source, name, mode));
        let mut targets = targets.collect::<Result<Vec<_>, _>>()?;
        let mut pass = Pass::new(&self.db, mode)?;
        batch.for_each_post(|owner, entry| {
            match &mut targets[owner] {
                Target::Forgotten => pass.changes.forgotten += 1,
                Target::Outdated => pass.changes.outdated += 1,
                Target::Open(account) => pass.write(account, entry)?,
            }
            Ok(())
        })?;
        for target in &mut targets {
            if let Target::Open(account) = target {
                pass.withdraw_up_to(account, None)?;
                self.has_changed |= account.is_new;
            }
        }
        let changes = pass.changes;
        self.has_changed |= changes.added + changes.updated + changes.withdrawn > 0;
        Ok(changes)
    }

    /// Notes that the profile at `path`, which gave this batch, is in. See [`crate::Snapshot::profile_stamp`].
    pub fn remember_profile(&mut self, path: &str, stamp: &str, batch: &Batch) -> Result<(), Error> {
        let (source, name) = batch.owners().first().cloned().unwrap_or_default();
        if !is_forgotten(&self.db, &source, &name)? {
            let sql = "REPLACE INTO profile_files
                       VALUES (?, ?, (SELECT id FROM accounts WHERE source = ? AND name = ?))";
            self.db.prepare_cached(sql)?.execute((path, stamp, source, name))?;
        }
        Ok(())
    }

    /// Makes everything written visible, at once.
    pub fn commit(self) -> Result<(), Error> {
        if self.has_changed {
            self.db.execute("UPDATE meta SET revision = revision + 1", [])?;
        }
        Ok(self.db.commit()?)
    }

    fn target(&self, source: &str, name: &str, mode: Mode) -> Result<Target, Error> {
        if is_forgotten(&self.db, source, name)? {
            return Ok(Target::Forgotten);
        }
        let mut select =
            self.db.prepare_cached("SELECT id, profile_time FROM accounts WHERE source = ? AND name = ?")?;
        let known = select.query_row((source, name), |row| <(i64, Option<i64>)>::try_from(row)).optional()?;
        let (id, profile_time) = match known {
            Some(known) => known,
            None => {
                let mut insert =
                    self.db.prepare_cached("INSERT INTO accounts (source, name) VALUES (?, ?)")?;
                (insert.insert((source, name))?, None)
            }
        };
        if let Mode::Replace { read_at: Some(read_at), .. } = mode {
            if profile_time.is_some_and(|newest| newest > read_at) {
                return Ok(Target::Outdated);
            }
            self.db
                .prepare_cached("UPDATE accounts SET profile_time = ? WHERE id = ?")?
                .execute((read_at, id))?;
        }
        let (is_new, has_profile) = (known.is_none(), profile_time.is_some());
        Ok(Target::Open(OpenAccount { id, is_new, has_profile, reached: String::new() }))
    }
}

/// One batch's way through the posts table.
struct Pass<'a> {
    /// `None` when merging.
    scope: Option<Scope>,
    select: Statement<'a>,
    insert: Statement<'a>,
    update: Statement<'a>,
    withdraw: Statement<'a>,
    changes: Changes,
}

impl<'a> Pass<'a> {
    fn new(db: &'a Transaction, mode: Mode) -> Result<Self, Error> {
        let scope = match mode {
            Mode::Merge => None,
            Mode::Replace { scope, .. } => Some(scope),
        };
        let is_gone = scope == Some(Scope::Gone);
        let values = format!("({COLUMNS}, account, withdrawn) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, {is_gone})");
        Ok(Self {
            scope,
            select: db
                .prepare(&format!("SELECT {COLUMNS}, withdrawn FROM posts WHERE account = ? AND link = ?"))?,
            // OR FAIL spares SQLite a journal for each statement. Any failure ends the transaction anyway.
            insert: db.prepare(&format!("INSERT OR FAIL INTO posts {values}"))?,
            update: db.prepare(&format!("REPLACE INTO posts {values}"))?,
            // Any text sorts before any blob, so an empty blob stands for "to the end".
            withdraw: db.prepare(
                "UPDATE posts SET withdrawn = 1
                 WHERE account = ?1 AND link > ?2 AND link < coalesce(?3, x'') AND NOT withdrawn
                   AND (?4 OR NOT private)",
            )?,
            changes: Changes::default(),
        })
    }

    fn write(&mut self, account: &mut OpenAccount, entry: &Entry) -> Result<(), Error> {
        self.withdraw_up_to(account, Some(&entry.post.link))?;
        let is_gone = self.scope == Some(Scope::Gone);
        let Some((stored, was_withdrawn)) = self.stored(account, &entry.post.link)? else {
            *(if is_gone { &mut self.changes.withdrawn } else { &mut self.changes.added }) += 1;
            return entry.write(&mut self.insert, account.id);
        };
        let mut wanted = entry.clone();
        if self.scope.is_none() {
            // Only the site can bring back what its user deleted there. An old export cannot.
            if was_withdrawn && account.has_profile {
                self.changes.outdated += 1;
                return Ok(());
            }
            wanted = stored.clone();
            wanted.merge(entry.clone());
            wanted.drop_repeated_tags();
        }
        // A site's rules stay with the post, whichever file tells of it next.
        wanted.site = wanted.site.or(stored.site);
        if wanted == stored && was_withdrawn == is_gone {
            self.changes.unchanged += 1;
            return Ok(());
        }
        *(if is_gone { &mut self.changes.withdrawn } else { &mut self.changes.updated }) += 1;
        wanted.write(&mut self.update, account.id)
    }

    /// The post as the store has it, and whether it is withdrawn.
    fn stored(&mut self, account: &OpenAccount, link: &str) -> Result<Option<(Entry, bool)>, Error> {
        if account.is_new {
            return Ok(None);
        }
        let mut rows = self.select.query((account.id, link))?;
        let Some(row) = rows.next()? else { return Ok(None) };
        let mut entry = Entry::default();
        entry.read(row)?;
        Ok(Some((entry, row.get(NEXT_COLUMN)?)))
    }

    /// Withdraws the posts that the batch has passed over on its way to `link`, or to its end.
    fn withdraw_up_to(&mut self, account: &mut OpenAccount, link: Option<&str>) -> Result<(), Error> {
        if account.is_new || matches!(self.scope, None | Some(Scope::Partial)) {
            return Ok(());
        }
        let private_too = self.scope == Some(Scope::Everything);
        self.changes.withdrawn +=
            self.withdraw.execute((account.id, &account.reached, link, private_too))? as u64;
        link.unwrap_or_default().clone_into(&mut account.reached);
        Ok(())
    }
}
