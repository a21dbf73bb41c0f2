//! A restore must not publish a post that has been made private since the backup.

use std::collections::HashSet;
use std::path::Path;

use rusqlite::Connection;
use tagcube_datadir::Select;

use crate::account::insert_account;
use crate::error::Error;
use crate::marks::{check_all_marks, keyed_links};
use crate::me::{accounts_of_person, own_names};
use crate::origin::Origin;
use crate::post_table::PostTable;
use crate::privacy_log::{self, PrivacyChange, post_hash};
use crate::store::Store;
use crate::stored_post::load;

/// What a restore has kept hidden.
#[derive(Debug, Default)]
pub struct KeptPrivate {
    /// How many posts were public in the backup, and are not now.
    pub posts: u64,
    /// The profiles, by their paths in the folder of profiles, that still list a post which its site has withdrawn since.
    pub outdated_profiles: Vec<String>,
}

impl Store {
    /// Hides the posts of this restored store that are no longer public in `newer`, the store that it replaces. A public
    /// post that an import has deleted since does come back, since undoing that is what a restore is for.
    pub fn keep_private(&mut self, newer: &Store) -> Result<KeptPrivate, Error> {
        let snapshot = newer.snapshot()?;
        let newer: &Connection = &snapshot.db;
        let public_before = count_public(&self.db)?;
        let mut names = own_names(&self.db)?;
        let added = Vec::from_iter(own_names(newer)?.into_iter().filter(|name| !names.contains(name)));
        names.extend(added);
        self.set_own_names(&names)?;
        self.hide(public_before, |table| {
            copy_marks(newer, table)?;
            check_all_marks(table)?;
            copy_withdrawals(newer, table)
        })
    }

    /// Like [`Self::keep_private`], from the log beside the newer store at this path. That store may be damaged or lost, or
    /// may itself have been restored from a backup that lacks the post.
    pub fn keep_private_by_log(&mut self, newer: &Path) -> Result<KeptPrivate, Error> {
        let log = privacy_log::read(newer)?;
        self.hide(count_public(&self.db)?, |table| {
            let mut select = table
                .db
                .prepare("SELECT account, link FROM posts WHERE ? AND NOT private AND NOT withdrawn")?;
            let (mut hidden, mut withdrawn_from) = (Vec::new(), HashSet::new());
            for post in select.query_map([!log.is_empty()], |row| <(i64, String)>::try_from(row))? {
                let (account, link) = post?;
                hidden.extend(
                    log.get(&post_hash(table.db, account, &link)?).map(|change| (account, link, change)),
                );
            }
            for (account, link, change) in hidden {
                table.edit(account, &link, |versions| match change {
                    PrivacyChange::MadePrivate => versions.is_hidden_by_mark = true,
                    PrivacyChange::WithdrawnBySite => versions.withdraw_from_site(),
                    PrivacyChange::PublishedAgain => {}
                })?;
                withdrawn_from.extend((*change == PrivacyChange::WithdrawnBySite).then_some(account));
            }
            Ok(withdrawn_from)
        })
    }

    /// `edit` returns the accounts whose profiles list a post that has been withdrawn since.
    fn hide(
        &mut self,
        public_before: u64,
        edit: impl FnOnce(&mut PostTable) -> Result<HashSet<i64>, Error>,
    ) -> Result<KeptPrivate, Error> {
        let mut writer = self.writer()?;
        let accounts = serde_json::to_string(&writer.edit_posts(edit)?)?;
        let paths = "SELECT path FROM profile_files WHERE account IN (SELECT value FROM json_each(?))";
        let outdated_profiles = writer.db.column(paths, [accounts])?;
        let posts = public_before.saturating_sub(count_public(&writer.db)?);
        writer.commit()?;
        Ok(KeptPrivate { posts, outdated_profiles })
    }
}

fn count_public(db: &Connection) -> Result<u64, Error> {
    Ok(db.value("SELECT count(*) FROM public_posts", [])?)
}

