//! The feeds that people follow. Like a private post, a follow is visible only to its owner.

use std::collections::HashMap;

use rusqlite::{Connection, Params, Row};
use tagcube_datadir::Select;
use tagcube_posts::clipped;

use crate::error::Error;
use crate::people::{Person, account_list};
use crate::snapshot::Snapshot;
use crate::store::Store;

/// The most feeds that one person can follow.
pub const MAX_FOLLOWS: usize = 5000;

/// In characters. Longer titles of feeds and entries are truncated.
pub(crate) const LONGEST_TITLE: usize = 300;

/// A follow's row id, which is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FollowId(pub i64);

/// Which private and loopback addresses a follow may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trust {
    /// None. This is for members.
    PublicOnly,
    /// The hosts that the config lists.
    ListedHosts,
    /// Those, and the host of the follow's own address, which the operator gave on the command line.
    OwnHost,
}

/// How the last visit to a followed feed ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FollowState {
    /// It has not been visited yet.
    New,
    /// The feed was read.
    Ok,
    /// The server did not answer, or had a fault that may pass.
    Unreachable,
    /// The feed is missing from its server, or has been unreachable for a long time.
    Dead,
    /// The address leads to something other than a feed.
    NoFeed,
    /// The server or its robots.txt refuses access, or the address is private.
    Forbidden,
}

impl FollowState {
    const ALL: [Self; 6] =
        [Self::New, Self::Ok, Self::Unreachable, Self::Dead, Self::NoFeed, Self::Forbidden];

    /// The state's name in lists and in the store.
    pub fn name(self) -> &'static str {
        ["new", "ok", "unreachable", "dead", "no feed", "forbidden"][self as usize]
    }
}

/// A row of `follows`, whose schema explains the fields. It has no `Debug`, so that its addresses cannot reach a log.
#[derive(Clone)]
#[expect(missing_docs, reason = "the schema describes the columns")]
pub struct Follow {
    pub id: FollowId,
    pub address: String,
    pub feed: Option<String>,
    pub is_page: bool,
    pub trust: Trust,
    pub title: String,
    pub state: FollowState,
    /// Why the last visit failed, without any address.
    pub problem: String,
    pub failures: u32,
    pub visited_at: i64,
    pub due_at: i64,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    /// The time of its newest entry.
    pub last_new: Option<i64>,
}

/// A request to follow a feed or a page.
pub struct NewFollow {
    /// An http or https address.
    pub address: String,
    /// The title to show until the feed gives its own.
    pub title: String,
    /// Which private addresses it may reach.
    pub trust: Trust,
    /// Whether to visit the feed again at once if it is already followed.
    pub revisits: bool,
}

impl Follow {
    /// The address of the feed, or the one that the person gave if no feed has been found yet.
    pub fn best_address(&self) -> &str {
        self.feed.as_deref().unwrap_or(&self.address)
    }

    /// The keys of both its addresses. See [`follow_key`].
    pub fn keys(&self) -> [String; 2] {
        [follow_key(&self.address), follow_key(self.best_address())]
    }

    /// Whether a visit is due. A last visit in the future means that the clock was set back.
    pub fn is_due(&self, now: i64) -> bool {
        self.due_at <= now || self.visited_at > now
    }
}

/// A key that ignores the scheme, `www.` and a trailing slash. Unlike a link's key it keeps the whole query, in which
/// any parameter may select a different feed.
pub fn follow_key(address: &str) -> String {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let (page, query) = rest.split_once('?').unwrap_or((rest, ""));
    format!("{}?{query}", page.trim_start_matches("www.").trim_end_matches('/'))
}

impl Snapshot<'_> {
    /// A person's follows in the order added. They must be shown to nobody else.
    pub fn follows(&self, person: &Person) -> Result<Vec<Follow>, Error> {
        follows_of(&self.db, person)
    }

    /// Everyone's follows, for the job that visits them.
    pub fn all_follows(&self) -> Result<Vec<Follow>, Error> {
        follows_where(&self.db, "true", [])
    }

    /// One follow, unless it has been deleted.
    pub fn follow(&self, id: FollowId) -> Result<Option<Follow>, Error> {
        Ok(follows_where(&self.db, "id = ?", [id.0])?.pop())
    }

    /// Whether a person follows any feed. With `None`, whether anyone does.
    pub fn has_follows(&self, person: Option<&Person>) -> Result<bool, Error> {
        let Some(person) = person else { return Ok(self.db.exists("SELECT 1 FROM follows", [])?) };
        Ok(self.db.exists(&format!("SELECT 1 FROM follows WHERE {OF_PERSON}"), [account_list(person)?])?)
    }
}

