//! What `check` learned about the pages behind a person's bookmarks. Only that person may see it.
//!
//! It is kept apart from the posts, so writing it changes no post and rebuilds no index. The types have no `Debug`, so that
//! their addresses cannot reach a log.

use std::collections::HashMap;
use std::str::FromStr;

use rusqlite::{Connection, Params, Row};
use tagcube_datadir::Select;

use crate::account::{Account, AccountId};
use crate::error::Error;
use crate::follows::OF_PERSON;
use crate::people::{Person, account_list};
use crate::snapshot::Snapshot;
use crate::store::Store;

/// What is known about whether a link works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LinkState {
    /// The page is there.
    Ok,
    /// The page is at another address.
    Moved,
    /// There is good evidence that the page is gone.
    Dead,
    /// There was no usable answer, which may be temporary.
    Unreachable,
    /// The server or its robots.txt refuses access, or the address is private.
    Forbidden,
    /// It is not requested, because it is no web address or because opening it may have an effect.
    Skipped,
    /// It has not been checked.
    #[default]
    Unchecked,
}

impl LinkState {
    /// Every state, in the order in which they are listed.
    pub const ALL: [Self; 7] = [
        Self::Ok,
        Self::Moved,
        Self::Dead,
        Self::Unreachable,
        Self::Forbidden,
        Self::Skipped,
        Self::Unchecked,
    ];

    /// The state's name in reports and in the store.
    pub fn name(self) -> &'static str {
        ["ok", "moved", "dead", "unreachable", "forbidden", "skipped", "unchecked"][self as usize]
    }

    /// Whether the last check found the page.
    pub fn is_alive(self) -> bool {
        matches!(self, Self::Ok | Self::Moved)
    }
}

impl FromStr for LinkState {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let state = Self::ALL.into_iter().find(|state| state.name() == name);
        state.ok_or_else(|| format!("write one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// The result of the last check of a link, with the evidence from earlier ones. The default is that of an unchecked link.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct LinkStatus {
    /// Whether the link works.
    pub state: LinkState,
    /// The reason for the state, without any address. It is empty if there is nothing to explain.
    pub reason: String,
    /// In Unix seconds.
    pub checked_at: i64,
    /// The number of checks in a row that did not find the page.
    pub failures: u32,
    /// The number of days in a row on which the link's host was gone while other hosts answered.
    pub gone_days: u32,
    /// The time of the first of those checks.
    pub gone_since: Option<i64>,
    /// Where the link's redirects led when the page was last found. It is never a login page or a parked domain.
    pub final_url: Option<String>,
}

/// What a page said when it was last read, apart from its text.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct PageSummary {
    /// In Unix seconds.
    pub read_at: i64,
    /// Empty if the page has none.
    pub title: String,
    /// Empty if the page has none.
    pub excerpt: String,
    /// A code such as `en`.
    pub language: Option<String>,
    /// The address that the page gives as its own.
    pub canonical: Option<String>,
    /// The addresses of the feeds that it names.
    pub feeds: Vec<String>,
}

/// A checked bookmark.
#[derive(Clone, PartialEq, Eq)]
pub struct CheckedPage {
    /// As the bookmark spells it.
    pub link: String,
    /// The result of the last check.
    pub status: LinkStatus,
    /// `None` if the page has never been read, as for a PDF. A page that has died keeps it.
    pub summary: Option<PageSummary>,
}

/// The result of one check, to be stored.
pub struct CheckResult {
    /// As the bookmark spells it.
    pub link: String,
    /// Replaces the stored status.
    pub status: LinkStatus,
    /// The page's summary and text. `None` keeps those that are stored.
    pub contents: Option<(PageSummary, String)>,
}

impl Snapshot<'_> {
    /// A person's checked bookmarks, by link, without their text. They must be shown to nobody else.
    pub fn checked_pages(&self, person: &Person) -> Result<HashMap<String, CheckedPage>, Error> {
        let pages = pages_where(&self.db, OF_PERSON, [account_list(person)?])?;
        Ok(pages.into_iter().map(|page| (page.link.clone(), page)).collect())
    }

    /// One of the [`Self::checked_pages`], by its exact spelling.
    pub fn checked_page(&self, person: &Person, link: &str) -> Result<Option<CheckedPage>, Error> {
        Ok(pages_where(&self.db, &format!("{OF_PERSON} AND link = ?2"), (account_list(person)?, link))?.pop())
    }

    /// The text of the page behind one of a person's bookmarks, if it has been read.
    pub fn page_text(&self, person: &Person, link: &str) -> Result<Option<String>, Error> {
        let sql = format!(
            "SELECT text FROM pages JOIN page_texts ON page = id WHERE {OF_PERSON} AND link = ?2 ORDER BY read_at DESC"
        );
        Ok(self.db.optional_value(&sql, (account_list(person)?, link))?)
    }

