//! A link that a person marks as private is hidden under every spelling, and in all of their accounts.
//!
//! The result is stored with each post, so the SQL views and every reader of public posts obey it without knowing of it.
//! A post stays hidden when the marked version is deleted, and is shown again only when an origin lifts the mark.

use std::collections::{BTreeSet, HashSet};

use rusqlite::Connection;
use tagcube_datadir::Select;
use tagcube_posts::{link_key, without_fragment};

use crate::error::Error;
use crate::me::accounts_of_person;
use crate::post_table::PostTable;

/// Equal for all spellings of a link, and for places within one page. A fragment that is an application's route,
/// such as `#/notes/1`, names a page of its own.
pub fn mark_key(link: &str, source: &str) -> String {
    let page = without_fragment(link);
    let is_route = link[page.len()..].starts_with("#/") || link[page.len()..].starts_with("#!");
    link_key(if is_route { link } else { page }, source)
}

/// Hides or shows posts in the accounts that have changed. Returns how many posts that had only just become public
/// are hidden again.
pub fn enforce_marks(table: &mut PostTable) -> Result<u64, Error> {
    let (mut checked, mut hidden_at_once) = (BTreeSet::new(), 0);
    for account in std::mem::take(&mut table.accounts_to_check) {
        if !checked.contains(&account) {
            let accounts = accounts_of_person(table.db, account)?;
            hidden_at_once += enforce_for_person(table, &accounts)?;
            checked.extend(accounts);
        }
    }
    Ok(hidden_at_once)
}

fn enforce_for_person(table: &mut PostTable, accounts: &[i64]) -> Result<u64, Error> {
    let db = table.db;
    let has_marks =
        "SELECT 1 FROM posts INDEXED BY marked_posts WHERE account = ? AND (marked OR hidden_by_mark)";
    let has_any = |found, account| db.exists(has_marks, [account]).map(|has| found || has);
    if !accounts.iter().try_fold(false, has_any)? {
        return Ok(0);
    }
    let marks = keyed_links(db, accounts, "marked AND NOT withdrawn")?;
    let marks: HashSet<&str> = marks.iter().map(|marked| marked.key.as_str()).collect();
    let mut hidden_at_once = 0;
    for post in keyed_links(db, accounts, "NOT private AND NOT withdrawn")? {
        if marks.contains(post.key.as_str()) {
            table.edit(post.account, &post.link, |versions| versions.is_hidden_by_mark = true)?;
            hidden_at_once += u64::from(post.added == table.addition);
        }
    }
    let mut lifted = HashSet::new();
    for &account in accounts {
        let source: String = db.value("SELECT source FROM accounts WHERE id = ?", [account])?;
        lifted
            .extend(table.lifted_marks.remove(&account).iter().flatten().map(|link| mark_key(link, &source)));
    }
    for post in keyed_links(db, accounts, "hidden_by_mark")? {
        if lifted.contains(&post.key) && !marks.contains(post.key.as_str()) {
            table.edit(post.account, &post.link, |versions| versions.is_hidden_by_mark = false)?;
        }
    }
    Ok(hidden_at_once)
}

/// A post's link, with its [`mark_key`].
pub struct KeyedLink {
    pub account: i64,
    pub link: String,
    pub key: String,
    added: i64,
}

/// The posts of these accounts that meet an SQL condition.
pub fn keyed_links(db: &Connection, accounts: &[i64], condition: &str) -> Result<Vec<KeyedLink>, Error> {
    let sql = format!(
        "SELECT link, source, posts.added FROM posts JOIN accounts ON id = account WHERE account = ? AND {condition}"
    );
    let mut links = Vec::new();
    for &account in accounts {
        for (link, source, added) in db.rows::<(String, String, i64)>(&sql, [account])? {
            links.push(KeyedLink { account, key: mark_key(&link, &source), link, added });
        }
    }
    Ok(links)
}

/// For accounts that are no longer one person: shows the posts that their marks hide, so that [`enforce_marks`] can hide
/// them again by each person's own marks.
pub fn release_marks(table: &mut PostTable, accounts: &[i64]) -> Result<(), Error> {
    let marks: HashSet<String> =
        keyed_links(table.db, accounts, "marked")?.into_iter().map(|post| post.key).collect();
    for post in
        keyed_links(table.db, accounts, "hidden_by_mark")?.iter().filter(|post| marks.contains(&post.key))
    {
        table.edit(post.account, &post.link, |versions| versions.is_hidden_by_mark = false)?;
    }
    Ok(())
}

/// Has [`enforce_marks`] look at every account that has a private mark, or is affected by one.
pub fn check_all_marks(table: &mut PostTable) -> Result<(), Error> {
    let marked = "SELECT DISTINCT account FROM posts WHERE marked OR hidden_by_mark";
    table.accounts_to_check.extend(table.db.column::<i64>(marked, [])?);
    Ok(())
}
