//! One reading of a profile, from its first page to its last, which may take many visits.

use std::collections::HashSet;

use rusqlite::types::Type;
use rusqlite::{Connection, Row, params};
use tagcube_gate::digest;
use tagcube_posts::{Post, Profile};
use url::Url;

use crate::{Leaf, Next};

/// The pages read so far.
#[derive(Default)]
pub struct Reading {
    /// Whether it ends at the first post that is already known.
    pub is_refresh: bool,
    pub pages: u32,
    pub next: Option<Next>,
    /// Each link once: when someone saves a link during a reading, the next page repeats a post.
    pub posts: Vec<Post>,
    links: HashSet<String>,
    urls: HashSet<Url>,
    fingerprints: HashSet<String>,
    records: u32,
    total: Option<u32>,
}

impl Reading {
    pub fn new(is_refresh: bool) -> Self {
        Self { is_refresh, ..Self::default() }
    }

    pub fn has_link(&self, link: &str) -> bool {
        self.links.contains(link)
    }

    pub fn has_read(&self, url: &Url) -> bool {
        self.urls.contains(url)
    }

    /// Whether the page shows just what an earlier one did.
    pub fn repeats(&self, leaf: &Leaf) -> bool {
        fingerprint(leaf).is_some_and(|fingerprint| self.fingerprints.contains(&fingerprint))
    }

    /// Whether as many entries were seen as the site said there are, if it said. Fewer are seen when it
    /// shows no more than some depth, or when a deletion moves a post onto a page that was already read.
    pub fn is_all(&self) -> Option<bool> {
        self.total.map(|total| self.records >= total)
    }

    pub fn add(&mut self, url: &Url, leaf: &Leaf) {
        self.pages += 1;
        self.urls.insert(url.clone());
        self.fingerprints.extend(fingerprint(leaf));
        self.records = self.records.saturating_add(leaf.records);
        self.total = self.total.max(leaf.total);
        self.next.clone_from(&leaf.next);
        self.posts.extend(leaf.posts.iter().filter(|post| self.links.insert(post.link.clone())).cloned());
    }

    /// What was read, followed by the older posts that it has not reached.
    pub fn merged_with(&self, old: &[Post]) -> Vec<Post> {
        self.posts.iter().chain(old.iter().filter(|post| !self.has_link(&post.link))).cloned().collect()
    }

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
        let Leaf { posts, records, total, next: Some(next) } = leaf else { return Ok(()) };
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

/// `None` for a page whose entries were all left out, which says nothing about what they were.
fn fingerprint(leaf: &Leaf) -> Option<String> {
    let links: Vec<&str> = leaf.posts.iter().map(|post| post.link.as_str()).collect();
    (leaf.records == 0 || !links.is_empty()).then(|| digest(links.join("\n")))
}

fn page_of(row: &Row) -> rusqlite::Result<(Url, Leaf)> {
    let damaged = |column, error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error);
    let url =
        |column| row.get::<_, String>(column)?.parse::<Url>().map_err(|error| damaged(column, error.into()));
    let profile =
        Profile::read(row.get::<_, Vec<u8>>(6)?.as_slice()).map_err(|error| damaged(6, error.into()))?;
    let next = Next { url: url(2)?, is_guess: row.get(3)? };
    Ok((url(1)?, Leaf { posts: profile.posts, records: row.get(4)?, total: row.get(5)?, next: Some(next) }))
}
