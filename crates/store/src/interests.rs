//! The interests that a person has added or dropped. They are rows of `mutes` with kinds of their own, and so are as private
//! as mutes, and are deleted with them.

use rusqlite::Connection;
use tagcube_datadir::Select;

use crate::error::Error;
use crate::people::Person;
use crate::snapshot::ADDED_INTEREST;
use crate::store::Store;

/// The `mutes.kind` of a dropped interest. A typed one keeps its other row too, so that the drop can be undone.
const DROPPED_INTEREST: &str = "dropped interest";

/// A change to one of a person's interests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterestChange {
    /// They typed it, and want links about it.
    Add,
    /// They want no links for it, whether they typed it or it was found in their posts.
    Drop,
    /// Undoes a drop.
    Restore,
}

/// The names of a person's added interests, without those that they dropped, and of their dropped ones. Both have the oldest
/// first.
pub(crate) fn added_and_dropped(
    db: &Connection,
    person: &Person,
) -> Result<(Vec<String>, Vec<String>), Error> {
    let (mut added, mut dropped) = (Vec::new(), Vec::new());
    for account in &person.accounts {
        let sql = "SELECT name FROM mutes WHERE account = ? AND kind = ? ORDER BY rowid";
        added.extend(db.column::<String>(sql, (account.id.0, ADDED_INTEREST))?);
        dropped.extend(db.column::<String>(sql, (account.id.0, DROPPED_INTEREST))?);
    }
    added.retain(|name| !dropped.contains(name));
    Ok((added, dropped))
}

impl Store {
    /// Applies changes to the named interests of a person, all in one transaction.
    pub fn change_interests(
        &mut self,
        person: &Person,
        changes: &[(InterestChange, &str)],
    ) -> Result<(), Error> {
        let writer = self.writer()?;
        for &(change, name) in changes {
            let kind = if change == InterestChange::Add { ADDED_INTEREST } else { DROPPED_INTEREST };
            set_row(&writer.db, person, kind, name, change != InterestChange::Restore)?;
        }
        writer.commit()
    }
}

/// Adds a row of `mutes` for a person, or deletes it. Returns whether it was there before.
pub(crate) fn set_row(
    db: &Connection,
    person: &Person,
    kind: &str,
    name: &str,
    is_set: bool,
) -> Result<bool, Error> {
    let mut was_set = false;
    for account in &person.accounts {
        let sql = "DELETE FROM mutes WHERE account = ? AND kind = ? AND name = ?";
        was_set |= db.execute(sql, (account.id.0, kind, name))? > 0;
    }
    if let Some(account) = person.accounts.first().filter(|_| is_set) {
        // The account may just have been forgotten and its id reused, so insert only if it still has this name.
        let sql = "INSERT INTO mutes SELECT id, ?, ? FROM accounts WHERE id = ? AND name = ?";
        db.execute(sql, (kind, name, account.id.0, &account.name))?;
    }
    Ok(was_set)
}
