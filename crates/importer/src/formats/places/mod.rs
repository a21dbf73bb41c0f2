//! Firefox's `places.sqlite`. The file also holds the history, so the only query starts from the table of bookmarks.

mod snapshot;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use tagcube_posts::RECORD_LIMIT;

use self::snapshot::Snapshot;
use crate::collector::Collector;
use crate::columns::Field;
use crate::conventions::RecordBuilder;
use crate::default_bookmarks::is_default_bookmark;
use crate::dialects::{Dialect, EXPORT};
use crate::draft::Draft;
use crate::error::Problem;
use crate::input::{Seekable, Stream};
use crate::limits::{MAX_NAME_LENGTH, MAX_TAGS};

/// The name of this format in reports.
pub const FIREFOX_PLACES: &str = "firefox-places";

pub const SIGNATURE: &[u8] = b"SQLite format 3\0";
pub const OTHER_DATABASE: Problem = Problem::Binary("an SQLite database");

const HEADER_BYTES: usize = 100;

/// The pages of a crafted database can link to each other in ways that take hours to scan.
const TIME_LIMIT: Duration = Duration::from_secs(20);

const QUERY: &str = "SELECT b.rowid, b.type, b.parent, b.fk, b.dateAdded, b.title, b.guid, p.url
    FROM moz_bookmarks AS b NOT INDEXED LEFT JOIN moz_places AS p NOT INDEXED ON p.rowid = b.fk";

/// The values of `moz_bookmarks.type`. The remaining type is a separator.
const BOOKMARK: i64 = 1;
const FOLDER: i64 = 2;

/// Firefox stores a tag as a folder in this one, with an untitled bookmark for each link that has the tag.
const TAGS_GUID: &str = "tags________";

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        Self::Container("SQLite", format!("{:.200}", error.to_string()))
    }
}

/// A bookmark, folder or separator.
struct Item {
    id: i64,
    kind: i64,
    parent: i64,
    /// The id of the link.
    place: i64,
    /// In microseconds since 1970.
    added: i64,
    title: String,
    guid: String,
    link: String,
}

pub fn read(stream: Stream, out: &mut Collector) -> Result<(), Problem> {
    if stream.head.len() < HEADER_BYTES {
        return Err(OTHER_DATABASE);
    }
    let snapshot = match stream.path {
        Some(path) => Snapshot::of_file(path)?,
        None => match stream.seekable()? {
            Seekable::File(file) => Snapshot::new(&file, file.metadata()?.len(), &[])?,
            Seekable::Memory(bytes) => Snapshot::new(&bytes[..], bytes.len() as u64, &[])?,
        },
    };
    let items = read_items(snapshot)?;
    let folders = || items.iter().filter(|item| item.kind == FOLDER);
    let bookmarks = || items.iter().filter(|item| item.kind == BOOKMARK);
    let tag_roots: HashSet<i64> =
        folders().filter(|item| item.guid == TAGS_GUID).map(|item| item.id).collect();
    let tag_names: HashMap<i64, &str> = folders()
        .filter(|item| tag_roots.contains(&item.parent))
        .map(|item| (item.id, &*item.title))
        .collect();
    let mut tags: HashMap<i64, Vec<&str>> = HashMap::new();
    for item in bookmarks() {
        tags.entry(item.place).or_default().extend(tag_names.get(&item.parent));
    }

    let mut builder = RecordBuilder::new(Dialect { format: FIREFOX_PLACES, ..EXPORT }, out);
    builder.folders = folders()
        .map(|item| (item.id.to_string(), (item.title.clone(), Some(item.parent.to_string()))))
        .collect();
    for (number, item) in (1..).zip(bookmarks().filter(|item| !tag_names.contains_key(&item.parent))) {
        if is_default_bookmark(&item.link) {
            builder.out.skip();
            continue;
        }
        let mut draft = Draft { folder_id: Some(item.parent.to_string()), ..Draft::at(number) };
        draft.set(Field::Link, &item.link);
        draft.set(Field::Title, &item.title);
        if let seconds @ 1.. = item.added / 1_000_000 {
            draft.set(Field::Time, &seconds.to_string());
        }
        // Several bookmarks of one link become one post, so the first can carry all the tags.
        let names = tags.remove(&item.place).unwrap_or_default();
        let names = names.into_iter().filter(|name| name.len() <= MAX_NAME_LENGTH).take(MAX_TAGS + 1);
        draft.set_list(Field::Tags, names.map(str::to_owned).collect());
        builder.push(draft)?;
    }
    builder.flush()
}

fn read_items(Snapshot { mut db, bytes }: Snapshot) -> Result<Vec<Item>, Problem> {
    let deadline = Instant::now() + TIME_LIMIT;
    db.progress_handler(100, Some(move || Instant::now() > deadline))?;
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, RECORD_LIMIT as i32)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    db.execute_batch(
        "PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON; PRAGMA automatic_index = OFF",
    )?;
    if !is_plain_table(&db, "moz_bookmarks")? || !is_plain_table(&db, "moz_places")? {
        return Err(OTHER_DATABASE);
    }
    // A link is repeated for each of its tags. A crafted file could repeat a very long one for millions of rows.
    let mut budget = (16 << 20) + 4 * bytes;
    let (mut statement, mut items) = (db.prepare(QUERY)?, Vec::new());
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let item = Item::of(row);
        let weight = size_of::<Item>() + item.title.len() + item.guid.len() + item.link.len();
        budget = budget.checked_sub(weight).ok_or_else(|| {
            Problem::Container("SQLite", "its bookmarks add up to several times the size of the file".into())
        })?;
        items.push(item);
    }
    Ok(items)
}

/// Views, virtual tables and generated columns would run expressions that the file chooses.
fn is_plain_table(db: &Connection, name: &str) -> Result<bool, Problem> {
    let is_stored = "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = ? AND rootpage > 0";
    let hidden_columns = "SELECT count(*) FROM pragma_table_xinfo(?) WHERE hidden";
    let count = |sql| db.query_row(sql, [name], |row| row.get::<_, i64>(0));
    Ok(count(is_stored)? > 0 && count(hidden_columns)? == 0)
}

impl Item {
    fn of(row: &Row) -> Self {
        let number = |column: usize| row.get(column).unwrap_or_default();
        let text = |column: usize| match row.get_ref(column) {
            Ok(ValueRef::Text(bytes)) => String::from_utf8_lossy(bytes).into_owned(),
            _ => String::new(),
        };
        Self {
            id: number(0),
            kind: number(1),
            parent: number(2),
            place: number(3),
            added: number(4),
            title: text(5),
            guid: text(6),
            link: text(7),
        }
    }
}
