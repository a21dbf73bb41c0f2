//! JSON: an array of bookmarks, one bookmark a line, an API's page of them, or a browser's tree of folders.
//!
//! Values stay unparsed until they are needed, since a tree of `serde_json::Value` can take 70 times the
//! size of its text.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::Deserialize;
use serde_json::value::RawValue;
use tagcube_posts::{RECORD_LIMIT, Site};

use super::{Text, failure};
use crate::columns::{Field, Mapping};
use crate::conventions::{Dialect, Keeper, Refiner};
use crate::draft::{Draft, check_nesting};
use crate::read::{Collector, TAG_LIMIT};
use crate::tags::TagLists;
use crate::{Columns, Problem, Separator};

/// A browser's tree is one record. This is about 60,000 bookmarks in Chrome's roomy layout.
const TREE_LIMIT: usize = 32 << 20;

/// The keys under which browsers and APIs keep a list of bookmarks.
const LISTS: [&str; 6] = ["children", "results", "bookmarks", "items", "posts", "links"];

/// Chrome counts microseconds from 1601.
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;

type Object<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Writer {
    Pinboard,
    Delicious,
    Firefox,
    Chrome,
    Other,
}

/// A table's title in brackets is not JSON.
pub fn is_json(start: &str) -> bool {
    let second = start.chars().skip(1).find(|c| !c.is_whitespace());
    match start.chars().next() {
        Some('[') => matches!(second, None | Some('{' | '[' | ']' | '"')),
        Some('{') => matches!(second, None | Some('"' | '}')),
        _ => false,
    }
}

pub fn read(mut text: Text, start: &str, out: &mut Collector) -> Result<(), Problem> {
    let has_key = |key: &str| {
        start.split(&format!("\"{key}\"")).skip(1).any(|after| after.trim_start().starts_with(':'))
    };
    let is_array = start.starts_with('[');
    let (writer, format) = match () {
        () if has_key("href") && has_key("extended") => (Writer::Pinboard, "pinboard-json"),
        () if has_key("others") && has_key("owner") => (Writer::Delicious, "delicious-json"),
        () if !is_array && has_key("guid") && start.contains("text/x-moz-place") => {
            (Writer::Firefox, "firefox-json")
        }
        () if !is_array && has_key("roots") && has_key("children") => (Writer::Chrome, "chrome-json"),
        () => (Writer::Other, if is_array { "json" } else { "jsonl" }),
    };
    out.reading.format = format;
    let tags = match writer {
        Writer::Pinboard => TagLists::Split(Separator::Space),
        Writer::Firefox => TagLists::Split(Separator::Comma),
        _ => TagLists::AsInTables,
    };

    let is_table = writer == Writer::Other;
    let keeper = if is_table { Keeper::PersonUnlessUsersAreNamed } else { Keeper::Person };
    let columns = &out.options.columns;
    let refiner = Refiner::new(Dialect { tags, keeper, is_table }, out);
    let mut reader =
        Reader { writer, columns, refiner, known: None, folder: Vec::new(), line: 1, objects: 0, links: 0 };

    if is_array {
        reader.array(&mut text)?;
    }
    while peek(&mut text)?.is_some() {
        reader.record(&mut text)?;
    }
    if reader.objects > 0 && reader.links == 0 {
        return Err(Problem::UnknownFormat);
    }
    reader.refiner.flush()
}

struct Reader<'a, 'b> {
    writer: Writer,
    columns: &'b Columns,
    refiner: Refiner<'a, 'b>,
    /// The last object's keys and what they meant. The next one's are nearly always the same.
    known: Option<(Vec<String>, Mapping)>,
    folder: Vec<String>,
    line: u64,
    objects: u64,
    /// Objects with a key for a link.
    links: u64,
}

impl Reader<'_, '_> {
    fn array(&mut self, text: &mut Text) -> Result<(), Problem> {
        peek(text)?;
        text.consume(1);
        while peek(text)? != Some(b']') {
            self.record(text)?;
            match peek(text)? {
                Some(b',') => text.consume(1),
                Some(b']') => {}
                _ => return Err(failure(text, "the JSON is cut off or malformed (expected `,` or `]`)")),
            }
        }
        text.consume(1);
        Ok(())
    }

