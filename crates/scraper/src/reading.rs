//! A *reading* is one pass over a profile, from its first page to its last, and may take several visits. Its
//! pages are kept in crawl.db until it ends.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use rusqlite::types::Type;
use rusqlite::{Connection, Row, params};
use tagcube_gate::digest;
use tagcube_posts::{Post, Profile};
use tagcube_sites::PostPage;
use url::Url;

/// The pages read so far.
#[derive(Default)]
pub struct Reading {
    /// Whether the reading stops at the first post that is already known.
    pub is_refresh: bool,
    /// Whether several records of one link are merged. Otherwise the first is kept.
    merges: bool,
    pub next: Option<Url>,
    pub is_next_guessed: bool,
    /// The posts, with each link only once. If the user saves a link during a reading, the next page repeats a
    /// post.
    pub posts: Vec<Post>,
    /// For each link, the index in `seen` of the first page that showed it, and its index in `posts`.
    links: HashMap<String, (usize, usize)>,
    pub seen: Vec<SeenPage>,
    pub urls: HashSet<Url>,
    fingerprints: HashSet<String>,
    records: u32,
    /// The largest total number of posts that any page has stated.
    total: Option<u32>,
    pub may_be_cut: bool,
}

/// What is remembered of one page.
pub struct SeenPage {
    pub url: Url,
    fingerprint: Option<String>,
    has_next: bool,
}

impl SeenPage {
    /// Whether a second fetch of the page has the same links, and still has or lacks a next page.
    pub fn is_unchanged(&self, read: &PostPage) -> bool {
        self.fingerprint == fingerprint(read) && self.has_next == read.next.is_some()
    }
}

/// A run of previously known posts that a reading did not see, but that may not have been deleted.
pub struct Gap<'a> {
    pub posts: &'a [Post],
    /// The pages between which the posts belong, or the last page if they belong after it.
    pub pages: RangeInclusive<usize>,
}

impl Reading {
    pub fn new(merges: bool) -> Self {
        Self { merges, ..Self::default() }
    }

    pub fn pages(&self) -> u32 {
        self.seen.len().try_into().unwrap_or(u32::MAX)
    }

    pub fn has_link(&self, link: &str) -> bool {
        self.links.contains_key(link)
    }

    /// Whether the page has exactly the same links as an earlier page.
    pub fn repeats(&self, read: &PostPage) -> bool {
        fingerprint(read).is_some_and(|fingerprint| self.fingerprints.contains(&fingerprint))
    }

    /// Whether we saw as many entries as the site's stated total. `None` if it states no total. We see fewer if
    /// the site limits how far back it pages, or if a deletion shifts a post onto a page that was already read.
    pub fn has_all_records(&self) -> Option<bool> {
        self.total.map(|total| self.records >= total)
    }

    pub fn add(&mut self, url: &Url, read: &PostPage) {
        self.urls.insert(url.clone());
        let fingerprint = fingerprint(read);
        self.fingerprints.extend(fingerprint.clone());
        self.records = self.records.saturating_add(read.records);
        self.total = self.total.max(read.total);
        self.may_be_cut = read.may_be_cut;
        (self.next, self.is_next_guessed) = (read.next.clone(), read.is_next_guessed);
        for post in &read.posts {
            match self.links.get(&post.link) {
                Some(&(_, at)) if self.merges => self.posts[at].absorb(post),
                Some(_) => {}
                None => {
                    self.links.insert(post.link.clone(), (self.seen.len(), self.posts.len()));
                    self.posts.push(post.clone());
                }
            }
        }
        self.seen.push(SeenPage { url: url.clone(), fingerprint, has_next: read.next.is_some() });
    }

