//! Accounts. An account is a user name within a source.

use rusqlite::{Connection, Params};
use tagcube_datadir::Select;

use crate::error::Error;

/// The source that is used when a file names none.
pub const LOCAL_SOURCE: &str = "local";

/// An account's row id, which is only valid within one store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AccountId(pub i64);

/// A user name within a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// The account's id in the store.
    pub id: AccountId,
    /// The site or data set, or `local`.
    pub source: String,
    /// The user name, as the source spells it.
    pub name: String,
    /// Whether a profile of this account has been crawled.
    pub is_crawled: bool,
}

impl Account {
    /// The name with its source, such as `alice@pinboard`.
    pub fn full_name(&self) -> String {
        format!("{}@{}", self.name, self.source)
    }
}

/// Splits an owner that was typed as `alice` or `alice@pinboard` into a name and a source. An e-mail address is
/// not split, unless `is_source` recognises its domain as a source.
pub fn split_name(typed: &str, is_source: impl Fn(&str) -> bool) -> (&str, &str) {
    let is_source = |source: &str| !source.is_empty() && (!source.contains('.') || is_source(source));
    let split = typed.rsplit_once('@').filter(|(name, source)| !name.is_empty() && is_source(source));
    split.unwrap_or((typed, LOCAL_SOURCE))
}

pub(crate) fn account_id(db: &Connection, source: &str, name: &str) -> Result<Option<i64>, Error> {
    Ok(db.optional_value("SELECT id FROM accounts WHERE source = ? AND name = ?", (source, name))?)
}

/// The accounts that meet an SQL condition, by id.
pub(crate) fn accounts_where(
    db: &Connection,
    condition: &str,
    values: impl Params,
) -> Result<Vec<Account>, Error> {
    let sql = format!(
        "SELECT id, source, name, profile_time IS NOT NULL FROM accounts WHERE {condition} ORDER BY id"
    );
    let account = |(id, source, name, is_crawled)| Account { id: AccountId(id), source, name, is_crawled };
    Ok(db.rows(&sql, values)?.into_iter().map(account).collect())
}

/// Deletes an account and every row that refers to it. Returns the number of posts deleted.
pub(crate) fn delete_account(db: &Connection, account: i64) -> Result<u64, Error> {
    let delete = |from: &str| db.prepare_cached(&format!("DELETE FROM {from} = ?"))?.execute([account]);
    db.execute(
        "DELETE FROM feed_entries WHERE follow IN (SELECT id FROM follows WHERE account = ?)",
        [account],
    )?;
    for table in [
        "follows",
        "profile_files",
        "keys",
        "versions",
        "stories",
        "pages",
        "synced_accounts",
        "saves",
        "saved_here",
        "shown",
        "dismissals",
        "mutes",
    ] {
        delete(&format!("{table} WHERE account"))?;
    }
    let posts = delete("posts WHERE account")?;
    delete("accounts WHERE id")?;
    Ok(posts as u64)
}

/// Adds an account, and returns its id.
pub(crate) fn insert_account(db: &Connection, identity: (&str, &str, Option<&str>)) -> Result<i64, Error> {
    Ok(db
        .prepare_cached("INSERT INTO accounts (source, name, user_id) VALUES (?, ?, ?)")?
        .insert(identity)?)
}
