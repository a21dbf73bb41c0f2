//! The points, comments and discussions of links. Writing them changes no post, and so leaves every index valid.
//!
//! A story is stored for the post that it came with, because its discussion names the person who posted it. Others see it
//! only while they see that post.

use std::collections::HashMap;

use rusqlite::{Connection, ToSql};
use tagcube_datadir::Select;
use tagcube_posts::{Record, Story, link_key};

use crate::account::AccountId;
use crate::error::Error;
use crate::snapshot::Snapshot;
use crate::visibility::Policy;

/// What one source reports about a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredStory {
    /// The link, as its post spells it.
    pub link: String,
    /// The source of that post.
    pub source: String,
    /// Votes, likes or stars.
    pub points: Option<i32>,
    /// The number of comments.
    pub comments: Option<u32>,
    /// The http or https address of the comments.
    pub discussion: Option<String>,
    /// When the story was posted, in Unix seconds.
    pub posted_at: Option<i64>,
    /// When the figures were read, in Unix seconds. For an imported table, that is when they were first imported.
    pub read_at: i64,
}

/// A story in a [`crate::Batch`].
pub(crate) struct NewStory {
    /// The position of the post's owner in the batch.
    pub owner: usize,
    pub link: String,
    pub is_private: bool,
    pub posted_at: Option<i64>,
    pub story: Box<Story>,
}

/// Stores a story, unless its post is withdrawn or the store has a later reading. Returns whether anything changed.
/// A story that does not say when it was read counts as read `now`, if its figures are new. What it leaves unknown stays as
/// it was, so that a table of only points does not erase the discussions.
pub(crate) fn write_story(
    db: &Connection,
    account: i64,
    source: &str,
    new: &NewStory,
    now: i64,
) -> Result<bool, Error> {
    let sql = "INSERT INTO stories SELECT account, link, ?3, ?4, ?5, ?6, ?7, coalesce(?8, time), coalesce(?9, ?10)
               FROM posts WHERE account = ?1 AND link = ?2 AND NOT withdrawn
               ON CONFLICT DO UPDATE
               SET (points, comments, discussion, posted_at, read_at) = (coalesce(?5, points), coalesce(?6, comments),
                   coalesce(?7, discussion), excluded.posted_at, excluded.read_at)
               WHERE ?9 > read_at OR (coalesce(?9 = read_at, true) AND (points, comments, discussion, posted_at)
                   IS NOT (coalesce(?5, points), coalesce(?6, comments), coalesce(?7, discussion), excluded.posted_at))";
    let NewStory { link, is_private, posted_at, story, .. } = new;
    let (hash, discussion) = (link_hash(link, source), story.discussion());
    let Story { points, comments, read_at, .. } = &**story;
    let values = (account, link, is_private, hash, points, comments, discussion, posted_at, read_at, now);
    Ok(db.prepare_cached(sql)?.execute(values)? > 0)
}

fn link_hash(link: &str, source: &str) -> i64 {
    let hash = blake3::hash(link_key(link, source).as_bytes());
    i64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
}

impl Snapshot<'_> {
    /// An id that changes whenever the answer of [`Self::stories_of`] or [`Self::stories_since`] may have changed.
    pub fn stories_revision(&self, policy: Policy) -> Result<String, Error> {
        let own: i64 = self.db.value("SELECT stories_revision FROM meta", [])?;
        Ok(format!("{} {own}", self.visible_revision(policy)?))
    }

    /// Whether the store has any story, visible or not.
    pub fn has_stories(&self) -> Result<bool, Error> {
        Ok(self.db.exists("SELECT 1 FROM stories", [])?)
    }

    /// Whether an account has a story that is public, or any if private ones are included.
    pub fn has_stories_of(&self, account: AccountId, include_private: bool) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM stories CROSS JOIN posts USING (account, link)
                   WHERE account = ? AND (? OR NOT (stories.private OR posts.private))";
        Ok(self.db.exists(sql, (account.0, include_private))?)
    }

    /// The visible stories of a link in any spelling. `source` matters only to plain ids.
    pub fn stories_of(&self, link: &str, source: &str, policy: Policy) -> Result<Vec<StoredStory>, Error> {
        self.stories_where("link_hash = ?", &link_hash(link, source), policy)
    }

    /// The visible stories that were posted at or after a time, in Unix seconds, and those that are undated.
    pub fn stories_since(&self, since: i64, policy: Policy) -> Result<Vec<StoredStory>, Error> {
        self.stories_where("(posted_at >= ? OR posted_at IS NULL)", &since, policy)
    }

    /// When the `n`th newest public story was posted, if there are that many.
    pub fn time_of_nth_newest_story(&self, n: usize) -> Result<Option<i64>, Error> {
        let sql = "SELECT posted_at FROM stories WHERE posted_at NOT NULL AND NOT private ORDER BY 1 DESC LIMIT 1 OFFSET ?";
        Ok(self.db.optional_value(sql, [n.saturating_sub(1)])?)
    }

    /// Gives each of an account's exported records its story. A public record never gets a private story.
    pub(crate) fn add_stories(&self, account: AccountId, records: &mut [Record]) -> Result<(), Error> {
        let sql =
            "SELECT link, private, points, comments, discussion, read_at FROM stories WHERE account = ?";
        let story = |(link, private, points, comments, discussion, read_at): (
            String,
            bool,
            _,
            _,
            Option<String>,
            _,
        )| {
            let mut story = Story::new(points, comments, discussion.as_deref())?;
            story.read_at = read_at;
            Some(((link, private), story))
        };
        let mut stories: HashMap<_, _> =
            self.db.rows(sql, [account.0])?.into_iter().filter_map(story).collect();
        if !stories.is_empty() {
            for Record { post, .. } in records {
                let mut take = |private| stories.remove(&(post.link.clone(), private));
                post.story = take(post.private).or_else(|| take(false));
            }
        }
        Ok(())
    }

    fn stories_where(
        &self,
        condition: &str,
        value: &dyn ToSql,
        policy: Policy,
    ) -> Result<Vec<StoredStory>, Error> {
        // Every story has a post that is not withdrawn. Asking the small index of private posts about it takes half as long as
        // reading the post.
        let sql = format!(
            "SELECT link, source, points, comments, discussion, posted_at, read_at
             FROM stories CROSS JOIN accounts ON id = account
             WHERE {condition} AND (? OR (NOT private AND NOT EXISTS (
                 SELECT 1 FROM posts INDEXED BY private_posts
                 WHERE account = stories.account AND link = stories.link AND private AND NOT withdrawn)))"
        );
        let story = |(link, source, points, comments, discussion, posted_at, read_at)| StoredStory {
            link,
            source,
            points,
            comments,
            discussion,
            posted_at,
            read_at,
        };
        Ok(self.db.rows(&sql, (value, policy.include_private))?.into_iter().map(story).collect())
    }
}
