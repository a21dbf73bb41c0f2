//! One file's posts, gathered before any of them touches the store.
//!
//! A file that turns out to be broken has then changed nothing, the records of a post meet however far
//! apart they were, and the store is written in its own order, which is several times faster.

use std::collections::HashMap;

use rusqlite::Connection;
use tagcube_posts::{Post, Site};

use crate::Error;
use crate::entry::{COLUMNS, Entry, NEXT_COLUMN};

/// Past this many bytes, entries move to a temporary database, where SQLite sorts them on disk.
const MEMORY: usize = 96 << 20;

/// What the allocator adds to a string, roughly.
const STRING_OVERHEAD: usize = 48;

/// Records on their way into a store, in any order and of any number of users.
#[derive(Default)]
pub struct Batch {
    /// Source and name, in order of appearance. Entries refer to them by position.
    owners: Vec<(String, String)>,
    positions: HashMap<(String, String), usize>,
    /// Most records have the owner of the one before.
    last_owner: usize,
    entries: Vec<(usize, Entry)>,
    weight: usize,
    spilled: Option<Connection>,
}

impl Batch {
    /// Adds a record. This fails only if a large batch finds no room on disk.
    pub fn push(&mut self, source: &str, user: &str, site: Option<Site>, post: Post) -> Result<(), Error> {
        let owner = self.add_owner(source, user);
        let texts = [&post.link, &post.title, &post.note].into_iter().chain(&post.tags).chain(&post.folder);
        self.weight += size_of::<Entry>() + texts.map(|text| text.len() + STRING_OVERHEAD).sum::<usize>();
        let entry = Entry { post, site };
        match self.entries.last_mut() {
            Some((last_owner, last)) if *last_owner == owner && last.post.link == entry.post.link => {
                last.merge(entry);
            }
            _ => self.entries.push((owner, entry)),
        }
        if self.weight > MEMORY { self.spill() } else { Ok(()) }
    }

    /// Makes the batch speak for a user even if it has none of their posts, as an empty profile does.
    /// Returns their position in [`Self::owners`].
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

    /// The source and name of everyone it speaks for.
    pub fn owners(&self) -> &[(String, String)] {
        &self.owners
    }

    /// Puts the records in the store's order. Calling it on the reading thread spares the writing one.
    pub fn sort(&mut self) {
        self.entries.sort_by(|a, b| (a.0, &a.1.post.link).cmp(&(b.0, &b.1.post.link)));
        self.entries.dedup_by(|later, first| {
            let is_same_post = later.0 == first.0 && later.1.post.link == first.1.post.link;
            if is_same_post {
                first.1.merge(std::mem::take(&mut later.1));
            }
            is_same_post
        });
        self.entries.iter_mut().for_each(|(_, entry)| entry.drop_repeated_tags());
    }

    /// Gives each post once, merged, ordered by its owner's position and then by link.
    pub(crate) fn for_each_post(
        &mut self,
        mut each: impl FnMut(usize, &Entry) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.spilled.is_some() {
            self.spill()?;
        }
        let Some(db) = &self.spilled else {
            self.sort();
            return self.entries.iter().try_for_each(|(owner, entry)| each(*owner, entry));
        };
        let mut select =
            db.prepare(&format!("SELECT {COLUMNS}, owner FROM entries ORDER BY owner, link, rowid"))?;
        let mut rows = select.query([])?;
        let mut finish = |(owner, mut entry): (usize, Entry)| {
            entry.drop_repeated_tags();
            each(owner, &entry)
        };
        let mut open: Option<(usize, Entry)> = None;
        while let Some(row) = rows.next()? {
            let (owner, mut entry) = (row.get::<_, u32>(NEXT_COLUMN)? as usize, Entry::default());
            entry.read(row)?;
            match &mut open {
                Some((first_owner, first)) if *first_owner == owner && first.post.link == entry.post.link => {
                    first.merge(entry);
                }
                _ => open.replace((owner, entry)).map_or(Ok(()), &mut finish)?,
            }
        }
        open.map_or(Ok(()), finish)
    }

    fn spill(&mut self) -> Result<(), Error> {
        self.sort();
        let db = match &mut self.spilled {
            Some(db) => db,
            empty => empty.insert(scratch_database()?),
        };
        let mut insert = db.prepare("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        self.weight = 0;
        self.entries.drain(..).try_for_each(|(owner, entry)| entry.write(&mut insert, owner as i64))
    }
}

/// SQLite unlinks a nameless database as it opens it, so not even a crash leaves it behind.
fn scratch_database() -> Result<Connection, Error> {
    let db = Connection::open("")?;
    db.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536; CREATE TABLE entries ({COLUMNS}, owner); BEGIN;"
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
                let post = Post { link: link.into(), tags: vec![tag.into()], ..Post::default() };
                batch.push("s", user, None, post).unwrap();
                if spills {
                    batch.spill().unwrap();
                }
            }
            let mut posts = Vec::new();
            let collect = |owner, entry: &Entry| {
                posts.push(format!("{owner} {} {}", entry.post.link, entry.post.tags.join("+")));
                Ok(())
            };
            batch.for_each_post(collect).unwrap();
            assert_eq!(posts, ["0 x 3", "0 y 1+4", "1 x 2"]);
        }
    }
}
