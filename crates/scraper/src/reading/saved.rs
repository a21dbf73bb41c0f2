//! The pages of a reading that has not ended, in crawl.db.

use rusqlite::types::Type;
use rusqlite::{Connection, Row, params};
use tagcube_posts::Profile;
use url::Url;

use super::Reading;
use crate::{Leaf, Next};

impl Reading {
    /// The user's reading that has not ended, if there is one.
    pub fn load(db: &Connection, user: i64) -> rusqlite::Result<Option<Self>> {
        let mut query = db.prepare_cached(
            "SELECT is_refresh, url, next, is_guess, records, total, posts FROM pages WHERE name_id = ? ORDER BY number",
        )?;
        let mut rows = query.query([user])?;
        let mut reading = None;
        while let Some(row) = rows.next()? {
            let (is_refresh, (url, leaf)) = (row.get(0)?, page_of(row)?);
            reading.get_or_insert_with(|| Self::new(is_refresh)).add(&url, &leaf);
        }
        Ok(reading)
    }

    /// Keeps the page that was added last, which has a next one.
    pub fn save_page(&self, db: &Connection, user: i64, url: &Url, leaf: Leaf) -> rusqlite::Result<()> {
        let Leaf { posts, records, total, next: Some(next), .. } = leaf else { return Ok(()) };
        let mut xml = Vec::new();
        let written = Profile { posts, ..Profile::default() }.write(&mut xml);
        written.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        let values = params![
            user,
            self.pages,
            self.is_refresh,
            url.as_str(),
            next.url.as_str(),
            next.is_guess,
            records,
            total,
            xml
        ];
        db.prepare_cached("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(values).map(drop)
    }

    pub fn discard(db: &Connection, user: i64) -> rusqlite::Result<()> {
        db.prepare_cached("DELETE FROM pages WHERE name_id = ?")?.execute([user]).map(drop)
    }
}

fn page_of(row: &Row) -> rusqlite::Result<(Url, Leaf)> {
    let damaged = |column, error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error);
    let url =
        |column| row.get::<_, String>(column)?.parse::<Url>().map_err(|error| damaged(column, error.into()));
    let profile =
        Profile::read(row.get::<_, Vec<u8>>(6)?.as_slice()).map_err(|error| damaged(6, error.into()))?;
    let next = Next { url: url(2)?, is_guess: row.get(3)? };
    let (records, total) = (row.get(4)?, row.get(5)?);
    Ok((url(1)?, Leaf { posts: profile.posts, records, total, next: Some(next), may_be_cut: false }))
}
