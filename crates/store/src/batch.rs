//! One file's posts, collected before any of them is written to the store.
//!
//! Collecting them first has three benefits: a file that turns out to be broken changes nothing, the records of
//! one post are merged however far apart they were, and the store is written in key order, which is several times
//! faster.

use std::collections::{HashMap, HashSet};

use rusqlite::Connection;
use tagcube_posts::{Post, Story};

use crate::error::Error;
use crate::inserter::Inserter;
use crate::row::{COLUMNS, NEXT_COLUMN, PARAMETERS, Packed, Row};
use crate::stories::NewStory;
use crate::version::Version;

/// Past this many bytes, rows move to a temporary database, where SQLite sorts them on disk.
const MEMORY: usize = 64 << 20;

/// Records to be written to a store. They can come in any order and belong to any number of users.
#[derive(Default)]
pub struct Batch {
    /// For [`crate::Scope::Window`]: a post saved in one of these seconds counts as inside the window.
    pub withdrawn_times: Vec<i64>,
    /// For a batch of one user: the permanent id that their site gives them, if it has such ids.
    pub user_id: Option<String>,
    /// Store every post as private, as [`crate::Writer::keeps_imports_private`] may call for.
    pub is_private: bool,
    /// Its file is a plain list of links, so replacing a post changes who sees it and keeps its text.
    pub has_only_links: bool,
    /// When the batch was made, in Unix seconds. It stands in for the time of a story that does not say when it was read.
    pub made_at: i64,
    /// The source and name of each owner, in order of appearance. Rows refer to an owner by position.
    owners: Vec<(String, String)>,
    positions: HashMap<(String, String), usize>,
    /// The positions of the owners whose posts are not withdrawn when the batch lacks them, whatever the mode.
    spared: HashSet<usize>,
    /// The position of the last record's owner. Most records have the same owner as the previous one.
    last_owner: usize,
    /// The last record. It is not packed yet, because the next record often belongs to the same post.
    open: Option<(usize, Version)>,
    rows: Packed,
    stories: Vec<NewStory>,
    /// The memory use of `stories`, in bytes.
    stories_weight: usize,
    spilled: Option<Connection>,
}

impl Batch {
    /// Adds a record. This fails only if a large batch is spilled to a full disk.
    pub fn push(&mut self, source: &str, user: &str, mut version: Version) -> Result<(), Error> {
        let owner = self.add_owner(source, user);
        if let Some(story) = version.post.story.take() {
            let Post { link, private, time, .. } = &version.post;
            self.stories_weight +=
                size_of::<(NewStory, Story)>() + link.len() + story.discussion().map_or(0, str::len);
            self.stories.push(NewStory {
                owner,
                link: link.clone(),
                is_private: *private,
                posted_at: *time,
                story,
            });
        }
        match &mut self.open {
            Some((last_owner, last)) if *last_owner == owner && last.post.link == version.post.link => {
                last.join(version);
            }
            _ => {
                self.close();
                self.open = Some((owner, version));
            }
        }
        if self.rows.weight() + self.stories_weight > MEMORY { self.spill() } else { Ok(()) }
    }

    /// Adds a user to the batch even if it has none of their posts, as for an empty profile. Returns their
    /// position in [`Self::owners`].
    pub fn add_owner(&mut self, source: &str, user: &str) -> usize {
        if self.owners.get(self.last_owner).is_none_or(|last| last.0 != source || last.1 != user) {
            self.last_owner =
                *self.positions.entry((source.into(), user.into())).or_insert_with_key(|owner| {
                    self.owners.push(owner.clone());
                    self.owners.len() - 1
                });
        }
        self.last_owner
    }

    /// The source and name of every user in the batch.
    pub fn owners(&self) -> &[(String, String)] {
        &self.owners
    }

    /// Prevents the withdrawal of posts that the batch lacks, for the owner at this position.
    pub fn spare(&mut self, owner: usize) {
        self.spared.insert(owner);
    }

    pub(crate) fn spares(&self, owner: usize) -> bool {
        self.spared.contains(&owner)
    }

    /// The batch's memory use, in bytes.
    pub fn weight(&self) -> usize {
        if self.spilled.is_some() { MEMORY } else { self.rows.weight() + self.stories_weight }
    }

    /// Sorts the records into the store's key order. Call it on the reading thread, to save the writing thread
    /// that work.
    pub fn sort(&mut self) {
        self.close();
        self.rows.sort();
    }

    /// Calls `each` once for each post, with its records merged, ordered by owner position and then by link.
    pub(crate) fn for_each_post(
        &mut self,
        mut each: impl FnMut(usize, Row) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.sort();
        if self.spilled.is_some() {
            self.spill()?;
        }
        let Some(db) = &self.spilled else { return merge(&self.rows, &mut each) };
        let mut select =
            db.prepare(&format!("SELECT {COLUMNS}, owner FROM records ORDER BY owner, link, rowid"))?;
        let (mut rows, mut run) = (select.query([])?, Run::default());
        while let Some(row) = rows.next()? {
            run.feed(row.get(NEXT_COLUMN)?, Row::read(row)?, &mut each)?;
        }
        run.flush(&mut each)
    }