impl Store {
    /// Adds follows, and returns the id of each and whether it is new. `None` if that would exceed [`MAX_FOLLOWS`], in
    /// which case nothing is added.
    pub fn add_follows(
        &mut self,
        person: &Person,
        wanted: &[NewFollow],
    ) -> Result<Option<Vec<(FollowId, bool)>>, Error> {
        let writer = self.writer()?;
        let existing = follows_of(&writer.db, person)?;
        let mut known: HashMap<String, FollowId> =
            existing.iter().flat_map(|follow| follow.keys().map(|key| (key, follow.id))).collect();
        let (mut count, mut ids) = (existing.len(), Vec::new());
        for NewFollow { address, title, trust, revisits } in wanted {
            if let Some(&id) = known.get(&follow_key(address)) {
                // Another spelling, such as `http://` for `https://`, replaces one that does not work.
                let sql = "UPDATE follows SET address = ?2, trust = ?3, feed = NULL, is_page = 0
                           WHERE id = ?1 AND ?4 AND state != 'ok' AND address != ?2 AND feed IS NOT ?2";
                writer.db.prepare_cached(sql)?.execute((id.0, address, *trust as u8, revisits))?;
                let sql = "UPDATE follows SET due_at = 0, feed = iif(state = 'no feed', NULL, feed),
                               trust = iif(address = ?2, max(trust, ?3), trust) WHERE id = ?1 AND ?4";
                writer.db.prepare_cached(sql)?.execute((id.0, address, *trust as u8, revisits))?;
                ids.push((id, false));
                continue;
            }
            count += 1;
            if count > MAX_FOLLOWS {
                return Ok(None);
            }
            // The account may just have been forgotten and its id reused, so insert only if it still has this name.
            let sql = "INSERT INTO follows (account, address, title, trust)
                       SELECT id, ?, ?, ? FROM accounts WHERE id = ? AND name = ? RETURNING id";
            for account in person.accounts.iter().take(1) {
                let values =
                    (address, clipped(title, LONGEST_TITLE), *trust as u8, account.id.0, &account.name);
                for id in writer.db.column(sql, values)?.into_iter().map(FollowId) {
                    known.insert(follow_key(address), id);
                    ids.push((id, true));
                }
            }
        }
        writer.commit()?;
        Ok(Some(ids))
    }

    /// Deletes those of a person's follows that are `chosen`, with their entries, and returns them.
    pub fn remove_follows(
        &mut self,
        person: &Person,
        chosen: impl Fn(&Follow) -> bool,
    ) -> Result<Vec<Follow>, Error> {
        let writer = self.writer()?;
        let mut follows = follows_of(&writer.db, person)?;
        follows.retain(chosen);
        follows.iter().try_for_each(|follow| delete_follow(&writer.db, follow.id))?;
        writer.commit()?;
        Ok(follows)
    }

    /// Makes every unreachable feed due, and takes back its last failure. That is for when the fault was this machine's.
    pub fn retry_unreachable_follows(&mut self) -> Result<(), Error> {
        let writer = self.writer()?;
        writer.db.execute(
            "UPDATE follows SET due_at = 0, failures = max(failures - 1, 0) WHERE state = ?",
            [FollowState::Unreachable.name()],
        )?;
        writer.commit().map(drop)
    }
}

/// The condition for a person's rows. Its parameter is their [`account_list`].
pub(crate) const OF_PERSON: &str = "account IN (SELECT value FROM json_each(?1))";

/// The links that were shown stay, so that they are not repeated, but their reasons name the feed.
pub(crate) fn delete_follow(db: &Connection, FollowId(id): FollowId) -> Result<(), Error> {
    for sql in [
        "UPDATE shown SET why = '', topic = '' WHERE follow = ?",
        "DELETE FROM feed_entries WHERE follow = ?",
        "DELETE FROM follows WHERE id = ?",
    ] {
        db.prepare_cached(sql)?.execute([id])?;
    }
    Ok(())
}

fn follows_of(db: &Connection, person: &Person) -> Result<Vec<Follow>, Error> {
    follows_where(db, OF_PERSON, [account_list(person)?])
}

fn follows_where(db: &Connection, condition: &str, values: impl Params) -> Result<Vec<Follow>, Error> {
    let sql = format!(
        "SELECT id, address, feed, is_page, trust, title, state, problem, failures, visited_at, due_at, etag,
                last_modified, (SELECT max(time) FROM feed_entries WHERE follow = follows.id)
         FROM follows WHERE {condition} ORDER BY id"
    );
    Ok(db.prepare_cached(&sql)?.query_map(values, follow_of)?.collect::<Result<_, _>>()?)
}

fn follow_of(row: &Row) -> rusqlite::Result<Follow> {
    let state: String = row.get(6)?;
    Ok(Follow {
        id: FollowId(row.get(0)?),
        address: row.get(1)?,
        feed: row.get(2)?,
        is_page: row.get(3)?,
        trust: match row.get(4)? {
            2 => Trust::OwnHost,
            1 => Trust::ListedHosts,
            _ => Trust::PublicOnly,
        },
        title: row.get(5)?,
        state: FollowState::ALL.into_iter().find(|known| known.name() == state).unwrap_or(FollowState::New),
        problem: row.get(7)?,
        failures: row.get(8)?,
        visited_at: row.get(9)?,
        due_at: row.get(10)?,
        etag: row.get(11)?,
        last_modified: row.get(12)?,
        last_new: row.get(13)?,
    })
}