    /// The runs of `old` posts that this finished reading may have skipped. A deletion between two requests
    /// shifts a post onto the page that was just read, and a truncated page hides all later pages. A post that is
    /// missing from the middle of a page is certainly deleted. An unchanged total proves nothing, because a new
    /// post may have made up for the deleted one.
    pub fn gaps<'a>(&self, old: &'a [Post]) -> Vec<Gap<'a>> {
        let Some(last) = self.seen.len().checked_sub(1) else {
            return Vec::new();
        };
        let page_of = |post: &Post| self.links.get(&post.link).map(|&(page, _)| page);
        let mut runs = old.chunk_by(|a, b| page_of(a) == page_of(b)).peekable();
        let (mut gaps, mut before) = (Vec::new(), 0);
        while let Some(posts) = runs.next() {
            if let Some(page) = page_of(&posts[0]) {
                before = page;
                continue;
            }
            let next_seen = runs.peek().and_then(|run| page_of(&run[0]));
            let after = next_seen.unwrap_or(last);
            if before != after || (next_seen.is_none() && self.may_be_cut) {
                gaps.push(Gap { posts, pages: before.min(after)..=before.max(after) });
            }
        }
        gaps
    }

    /// The posts that were read, followed by the `old` posts that the reading did not see.
    pub fn merged_with(&self, old: &[Post]) -> Vec<Post> {
        self.posts.iter().chain(old.iter().filter(|post| !self.has_link(&post.link))).cloned().collect()
    }

    /// Loads the user's unfinished reading, if there is one.
    pub fn load(db: &Connection, user: i64, merges: bool) -> rusqlite::Result<Option<Self>> {
        let mut query = db.prepare_cached(
            "SELECT is_refresh, url, next, is_guess, records, total, posts FROM pages WHERE name_id = ? ORDER BY number",
        )?;
        let mut rows = query.query([user])?;
        let mut reading: Option<Self> = None;
        while let Some(row) = rows.next()? {
            let (reading, (url, read)) = (reading.get_or_insert_with(|| Self::new(merges)), page_of(row)?);
            reading.is_refresh = row.get(0)?;
            reading.add(&url, &read);
        }
        Ok(reading)
    }

    /// Saves the page that was added last, so that the reading can resume after it.
    pub fn save_page(&self, db: &Connection, user: i64, url: &Url, read: PostPage) -> rusqlite::Result<()> {
        let PostPage { posts, records, total, next: Some(next), is_next_guessed, .. } = read else {
            return Ok(());
        };
        let mut xml = Vec::new();
        let written = Profile { posts, ..Profile::default() }.write(&mut xml);
        written.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        let (number, url, next) = (self.pages(), url.as_str(), next.as_str());
        let values = params![user, number, self.is_refresh, url, next, is_next_guessed, records, total, xml];
        db.prepare_cached("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(values).map(drop)
    }

    pub fn discard(db: &Connection, user: i64) -> rusqlite::Result<()> {
        db.prepare_cached("DELETE FROM pages WHERE name_id = ?")?.execute([user]).map(drop)
    }
}

fn page_of(row: &Row) -> rusqlite::Result<(Url, PostPage)> {
    let damaged = |column, error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error);
    let url =
        |column| row.get::<_, String>(column)?.parse::<Url>().map_err(|error| damaged(column, error.into()));
    let profile =
        Profile::read(row.get::<_, Vec<u8>>(6)?.as_slice()).map_err(|error| damaged(6, error.into()))?;
    let (next, is_next_guessed, records, total) = (Some(url(2)?), row.get(3)?, row.get(4)?, row.get(5)?);
    Ok((
        url(1)?,
        PostPage { posts: profile.posts, records, total, next, is_next_guessed, ..PostPage::default() },
    ))
}

/// A hash of the page's links. `None` if the page has entries but all were skipped, since such pages cannot be
/// compared.
fn fingerprint(read: &PostPage) -> Option<String> {
    let links: Vec<&str> = read.posts.iter().map(|post| post.link.as_str()).collect();
    (read.records == 0 || !links.is_empty()).then(|| digest(links.join("\n")))
}
