//! The roster: the table of crawl.db that holds every known user name.

use std::collections::HashSet;

use rusqlite::{Connection, params};
use tagcube_datadir::Select;
use tagcube_gate::{CrawlDb, Moment, StateError, digest, forget_host, host_key};
use tagcube_sites::Person;
use url::Url;

/// An SQL expression for the id of name `?2` in source `?1`. If the name is an alias, it gives the id of the main
/// spelling.
pub(crate) const MAIN_ID: &str = "(SELECT coalesce(same_as, id) FROM names WHERE source = ?1 AND name = ?2)";

/// The names of all sources. Someone who was forgotten is never added again.
#[derive(Clone, Copy)]
pub struct Roster<'a>(&'a CrawlDb);

impl<'a> Roster<'a> {
    /// The roster in this database.
    pub fn new(db: &'a CrawlDb) -> Self {
        Self(db)
    }

    /// Adds users, and returns the number who are new. `interest` is added to each user's total, and a higher
    /// total means an earlier first visit. A user who was removed from a full queue joins its end again.
    pub fn add(self, source: &str, people: &[Person], interest: u32, now: Moment) -> Result<u64, StateError> {
        self.0.write(|db| {
            let new = insert(db, source, people, now)?;
            let mut mark = db.prepare_cached(&format!(
                "UPDATE names SET found_at = iif(listed OR given, found_at, ?4), listed = 1, interest = interest + ?3
                 WHERE id = {MAIN_ID}"
            ))?;
            for name in people.iter().map(|person| &person.name).collect::<HashSet<_>>() {
                mark.execute(params![source, name, interest, now])?;
            }
            Ok(new)
        })
    }

    /// Adds a user without queueing a visit. They are visited once a listing or the config names them, or an
    /// alias of theirs is merged into them.
    pub fn add_unlisted(self, source: &str, person: &Person, now: Moment) -> Result<(), StateError> {
        self.0.write(|db| Ok(insert(db, source, std::slice::from_ref(person), now).map(drop)?))
    }

    /// Sets the users that the config names, who are scraped before all others. A user who was removed from the
    /// config is no longer visited, unless a listing or a command also added them.
    pub fn set_configured(self, source: &str, people: &[Person], now: Moment) -> Result<(), StateError> {
        self.0.write(|db| {
            insert(db, source, people, now)?;
            db.execute("UPDATE names SET given = 0 WHERE source = ? AND given", [source])?;
            let mut give = db.prepare(&format!(
                "UPDATE names SET given = 1, address = iif(name = ?2, ?3, address) WHERE id = {MAIN_ID}"
            ))?;
            for person in people {
                give.execute(params![source, person.name, person.address.as_ref().map(Url::as_str)])?;
            }
            Ok(())
        })
    }

    /// Every source and name, in the order they were found.
    pub fn accounts(self) -> Result<Vec<(String, String)>, StateError> {
        self.0.read(|db| db.rows("SELECT source, name FROM names ORDER BY id", []))
    }

    /// Whether the roster has any user of `source`.
    pub fn has_names(self, source: &str) -> Result<bool, StateError> {
        self.0.read(|db| db.exists("SELECT 1 FROM names WHERE source = ?", [source]))
    }

    /// The spelling under which a name is crawled, if the roster has the name.
    pub fn main_name(self, source: &str, name: &str) -> Result<Option<String>, StateError> {
        let query = format!("SELECT name FROM names WHERE id = {MAIN_ID}");
        self.0.read(|db| db.optional_value(&query, [source, name]))
    }

    /// When a listing page of `source` was last read.
    pub fn last_harvest(self, source: &str) -> Result<Option<Moment>, StateError> {
        self.0.read(|db| db.value("SELECT max(read_at) FROM listings WHERE source = ?", [source]))
    }