    /// Whether the page of any of a person's bookmarks has been read.
    pub fn has_read_pages(&self, person: &Person) -> Result<bool, Error> {
        let sql = format!("SELECT 1 FROM pages WHERE {OF_PERSON} AND read_at NOT NULL");
        Ok(self.db.exists(&sql, [account_list(person)?])?)
    }

    /// The accounts that have a bookmark whose page has been read.
    pub fn accounts_with_read_pages(&self) -> Result<Vec<AccountId>, Error> {
        let ids = self.db.column("SELECT DISTINCT account FROM pages WHERE read_at NOT NULL", [])?;
        Ok(ids.into_iter().map(AccountId).collect())
    }

    /// An id that changes whenever one of this person's [`Self::checked_pages`] is written or deleted.
    pub fn pages_revision(&self, person: &Person) -> Result<String, Error> {
        let sql =
            "SELECT pages_revision FROM accounts WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id";
        let revisions = self.db.column::<i64>(sql, [account_list(person)?])?;
        Ok(revisions.iter().map(|revision| format!("{revision:016x}")).collect())
    }
}

impl Store {
    /// Stores results in one transaction, for each of the person's accounts that has the link. Returns how many results were
    /// stored, which leaves out those whose bookmark has been deleted since the check began.
    pub fn record_checks(&mut self, person: &Person, results: &[CheckResult]) -> Result<usize, Error> {
        let (writer, mut stored) = (self.writer()?, 0);
        for result in results {
            let mut is_stored = false;
            for account in &person.accounts {
                is_stored |= record_check(&writer.db, account, result)?;
            }
            stored += usize::from(is_stored);
        }
        writer.commit()?;
        Ok(stored)
    }
}

/// Returns whether the account has this bookmark.
fn record_check(db: &Connection, account: &Account, result: &CheckResult) -> Result<bool, Error> {
    let LinkStatus { state, reason, checked_at, failures, gone_days, gone_since, final_url } = &result.status;
    // The account may just have been forgotten and its id reused, so its name must match too.
    let sql = "INSERT INTO pages (account, link, state, reason, checked_at, failures, gone_days, gone_since, final_url)
               SELECT account, link, ?1, ?2, ?3, ?4, ?5, ?6, ?7 FROM posts JOIN accounts ON id = account
               WHERE account = ?8 AND name = ?9 AND link = ?10 AND NOT withdrawn
               ON CONFLICT DO UPDATE SET state = ?1, reason = ?2, checked_at = ?3, failures = ?4, gone_days = ?5,
                   gone_since = ?6, final_url = ?7
               RETURNING id";
    let (id, name, link) = (account.id.0, &account.name, &result.link);
    let values =
        (state.name(), reason, checked_at, failures, gone_days, gone_since, final_url, id, name, link);
    let Some(page) = db.column::<i64>(sql, values)?.pop() else { return Ok(false) };
    if let Some((PageSummary { read_at, title, excerpt, language, canonical, feeds }, text)) =
        &result.contents
    {
        let sql =
            "UPDATE pages SET read_at = ?, title = ?, excerpt = ?, language = ?, canonical = ?, feeds = ?
                   WHERE id = ?";
        let feeds = serde_json::to_string(feeds)?;
        db.prepare_cached(sql)?.execute((read_at, title, excerpt, language, canonical, feeds, page))?;
        let sql =
            "INSERT INTO page_texts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2 WHERE text <> ?2";
        db.prepare_cached(sql)?.execute((page, text))?;
    }
    db.prepare_cached("UPDATE accounts SET pages_revision = random() WHERE id = ?")?.execute([id])?;
    Ok(true)
}

/// Where several accounts have one link, the row that says most comes last: the latest check, and then the latest reading.
fn pages_where(db: &Connection, condition: &str, values: impl Params) -> Result<Vec<CheckedPage>, Error> {
    let sql = format!(
        "SELECT link, state, reason, checked_at, failures, gone_days, gone_since, final_url,
                read_at, title, excerpt, language, canonical, feeds
         FROM pages WHERE {condition} ORDER BY checked_at, read_at"
    );
    db.prepare_cached(&sql)?.query_and_then(values, page_of)?.collect()
}

fn page_of(row: &Row) -> Result<CheckedPage, Error> {
    let status = LinkStatus {
        state: row.get::<_, String>(1)?.parse().unwrap_or_default(),
        reason: row.get(2)?,
        checked_at: row.get(3)?,
        failures: row.get(4)?,
        gone_days: row.get(5)?,
        gone_since: row.get(6)?,
        final_url: row.get(7)?,
    };
    let summary = |read_at| {
        Ok::<_, Error>(PageSummary {
            read_at,
            title: row.get(9)?,
            excerpt: row.get(10)?,
            language: row.get(11)?,
            canonical: row.get(12)?,
            feeds: serde_json::from_str(&row.get::<_, String>(13)?)?,
        })
    };
    Ok(CheckedPage {
        link: row.get(0)?,
        status,
        summary: row.get::<_, Option<i64>>(8)?.map(summary).transpose()?,
    })
}