    /// Calls `each` with the story of each post that has one. Of several records of one post, that with the most points counts.
    /// Call it after [`Self::for_each_post`].
    pub(crate) fn for_each_story(
        &mut self,
        mut each: impl FnMut(&mut NewStory) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(db) = &self.spilled else {
            self.stories
                .sort_by(|a, b| (a.owner, &a.link, b.story.points).cmp(&(b.owner, &b.link, a.story.points)));
            self.stories.dedup_by(|a, b| (a.owner, &a.link) == (b.owner, &b.link));
            return self.stories.iter_mut().try_for_each(each);
        };
        // With `max`, SQLite takes the other columns from the row that has the maximum.
        let mut select = db.prepare(
            "SELECT owner, link, private, posted_at, max(points), comments, discussion, read_at FROM stories GROUP BY 1, 2",
        )?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let (owner, link, is_private, posted_at, points, comments, discussion, read_at) =
                row.try_into()?;
            if let Some(mut story) = Story::new(points, comments, Option::<String>::as_deref(&discussion)) {
                story.read_at = read_at;
                each(&mut NewStory { owner, link, is_private, posted_at, story })?;
            }
        }
        Ok(())
    }

    fn close(&mut self) {
        if let Some((owner, mut version)) = self.open.take() {
            version.drop_repeated_tags();
            Row::with_version(&version, |row| self.rows.push(owner as i64, row));
        }
    }

    fn spill(&mut self) -> Result<(), Error> {
        self.sort();
        let db = match &mut self.spilled {
            Some(db) => db,
            empty => empty.insert(scratch_database()?),
        };
        let mut inserter = Inserter::new(db, "records", &format!("({PARAMETERS})"))?;
        self.rows.iter().try_for_each(|(owner, row)| inserter.push(owner, row))?;
        self.rows.clear();
        let mut insert = db.prepare("INSERT INTO stories VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
        for NewStory { owner, link, is_private, posted_at, story } in self.stories.drain(..) {
            let Story { points, comments, read_at, .. } = *story;
            insert.execute((
                owner,
                link,
                is_private,
                posted_at,
                points,
                comments,
                story.discussion(),
                read_at,
            ))?;
        }
        self.stories_weight = 0;
        inserter.flush()
    }
}

/// Merges adjacent rows of the same post. Most posts have one row, which is passed on without copying.
fn merge(rows: &Packed, each: &mut impl FnMut(usize, Row) -> Result<(), Error>) -> Result<(), Error> {
    let (mut rows, mut run) = (rows.iter().peekable(), Run::default());
    while let Some((owner, row)) = rows.next() {
        let goes_on =
            rows.peek().is_some_and(|(next_owner, next)| (*next_owner, next.link) == (owner, row.link));
        match (run.first.len(), goes_on) {
            (0, false) => each(owner as usize, row)?,
            (_, true) => run.feed(owner, row, each)?,
            (_, false) => run.feed(owner, row, each).and_then(|()| run.flush(each))?,
        }
    }
    Ok(())
}

/// Merges the consecutive rows of one post. A post with a single row is never decoded.
#[derive(Default)]
struct Run {
    first: Packed,
    merged: Option<Version>,
}

impl Run {
    fn feed(
        &mut self,
        owner: i64,
        row: Row,
        each: &mut impl FnMut(usize, Row) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let first =
            self.first.iter().find(|(first_owner, first)| *first_owner == owner && first.link == row.link);
        match (first, &mut self.merged) {
            (Some(_), Some(merged)) => merged.join(row.decode()?),
            (Some((_, first)), empty) => empty.insert(first.decode()?).join(row.decode()?),
            (None, _) => {
                self.flush(each)?;
                self.first.push(owner, row);
            }
        }
        Ok(())
    }

    fn flush(&mut self, each: &mut impl FnMut(usize, Row) -> Result<(), Error>) -> Result<(), Error> {
        let Some((owner, first)) = self.first.iter().next() else { return Ok(()) };
        match self.merged.take() {
            Some(mut merged) => {
                merged.drop_repeated_tags();
                Row::with_version(&merged, |row| each(owner as usize, row))?;
            }
            None => each(owner as usize, first)?,
        }
        self.first.clear();
        Ok(())
    }
}

/// Opens a temporary database. SQLite unlinks its file at once, so not even a crash leaves it behind.
fn scratch_database() -> Result<Connection, Error> {
    let db = Connection::open("")?;
    db.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536; CREATE TABLE records ({COLUMNS}, owner);
         CREATE TABLE stories (owner, link, private, posted_at, points, comments, discussion, read_at); BEGIN;"
    ))?;
    Ok(db)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_meet_in_memory_and_on_disk_alike() {
        let records = [("b", "y", "1"), ("a", "x", "2"), ("b", "x", "3"), ("b", "y", "4"), ("b", "y", "1")];
        for spills in [false, true] {
            let mut batch = Batch::default();
            for (user, link, tag) in records {
                let story = Story::new(tag.parse().ok(), None, Some(&format!("http://talk.example/{tag}")));
                let post = Post { link: link.into(), tags: vec![tag.into()], story, ..Post::default() };
                batch.push("s", user, Version::public(post, None)).unwrap();
                if spills {
                    batch.spill().unwrap();
                }
            }
            let mut posts = Vec::new();
            let collect = |owner, row: Row| {
                posts.push(format!("{owner} {} {}", row.link, row.decode()?.post.tags.join("+")));
                Ok(())
            };
            batch.for_each_post(collect).unwrap();
            assert_eq!(posts, ["0 x 3", "0 y 1+4", "1 x 2"]);
            let mut stories = Vec::new();
            let collect = |new: &mut NewStory| {
                stories.push(format!("{} {} {}", new.owner, new.link, new.story.discussion().unwrap()));
                Ok(())
            };
            batch.for_each_story(collect).unwrap();
            let expected =
                ["0 x http://talk.example/3", "0 y http://talk.example/4", "1 x http://talk.example/2"];
            assert_eq!(stories, expected);
        }
    }
}
