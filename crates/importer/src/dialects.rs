//! How to read each program's columns or keys. To support another bookmark manager's CSV or JSON export, add an entry
//! here.

use tagcube_posts::{DateOrder, Site};

use crate::columns::{Field, Mapping, SUGGESTIONS_HEADER};
use crate::draft::Draft;
use crate::tags::{Separator, TagLists};

/// Whether a file's posts are public, apart from those that it marks as private.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// A research data set, which is public.
    DataSet,
    /// Someone's own export, which is private whatever its flags say, even if it holds several accounts.
    Personal,
    /// A public collection if it names two or more users, and otherwise someone's own export.
    ByUsers,
    /// The output of `suggest-tags --untagged`. Its privacy flags are copies of the store's, so importing it must not
    /// change any post's privacy.
    Suggestions,
}

/// Applies a dialect's special rules to a draft. The second argument returns the value of a column, given its
/// [`plain_name`](crate::columns::plain_name).
type Adjust = fn(&mut Draft, &dyn Fn(&str) -> String);

#[derive(Clone, Copy)]
pub struct Dialect {
    /// The format's name in reports. If it is empty, the name of the syntax is used, such as `table` or `json`.
    pub format: &'static str,
    /// The column names or keys that identify this dialect. A file must have all of them, and `a|b` means either name.
    pub signature: &'static [&'static str],
    /// Fields whose column has an unusual name. An empty name means that the field is not read.
    pub fields: &'static [(Field, &'static str)],
    /// Further columns to append to the note.
    pub more_notes: &'static [&'static str],
    pub tags: TagLists,
    pub date_order: Option<DateOrder>,
    pub site: Option<Site>,
    pub kind: FileKind,
    /// Whether the rules for tables apply: links may be plain ids, and a time column with no readable time is an error.
    pub is_table: bool,
    /// Whether folders are objects with an `id` and a `parentId`.
    pub has_folder_ids: bool,
    pub adjust: Adjust,
}

/// The name in reports of the format of Chrome's `Bookmarks` file.
pub const CHROME_JSON: &str = "chrome-json";

pub const COMMAS: TagLists = TagLists::Split(Separator::Comma);

/// Any table, or any JSON with a table's column names as keys.
pub const TABLE: Dialect = Dialect {
    format: "",
    signature: &[],
    fields: &[],
    more_notes: &[],
    tags: TagLists::AsInTables,
    date_order: None,
    site: None,
    kind: FileKind::ByUsers,
    is_table: true,
    has_folder_ids: false,
    adjust: |_, _| {},
};

pub const EXPORT: Dialect = Dialect { tags: COMMAS, is_table: false, kind: FileKind::Personal, ..TABLE };
pub const DATA_SET: Dialect = Dialect { tags: COMMAS, kind: FileKind::DataSet, ..TABLE };
const CSV_EXPORT: Dialect = Dialect { is_table: true, ..EXPORT };

const SUGGESTIONS: Dialect = Dialect {
    signature: &SUGGESTIONS_HEADER,
    fields: &[(Field::User, "user")],
    // Drop the title. It is the owner's own, and may come from a private version of a public post.
    adjust: |draft, _| draft.record.post.title.clear(),
    kind: FileKind::Suggestions,
    ..TABLE
};

/// The dialects of CSV. The first match is used.
pub const CSV: &[Dialect] = &[
    SUGGESTIONS,
    Dialect { format: "hetrec", signature: &["tagid", "artistid|bookmarkid|movieid"], ..DATA_SET },
    Dialect { format: "movielens", signature: &["movieid"], tags: TagLists::AsInTables, ..DATA_SET },
    Dialect { format: "linkace-csv", ..LINKACE },
    Dialect {
        format: "pocket-csv",
        signature: &["timeadded"],
        tags: TagLists::Split(Separator::Pipe),
        ..CSV_EXPORT
    },
    Dialect {
        format: "raindrop-csv",
        signature: &["folder|highlights", "created|excerpt|cover"],
        more_notes: &["highlights"],
        ..CSV_EXPORT
    },
    Dialect {
        format: "wallabag-csv",
        signature: &["mimetype", "creationdate"],
        date_order: Some(DateOrder::DayFirst),
        ..CSV_EXPORT
    },
    Dialect {
        format: "readeck-csv",
        signature: &["ismarked", "isarchived"],
        // Go writes a list that is empty as `null`.
        adjust: |draft, _| drop(draft.tag_list.take_if(|list| list == "null")),
        ..CSV_EXPORT
    },
    Dialect {
        format: "matter-csv",
        signature: &["lastinteractiondate"],
        fields: &[(Field::Time, "lastinteractiondate")],
        tags: TagLists::Split(Separator::Semicolon),
        ..CSV_EXPORT
    },
    // Instapaper, Diigo and Readwise Reader.
    Dialect {
        format: "reading-list-csv",
        signature: &["selection|annotations|documenttags"],
        tags: TagLists::AsInTables,
        adjust: |draft, cell| {
            // Diigo writes this for a post without tags.
            draft.tag_list.take_if(|list| list == "no_tag");
            // Readwise Reader also exports the items of its feeds, which the user never saved.
            if cell("location").eq_ignore_ascii_case("feed") {
                draft.record.post.link.clear();
            }
        },
        ..CSV_EXPORT
    },
];

