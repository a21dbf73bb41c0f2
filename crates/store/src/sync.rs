//! Keeping an account in step with its owner's bookmark manager, which is one origin of its posts among others.

use tagcube_datadir::Select;
use tagcube_posts::{Post, Site};

use crate::account::account_id;
use crate::batch::Batch;
use crate::error::Error;
use crate::mode::{Changes, Mode};
use crate::origin::Origin;
use crate::post_table::PostTable;
use crate::saves::{Saves, hand_over_saves};
use crate::store::Store;
use crate::stored_post::links_from;
use crate::version::Version;

/// What a manager was found to hold.
pub struct Reading<'a> {
    /// What the store knows the manager by.
    pub manager: &'a str,
    /// The source and name of the account that it is read into.
    pub owner: (&'a str, &'a str),
    /// The site whose rules follow its posts.
    pub site: Option<Site>,
    /// Its bookmarks. All of them are stored as private. `private` says that the manager has flagged one as such,
    /// which also hides the owner's public posts of that link.
    pub posts: Vec<Post>,
    /// Whether they are surely all. Otherwise nothing is withdrawn.
    pub is_complete: bool,
}

impl Store {
    /// Replaces the manager's versions of the owner's posts by what it holds now.
    pub fn sync(&mut self, reading: Reading) -> Result<Changes, Error> {
        let Reading { manager, owner: (source, name), site, mut posts, is_complete } = reading;
        let (mut writer, mut batch, origin) =
            (self.writer()?, Batch::default(), Origin::Manager(manager.into()));
        if account_id(&writer.db, source, name)?.is_some() {
            batch.add_owner(source, name);
        }
        // Raindrop lets a link be saved twice. The result must not depend on the order in which it lists them.
        posts.sort_by_key(|post| post.time);
        posts.into_iter().try_for_each(|post| batch.push(source, name, Version::private(post, site)))?;
        let changes =
            writer.apply_from(&origin, &mut batch, Mode::Replace { complete: is_complete, read_at: None })?;
        // Someone who was forgotten has no account, and nothing of theirs is noted.
        let Some(account) = account_id(&writer.db, source, name)? else { return Ok(changes) };
        writer.edit_posts(|table| {
            hand_over_saves(table, account, &origin, Saves::Sent)?;
            replace_former_managers(table, account, &origin)?;
            if is_complete { leave_former_accounts(table, account, manager) } else { Ok(()) }
        })?;
        writer.db.execute("INSERT OR IGNORE INTO synced_accounts VALUES (?, ?)", (manager, account))?;
        writer.commit()?;
        Ok(changes)
    }

    /// Forgets when any other manager was read. Its posts stay.
    pub fn keep_managers(&mut self, managers: &[String]) -> Result<(), Error> {
        let sql = "DELETE FROM managers WHERE manager NOT IN (SELECT value FROM json_each(?))";
        Ok(self.db.execute(sql, [serde_json::to_string(managers)?]).map(drop)?)
    }

    /// When all of a manager's bookmarks were last asked for, in Unix seconds, and their version if they all came.
    pub fn last_reading(&self, manager: &str) -> Result<Option<(i64, Option<String>)>, Error> {
        Ok(self.db.optional_row("SELECT read_at, version FROM managers WHERE manager = ?", [manager])?)
    }

    /// Sets what [`Self::last_reading`] gives.
    pub fn note_reading(&mut self, manager: &str, now: i64, version: Option<&str>) -> Result<(), Error> {
        Ok(self.db.execute("REPLACE INTO managers VALUES (?, ?, ?)", (manager, now, version)).map(drop)?)
    }
}

/// A manager that is renamed in the config, or moves to another address, gets a new id. The versions under its old id
/// would never be edited or deleted again, so each is dropped if the new one says all that it does.
fn replace_former_managers(table: &mut PostTable, account: i64, origin: &Origin) -> Result<(), Error> {
    let sql =
        "SELECT link, origin FROM versions WHERE account = ? AND origin LIKE 'manager:%' AND origin <> ?
         AND origin NOT IN (SELECT 'manager:' || manager FROM managers)";
    for (link, former) in table.db.rows::<(String, Origin)>(sql, (account, origin))? {
        table.edit(account, &link, |versions| {
            let both = versions.get(origin).zip(versions.get(&former));
            if both.is_some_and(|(new, old)| new.covers(old) && new.is_marked >= old.is_marked) {
                versions.remove(&former);
            }
        })?;
    }
    Ok(())
}

/// A manager is read into the first account of `me`. When that changes, its bookmarks move.
fn leave_former_accounts(table: &mut PostTable, account: i64, manager: &str) -> Result<(), Error> {
    let origin = Origin::Manager(manager.into());
    let delete = "DELETE FROM synced_accounts WHERE manager = ? AND account <> ? RETURNING account";
    for former in table.db.column::<i64>(delete, (manager, account))? {
        for link in links_from(table.db, former, &origin)? {
            table.edit(former, &link, |versions| drop(versions.remove(&origin)))?;
        }
    }
    Ok(())
}
