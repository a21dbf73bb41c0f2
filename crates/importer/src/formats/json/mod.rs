//! JSON: an array of bookmarks, one bookmark a line, an API's page of them, or a backup with folders.

mod values;

use std::collections::HashSet;

use tagcube_posts::{RECORD_LIMIT, TextReader};

use self::values::{for_each, items, members, peek, scalar};
use crate::collector::Collector;
use crate::columns::{Field, Mapping, plain_name};
use crate::conventions::RecordBuilder;
use crate::dialects::{JSON, TABLE};
use crate::draft::Draft;
use crate::error::Problem;
use crate::input::Text;
use crate::limits::check_nesting;
use crate::report::Warning;

/// The keys under which browsers and APIs keep a list of bookmarks.
const LISTS: [&str; 5] = ["children", "results", "bookmarks", "items", "posts"];

/// Keys that hold a list of bookmarks only in the outermost object.
const OUTER_LISTS: [&str; 3] = ["data", "entries", "collections"];

const LINK_KEYS: [&str; 4] = ["url", "link", "href", "uri"];

/// Whether a file starts like JSON. A table whose title is in brackets does not.
pub fn is_json(start: &str) -> bool {
    let rest = start.get(1..).unwrap_or_default().trim_start();
    match start.chars().next() {
        Some('[') => rest.is_empty() || rest.starts_with(['{', '[', ']', '"']) || rest.starts_with("null,"),
        Some('{') => rest.is_empty() || rest.starts_with(['"', '}']),
        _ => false,
    }
}

pub fn read(mut text: Text, start: &str, out: &mut Collector) -> Result<(), Problem> {
    let pieces = || start.split('"');
    let is_key = |(key, after): &(&str, &str)| after.trim_start().starts_with(':') && !key.ends_with('\\');
    let keys: HashSet<String> =
        pieces().zip(pieces().skip(1)).filter(is_key).map(|(key, _)| plain_name(key)).collect();
    let is_array = start.starts_with('[');
    // Safari's history, payment cards and extensions, whose files are named in the user's language.
    if !is_array && (keys.contains("datatype") && keys.contains("browsername") || keys.contains("timeusec")) {
        return Err(Problem::BrowserData);
    }
    out.report.format = if is_array { "json" } else { "jsonl" };
    let dialect = *JSON.iter().find(|dialect| dialect.fits(|name| keys.contains(name))).unwrap_or(&TABLE);
    let mut reader =
        Reader { builder: RecordBuilder::new(dialect, out), known: None, entries: 0, found_links: None };

    let top = Folder::default();
    if is_array {
        for_each(&mut text, |text| reader.read_item(text, &top))?;
    }
    while let Some(first) = peek(&mut text)? {
        if first != b'{' {
            return Err(values::malformed(&text, "expected `{`"));
        }
        reader.read_item(&mut text, &top)?;
    }
    match reader.found_links {
        Some(found_links) => found_links?,
        None if reader.entries > 0 && dialect.signature.is_empty() => return Err(Problem::UnknownFormat),
        None => {}
    }
    reader.builder.flush()
}

struct Reader<'a, 'b> {
    builder: RecordBuilder<'a, 'b>,
    /// The previous object's keys and their mapping. The next object nearly always has the same keys.
    known: Option<(Vec<String>, Mapping)>,
    entries: u64,
    /// `Some(Ok)` once an object has had a link and every key that `--columns` names.
    found_links: Option<Result<(), Problem>>,
}

/// What the bookmarks and folders in a list inherit from the object that contains the list.
#[derive(Default)]
struct Folder {
    id: Option<String>,
    private: Option<bool>,
    depth: usize,
    /// Whether this folder's list was buffered and is now being read from memory, so that nested lists need no
    /// buffering.
    is_buffered: bool,
}

/// The members of an object that have been read, with their values as JSON.
#[derive(Default)]
struct Object {
    keys: Vec<String>,
    values: Vec<String>,
    has_link: bool,
}

impl Object {
    fn get(&self, key: &str) -> Option<&str> {
        self.keys.iter().position(|found| found == key).map(|at| self.values[at].as_str())
    }

    fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(scalar).filter(|text| !text.is_empty())
    }

    fn push(&mut self, key: String, value: String) {
        self.has_link |= LINK_KEYS.iter().any(|link| link.eq_ignore_ascii_case(&key));
        self.keys.push(key);
        self.values.push(value);
    }
}

impl Reader<'_, '_> {
    /// Reads one value that should be a bookmark or a folder.
    fn read_item(&mut self, text: &mut Text, outer: &Folder) -> Result<(), Problem> {
        self.entries += 1;
        text.allow(RECORD_LIMIT);
        if peek(text)? != Some(b'{') {
            return values::value(text, || true).map(drop);
        }
        let (line, number) = (text.line(), self.entries);
        check_nesting(outer.depth, line)?;
        let (mut object, mut folder, mut held) = (Object::default(), None, 0);
        for_each(text, |text| {
            let key = values::key(text)?;
            if !object.has_link && self.holds_entries(&key, peek(text)?, outer) {
                let folder = &*folder.get_or_insert_with(|| self.folder(&object, number, outer));
                return match key.as_str() {
                    "_embedded" => self.read_item(text, folder),
                    "roots" => self.read_roots(text, folder, true),
                    _ => for_each(text, |text| self.read_item(text, folder)),
                };
            }
            let columns = &self.builder.out.options.columns;
            let (value, was_repaired) = values::value(text, || columns.may_want(&key))?;
            self.builder.out.report.warn(Warning::Unescaped, was_repaired);
            held += key.len() + value.len() + 2 * size_of::<String>();
            if held > 2 * RECORD_LIMIT {
                return Err(tagcube_posts::TextError::TooLong { limit: RECORD_LIMIT, line }.into());
            }
            object.push(key, value);
            Ok(())
        })?;
        self.finish(object, folder.is_some(), number, line, outer)
    }

