//! A post as a database row, with its tags and folder as JSON.
//!
//! Rows borrow their text. Allocating seven strings on the reading thread and freeing them on the writing
//! one would cost as much as SQLite's whole insert.

use std::borrow::Cow;

use rusqlite::{Statement, ToSql};
use tagcube_posts::{Post, Site};

use crate::error::Error;
use crate::version::Version;

/// The columns that [`Row::read`] and [`Row::write`] expect, in order.
pub const COLUMNS: &str = "link, title, note, tags, folder, time, private, site, marked";

/// The parameters that [`Row::bind`] sets.
pub const PARAMETERS: &str = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?";

/// The position of the first column after [`COLUMNS`].
pub const NEXT_COLUMN: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Row<'a> {
    pub link: &'a str,
    pub title: &'a str,
    pub note: &'a str,
    pub tags: &'a str,
    pub folder: &'a str,
    pub time: Option<i64>,
    pub private: bool,
    pub site: Option<Site>,
    pub is_marked: bool,
}

impl<'a> Row<'a> {
    pub fn read(row: &'a rusqlite::Row) -> Result<Self, Error> {
        let text = |column| Ok::<_, Error>(row.get_ref(column)?.as_str()?);
        Ok(Self {
            link: text(0)?,
            title: text(1)?,
            note: text(2)?,
            tags: text(3)?,
            folder: text(4)?,
            time: row.get(5)?,
            private: row.get(6)?,
            site: row.get_ref(7)?.as_str_or_null()?.and_then(Site::named),
            is_marked: row.get(8)?,
        })
    }

    /// Sets the parameters of a statement's `nth` row, counted from 0: [`COLUMNS`] and then the owner's id.
    pub fn bind(self, statement: &mut Statement, nth: usize, owner: i64) -> Result<(), Error> {
        let Self { link, title, note, tags, folder, time, private, site, is_marked } = self;
        let before = nth * (NEXT_COLUMN + 1);
        for (at, text) in (before + 1..).zip([link, title, note, tags, folder]) {
            statement.raw_bind_parameter(at, text)?;
        }
        statement.raw_bind_parameter(before + 6, time)?;
        statement.raw_bind_parameter(before + 7, private)?;
        statement.raw_bind_parameter(before + 8, site.map(Site::name))?;
        statement.raw_bind_parameter(before + 9, is_marked)?;
        Ok(statement.raw_bind_parameter(before + 10, owner)?)
    }

    /// Runs a statement of one row, with `more` parameters after those of [`Self::bind`].
    pub fn write(self, statement: &mut Statement, owner: i64, more: &[&dyn ToSql]) -> Result<(), Error> {
        self.bind(statement, 0, owner)?;
        for (at, value) in (NEXT_COLUMN + 2..).zip(more) {
            statement.raw_bind_parameter(at, value)?;
        }
        statement.raw_execute()?;
        Ok(())
    }

    /// Passes a version to `take` as a borrowed row.
    pub fn with_version<T>(version: &Version, take: impl FnOnce(Row) -> T) -> T {
        let Post { link, title, note, tags, folder, time, private, .. } = &version.post;
        let (tags, folder) = (&write_list(tags), &write_list(folder));
        take(Row {
            link,
            title,
            note,
            tags,
            folder,
            time: *time,
            private: *private,
            site: version.site,
            is_marked: version.is_marked,
        })
    }

    pub fn decode(self) -> Result<Version, Error> {
        let mut version = Version::default();
        self.decode_into(&mut version)?;
        Ok(version)
    }

    /// Overwrites a version, reusing its buffers.
    pub fn decode_into(self, Version { post, site, is_marked }: &mut Version) -> Result<(), Error> {
        self.link.clone_into(&mut post.link);
        self.title.clone_into(&mut post.title);
        self.note.clone_into(&mut post.note);
        (post.time, post.private, *site, *is_marked) = (self.time, self.private, self.site, self.is_marked);
        read_list(self.tags, &mut post.tags)?;
        read_list(self.folder, &mut post.folder)
    }
}

fn write_list(list: &[String]) -> Cow<'static, str> {
    // A list of strings always serialises.
    if list.is_empty() { "[]".into() } else { serde_json::to_string(list).unwrap_or_default().into() }
}

/// Parses a JSON list of strings. Indexing reads every list in the store, so a list without escapes is split
/// without the JSON parser.
fn read_list(json: &str, list: &mut Vec<String>) -> Result<(), Error> {
    let inner = json.strip_prefix("[\"").and_then(|json| json.strip_suffix("\"]"));
    match inner.filter(|inner| !inner.contains('\\')) {
        Some(inner) => {
            let mut length = 0;
            // Between quotes, every other piece is a comma.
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

/// Rows with their owners' ids. All their text is in one buffer, to save allocations.
#[derive(Default)]
pub struct Packed {
    text: String,
    slots: Vec<Slot>,
}

struct Slot {
    owner: i64,
    /// Where each of the five texts starts, and where the last one ends.
    cuts: [usize; 6],
    time: Option<i64>,
    private: bool,
    site: Option<Site>,
    is_marked: bool,
}

impl Packed {
    pub fn push(&mut self, owner: i64, row: Row) {
        let cuts = ["", row.link, row.title, row.note, row.tags, row.folder].map(|text| {
            self.text.push_str(text);
            self.text.len()
        });
        let Row { time, private, site, is_marked, .. } = row;
        self.slots.push(Slot { owner, cuts, time, private, site, is_marked });
    }

    pub fn iter(&self) -> impl Iterator<Item = (i64, Row<'_>)> {
        self.slots.iter().map(|&Slot { owner, cuts, time, private, site, is_marked }| {
            let [link, title, note, tags, folder] =
                std::array::from_fn(|at| &self.text[cuts[at]..cuts[at + 1]]);
            (owner, Row { link, title, note, tags, folder, time, private, site, is_marked })
        })
    }

    /// Sorts by owner and link, and keeps equal rows in their order of arrival.
    pub fn sort(&mut self) {
        let text = self.text.as_bytes();
        self.slots.sort_unstable_by_key(|slot| (slot.owner, &text[slot.cuts[0]..slot.cuts[1]], slot.cuts[0]));
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The memory use, in bytes.
    pub fn weight(&self) -> usize {
        self.text.len() + size_of_val(self.slots.as_slice())
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.slots.clear();
    }
}