    /// Erases a name and all that crawl.db holds about it, and blocks it from being added again in upper or lower
    /// case.
    pub fn forget(self, source: &str, name: &str) -> Result<(), StateError> {
        self.0.write(|db| {
            block(db, source, name)?;
            db.execute("DELETE FROM removed_posts WHERE source = ? AND name = ? COLLATE NOCASE", [source, name])?;
            // Names that differ only in case are erased too, unless a visit has shown that they are someone else.
            db.execute(
                "DELETE FROM names WHERE source = ?1 AND name = ?2 COLLATE NOCASE AND name <> ?2 AND same_as IS NULL
                 AND NOT EXISTS (SELECT 1 FROM progress WHERE name_id = id AND (posts > 0 OR state = 'read'))",
                [source, name],
            )?;
            // Another user's error message may contain the name, if their page redirected to this user's.
            db.execute(
                "UPDATE progress SET error = 'the reason named someone who has been forgotten'
                 WHERE instr(lower(error), lower(?2)) AND name_id IN (SELECT id FROM names WHERE source = ?1)",
                [source, name],
            )?;
            let delete = "DELETE FROM names WHERE source = ? AND name = ? RETURNING address";
            let address: Option<String> = db.optional_value(delete, [source, name])?.flatten();
            // If the user had a server to themselves, its host name identifies them too.
            if let Some(address) = address.and_then(|address| address.parse().ok())
                && !has_user_on_host(db, &address)?
            {
                forget_host(db, source, &address)?;
            }
            Ok(())
        })?;
        // Truncate the write-ahead log, which still contains the erased rows.
        self.0.read(|db| db.query_row("PRAGMA wal_checkpoint(truncate)", [], |_| Ok(())))
    }

    /// Keeps a name from being added, as if it had been forgotten.
    pub(crate) fn block(self, source: &str, name: &str) -> Result<(), StateError> {
        self.0.read(|db| block(db, source, name))
    }

    /// Whether [`Self::forget`] was called for this name, ignoring case.
    pub fn is_forgotten(self, source: &str, name: &str) -> Result<bool, StateError> {
        self.0.read(|db| is_blocked(db, source, name))
    }
}

fn insert(db: &Connection, source: &str, people: &[Person], now: Moment) -> rusqlite::Result<u64> {
    let mut insert = db.prepare_cached(
        "INSERT INTO names (source, name, address, given, listed, interest, found_at)
         VALUES (?, ?, ?, 0, 0, 0, ?) ON CONFLICT DO NOTHING",
    )?;
    let mut new = 0;
    for Person { name, address } in people {
        if is_blocked(db, source, name)? {
            // Version 1 of crawl.db hashed the name as it was spelled. Adding the lower-case hash blocks every
            // spelling.
            block(db, source, name)?;
        } else {
            new += insert.execute(params![source, name, address.as_ref().map(Url::as_str), now])? as u64;
        }
    }
    Ok(new)
}

fn has_user_on_host(db: &Connection, address: &Url) -> rusqlite::Result<bool> {
    let others: Vec<String> = db.column("SELECT address FROM names WHERE address NOT NULL", [])?;
    Ok(others.iter().flat_map(|other| other.parse()).any(|other| host_key(&other) == host_key(address)))
}

fn block(db: &Connection, source: &str, name: &str) -> rusqlite::Result<()> {
    let mut insert = db.prepare_cached("INSERT OR IGNORE INTO forgotten VALUES (?)")?;
    insert.execute([tombstone(source, &name.to_ascii_lowercase())]).map(drop)
}

/// Version 1 of crawl.db hashed the name as it was spelled, so the likely spellings are all tried.
fn is_blocked(db: &Connection, source: &str, name: &str) -> rusqlite::Result<bool> {
    let mut capitalised = name.to_ascii_lowercase();
    capitalised.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    let spellings = [name, &name.to_ascii_lowercase(), &name.to_ascii_uppercase(), &capitalised];
    let mut query = db.prepare_cached("SELECT 1 FROM forgotten WHERE digest IN (?, ?, ?, ?)")?;
    query.exists(spellings.map(|name| tombstone(source, name)))
}

fn tombstone(source: &str, name: &str) -> String {
    digest(format!("{source}\n{name}"))
}