/// Copies the newer store's private marks on two kinds of link: those that the person has in the restored store, and those
/// that they have published since, because a crawl may bring those back. Each mark keeps its origin, which can lift it again.
fn copy_marks(newer: &Connection, table: &mut PostTable) -> Result<(), Error> {
    for account in newer.column("SELECT DISTINCT account FROM posts WHERE marked", [])? {
        let person =
            accounts_of_person(newer, account)?.into_iter().map(|own| restored_id(newer, table.db, own));
        let person: Vec<i64> = person.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let mut links = keyed_links(table.db, &person, "NOT withdrawn")?;
        links.extend(keyed_links(newer, &accounts_of_person(newer, account)?, "hidden_by_mark")?);
        let keys: HashSet<&str> = links.iter().map(|post| post.key.as_str()).collect();
        for marked in
            keyed_links(newer, &[account], "marked")?.iter().filter(|post| keys.contains(&*post.key))
        {
            let Some(stored) = load(newer, account, &marked.link)? else { continue };
            let restored = match restored_id(newer, table.db, account)? {
                Some(id) => id,
                None => copy_account(newer, table.db, account)?,
            };
            table.edit(restored, &marked.link, |versions| {
                for (origin, version) in stored.versions.iter().filter(|(_, version)| version.is_marked) {
                    let mut version =
                        versions.get(origin).filter(|old| old.post.private).unwrap_or(version).clone();
                    version.is_marked = true;
                    versions.merge(origin, version);
                }
            })?;
        }
    }
    Ok(())
}

/// Hides the posts that their site has withdrawn, that a mark has hidden, or that an import has replaced by a private
/// version. Returns the accounts whose profiles list a withdrawn post.
fn copy_withdrawals(newer: &Connection, table: &mut PostTable) -> Result<HashSet<i64>, Error> {
    let mut select = newer.prepare("SELECT account, link FROM posts WHERE private OR withdrawn_by_site")?;
    let mut outdated = HashSet::new();
    for row in select.query_map([], |row| <(i64, String)>::try_from(row))? {
        let (account, link) = row?;
        let Some((restored, now)) = restored_id(newer, table.db, account)?.zip(load(newer, account, &link)?)
        else {
            continue;
        };
        let (mut was_crawled, is_crawled) = (false, now.versions.get(&Origin::Crawl).is_some());
        table.edit(restored, &link, |versions| {
            was_crawled = versions.get(&Origin::Crawl).is_some() && !is_crawled;
            if was_crawled || (now.versions.is_withdrawn_by_site && versions.has_public_version()) {
                versions.withdraw_from_site();
            }
            versions.is_hidden_by_mark |= now.versions.is_hidden_by_mark;
            if now.is_private && now.versions.public_import().is_none() {
                versions.make_import_private();
            }
        })?;
        outdated.extend(was_crawled.then_some(restored));
    }
    Ok(outdated)
}

/// The id in the restored store of an account of the newer one. A user with a permanent id may have been renamed.
fn restored_id(newer: &Connection, restored: &Connection, account: i64) -> Result<Option<i64>, Error> {
    let sql = "SELECT id FROM accounts WHERE source = ?1 AND user_id = ?3
         UNION ALL SELECT id FROM accounts WHERE source = ?1 AND name IN (?2, ?3)";
    Ok(restored.optional_value(sql, identity(newer, account)?)?)
}

fn copy_account(newer: &Connection, restored: &Connection, account: i64) -> Result<i64, Error> {
    let (source, name, user_id) = identity(newer, account)?;
    insert_account(restored, (&source, &name, user_id.as_deref()))
}

fn identity(db: &Connection, account: i64) -> Result<(String, String, Option<String>), Error> {
    let mut select = db.prepare_cached("SELECT source, name, user_id FROM accounts WHERE id = ?")?;
    Ok(select.query_row([account], |row| row.try_into())?)
}