    fn record(&mut self, text: &mut Text) -> Result<(), Problem> {
        match peek(text)? {
            Some(b'{') => {}
            Some(_) if self.objects == 0 => return Err(Problem::UnknownFormat),
            _ => return Err(failure(text, "the JSON is cut off or malformed (expected `{`)")),
        }
        text.allow(if matches!(self.writer, Writer::Firefox | Writer::Chrome) {
            TREE_LIMIT
        } else {
            RECORD_LIMIT
        });
        self.line = text.line();
        let raw = Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(&mut *text));
        self.object(&raw.map_err(|error| failure(text, malformed(&error)))?, 0)
    }

    fn object(&mut self, raw: &RawValue, depth: usize) -> Result<(), Problem> {
        check_nesting(depth, &self.folder, self.line)?;
        let object: Object = self.parse(raw)?;
        self.objects += 1;
        if let Some(roots) = object.get("roots").filter(|_| self.writer == Writer::Chrome) {
            return self.objects_among(self.parse::<Object>(roots)?.into_values(), depth);
        }
        let list = LISTS.iter().filter_map(|key| object.get(*key)).find(|list| list.get().starts_with('['));
        let has_link = ["url", "link", "href"].iter().any(|key| object.contains_key(*key));
        let Some(list) = list.filter(|_| !has_link) else { return self.bookmark(&object) };

        let name = object.get("title").or(object.get("name")).map(|name| self.scalar(name)).transpose()?;
        let outer = self.folder.len();
        self.folder.extend(name.filter(|name| !name.is_empty()));
        self.objects_among(self.parse::<Vec<&RawValue>>(list)?, depth)?;
        self.folder.truncate(outer);
        Ok(())
    }

    fn objects_among<'r>(
        &mut self,
        values: impl IntoIterator<Item = &'r RawValue>,
        depth: usize,
    ) -> Result<(), Problem> {
        values
            .into_iter()
            .filter(|raw| raw.get().starts_with('{'))
            .try_for_each(|raw| self.object(raw, depth + 1))
    }

    fn bookmark(&mut self, object: &Object) -> Result<(), Problem> {
        let (keys, mapping) = match self.known.take() {
            Some((keys, mapping)) if keys.iter().eq(object.keys()) => (keys, mapping),
            _ => {
                let keys: Vec<String> = object.keys().cloned().collect();
                let mapping = self.columns.assign(&keys)?;
                (keys, mapping)
            }
        };
        let mut draft = Draft::at(self.line);
        draft.record.post.folder.clone_from(&self.folder);
        for &(field, at) in &mapping.fields {
            match keys.get(at).map(|key| object[key]) {
                Some(list) if list.get().starts_with('[') => {
                    let items = self.parse::<Vec<&RawValue>>(list)?.into_iter().take(TAG_LIMIT + 1);
                    draft.set_list(field, items.map(|item| self.scalar(item)).collect::<Result<_, _>>()?);
                }
                Some(value) => draft.set(field, &self.scalar(value)?)?,
                None => {}
            }
        }
        match self.writer {
            Writer::Pinboard => draft.record.site = Some(Site::Pinboard),
            Writer::Chrome => draft.time = unix_time_of_chrome(&draft.time).unwrap_or_default(),
            _ if mapping.has_name("shorturl") => draft.record.site = Some(Site::Shaarli),
            _ => {}
        }
        // As in a table, `"shared": null` is no consent.
        if self.writer == Writer::Other && mapping.has(Field::Shared) {
            draft.private.get_or_insert(true);
        }
        self.links += u64::from(mapping.has(Field::Link));
        self.known = Some((keys, mapping));
        self.refiner.push(draft)
    }

    /// A string, number or flag as text. Of an object, such as a tag with an id, its name.
    fn scalar(&self, raw: &RawValue) -> Result<String, Problem> {
        match raw.get().as_bytes().first() {
            Some(b'"') => self.parse(raw),
            Some(b'{') => {
                let object: Object = self.parse(raw)?;
                let name = ["name", "label", "tag"].iter().find_map(|key| object.get(*key));
                Ok(name.and_then(|name| serde_json::from_str(name.get()).ok()).unwrap_or_default())
            }
            Some(b'n' | b'[') => Ok(String::new()),
            _ => Ok(raw.get().to_owned()),
        }
    }

    fn parse<'r, T: Deserialize<'r>>(&self, raw: &'r RawValue) -> Result<T, Problem> {
        serde_json::from_str(raw.get()).map_err(|error| Problem::at(self.line, malformed(&error)))
    }
}

fn unix_time_of_chrome(micros: &str) -> Option<String> {
    let seconds = micros.parse::<i64>().ok()? / 1_000_000 - SECONDS_BEFORE_1970;
    (seconds > 0).then(|| seconds.to_string())
}

/// The next byte that is not white space, which stays unread.
fn peek(text: &mut Text) -> Result<Option<u8>, Problem> {
    loop {
        match text.fill_buf().map(|bytes| bytes.first().copied()) {
            Ok(Some(byte)) if byte.is_ascii_whitespace() => text.consume(1),
            Ok(byte) => return Ok(byte),
            Err(error) => return Err(failure(text, error)),
        }
    }
}

/// Without serde's position, which counts from the record's start.
fn malformed(error: &serde_json::Error) -> String {
    let message = error.to_string();
    format!(
        "the JSON is cut off or malformed ({:.200})",
        message.split(" at line ").next().unwrap_or_default()
    )
}
