//! Which links each person has been shown, with the reason and score that were shown.

use std::collections::HashMap;

use rusqlite::Connection;
use tagcube_datadir::Select;
use tagcube_posts::link_key;

use crate::error::Error;
use crate::feedback::NamedLink;
use crate::follows::FollowId;
use crate::people::{Person, account_list};
use crate::secret::derived_key;
use crate::snapshot::Snapshot;
use crate::store::Store;

/// The number of shown links that are kept for each person. At ten a day that is over five years.
const SHOWN_KEPT: u32 = 20_000;
/// Links shown within this many seconds are kept even above that limit, because the feed covers two weeks.
const KEPT_AT_LEAST: i64 = 16 * 86_400;

/// A link that was drawn for someone.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// A number that rises in the order in which links were drawn. It is 0 until the link is stored.
    pub number: i64,
    /// The link, as the index spelled it when it was drawn.
    pub link: NamedLink,
    /// The local date, as `2026-12-31`.
    pub day: String,
    /// When it was drawn, in Unix seconds.
    pub time: i64,
    /// The ranker's score.
    pub score: f32,
    /// The reason that was shown.
    pub why: String,
    /// The people whom the reason names. The reason is shown only while all of them have the link in public.
    pub named: Vec<String>,
    /// The person's interest that the link belongs to. Empty if there is none.
    pub topic: String,
    /// Whether it was drawn from all of the person's posts.
    pub for_owner: bool,
    /// Whether it was drawn from their public posts alone, which for many people is the same.
    pub for_all: bool,
    /// The follow that the link is an entry of, if it did not come from the index.
    pub follow: Option<FollowId>,
}

impl Snapshot<'_> {
    /// Every link that a person has been shown, in the order drawn. It must be shown to nobody else.
    pub fn shown(&self, person: &Person) -> Result<Vec<Shown>, Error> {
        let mut select = self.db.prepare_cached(
            "SELECT link, source, day, time, score, why, named, topic, for_owner, for_all, rowid, follow FROM shown
             WHERE account IN (SELECT value FROM json_each(?)) ORDER BY rowid",
        )?;
        let (mut rows, mut all) = (select.query([account_list(person)?])?, Vec::new());
        while let Some(row) = rows.next()? {
            let (link, source, day, time, score, why, named, topic, for_owner, for_all, number, follow) =
                row.try_into()?;
            let (link, named) =
                (NamedLink { link, source }, serde_json::from_str(&String::into_boxed_str(named))?);
            let follow = Option::map(follow, FollowId);
            all.push(Shown { number, link, day, time, score, why, named, topic, for_owner, for_all, follow });
        }
        Ok(all)
    }

    /// An id that this store shares only with its own copies. It reveals nothing about the store's secret.
    pub fn identity(&self) -> Result<String, Error> {
        Ok(blake3::Hash::from(derived_key(&self.db, "tagcube identity")?).to_string())
    }
}

impl Store {
    /// Records newly drawn links, and returns whether it did. `last` is the number of the latest link that the
    /// caller knew of. If there is a later one, another process has drawn meanwhile, and nothing is recorded.
    pub fn remember_shown(
        &mut self,
        person: &Person,
        last: Option<i64>,
        drawn: &[Shown],
    ) -> Result<bool, Error> {
        let (writer, accounts) = (self.writer()?, account_list(person)?);
        let theirs = "shown WHERE account IN (SELECT value FROM json_each(?1))";
        let latest: Option<i64> =
            writer.db.value(&format!("SELECT max(rowid) FROM {theirs}"), [&accounts])?;
        let Some(account) = person.accounts.first().filter(|_| latest == last) else { return Ok(false) };
        for Shown { link, day, time, score, why, named, topic, for_owner, for_all, follow, .. } in drawn {
            let named = serde_json::to_string(named)?;
            let (link, source, id, name) = (&link.link, &link.source, account.id.0, &account.name);
            writer.db.execute(
                "INSERT INTO shown SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM accounts WHERE id = ? AND name = ?",
                (link, source, day, time, score, why, named, topic, for_owner, for_all, follow.map(|id| id.0), id, name),
            )?;
        }
        writer.db.execute(
            &format!("DELETE FROM {theirs} AND time < ?2 AND rowid <= (SELECT rowid FROM {theirs} ORDER BY 1 DESC LIMIT 1 OFFSET ?3)"),
            (&accounts, drawn.first().map(|shown| shown.time - KEPT_AT_LEAST), SHOWN_KEPT),
        )?;
        writer.commit()?;
        Ok(true)
    }

    /// Takes links off a person's list of one day, as if they had never been drawn.
    pub fn retract_shown(&mut self, person: &Person, day: &str, links: &[NamedLink]) -> Result<(), Error> {
        let (writer, accounts) = (self.writer()?, account_list(person)?);
        for NamedLink { link, source } in links {
            writer.db.execute(
                "DELETE FROM shown WHERE account IN (SELECT value FROM json_each(?)) AND day = ? AND link = ? AND source = ?",
                (&accounts, day, link, source),
            )?;
        }
        writer.commit().map(drop)
    }
}

/// Removes a person from other people's inboxes and mutes: their name, and the links that nobody else has.
pub(crate) fn erase_from_inboxes(
    db: &Connection,
    account: Option<i64>,
    source: &str,
    name: &str,
) -> Result<(), Error> {
    let full_name = format!("{name}@{source}");
    db.execute("DELETE FROM mutes WHERE kind = 'user' AND name = ?", [&full_name])?;
    db.execute(
        "UPDATE shown SET why = '', named = '[]' WHERE EXISTS (SELECT 1 FROM json_each(named) WHERE value IN (?, ?))",
        (name, &full_name),
    )?;
    let mut shown = HashMap::<String, Vec<i64>>::new();
    let from_index = "SELECT link, source, rowid FROM shown WHERE account IS NOT ? AND follow IS NULL";
    each_key(db, from_index, account, |key, row| shown.entry(key).or_default().push(row))?;
    let posts = "SELECT link, source, account FROM posts JOIN accounts ON id = account";
    let mut only_theirs = HashMap::new();
    each_key(db, &format!("{posts} WHERE account = ?"), account, |key, _| {
        only_theirs.extend(shown.remove_entry(&key))
    })?;
    if !only_theirs.is_empty() {
        let others = format!("{posts} WHERE account <> ? AND NOT private AND NOT withdrawn");
        each_key(db, &others, account, |key, _| drop(only_theirs.remove(&key)))?;
    }
    for row in only_theirs.into_values().flatten() {
        db.prepare_cached("DELETE FROM shown WHERE rowid = ?")?.execute([row])?;
    }
    Ok(())
}

/// Runs a query that returns a link, its source and a number, and passes on each link's key with that number.
fn each_key(
    db: &Connection,
    sql: &str,
    account: Option<i64>,
    mut each: impl FnMut(String, i64),
) -> Result<(), Error> {
    let mut select = db.prepare(sql)?;
    let mut rows = select.query([account])?;
    while let Some(row) = rows.next()? {
        each(link_key(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?), row.get(2)?);
    }
    Ok(())
}