/// The dialects of JSON. The first match is used. The identifying keys may be at any depth near the start of the file.
pub const JSON: &[Dialect] = &[
    SUGGESTIONS,
    Dialect {
        format: "pinboard-json",
        signature: &["href", "extended"],
        tags: TagLists::Split(Separator::Space),
        site: Some(Site::Pinboard),
        kind: FileKind::ByUsers,
        ..EXPORT
    },
    Dialect {
        format: "delicious-json",
        signature: &["others", "owner"],
        tags: TagLists::AsInTables,
        ..EXPORT
    },
    Dialect {
        format: CHROME_JSON,
        signature: &["roots", "children"],
        adjust: |draft, _| draft.time = unix_time_of_chrome(&draft.time).unwrap_or_default(),
        ..EXPORT
    },
    Dialect { format: "firefox-json", signature: &["guid", "children"], ..EXPORT },
    Dialect {
        format: "linkwarden-json",
        signature: &["collections", "ispublic|pinnedlinks"],
        has_folder_ids: true,
        // For a link imported from another manager, this is the date when it was first saved.
        adjust: |draft, cell| draft.set(Field::Time, &cell("importdate")),
        ..EXPORT
    },
    Dialect {
        format: "karakeep-json",
        signature: &["bookmarks", "content", "archived|lists|note"],
        has_folder_ids: true,
        adjust: |draft, cell| draft.folder_id = cell("lists").lines().next().map(str::to_owned),
        kind: FileKind::ByUsers,
        ..EXPORT
    },
    Dialect {
        format: "wallabag-json",
        signature: &["isarchived", "isstarred"],
        // `is_public` means that an unlisted link to the copy exists, and `user_name` is a login such as `wallabag`.
        fields: &[(Field::User, "userid"), (Field::Shared, "")],
        more_notes: &["annotations"],
        ..EXPORT
    },
    Dialect { format: "readeck-json", signature: &["uid", "initialurl"], ..EXPORT },
    Dialect { format: "goodlinks-json", signature: &["addedat", "starred"], ..EXPORT },
    Dialect { format: "linkace-json", ..LINKACE },
    // The APIs of linkding and Shaarli.
    Dialect {
        signature: &["tagnames", "notes"],
        fields: &[(Field::Note, "description")],
        more_notes: &["notes"],
        ..TABLE
    },
    Dialect { signature: &["shorturl"], site: Some(Site::Shaarli), ..TABLE },
];

const LINKACE: Dialect = Dialect {
    signature: &["checkdisabled"],
    // `visibility` is 1 for public, 2 for the instance's members and 3 for private. LinkAce 1 has `is_private`.
    fields: &[(Field::User, "userid"), (Field::Shared, "")],
    adjust: |draft, cell| {
        let visibility = cell("visibility");
        if !visibility.is_empty() {
            draft.set_private(visibility.parse().ok().map(|level: f64| level != 1.0));
        }
        draft.set_list(Field::Folder, cell("lists").split([',', '\n']).take(1).map(str::to_owned).collect());
        if !cell("deletedat").is_empty() {
            draft.record.post.link.clear();
        }
    },
    ..EXPORT
};

impl Dialect {
    pub fn fits(&self, has_name: impl Fn(&str) -> bool) -> bool {
        self.signature.iter().all(|names| names.split('|').any(&has_name))
    }

    /// Completes a draft that `mapping` has filled. `cell` gives the text at a position.
    pub fn complete(&self, draft: &mut Draft, mapping: &Mapping, cell: impl Fn(usize) -> String) {
        let cell = |name: &str| mapping.position(name).map(&cell).unwrap_or_default();
        self.more_notes.iter().for_each(|name| draft.add_note(cell(name).trim()));
        draft.record.site = self.site.or(draft.record.site);
        // A blank in a column such as `shared` means private.
        if mapping.has(Field::Shared) {
            draft.private.get_or_insert(true);
        }
        (self.adjust)(draft, &cell);
    }
}

/// Chrome counts microseconds from 1601.
fn unix_time_of_chrome(micros: &str) -> Option<String> {
    const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
    let seconds = micros.parse::<i64>().ok()? / 1_000_000 - SECONDS_BEFORE_1970;
    (seconds > 0).then(|| seconds.to_string())
}