    /// Reads the top folders of Chrome's file. Vivaldi and Opera keep deleted bookmarks in `trash`, and Opera groups
    /// its own top folders in `custom_root`.
    fn read_roots(&mut self, text: &mut Text, outer: &Folder, is_outermost: bool) -> Result<(), Problem> {
        for_each(text, |text| match (values::key(text)?.as_str(), peek(text)?) {
            ("trash", _) => values::value(text, || false).map(drop),
            ("custom_root", Some(b'{')) if is_outermost => self.read_roots(text, outer, false),
            _ => self.read_item(text, outer),
        })
    }

    fn holds_entries(&self, key: &str, first: Option<u8>, outer: &Folder) -> bool {
        let has_folder_ids = self.builder.dialect.has_folder_ids;
        match (key, first) {
            ("roots" | "_embedded", Some(b'{')) => outer.depth == 0,
            // A bookmark may have a `links` key, for the links on its page, before its own address. So in other
            // dialects the list is buffered until the end of the object shows whether it is a folder.
            ("links", Some(b'[')) => has_folder_ids || outer.is_buffered,
            ("lists", Some(b'[')) => has_folder_ids && outer.depth == 0,
            (_, Some(b'[')) => LISTS.contains(&key) || (outer.depth == 0 && OUTER_LISTS.contains(&key)),
            _ => false,
        }
    }

    fn finish(
        &mut self,
        mut object: Object,
        is_folder: bool,
        number: u64,
        line: u64,
        outer: &Folder,
    ) -> Result<(), Problem> {
        // Karakeep keeps the link one level down.
        if let Some(content) = object.get("content").filter(|_| !object.has_link).map(str::to_owned) {
            for (key, value) in
                members(&content).into_iter().filter(|(key, _)| ["url", "title"].contains(&key.as_str()))
            {
                match object.keys.iter().position(|found| *found == key) {
                    Some(at) if object.values[at] == "null" => object.values[at] = value.get().into(),
                    Some(_) => {}
                    None => object.push(key, value.get().into()),
                }
            }
        }
        // Vivaldi and Opera mark the sponsored bookmarks that they come with.
        let is_sponsored = |info| members(info).keys().any(|key| key == "Partner" || key == "partner_id");
        if object.has_link && object.get("meta_info").is_some_and(is_sponsored) {
            self.builder.out.skip();
            return Ok(());
        }
        let links = object.get("links").filter(|links| links.starts_with('['));
        let is_listed_folder = self.builder.dialect.has_folder_ids && object.get("parentId").is_some();
        if object.has_link || !(is_folder || is_listed_folder || links.is_some()) {
            return self.bookmark(object, line, outer);
        }
        // Record the folder again, because Chrome writes a folder's name after its children.
        let folder = Folder { is_buffered: true, ..self.folder(&object, number, outer) };
        let Some(links) = links else { return Ok(()) };
        for_each(&mut TextReader::new(Box::new(links.as_bytes())), |text| self.read_item(text, &folder))
    }

    /// Records a folder's name and parent, from the members of its object that have been read so far.
    fn folder(&mut self, object: &Object, number: u64, outer: &Folder) -> Folder {
        let name = object.text("title").or_else(|| object.text("name")).unwrap_or_default();
        // The folder's own id may come later, so its bookmarks refer to it by its position in the file.
        let id = format!("#{number}");
        let (mut parent, mut private) = (outer.id.clone(), None);
        if self.builder.dialect.has_folder_ids {
            (parent, private) = (object.text("parentId"), object.get("isPublic").map(|flag| flag != "true"));
            self.builder.folders.extend(object.text("id").map(|own| (own, (name.clone(), parent.clone()))));
        }
        // The outermost object of such a backup is the account.
        if !self.builder.dialect.has_folder_ids || outer.depth > 0 {
            self.builder.folders.insert(id.clone(), (name, parent));
        }
        Folder { id: Some(id), private, depth: outer.depth + 1, is_buffered: outer.is_buffered }
    }

    fn bookmark(
        &mut self,
        Object { keys, values, .. }: Object,
        line: u64,
        folder: &Folder,
    ) -> Result<(), Problem> {
        let dialect = self.builder.dialect;
        let mapping = match self.known.take() {
            Some((known, mapping)) if known == keys => mapping,
            _ => self.builder.out.options.columns.assign(&keys, dialect.fields),
        };
        let mut draft = Draft { folder_id: folder.id.clone(), private: folder.private, ..Draft::at(line) };
        for &(field, at) in &mapping.fields {
            let Some(raw) = values.get(at) else { continue };
            match items(raw) {
                Some(items) => draft.set_list(field, items),
                // Pinboard writes `false` for a missing text.
                None if raw == "false" && !matches!(field, Field::Private | Field::Shared) => {}
                None => draft.set(field, &scalar(raw)),
            }
        }
        let text_of = |raw: &String| items(raw).map_or_else(|| scalar(raw), |items| items.join("\n"));
        dialect.complete(&mut draft, &mapping, |at| text_of(&values[at]));
        if !matches!(self.found_links, Some(Ok(()))) && (mapping.has(Field::Link) || mapping.check().is_err())
        {
            self.found_links = Some(mapping.check());
        }
        self.known = Some((keys, mapping));
        self.builder.push(draft)
    }
}
