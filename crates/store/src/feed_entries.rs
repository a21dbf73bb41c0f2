//! The entries of followed feeds, and recording the visits that bring them.

use std::cmp::Reverse;
use std::collections::HashSet;

use rusqlite::{Connection, params};
use tagcube_datadir::Select;
use tagcube_posts::{Post, Story, clipped, is_web_link};

use crate::error::Error;
use crate::follows::{Follow, FollowId, LONGEST_TITLE, OF_PERSON, delete_follow};
use crate::people::{Person, account_list};
use crate::snapshot::Snapshot;
use crate::store::Store;

/// How many of a feed's newest entries are kept. Entries that were drawn for a daily list are kept as well.
const ENTRIES_KEPT: usize = 50;

/// In characters. Longer summaries are truncated.
const LONGEST_SUMMARY: usize = 500;
/// In bytes. An entry with a longer link is skipped.
const LONGEST_LINK: usize = 2000;

/// In seconds. A date that is no further in the future is put down to a wrong time zone, and taken as now.
const CLOCK_TOLERANCE: i64 = 86_400;

/// An entry of a feed that someone follows.
#[derive(Clone)]
pub struct FeedEntry {
    /// The follow that it came from.
    pub follow: FollowId,
    /// A web address.
    pub link: String,
    /// Plain text, which may be empty.
    pub title: String,
    /// Plain text, which may be empty.
    pub summary: String,
    /// When it was published, or else an estimate of that. In Unix seconds, and never after it was first seen.
    pub time: i64,
    /// Whether `time` is the date that the feed gave. An estimate serves for ranking, but must not be shown.
    pub is_dated: bool,
    /// Its points, comments and discussion, if the feed reports them.
    pub story: Option<Box<Story>>,
}

/// What [`Store::record_visit`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    /// The visit was stored, and brought this many new entries.
    NewEntries(usize),
    /// The person already follows the feed that the visit found, so this follow was deleted in favour of that one.
    SameAs(FollowId),
    /// The follow was deleted during the visit.
    Unfollowed,
}

impl Snapshot<'_> {
    /// The entries of a person's feeds that date from `since` or later, and those that they have been shown. They
    /// must be shown to nobody else.
    pub fn feed_entries(&self, person: &Person, since: i64) -> Result<Vec<FeedEntry>, Error> {
        let sql = format!(
            "SELECT follow, link, title, summary, time, points, comments, discussion, is_dated FROM feed_entries
             WHERE follow IN (SELECT id FROM follows WHERE {OF_PERSON}) AND time >= ?2
             UNION SELECT follow, link, title, summary, feed_entries.time, points, comments, discussion, is_dated
             FROM shown JOIN feed_entries USING (follow, link) WHERE {OF_PERSON}
             ORDER BY 5 DESC, 1, 2"
        );
        let entry = |(follow, link, title, summary, time, points, comments, discussion, is_dated)| {
            let story = Story::new(points, comments, Option::<String>::as_deref(&discussion));
            FeedEntry { follow: FollowId(follow), link, title, summary, time, is_dated, story }
        };
        Ok(self.db.rows(&sql, (account_list(person)?, since))?.into_iter().map(entry).collect())
    }
}

