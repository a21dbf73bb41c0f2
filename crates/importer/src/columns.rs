//! What the columns of a table, or the keys of a JSON object, mean.

use std::str::FromStr;

use crate::error::Problem;

/// A part of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Link,
    User,
    Source,
    Title,
    Note,
    /// One tag.
    Tag,
    /// A list of tags.
    Tags,
    Folder,
    Time,
    Private,
    /// The opposite of `Private`.
    Shared,
    Site,
    Points,
    /// The number of comments. A table without points has none: there, a column `comments` is a note.
    Comments,
    Discussion,
}

/// The column names of each field, in the form of [`plain_name`]. The first is tagcube's own, and earlier names take
/// precedence.
#[rustfmt::skip]
const NAMES: [(Field, &[&str]); 15] = [
    (Field::Link, &[
        "link", "url", "href", "uri", "item", "links", "urls", "linkurl", "bookmarkurl", "itemid", "linkid",
        "urlid", "resource", "resourceid", "bookmarkid", "artistid", "movieid",
    ]),
    (Field::User, &["user", "username", "userid", "owner"]),
    (Field::Source, &["source"]),
    (Field::Title, &["title", "name"]),
    (Field::Note, &["note", "notes", "extended", "comment", "comments", "description", "excerpt", "selection", "summary"]),
    (Field::Tag, &["tag", "tagname", "tagid"]),
    (Field::Tags, &["tags", "tagnames", "taglist", "documenttags", "labels", "keywords", "manualtags"]),
    (Field::Folder, &["folder"]),
    (Field::Time, &[
        "time", "timestamp", "timeadded", "dateadded", "adddate", "created", "createdat", "datetime", "date",
        "added", "addedat", "creationdate", "saved", "savedat", "saveddate",
    ]),
    (Field::Private, &["private", "isprivate", "privacy"]),
    (Field::Shared, &["shared", "isshared", "public", "ispublic", "visibility"]),
    (Field::Site, &["site"]),
    (Field::Points, &["points"]),
    (Field::Comments, &["comments", "numcomments"]),
    (Field::Discussion, &["discussion"]),
];

/// The header of tagcube's CSV export. Only with exactly this header does the importer remove the `'` before cells that
/// look like formulas.
pub const CSV_HEADER: [&str; 10] =
    ["source", "user", "link", "title", "note", "tags", "time", "private", "folder", "site"];

/// The columns that follow [`CSV_HEADER`] in an export that has stories.
pub const STORY_HEADER: [&str; 3] = ["points", "comments", "discussion"];

/// The header of `suggest-tags --untagged`, whose CSV the user can correct and import.
pub const SUGGESTIONS_HEADER: [&str; 8] =
    ["user", "link", "rank", "tag", "score", "title", "source", "private"];

/// Normalises a column name, so that `Time Added`, `time_added` and `timeAdded` are equal. A remark in brackets, as in
/// `Time (UTC)`, is dropped, but `Tag(s)` becomes `tags`.
pub fn plain_name(header: &str) -> String {
    if header.trim().eq_ignore_ascii_case("tag(s)") {
        return "tags".into();
    }
    let name = header.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Column {
    Named(String),
    /// A position, counted from 0.
    At(usize),
    Ignored,
}

/// The user's mapping of fields to columns, from `--columns`.
///
/// It is written `user=uid,link=2,time=` (a name, a position from 1, or nothing to ignore the field), or
/// as the fields in their order: `user,link,-,tag`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns(Vec<(Field, Column)>);

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut columns = Vec::new();
        for (at, part) in text.split(',').map(str::trim).enumerate() {
            let (field, column) = match part.split_once('=').map(|(field, column)| (field, column.trim())) {
                None if matches!(part, "" | "-" | "_") => continue,
                None => (part, Column::At(at)),
                Some((field, "")) => (field, Column::Ignored),
                Some((field, column)) => match column.parse::<usize>() {
                    Ok(0) => return Err("positions count from 1".into()),
                    Ok(position) => (field, Column::At(position - 1)),
                    Err(_) => (field, Column::Named(column.into())),
                },
            };
            let name = plain_name(field);
            let Some((field, _)) = NAMES.iter().rfind(|(_, names)| names.contains(&name.as_str())) else {
                let known = NAMES.map(|(_, names)| names[0]).join(", ");
                return Err(format!(
                    "`{field}` is not a field; write FIELD=COLUMN, with a field among {known}"
                ));
            };
            columns.push((*field, column));
        }
        Ok(Self(columns))
    }
}

impl Columns {
    /// How many columns a row needs, if all columns are given by position. Such a table needs no header.
    pub(crate) fn width_by_position(&self) -> Option<usize> {
        let has_link = self.0.iter().any(|(field, _)| *field == Field::Link);
        let ends = self.0.iter().map(|(_, column)| match column {
            Column::At(at) => Some(at + 1),
            Column::Ignored => Some(0),
            Column::Named(_) => None,
        });
        ends.collect::<Option<Vec<_>>>()?.into_iter().max().filter(|_| has_link)
    }

