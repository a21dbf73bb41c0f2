//! Editing a config file without losing its comments, its layout or the settings that were made by hand.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, Decor, DocumentMut, Item, Table, TableLike, Value};

use crate::config::Config;
use crate::error::{Error, Invalid};
use crate::private_file::replace;

const ACCOUNTS: &str = "account";

pub struct ConfigFile {
    path: PathBuf,
    document: DocumentMut,
}

impl ConfigFile {
    /// Fails unless the file is a valid config, so that someone's unfinished edit is never overwritten.
    pub fn open(path: &Path) -> Result<Self, Invalid> {
        let text = fs::read_to_string(path).map_err(|error| Invalid::UnreadableConfig(path.into(), error))?;
        Config::parse(path, &text)?.validate()?;
        let invalid = |error: toml_edit::TomlError| Invalid::Config(path.into(), error.message().into());
        Ok(Self { path: path.into(), document: text.parse().map_err(invalid)? })
    }

    /// The config as it now stands.
    pub fn config(&self) -> Result<Config, Invalid> {
        Config::parse(&self.path, &self.document.to_string())
    }

    /// Sets a key of a table, or of the top level.
    pub fn set(&mut self, table: Option<&str>, key: &str, value: impl Into<Value>) {
        if let Some(table) = self.table(table) {
            set_in(table, key, value.into());
        }
    }

    pub fn remove(&mut self, table: &str, key: &str) {
        let Some(table) = self.table(Some(table)) else { return };
        let comments = comments_of_key(table, key);
        table.remove(key);
        self.keep_comments(&comments);
    }

    pub fn add_account(&mut self, account: Table) {
        let mut accounts = self.take_accounts();
        accounts.push(account);
        self.document.insert(ACCOUNTS, Item::ArrayOfTables(accounts));
    }

    pub fn remove_account(&mut self, name: &str) {
        let mut accounts = self.take_accounts();
        let place = accounts.iter().position(|table| table.get("name").and_then(Item::as_str) == Some(name));
        if let Some((place, table)) = place.and_then(|place| Some((place, accounts.get(place)?))) {
            let of_keys: String = table.iter().map(|(key, _)| comments_of_key(table, key)).collect();
            self.keep_comments(&(comments_of(table.decor()) + &of_keys));
            accounts.remove(place);
        }
        self.document.insert(ACCOUNTS, Item::ArrayOfTables(accounts));
    }

    /// Gives `save_here` to the account of that name, if there is one, and takes it from the others.
    pub fn send_saves_to(&mut self, name: &str) {
        let mut accounts = self.take_accounts();
        for table in accounts.iter_mut() {
            let is_chosen = table.get("name").and_then(Item::as_str) == Some(name);
            if is_chosen || table.contains_key("save_here") {
                set_in(table, "save_here", is_chosen.into());
            }
        }
        self.document.insert(ACCOUNTS, Item::ArrayOfTables(accounts));
    }

    /// Replaces the file in one step. If it is a symbolic link, its target is replaced.
    pub fn save(&self) -> Result<(), Error> {
        self.config()?.validate()?;
        let path = fs::canonicalize(&self.path)?;
        replace(&path, self.document.to_string().as_bytes(), Some(path.metadata()?.permissions()))
    }

    fn table(&mut self, name: Option<&str>) -> Option<&mut dyn TableLike> {
        match name {
            Some(name) => self.document.entry(name).or_insert_with(toml_edit::table).as_table_like_mut(),
            None => Some(self.document.as_table_mut()),
        }
    }

    /// The accounts may also be written as an inline array.
    fn take_accounts(&mut self) -> ArrayOfTables {
        self.document.remove(ACCOUNTS).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default()
    }

    /// The comments on something that is removed go to the end of the file.
    fn keep_comments(&mut self, comments: &str) {
        if !comments.is_empty() {
            let trailing = format!("{}\n{comments}", self.document.trailing().as_str().unwrap_or_default());
            self.document.set_trailing(trailing);
        }
    }
}

/// A comment after the old value stays.
fn set_in(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

fn comments_of_key(table: &dyn TableLike, key: &str) -> String {
    let Some((key, item)) = table.get_key_value(key) else { return String::new() };
    comments_of(key.leaf_decor())
        + &item.as_value().map(|value| comments_of(value.decor())).unwrap_or_default()
}

fn comments_of(decor: &Decor) -> String {
    let around = [decor.prefix(), decor.suffix()].into_iter().flatten().filter_map(|raw| raw.as_str());
    let comments = around.flat_map(str::lines).map(str::trim).filter(|line| line.starts_with('#'));
    comments.flat_map(|comment| [comment, "\n"]).collect()
}
