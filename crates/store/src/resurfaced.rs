//! Whether a person wants an old bookmark in each daily list, and which ones they have been given. Both are private.

use tagcube_datadir::Select;

use crate::error::Error;
use crate::follows::OF_PERSON;
use crate::people::{Person, account_list};
use crate::snapshot::Snapshot;
use crate::store::Store;

/// An old bookmark that was put in a daily list.
#[derive(Clone)]
pub struct Resurfaced {
    /// As the bookmark spells it.
    pub link: String,
    /// The list's local date, as `2026-12-31`.
    pub day: String,
    /// When it was chosen, in Unix seconds.
    pub time: i64,
    /// Its similarity to the nearest link of that list.
    pub score: f32,
    /// The topic that it shares with that link. Empty if there is none.
    pub topic: String,
}

impl Snapshot<'_> {
    /// Whether the person has asked for an old bookmark in each daily list.
    pub fn resurfaces(&self, person: &Person) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM accounts WHERE resurfaces AND id IN (SELECT value FROM json_each(?))";
        Ok(self.db.exists(sql, [account_list(person)?])?)
    }

    /// The old bookmarks that have been in the person's lists, each with the last list that it was in.
    pub fn resurfaced(&self, person: &Person) -> Result<Vec<Resurfaced>, Error> {
        let sql = format!(
            "SELECT link, day, time, score, topic FROM resurfaced JOIN pages ON id = page WHERE {OF_PERSON}"
        );
        let convert = |(link, day, time, score, topic)| Resurfaced { link, day, time, score, topic };
        Ok(self.db.rows(&sql, [account_list(person)?])?.into_iter().map(convert).collect())
    }
}

impl Store {
    /// Turns a person's daily old bookmark on or off.
    pub fn set_resurfaces(&mut self, person: &Person, is_on: bool) -> Result<(), Error> {
        let writer = self.writer()?;
        for account in &person.accounts {
            // The account may just have been forgotten and its id reused, so its name must match too.
            let sql = "UPDATE accounts SET resurfaces = ? WHERE id = ? AND name = ?";
            writer.db.execute(sql, (is_on, account.id.0, &account.name))?;
        }
        writer.commit()
    }

    /// Records a day's old bookmark, unless another process has already chosen one for that day.
    pub fn remember_resurfaced(&mut self, person: &Person, chosen: &Resurfaced) -> Result<(), Error> {
        let (writer, Resurfaced { link, day, time, score, topic }) = (self.writer()?, chosen);
        let sql = format!(
            "INSERT OR REPLACE INTO resurfaced SELECT id, ?3, ?4, ?5, ?6 FROM pages WHERE {OF_PERSON} AND link = ?2
             AND NOT EXISTS (SELECT 1 FROM resurfaced JOIN pages ON id = page WHERE {OF_PERSON} AND day = ?3)
             ORDER BY id LIMIT 1"
        );
        writer.db.execute(&sql, (account_list(person)?, link, day, time, score, topic))?;
        writer.commit()
    }
}
