//! Published data sets. The main file of each has ids, and its companion files give their names.

use std::collections::HashMap;

use tagcube_posts::{declared_encoding, encoding_named};

use crate::collector::IdNames;
use crate::columns::plain_name;
use crate::delimited::quotes::Syntax;
use crate::delimited::rows::Rows;
use crate::error::{Error, Problem};
use crate::input::{Input, Text};
use crate::options::ReadOptions;

/// The name of a companion file, and its encoding if that is not UTF-8.
type Companion = (&'static str, Option<&'static str>);

const LATIN_1: Option<&str> = Some("latin1");

pub struct DataSet {
    /// Alternative files with the same tag assignments, in order of preference.
    main_files: &'static [&'static str],
    items: Companion,
    tags: Option<Companion>,
    /// The name prefixes of the data set's other files, such as ratings and friendships, which are not imported.
    others: &'static [&'static str],
}

static DATA_SETS: [DataSet; 5] = [
    DataSet {
        main_files: &["user_taggedartists-timestamps.dat", "user_taggedartists.dat"],
        items: ("artists.dat", None),
        tags: Some(("tags.dat", LATIN_1)),
        others: &["user_", "readme"],
    },
    DataSet {
        main_files: &["user_taggedbookmarks-timestamps.dat", "user_taggedbookmarks.dat"],
        items: ("bookmarks.dat", LATIN_1),
        tags: Some(("tags.dat", LATIN_1)),
        others: &["user_", "bookmark_", "readme"],
    },
    DataSet {
        main_files: &["user_taggedmovies-timestamps.dat", "user_taggedmovies.dat"],
        items: ("movies.dat", LATIN_1),
        tags: Some(("tags.dat", LATIN_1)),
        others: &["user_", "movie_", "readme"],
    },
    DataSet {
        main_files: &["tags.csv"],
        items: ("movies.csv", None),
        tags: None,
        others: &["ratings.csv", "links.csv", "genome-", "checksums", "readme"],
    },
    // CiteULike-a. Its tags belong to articles, not to anyone's post.
    DataSet {
        main_files: &["users.dat"],
        items: ("raw-data.csv", LATIN_1),
        tags: None,
        others: &[
            "citations.dat",
            "item-tag.dat",
            "tag-item.dat",
            "tags.dat",
            "mult.dat",
            "vocabulary.dat",
            "readme",
        ],
    },
];

impl DataSet {
    pub fn with_main_file(name: &str) -> Option<&'static Self> {
        DATA_SETS.iter().find(|set| set.main_files.contains(&name))
    }

    /// Recognises a data set by the names of the files in a folder, and returns it with its preferred main file.
    pub fn among(names: &[String]) -> Option<(&'static Self, &'static str)> {
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        DATA_SETS.iter().find_map(|set| {
            let main = set.main_files.iter().find(|main| has(main))?;
            // Anyone's table may be called tags.csv.
            (set.tags.is_some() || has(set.items.0)).then_some((set, *main))
        })
    }

    pub fn companions(&self) -> impl Iterator<Item = &'static str> {
        [Some(self.items), self.tags].into_iter().flatten().map(|(name, _)| name)
    }

    pub fn owns(&self, name: &str) -> bool {
        self.main_files.contains(&name)
            || self.companions().any(|companion| companion == name)
            || self.others.iter().any(|start| name.starts_with(start))
    }

    /// Reads the names of the ids from the companion files among `files`.
    pub fn names(&self, files: &[Input], options: &ReadOptions) -> Result<IdNames, Error> {
        let load = |companion: Option<Companion>| {
            let file = companion.and_then(|(name, _)| files.iter().find(|file| file.file_name() == name));
            let Some((file, (_, encoding))) = file.zip(companion) else { return Ok(HashMap::new()) };
            let loaded = file.open(|stream| {
                // A data set's files differ in encoding, so `--encoding` applies only to files that have no known
                // encoding.
                let declared = declared_encoding(&stream.head);
                let usual = encoding.and_then(encoding_named).map(|usual| declared.unwrap_or(usual));
                Ok(stream.read_text(usual.or(options.encoding).or(declared), read_names)?.0)
            });
            loaded.map_err(|problem| Error { file: file.name.clone(), problem })
        };
        Ok(IdNames { items: load(Some(self.items))?, tags: load(self.tags)? })
    }
}

fn read_names(text: Text, start: &str) -> Result<HashMap<String, (String, String)>, Problem> {
    let delimiter = start.bytes().find(|byte| b"\t;,".contains(byte)).unwrap_or(b',');
    let syntax = Syntax { has_quotes: delimiter != b'\t', ..Syntax::new(delimiter) };
    let mut rows = Rows::new(text, syntax);
    rows.advance()?;
    let column = |names: &[&str]| {
        names.iter().find_map(|name| rows.row.iter().position(|header| plain_name(header) == *name))
    };
    // CiteULike counts its articles from 1 here, and from 0 in its other files.
    let counts_from_one = column(&["docid"]).is_some();
    let (name, address) = (column(&["rawtitle", "name", "title", "value", "tagvalue"]), column(&["url"]));
    if name.is_none() {
        return Err(Problem::at(rows.line, "the header has no column `name`, `title` or `value`"));
    }
    let mut names = HashMap::new();
    while rows.advance()? {
        let cell =
            |at: Option<usize>| at.and_then(|at| rows.row.get(at)).unwrap_or_default().trim().to_owned();
        let id = cell(Some(0));
        let from_zero =
            id.parse::<i64>().ok().filter(|_| counts_from_one).map(|id| id.saturating_sub(1).to_string());
        names.insert(from_zero.unwrap_or(id), (cell(name), cell(address)));
    }
    Ok(names)
}