impl Store {
    /// Stores the result of a visit: the follow's new state, and the entries that the feed has now. `due_at` gives
    /// the time of the next visit from the times of the stored entries, the latest first.
    pub fn record_visit(
        &mut self,
        follow: &Follow,
        entries: &[Post],
        due_at: impl FnOnce(&[i64]) -> i64,
    ) -> Result<Recorded, Error> {
        let (writer, id) = (self.writer()?, follow.id.0);
        let stored = "SELECT account, feed FROM follows WHERE id = ?";
        let Some((account, old_feed)) = writer.db.optional_row::<(i64, Option<String>)>(stored, [id])? else {
            return Ok(Recorded::Unfollowed);
        };
        if old_feed != follow.feed {
            let same = "SELECT id FROM follows INDEXED BY follows_by_feed WHERE feed = ? AND account = ?";
            if let Some(other) = writer.db.optional_value(same, (&follow.feed, account))? {
                // The entries move too, because they may be in the person's daily lists.
                for table in ["shown", "feed_entries"] {
                    writer.db.execute(
                        &format!("UPDATE OR IGNORE {table} SET follow = ? WHERE follow = ?"),
                        [other, id],
                    )?;
                }
                // The remaining follow takes over the page, so that `unfollow` and a new search for the feed can use it.
                let sql = "UPDATE follows SET address = ?, trust = ?, is_page = 1 WHERE id = ? AND address = feed AND ?";
                writer.db.execute(sql, (&follow.address, follow.trust as u8, other, follow.is_page))?;
                delete_follow(&writer.db, follow.id)?;
                writer.commit()?;
                return Ok(Recorded::SameAs(FollowId(other)));
            }
        }
        let added = store_entries(&writer.db, id, entries, follow.visited_at)?;
        let times =
            writer.db.column("SELECT time FROM feed_entries WHERE follow = ? ORDER BY 1 DESC", [id])?;
        let Follow {
            feed, is_page, title, state, problem, failures, visited_at, etag, last_modified, ..
        } = follow;
        let (title, state, due_at) = (clipped(title, LONGEST_TITLE), state.name(), due_at(&times));
        let sql = "UPDATE follows SET feed = ?, is_page = ?, title = ?, state = ?, problem = ?, failures = ?,
                       visited_at = ?, due_at = ?, etag = ?, last_modified = ? WHERE id = ?";
        let values = params![
            feed,
            is_page,
            title,
            state,
            problem,
            failures,
            visited_at,
            due_at,
            etag,
            last_modified,
            id
        ];
        writer.db.prepare_cached(sql)?.execute(values)?;
        writer.commit()?;
        Ok(Recorded::NewEntries(added))
    }
}

/// Returns the number of new entries. An entry keeps the time that it first had, so that a feed which gives every
/// entry today's date does not make old ones look new.
fn store_entries(db: &Connection, follow: i64, entries: &[Post], now: i64) -> Result<usize, Error> {
    if entries.is_empty() {
        return Ok(0);
    }
    let stored_links = || db.column::<String>("SELECT link FROM feed_entries WHERE follow = ?", [follow]);
    let known: HashSet<String> = stored_links()?.into_iter().collect();
    // An undated entry is new if it has appeared since the last visit. On the first visit it counts as no newer than
    // any other, because it is usually a page such as "About".
    let oldest = entries.iter().filter_map(|entry| entry.time).min().filter(|_| known.is_empty());
    let undated = oldest.unwrap_or(now).min(now);
    // Undated entries are a second apart, to keep the feed's order.
    let dated = entries
        .iter()
        .zip(0..)
        .map(|(entry, at)| (entry, entry.time.unwrap_or(undated.saturating_sub(at)).min(now)));
    let is_usable =
        |link: &str| is_web_link(link) && link.len() <= LONGEST_LINK && !link.contains(char::is_control);
    let mut newest = Vec::from_iter(dated.filter(|(entry, _)| is_usable(&entry.link)));
    newest.sort_by_key(|&(_, time)| Reverse(time));
    for (Post { link, title, note, story, time: date, .. }, time) in newest.into_iter().take(ENTRIES_KEPT) {
        let sql = "INSERT INTO feed_entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
                   ON CONFLICT DO UPDATE SET title = ?3, summary = ?4, points = ?6, comments = ?7, discussion = ?8";
        let story = story.clone().unwrap_or_default();
        let (title, summary) = (clipped(title, LONGEST_TITLE), clipped(note, LONGEST_SUMMARY));
        db.prepare_cached(sql)?.execute((
            follow,
            link,
            title,
            summary,
            time,
            story.points,
            story.comments,
            story.discussion(),
            date.is_some_and(|date| date <= now + CLOCK_TOLERANCE),
        ))?;
    }
    let prune = "DELETE FROM feed_entries WHERE follow = ?1
                 AND rowid NOT IN (SELECT rowid FROM feed_entries WHERE follow = ?1 ORDER BY time DESC LIMIT ?2)
                 AND link NOT IN (SELECT link FROM shown WHERE follow = ?1)";
    db.prepare_cached(prune)?.execute((follow, ENTRIES_KEPT))?;
    Ok(stored_links()?.iter().filter(|link| !known.contains(*link)).count())
}
