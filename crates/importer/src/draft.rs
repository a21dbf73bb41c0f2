//! A record as it was parsed, before the conventions of its file are known.

use tagcube_posts::{Record, Site, Story, parse_flag};

use crate::columns::Field;
use crate::limits::folder_path;
use crate::link::tidy_link;
use crate::tags::literal_list;

#[derive(Debug, Default)]
pub struct Draft {
    pub line: u64,
    /// The record, still without its time, its privacy and the tags in `tag_list`.
    pub record: Record,
    /// An unsplit list of tags. The separator is inferred from the whole file.
    pub tag_list: Option<String>,
    /// The time as written. The order of day and month is inferred from the whole file.
    pub time: String,
    pub private: Option<bool>,
    /// Whether the privacy flag is neither yes nor no.
    pub has_invalid_flag: bool,
    /// The id of the folder. The file may give the folder's name later.
    pub folder_id: Option<String>,
    pub points: Option<i64>,
    pub has_unreadable_points: bool,
    pub comments: Option<i64>,
    pub discussion: Option<String>,
}

impl Draft {
    pub fn at(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    /// Fills a field from a cell. A blank cell fills nothing.
    pub fn set(&mut self, field: Field, text: &str) {
        let (record, trimmed) = (&mut self.record, text.trim_ascii());
        match field {
            Field::Title => text.clone_into(&mut record.post.title),
            Field::Note if record.post.note.is_empty() => text.clone_into(&mut record.post.note),
            Field::Note => {}
            _ if trimmed.is_empty() => {}
            Field::Link => record.post.link = tidy_link(trimmed),
            Field::User => record.user = Some(trimmed.into()),
            Field::Source => record.source = Some(trimmed.into()),
            Field::Site => record.site = Site::named(trimmed),
            Field::Points => {
                self.points = Story::parse_count(trimmed);
                self.has_unreadable_points = self.points.is_none();
            }
            Field::Comments => match Story::parse_count(trimmed) {
                Some(count) => self.comments = Some(count),
                None => self.set(Field::Note, text),
            },
            Field::Discussion => self.discussion = Some(trimmed.into()),
            Field::Time => trimmed.clone_into(&mut self.time),
            Field::Tag => record.post.tags.push(trimmed.into()),
            Field::Tags => match literal_list(trimmed) {
                Some(tags) => self.set_list(field, tags),
                None => self.tag_list = Some(trimmed.into()),
            },
            Field::Folder => {
                let path = || trimmed.split('/').map(|name| name.trim().to_owned()).collect();
                self.set_list(field, literal_list(trimmed).unwrap_or_else(path));
            }
            Field::Private | Field::Shared => self.set_private(means_private(field, trimmed)),
        }
    }

    /// Records a privacy flag, which is `None` if it was not understood. The post is private if any of its flags is
    /// true or not understood.
    pub fn set_private(&mut self, private: Option<bool>) {
        self.has_invalid_flag |= private.is_none();
        self.private = Some(private != Some(false) || self.private == Some(true));
    }

    /// Adds a paragraph to the note.
    pub fn add_note(&mut self, text: &str) {
        let note = &mut self.record.post.note;
        if !text.is_empty() && text != note {
            note.extend((!note.is_empty()).then_some('\n'));
            note.push_str(text);
        }
    }

    /// Fills a field from a list of values. Only tags and folders can be lists.
    pub fn set_list(&mut self, field: Field, items: Vec<String>) {
        match field {
            Field::Tag | Field::Tags => {
                self.record.post.tags.extend(items.into_iter().filter(|tag| !tag.trim().is_empty()))
            }
            Field::Folder => self.record.post.folder = folder_path(&items),
            _ => {}
        }
    }

    /// The approximate memory use in bytes.
    pub fn weight(&self) -> usize {
        let Record { source, user, post, .. } = &self.record;
        let texts = [&post.link, &post.title, &post.note, &self.time].into_iter().chain(&self.tag_list);
        let texts =
            texts.chain(&self.discussion).chain(source).chain(user).chain(&post.tags).chain(&post.folder);
        size_of::<Self>() + texts.map(|text| text.len() + size_of::<String>()).sum::<usize>()
    }
}

fn means_private(field: Field, text: &str) -> Option<bool> {
    let by_word = || match text.to_ascii_lowercase().as_str() {
        "private" => Some(true),
        "public" | "shared" => Some(false),
        _ => None,
    };
    parse_flag(text).map(|flag| flag == (field == Field::Private)).or_else(by_word)
}