    /// Whether a column of this name can hold a field.
    pub(crate) fn may_want(&self, header: &str) -> bool {
        let name = plain_name(header);
        NAMES.iter().any(|(_, names)| names.contains(&name.as_str()))
            || self
                .0
                .iter()
                .any(|(_, column)| matches!(column, Column::Named(named) if plain_name(named) == name))
    }

    /// Assigns fields to these columns. `unusual` has the names that the exporting program uses in place of the usual
    /// ones.
    pub(crate) fn assign(&self, headers: &[impl AsRef<str>], unusual: &[(Field, &str)]) -> Mapping {
        let names: Vec<String> = headers.iter().map(|header| plain_name(header.as_ref())).collect();
        let has_points = match self.0.iter().find(|(field, _)| *field == Field::Points) {
            Some((_, column)) => *column != Column::Ignored,
            None => names.iter().any(|name| name == "points"),
        };
        if !has_points && self.mentions(Field::Comments) {
            let as_note =
                |(field, column)| (if field == Field::Comments { Field::Note } else { field }, column);
            return Self(self.0.iter().cloned().map(as_note).collect()).assign(headers, unusual);
        }
        let mut mapping = Mapping { fields: Vec::new(), names, missing: None };
        for (field, column) in &self.0 {
            let at = match column {
                Column::Ignored => continue,
                Column::At(at) => *at,
                Column::Named(name) => (headers.iter().position(|header| header.as_ref().trim() == name))
                    .or_else(|| mapping.position(&plain_name(name)))
                    .unwrap_or_else(|| {
                        mapping.missing.get_or_insert_with(|| name.clone());
                        usize::MAX
                    }),
            };
            mapping.fields.push((*field, at));
        }
        // del.icio.us and Pinboard call the title `description`.
        if mapping.has_name("extended") && !mapping.has_name("title") && !self.mentions(Field::Title) {
            mapping.claim(Field::Title, |name| name == "description");
        }
        for (field, names) in NAMES.iter().filter(|(field, _)| !self.mentions(*field)) {
            let own =
                unusual.iter().find(|(found, _)| found == field).map(|(_, name)| std::slice::from_ref(name));
            for known in own.unwrap_or(names).iter().filter(|name| !name.is_empty()) {
                let field = match (*field, *known) {
                    (Field::Note, "comments") if has_points && !self.mentions(Field::Comments) => {
                        Field::Comments
                    }
                    (Field::Comments, _) if !has_points => continue,
                    (field, _) => field,
                };
                if field == Field::Note || !mapping.has(field) {
                    mapping.claim(field, |name| name == *known);
                }
            }
        }
        // In research data `uid` is the user. In a table with an address column, it is the bookmark's own id.
        if !mapping.has(Field::User)
            && !self.mentions(Field::User)
            && !["url", "link", "href"].iter().any(|name| mapping.has_name(name))
        {
            mapping.claim(Field::User, |name| name == "uid");
        }
        if !self.mentions(Field::Tag) {
            mapping.claim(Field::Tag, |name| name.trim_end_matches(|c: char| c.is_ascii_digit()) == "tag");
        }
        // Without users, a `source` column more likely says where a link was found.
        if !mapping.has(Field::User) && !self.mentions(Field::Source) {
            mapping.fields.retain(|(field, _)| *field != Field::Source);
        }
        mapping
    }

    fn mentions(&self, field: Field) -> bool {
        self.0.iter().any(|(mentioned, _)| *mentioned == field)
    }
}

/// Which field each column of one file holds.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// Each field with its column, counted from 0. If a field has several columns, the preferred one comes first.
    pub fields: Vec<(Field, usize)>,
    names: Vec<String>,
    /// A column that the user named but the file lacks. Its field is mapped to a position beyond the end of every row.
    missing: Option<String>,
}

impl Mapping {
    pub fn check(&self) -> Result<(), Problem> {
        self.missing.clone().map_or(Ok(()), |name| Err(Problem::NoSuchColumn(name)))
    }

    pub fn has(&self, field: Field) -> bool {
        self.column_of(field).is_some()
    }

    pub fn column_of(&self, field: Field) -> Option<usize> {
        self.fields.iter().find(|(found, _)| *found == field).map(|(_, at)| *at)
    }

    pub fn has_name(&self, plain_name: &str) -> bool {
        self.position(plain_name).is_some()
    }

    pub fn position(&self, plain_name: &str) -> Option<usize> {
        self.names.iter().position(|name| name == plain_name)
    }

    /// Assigns the first unassigned column with a matching name to the field. For `Field::Tag`, it assigns all such
    /// columns.
    fn claim(&mut self, field: Field, fits: impl Fn(&str) -> bool) {
        let is_free = |at: &usize| self.fields.iter().all(|(_, taken)| taken != at);
        let most = if field == Field::Tag { 1000 } else { 1 };
        let found = (0..self.names.len()).filter(|at| fits(&self.names[*at])).filter(is_free).take(most);
        let found: Vec<_> = found.map(|at| (field, at)).collect();
        self.fields.extend(found);
    }
}
