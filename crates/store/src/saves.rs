//! Links that someone saves here, and that wait until their manager has them too.
//!
//! A save is an origin with its own version of the post. Once the manager holds everything that the save says, the save
//! is handed over: its version is dropped, so that editing or deleting the bookmark there takes effect here.

use std::collections::HashMap;

use rusqlite::Connection;
use tagcube_datadir::Select;
use tagcube_posts::{Post, link_key, without_fragment};

use crate::account::{AccountId, account_id};
use crate::batch::Batch;
use crate::error::Error;
use crate::feedback::undismiss;
use crate::mode::Mode;
use crate::origin::Origin;
use crate::people::Person;
use crate::post_table::{Effect, PostTable};
use crate::store::Store;
use crate::stored_post::{links_from, load, version_from};
use crate::version::Version;

/// What came of a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    /// It is a new private post.
    New,
    /// The account had the link in private, and has the tags now too.
    Known,
    /// The account has the link in public. The save's tags are added for its owner alone.
    Public,
    /// Its owner was forgotten, and nothing is kept.
    Forgotten,
}

/// What came of undoing a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsaved {
    /// The post is withdrawn, and waits for no manager.
    Done,
    /// The person has the link from elsewhere, or not at all. Only what a save added to it is removed.
    NotSavedHere,
    /// A manager has it by now, where nothing is ever deleted from here.
    InManager,
}

/// What a manager holds once a save has been sent to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// A new bookmark of exactly this link, with all of the save's tags.
    Created,
    /// A bookmark that it had before, one of a similar link, or none. The save keeps its own version until a reading shows
    /// that the manager has the same link with all of its tags.
    Uncertain,
}

impl Store {
    /// Saves a link in private, under the spelling that the account has it in, if any. With `is_for_manager` it
    /// also joins the [`Self::waiting_saves`], in the same transaction. A dismissal of it ends.
    pub fn save(
        &mut self,
        (source, name): (&str, &str),
        post: Post,
        is_for_manager: bool,
    ) -> Result<Saved, Error> {
        let mut writer = self.writer()?;
        let known = spellings(&writer.db, account_id(&writer.db, source, name)?, &post.link)?;
        let (saved, link) = match known.into_iter().next() {
            None => (Saved::New, post.link.clone()),
            Some((link, is_private)) => (if is_private { Saved::Known } else { Saved::Public }, link),
        };
        let (mut batch, note) = (Batch::default(), post.note.clone());
        batch.push(
            source,
            name,
            Version::private(Post { link: link.clone(), private: false, ..post }, None),
        )?;
        writer.apply_from(&Origin::Save, &mut batch, Mode::Merge)?;
        let Some(account) = account_id(&writer.db, source, name)? else { return Ok(Saved::Forgotten) };
        if !note.is_empty() {
            // Merging keeps only the first note, and someone who saves a link again means both.
            let added = Version::private(Post { note, ..Post::default() }, None);
            writer.edit_posts(|table| {
                table.edit(account, &link, |versions| {
                    for mut save in versions.remove(&Origin::Save) {
                        save.join(added.clone());
                        versions.merge(&Origin::Save, save);
                    }
                })
            })?;
        }
        undismiss(&writer.db, AccountId(account), &[link_key(without_fragment(&link), "")].into())?;
        if saved == Saved::New {
            writer.db.execute("INSERT OR IGNORE INTO saved_here VALUES (?, ?)", (account, &link))?;
        }
        if is_for_manager {
            writer.db.execute("INSERT OR IGNORE INTO saves VALUES (?, ?)", (account, link))?;
        }
        writer.commit()?;
        Ok(saved)
    }

    /// Removes the version that [`Self::save`] made.
    pub fn unsave(&mut self, person: &Person, link: &str) -> Result<Unsaved, Error> {
        let (mut writer, mut outcome) = (self.writer()?, Unsaved::NotSavedHere);
        for account in person.accounts.iter().map(|account| account.id.0) {
            for (link, _) in spellings(&writer.db, Some(account), link)? {
                let forget = |db: &Connection, table: &str| {
                    db.execute(
                        &format!("DELETE FROM {table} WHERE account = ? AND link = ?"),
                        (account, &link),
                    )
                };
                let versions =
                    load(&writer.db, account, &link)?.map(|stored| stored.versions).unwrap_or_default();
                let is_in_manager = versions.iter().any(|(origin, _)| matches!(origin, Origin::Manager(_)));
                if forget(&writer.db, "saved_here")? > 0 && is_in_manager {
                    return Ok(Unsaved::InManager);
                }
                forget(&writer.db, "saves")?;
                let remove =
                    |table: &mut PostTable| table.edit(account, &link, |all| drop(all.remove(&Origin::Save)));
                if writer.edit_posts(remove)? == Effect::Withdrawn {
                    outcome = Unsaved::Done;
                }
            }
        }
        writer.commit()?;
        Ok(outcome)
    }

