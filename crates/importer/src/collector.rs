//! Receives the records of every reader, and applies the same limits and user options to all formats.

use std::collections::HashMap;

use tagcube_posts::{Post, Record, Site};

use crate::error::Problem;
use crate::limits;
use crate::link::LinkKind;
use crate::options::{ReadOptions, Visibility};
use crate::report::{FileReport, Warning};

pub struct Collector<'a> {
    pub options: &'a ReadOptions,
    /// The name of the file's folder, which is the source of plain ids.
    pub folder: &'a str,
    pub id_names: IdNames,
    pub report: FileReport,
    pub sink: &'a mut dyn FnMut(Record) -> Result<(), Problem>,
}

impl Collector<'_> {
    pub fn keep(&mut self, mut record: Record) -> Result<(), Problem> {
        if !limits::is_usable(&record) {
            self.report.warn(Warning::Overlong, true);
            self.skip();
            return Ok(());
        }
        self.report.warn(Warning::Shortened, limits::shorten(&mut record));
        match self.options.visibility {
            Visibility::Private => (record.post.private, record.is_private_by_default) = (true, false),
            Visibility::Own if !record.post.private => {
                (record.post.private, record.is_private_by_default) = (true, true)
            }
            _ => {}
        }
        record.source = self.options.source.clone().or(record.source);
        // A source that is named for a site is taken to be that site.
        record.site = record.site.or_else(|| Site::named(record.source.as_deref()?));
        self.report.records += 1;
        (self.sink)(record)
    }

    pub fn skip(&mut self) {
        self.report.records += 1;
        self.report.skipped += 1;
    }
}

/// The names of a data set's ids, read from its other files.
#[derive(Default)]
pub struct IdNames {
    /// Maps an id to its name and its address, which may be empty.
    pub items: HashMap<String, (String, String)>,
    pub tags: HashMap<String, (String, String)>,
}

impl IdNames {
    /// Replaces the post's ids with their names. An id without a name is kept.
    pub fn apply(&self, post: &mut Post) {
        if let Some((name, address)) = self.items.get(&post.link) {
            post.title.clone_from(name);
            if LinkKind::of(address) == LinkKind::Address {
                post.link.clone_from(address);
            }
        }
        for tag in &mut post.tags {
            if let Some((name, _)) = self.tags.get(tag).filter(|(name, _)| !name.is_empty()) {
                tag.clone_from(name);
            }
        }
    }
}
