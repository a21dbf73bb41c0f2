//! Which accounts are the operator's own.
//!
//! The store keeps a copy of the config's `me` setting, because a private mark in one of these accounts must hide posts
//! in the others, also from a program that reads the store without the config.

use std::collections::BTreeSet;

use rusqlite::Connection;
use tagcube_datadir::Select;

use crate::account::{Account, LOCAL_SOURCE, accounts_where};
use crate::error::Error;
use crate::lookup::Lookup;

/// What one's own accounts are called together, and the owner of a file that names nobody.
pub const ME: &str = "me";

/// The stored copy of the `me` setting.
pub fn own_names(db: &Connection) -> Result<Vec<String>, Error> {
    Ok(db.column("SELECT name FROM own_names ORDER BY rowid", [])?)
}

/// All accounts of the person who has this one. Everyone but `me` has just one.
pub fn accounts_of_person(db: &Connection, account: i64) -> Result<Vec<i64>, Error> {
    let is_named = "SELECT 1 FROM accounts JOIN own_names ON own_names.name IN (accounts.name, accounts.name || '@' || source)
                    WHERE id = ?";
    let own = if db.exists(is_named, [account])? { accounts_of_me(db)? } else { Vec::new() };
    Ok(if own.contains(&account) { own } else { vec![account] })
}

/// The ids of the operator's own accounts.
pub fn accounts_of_me(db: &Connection) -> Result<Vec<i64>, Error> {
    let mut own = BTreeSet::new();
    for typed in own_names(db)? {
        // An ambiguous name is an error in every command that needs `me`, so it is reported there.
        own.extend(own_accounts(db, &typed)?.into_iter().flatten().map(|account| account.id.0));
    }
    Ok(own.into_iter().collect())
}

/// The accounts that one name in the `me` setting stands for.
pub fn own_accounts(db: &Connection, typed: &str) -> Result<Result<Vec<Account>, Lookup>, Error> {
    let mut bearers = Vec::new();
    for (at, _) in typed.match_indices('@') {
        if bearers.is_empty() {
            bearers = accounts_where(db, "name = ? AND source = ?", [&typed[..at], &typed[at + 1..]])?;
        }
    }
    if bearers.is_empty() {
        bearers = accounts_where(db, "name = ?", [typed])?;
    }
    // `me` is the name that tagcube gives, so a site's user who has it is a stranger.
    bearers.retain(|account| typed != ME || !account.is_crawled || account.source == LOCAL_SOURCE);
    if bearers.len() < 2 {
        return Ok(Ok(bearers));
    }
    // A stranger on some site may have one's name. An imported file is one's own, also one that
    // `--source` filed elsewhere, which its private posts show.
    let has_private_posts = "SELECT 1 FROM posts WHERE account = ? AND private AND NOT withdrawn";
    let mut imported = Vec::new();
    for account in &bearers {
        if account.source == LOCAL_SOURCE || (typed == ME && db.exists(has_private_posts, [account.id.0])?) {
            imported.push(account.clone());
        }
    }
    imported.sort_by_key(|account| account.source != LOCAL_SOURCE);
    Ok(match imported.is_empty() && typed != ME {
        false => Ok(imported),
        true => Err(Lookup::AmbiguousMe {
            typed: typed.into(),
            choices: bearers.iter().map(Account::full_name).collect(),
        }),
    })
}
