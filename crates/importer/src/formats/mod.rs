//! Detects a file's format from its first bytes, and calls the reader for that format.

mod delicious;
mod html;
mod json;
mod lines;
mod link_list;
mod markdown;
mod parquet;
mod places;
mod table;
mod xml_elements;

use tagcube_posts::{Record, declared_encoding};

pub use self::link_list::LINK_LIST;
pub use self::places::FIREFOX_PLACES;
use crate::collector::{Collector, IdNames};
use crate::columns::Columns;
use crate::delimited::layout::Layout;
use crate::error::Problem;
use crate::input::{Input, Stream, Text};
use crate::options::ReadOptions;
use crate::report::{FileReport, Warning};

/// Binary formats that people try to import by mistake: the signature, its offset and a description.
const SIGNATURES: [(&[u8], usize, &str); 6] = [
    (b"bplist", 0, "a Safari property list"),
    (b"\xd0\xcf\x11\xe0", 0, "a workbook or an office document"),
    (b"ustar", 257, "a tar archive"),
    (b"BZh9", 0, "a bzip2 file"),
    (b"\xfd7zXZ", 0, "an xz file"),
    (b"\x28\xb5\x2f\xfd", 0, "a Zstandard file"),
];

/// One file, open and ready for a reader.
pub struct Document<'a> {
    pub input: &'a Input,
    pub stream: Stream<'a>,
    pub id_names: IdNames,
    /// Whether the file was only found in a folder or an archive, so that it may well be no export.
    pub is_incidental: bool,
}

impl Document<'_> {
    pub fn read(
        self,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Record) -> Result<(), Problem>,
    ) -> Result<FileReport, Problem> {
        let Self { input, stream, id_names, is_incidental } = self;
        let mut out =
            Collector { options, folder: &input.folder, id_names, report: FileReport::default(), sink };
        read_stream(stream, &input.file_name(), is_incidental, &mut out)?;
        Ok(out.report)
    }
}

fn read_stream(
    stream: Stream,
    file_name: &str,
    is_incidental: bool,
    out: &mut Collector,
) -> Result<(), Problem> {
    let head = &stream.head;
    if head.starts_with(b"PAR1") {
        return parquet::read(stream, out);
    }
    if head.starts_with(places::SIGNATURE) {
        // The other databases in a browser's profile hold cookies, passwords and history, and are not read.
        let may_be_places = !is_incidental || file_name == "places.sqlite";
        return if may_be_places { places::read(stream, out) } else { Err(places::OTHER_DATABASE) };
    }
    let signed =
        SIGNATURES.iter().find(|(mark, at, _)| head.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
    if let Some((.., kind)) = signed {
        return Err(Problem::Binary(kind));
    }
    let encoding = out.options.encoding.or_else(|| declared_encoding(head));
    let ((), replaced) =
        stream.read_text(encoding, |text, start| read_text(text, start, file_name, is_incidental, out))?;
    out.report.warn(Warning::StrayBytes, replaced);
    Ok(())
}

fn read_text(
    text: Text,
    start: &str,
    file_name: &str,
    is_incidental: bool,
    out: &mut Collector,
) -> Result<(), Problem> {
    if start.bytes().take(64).filter(|byte| *byte == 0).count() > 2 {
        return Err(Problem::Binary("binary data, or UTF-16 without a byte order mark"));
    }
    let trimmed = start.trim_start();
    let has_no_columns = out.options.columns == Columns::default();
    let may_be_list = has_no_columns && !(is_incidental && is_documentation(file_name, trimmed));
    // A table's cells may hold Markdown, and a list's heading may look like the header of a single column.
    let has_columns = |least| {
        Layout::find(start, &out.options.columns).is_ok_and(|table| table.mapping.fields.len() >= least)
    };
    match root_of(trimmed) {
        _ if trimmed.is_empty() => Err(Problem::Empty),
        _ if may_be_list && markdown::has_extension(file_name) && markdown::has_links(trimmed) => {
            markdown::read(text, out)
        }
        Some("posts") => delicious::read(text, out),
        // The XML ends before its root element. Any of the XML readers will report that it is truncated.
        None if trimmed.starts_with("<?xml") => delicious::read(text, out),
        Some("opml") => Err(Problem::FeedList),
        Some("xbel") => xml_elements::read(text, &xml_elements::XBEL, out),
        Some("result") if trimmed.contains("<is_archived>") => {
            xml_elements::read(text, &xml_elements::WALLABAG, out)
        }
        _ if let Some(dialect) = html::dialect_of(trimmed) => html::read(text, dialect, out),
        _ if json::is_json(trimmed) => json::read(text, trimmed, out),
        _ if has_no_columns && link_list::has_only_links(trimmed) => link_list::read(text, LINK_LIST, out),
        _ if has_no_columns && lines::is_citeulike(file_name, trimmed) => lines::read_citeulike(text, out),
        _ if may_be_list && markdown::has_links(trimmed) && !has_columns(2) => markdown::read(text, out),
        _ if may_be_list && markdown::has_extension(file_name) && !has_columns(1) => {
            markdown::read(text, out)
        }
        _ if may_be_list && link_list::has_titled_links(trimmed) && !has_columns(1) => {
            link_list::read(text, "titled-list", out)
        }
        _ => table::read(text, start, out),
    }
}

/// Whether a text file is a README, or other prose in which most lines have no link.
fn is_documentation(file_name: &str, start: &str) -> bool {
    let lines = || start.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    file_name.starts_with("readme")
        || 2 * lines().filter(|line| line.contains("://")).count() < lines().count()
}

/// The name of the first element, if the text is markup.
fn root_of(start: &str) -> Option<&str> {
    let root = start.strip_prefix('<')?.split('<').find(|tag| tag.starts_with(char::is_alphabetic))?;
    root.split(|c: char| !c.is_alphanumeric()).next()
}
