//! A log, beside the store, of the public posts that have been hidden.
//!
//! A restore learns from the store that it replaces which posts must stay hidden. But the usual reason for a restore is
//! that this store is damaged or lost, so the same facts are kept in a second file. Each line is a keyed hash of an
//! account and a link, which tells nothing without the store's secret, and what happened to that post.

use std::collections::HashMap;
use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tagcube_datadir::Select;

use crate::error::Error;
use crate::secret::derived_key;

/// A change in whether others see a post.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrivacyChange {
    MadePrivate,
    WithdrawnBySite,
    PublishedAgain,
}

/// The changes, by the word that the log has for each.
const WORDS: [(PrivacyChange, &str); 3] = [
    (PrivacyChange::MadePrivate, "private"),
    (PrivacyChange::WithdrawnBySite, "withdrawn"),
    (PrivacyChange::PublishedAgain, "public"),
];

/// An account's id, a link, and what happened to that post.
pub type LoggedChange = (i64, String, PrivacyChange);

fn log_path(store: &Path) -> PathBuf {
    let mut log = store.as_os_str().to_owned();
    log.push("-privacy");
    log.into()
}

/// Adds to the log of the store at this path.
pub fn append(db: &Connection, store: &Path, changes: &[LoggedChange]) -> Result<(), Error> {
    // The first line break ends any line that a crash has cut short.
    let (path, mut text) = (log_path(store), String::from("\n"));
    for (account, link, change) in changes {
        text.extend([&post_hash(db, *account, link)?, " ", WORDS[*change as usize].1, "\n"]);
    }
    let written = OpenOptions::new()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|mut log| log.write_all(text.as_bytes()));
    written.map_err(|error| match error.kind() {
        ErrorKind::StorageFull => Error::Full,
        _ => Error::cannot_open(&path, &error),
    })
}

/// The last change of each post in the log of the store at this path, by its [`post_hash`].
pub fn read(store: &Path) -> Result<HashMap<String, PrivacyChange>, Error> {
    let path = log_path(store);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| Error::cannot_open(&path, &error))?,
    };
    let parse = |line: &str| {
        let (hash, word) = line.split_once(' ')?;
        Some((hash.to_owned(), WORDS.iter().find(|(_, known)| *known == word)?.0))
    };
    Ok(String::from_utf8_lossy(&bytes).lines().filter_map(parse).collect())
}

/// Identifies a post in a store and in all of its backups.
pub fn post_hash(db: &Connection, account: i64, link: &str) -> Result<String, Error> {
    let sql = "SELECT json_array(source, coalesce(user_id, name), ?) FROM accounts WHERE id = ?";
    let post: String = db.value(sql, (link, account))?;
    Ok(blake3::keyed_hash(&derived_key(db, "tagcube privacy log")?, post.as_bytes()).to_hex()[..32]
        .to_owned())
}
