//! A record as a reader finds it, before the file's conventions are known.

use tagcube_posts::{Record, Site, parse_flag};

use crate::Problem;
use crate::columns::Field;
use crate::error::excerpt;
use crate::tags::literal_list;

const DEPTH_LIMIT: usize = 100;

/// In bytes. Every bookmark carries its folder's path, so a long one would multiply.
const PATH_LIMIT: usize = 4 << 10;

/// Refuses folders that are nested beyond all use.
pub fn check_nesting<'a>(
    depth: usize,
    path: impl IntoIterator<Item = &'a String>,
    line: u64,
) -> Result<(), Problem> {
    if depth > DEPTH_LIMIT || path.into_iter().map(String::len).sum::<usize>() > PATH_LIMIT {
        let limit = format!("{DEPTH_LIMIT} levels and {} KiB of names", PATH_LIMIT >> 10);
        return Err(Problem::at(line, format!("folders nest past the limit of {limit}")));
    }
    Ok(())
}

#[derive(Debug, Default)]
pub struct Draft {
    pub line: u64,
    /// Without its time and privacy, and with only the tags that came one by one.
    pub record: Record,
    /// Tags in one text, whose separator the whole file shows.
    pub tag_list: String,
    /// As written, since the whole file shows the order of day and month.
    pub time: String,
    pub private: Option<bool>,
}

impl Draft {
    pub fn at(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    /// Fills a field from a cell. A blank cell fills nothing.
    pub fn set(&mut self, field: Field, text: &str) -> Result<(), Problem> {
        let (record, trimmed) = (&mut self.record, text.trim_ascii());
        match field {
            Field::Title => text.clone_into(&mut record.post.title),
            Field::Note if record.post.note.is_empty() => text.clone_into(&mut record.post.note),
            Field::Note => {}
            _ if trimmed.is_empty() => {}
            Field::Link => trimmed.clone_into(&mut record.post.link),
            Field::User => record.user = Some(trimmed.into()),
            Field::Source => record.source = Some(trimmed.into()),
            Field::Site => record.site = Site::named(trimmed),
            Field::Time => trimmed.clone_into(&mut self.time),
            Field::Tag => record.post.tags.push(trimmed.into()),
            Field::Tags => match literal_list(trimmed) {
                Some(tags) => self.set_list(field, tags),
                None => trimmed.clone_into(&mut self.tag_list),
            },
            Field::Folder => {
                let path = || trimmed.split('/').map(|name| name.trim().to_owned()).collect();
                self.set_list(field, literal_list(trimmed).unwrap_or_else(path));
            }
            Field::Private | Field::Shared => {
                let private = self.means_private(field, trimmed)?;
                self.private = Some(private || self.private == Some(true));
            }
        }
        Ok(())
    }

    /// Fills a field from a real list. Only tags and folders are lists.
    pub fn set_list(&mut self, field: Field, items: Vec<String>) {
        let items = items.into_iter().filter(|item| !item.trim().is_empty());
        match field {
            Field::Tag | Field::Tags => self.record.post.tags.extend(items),
            Field::Folder => self.record.post.folder = items.collect(),
            _ => {}
        }
    }

    /// Roughly the bytes it takes.
    pub fn weight(&self) -> usize {
        let Record { source, user, post, .. } = &self.record;
        let texts = [&post.link, &post.title, &post.note, &self.tag_list, &self.time].into_iter();
        let texts = texts.chain(source).chain(user).chain(&post.tags).chain(&post.folder);
        size_of::<Self>() + texts.map(|text| text.len() + size_of::<String>()).sum::<usize>()
    }

    fn means_private(&self, field: Field, text: &str) -> Result<bool, Problem> {
        match parse_flag(text) {
            Some(flag) => Ok(flag == (field == Field::Private)),
            None if text.eq_ignore_ascii_case("private") => Ok(true),
            None if ["public", "shared"].iter().any(|word| text.eq_ignore_ascii_case(word)) => Ok(false),
            None => Err(Problem::at(
                self.line,
                format!("the privacy flag `{}` is neither yes nor no", excerpt(text)),
            )),
        }
    }
}
