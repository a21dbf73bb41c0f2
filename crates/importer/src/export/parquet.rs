//! Parquet, with the cube's keys beside each post so that SQL can join links and tags as the cube does.

use std::io::{self, Write};
use std::sync::Arc;

use itertools::Itertools;
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use tagcube_posts::{Record, Site, link_key, tag_key};
use tagcube_store::enters_cube;

use crate::error::ExportError;

const COLUMNS: &str = "
    required binary source (STRING);
    required binary user (STRING);
    required binary link (STRING);
    required binary title (STRING);
    required binary note (STRING);
    required group tags (LIST) { repeated group list { required binary element (STRING); } }
    optional int64 time (TIMESTAMP(MICROS, true));
    required boolean private;
    required group folder (LIST) { repeated group list { required binary element (STRING); } }
    optional binary site (STRING);
    required binary link_key (STRING);
    required group tag_keys (LIST) { repeated group list { required binary element (STRING); } }";

/// The last columns of an export that has stories.
const STORY_COLUMNS: &str =
    "optional int64 points; optional int64 comments; optional binary discussion (STRING);";

/// About DuckDB's own row group size. DuckDB reads one group on each thread.
const GROUP_ROWS: usize = 100_000;

pub fn write(
    mut records: impl Iterator<Item = Result<Record, ExportError>>,
    out: impl Write + Send,
    fold_case: bool,
    has_stories: bool,
) -> Result<(), ExportError> {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let more_columns = if has_stories { STORY_COLUMNS } else { "" };
    let schema =
        parse_message_type(&format!("message posts {{ {COLUMNS} {more_columns} }}")).map_err(to_io)?;
    let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties)).map_err(to_io)?;
    loop {
        let rows: Vec<Record> = records.by_ref().take(GROUP_ROWS).collect::<Result<_, _>>()?;
        if rows.is_empty() {
            return Ok(file.close().map(drop).map_err(to_io)?);
        }
        let writer = file.next_row_group().map_err(to_io)?;
        write_group(Group { writer, rows: &rows }, fold_case, has_stories).map_err(to_io)?;
    }
}

fn write_group(
    mut group: Group<impl Write + Send>,
    fold_case: bool,
    has_stories: bool,
) -> Result<(), ParquetError> {
    group.texts(|row| row.source.as_deref().map(ByteArray::from))?;
    group.texts(|row| row.user.as_deref().map(ByteArray::from))?;
    group.texts(|row| [row.post.link.as_str().into()])?;
    group.texts(|row| [row.post.title.as_str().into()])?;
    group.texts(|row| [row.post.note.as_str().into()])?;
    group.texts(|row| list(&row.post.tags))?;
    group.column::<Int64Type, _>(|row| row.post.time.map(|time| time.saturating_mul(1_000_000)))?;
    group.column::<BoolType, _>(|row| [row.post.private])?;
    group.texts(|row| list(&row.post.folder))?;
    group.texts(|row| row.site.map(Site::name).map(ByteArray::from))?;
    group.texts(|row| [printable_link_key(row).as_str().into()])?;
    group.texts(|row| list(&tag_keys(row, fold_case)))?;
    if has_stories {
        group.column::<Int64Type, _>(|row| row.post.story.as_ref()?.points.map(i64::from))?;
        group.column::<Int64Type, _>(|row| row.post.story.as_ref()?.comments.map(i64::from))?;
        group.texts(|row| row.post.story.as_ref()?.discussion().map(ByteArray::from))?;
    }
    group.writer.close().map(drop)
}

/// Writes the columns of one row group, in the schema's order.
struct Group<'a, W: Write + Send> {
    writer: SerializedRowGroupWriter<'a, W>,
    rows: &'a [Record],
}

impl<W: Write + Send> Group<'_, W> {
    fn texts<I: IntoIterator<Item = ByteArray>>(
        &mut self,
        of: impl Fn(&Record) -> I,
    ) -> Result<(), ParquetError> {
        self.column::<ByteArrayType, I>(of)
    }

    /// Writes one column. No column has more than one optional or repeated level, so a null and an empty list are
    /// encoded alike. The writer ignores the levels that a column does not have.
    fn column<T: DataType, I: IntoIterator<Item = T::T>>(
        &mut self,
        of: impl Fn(&Record) -> I,
    ) -> Result<(), ParquetError> {
        let (mut values, mut is_present, mut is_repeat) = (Vec::new(), Vec::new(), Vec::new());
        for row in self.rows {
            let before = values.len();
            values.extend(of(row));
            let count = values.len() - before;
            is_present.extend(std::iter::repeat_n(i16::from(count > 0), count.max(1)));
            is_repeat.extend((0..count.max(1)).map(|at| i16::from(at > 0)));
        }
        let missing = || ParquetError::General("the schema has too few columns".into());
        let mut column = self.writer.next_column()?.ok_or_else(missing)?;
        column.typed::<T>().write_batch(&values, Some(&is_present), Some(&is_repeat))?;
        column.close()
    }
}

fn list(items: &[String]) -> Vec<ByteArray> {
    items.iter().map(|item| item.as_str().into()).collect()
}

/// The cube puts a NUL between a plain id and its source, which many SQL clients cannot show.
fn printable_link_key(row: &Record) -> String {
    link_key(&row.post.link, row.source.as_deref().unwrap_or_default()).replace('\0', " @")
}

fn tag_keys(row: &Record, fold_case: bool) -> Vec<String> {
    let tags = row.post.tags.iter().filter(|tag| enters_cube(tag, row.site));
    let keys = tags.map(|tag| tag_key(tag, fold_case).into_owned());
    keys.filter(|key| !key.is_empty()).sorted().dedup().collect()
}

/// Unwraps an I/O error, so that callers can still recognise a closed pipe.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
