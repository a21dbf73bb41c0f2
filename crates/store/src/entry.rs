//! A post as a row, and how two records of one post become one.

use std::collections::HashSet;

use rusqlite::{Row, Statement};
use tagcube_posts::{Post, Site};

use crate::Error;

/// What [`Entry::read`] and [`Entry::write`] expect, in their order.
pub const COLUMNS: &str = "link, title, note, tags, folder, time, private, site";

/// The position of the first column after [`COLUMNS`] in a row.
pub const NEXT_COLUMN: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub post: Post,
    pub site: Option<Site>,
}

impl Entry {
    /// Takes in a later record of the same post. Call [`Self::drop_repeated_tags`] after the last one.
    pub fn merge(&mut self, later: Entry) {
        let Entry { post: later, site } = later;
        // Tidying only when the list would have to grow keeps a post of many rows linear in time.
        if self.post.tags.len() + later.tags.len() > self.post.tags.capacity() {
            self.drop_repeated_tags();
            self.post.tags.reserve(self.post.tags.len() + later.tags.len());
        }
        let post = &mut self.post;
        post.tags.extend(later.tags);
        post.time = post.time.into_iter().chain(later.time).min();
        post.private |= later.private;
        self.site = self.site.or(site);
        // The first text stays, so that importing files again, in any order, changes nothing.
        if post.title.is_empty() {
            post.title = later.title;
        }
        if post.note.is_empty() {
            post.note = later.note;
        }
        if post.folder.is_empty() {
            post.folder = later.folder;
        }
    }

    pub fn drop_repeated_tags(&mut self) {
        const FEW: usize = 16;
        let tags = &mut self.post.tags;
        if tags.len() > FEW || (1..tags.len()).any(|at| tags[..at].contains(&tags[at])) {
            let mut seen = HashSet::new();
            tags.retain(|tag| seen.insert(tag.clone()));
        }
    }

    /// Overwrites this entry with a row's, reusing its buffers.
    pub fn read(&mut self, row: &Row) -> Result<(), Error> {
        let text = |column| Ok::<_, Error>(row.get_ref(column)?.as_str()?);
        text(0)?.clone_into(&mut self.post.link);
        text(1)?.clone_into(&mut self.post.title);
        text(2)?.clone_into(&mut self.post.note);
        read_list(text(3)?, &mut self.post.tags)?;
        read_list(text(4)?, &mut self.post.folder)?;
        self.post.time = row.get(5)?;
        self.post.private = row.get(6)?;
        self.site = row.get_ref(7)?.as_str_or_null()?.and_then(Site::named);
        Ok(())
    }

    /// Runs a statement whose parameters are [`COLUMNS`] and then the owner's number.
    pub fn write(&self, statement: &mut Statement, owner: i64) -> Result<(), Error> {
        let Post { link, title, note, tags, folder, time, private } = &self.post;
        let (tags, folder) = (serde_json::to_string(tags)?, serde_json::to_string(folder)?);
        statement.execute((
            link,
            title,
            note,
            tags,
            folder,
            time,
            private,
            self.site.map(Site::name),
            owner,
        ))?;
        Ok(())
    }
}

/// Indexing reads every list in the store, so those without escapes are cut up in place.
fn read_list(json: &str, list: &mut Vec<String>) -> Result<(), Error> {
    let inner = json.strip_prefix("[\"").and_then(|json| json.strip_suffix("\"]"));
    let mut length = 0;
    match inner.filter(|inner| !inner.contains('\\')) {
        // Between quotes, every other piece is a comma.
        Some(inner) => {
            for item in inner.split('"').step_by(2) {
                match list.get_mut(length) {
                    Some(slot) => item.clone_into(slot),
                    None => list.push(item.to_owned()),
                }
                length += 1;
            }
            list.truncate(length);
        }
        None if json == "[]" => list.clear(),
        None => *list = serde_json::from_str(json)?,
    }
    Ok(())
}