    /// The saves that have yet to reach a manager, oldest first. Those that it is known to have, with all their tags,
    /// stop waiting.
    pub fn waiting_saves(&mut self, manager: &str) -> Result<Vec<(AccountId, Post)>, Error> {
        let (mut writer, origin) = (self.writer()?, Origin::Manager(manager.into()));
        let mut accounts = Vec::from_iter(queue(&writer.db)?.into_iter().map(|(account, _)| account));
        accounts.dedup();
        for account in accounts {
            writer.edit_posts(|table| hand_over_saves(table, account, &origin, Saves::All))?;
        }
        let mut waiting = Vec::new();
        for (account, link) in queue(&writer.db)? {
            let save = version_from(&writer.db, account, &link, &Origin::Save)?;
            waiting.extend(save.map(|save| (AccountId(account), save.post)));
        }
        writer.commit()?;
        Ok(waiting)
    }

    /// Moves a waiting save to the end of the queue.
    pub fn postpone_save(&mut self, account: AccountId, link: &str) -> Result<(), Error> {
        let sql =
            "UPDATE saves SET rowid = (SELECT max(rowid) + 1 FROM saves) WHERE account = ? AND link = ?";
        Ok(self.db.execute(sql, (account.0, link)).map(drop)?)
    }

    /// Takes a save out of the queue, once a manager has accepted it or refused it for good.
    pub fn note_sent(
        &mut self,
        manager: &str,
        account: AccountId,
        link: &str,
        delivery: Delivery,
    ) -> Result<(), Error> {
        let mut writer = self.writer()?;
        writer.db.execute("DELETE FROM saves WHERE account = ? AND link = ?", (account.0, link))?;
        if delivery == Delivery::Created {
            let origin = Origin::Manager(manager.into());
            writer.edit_posts(|table| {
                table.edit(account.0, link, |versions| {
                    versions.remove(&Origin::Save).into_iter().for_each(|save| versions.merge(&origin, save))
                })
            })?;
        }
        writer.commit()
    }
}

/// Which saves [`hand_over_saves`] looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Saves {
    All,
    /// Those that wait for no manager. One that waits may be meant for another manager than the one just read.
    Sent,
}

/// Drops the versions of the saves that a manager holds in full, under any spelling.
pub(crate) fn hand_over_saves(
    table: &mut PostTable,
    account: i64,
    manager: &Origin,
    which: Saves,
) -> Result<(), Error> {
    let db = table.db;
    let mut saves = links_from(db, account, &Origin::Save)?;
    if which == Saves::Sent {
        let waiting = queue(db)?;
        saves.retain(|link| !waiting.iter().any(|(owner, waits)| (*owner, waits) == (account, link)));
    }
    if saves.is_empty() {
        return Ok(());
    }
    let bookmarks: HashMap<String, String> =
        links_from(db, account, manager)?.into_iter().map(|link| (link_key(&link, ""), link)).collect();
    for link in saves {
        let Some(spelling) = bookmarks.get(&link_key(&link, "")) else { continue };
        let both = version_from(db, account, spelling, manager)?.zip(version_from(
            db,
            account,
            &link,
            &Origin::Save,
        )?);
        if both.is_some_and(|(bookmark, save)| bookmark.covers(&save)) {
            table.edit(account, &link, |versions| drop(versions.remove(&Origin::Save)))?;
            db.execute("DELETE FROM saves WHERE account = ? AND link = ?", (account, &link))?;
            db.execute(
                "UPDATE OR IGNORE saved_here SET link = ? WHERE account = ? AND link = ?",
                (spelling, account, &link),
            )?;
        }
    }
    Ok(())
}

/// The account and link of each waiting save, oldest first.
fn queue(db: &Connection) -> Result<Vec<(i64, String)>, Error> {
    Ok(db.rows("SELECT account, link FROM saves ORDER BY rowid", [])?)
}

/// The spellings under which an account has a link, each with whether that post is private.
fn spellings(db: &Connection, account: Option<i64>, link: &str) -> Result<Vec<(String, bool)>, Error> {
    let key = link_key(link, "");
    let mut posts: Vec<(String, bool)> =
        db.rows("SELECT link, private FROM posts WHERE account = ? AND NOT withdrawn", [account])?;
    posts.retain(|(link, _)| link_key(link, "") == key);
    Ok(posts)
}
