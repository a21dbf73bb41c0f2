//! Parquet: our own export, also after DuckDB or Spark has rewritten it, and any table with a link column.
//!
//! Columns are read directly, since the crate's reader of rows panics on types that it does not know.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::ConvertedType;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;
use tagcube_posts::{RECORD_LIMIT, TextError};

use crate::collector::Collector;
use crate::columns::{Field, Mapping};
use crate::conventions::RecordBuilder;
use crate::dialects::TABLE;
use crate::draft::Draft;
use crate::error::Problem;
use crate::input::{Seekable, Stream};
use crate::size_limit::SizeLimit;

/// The limits for one column in one row group. Writers aim at a tenth of these or less.
const CHUNK_BYTES_LIMIT: i64 = 512 << 20;
const LIST_ITEMS_LIMIT: i64 = 16_000_000;

/// The bytes that each value counts towards the size limit on top of its text, so that endless empty rows also reach
/// the limit.
const VALUE_COST: usize = 4;

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Self {
        Self::Container("Parquet", error.to_string())
    }
}

pub fn read(stream: Stream, out: &mut Collector) -> Result<(), Problem> {
    out.report.format = "parquet";
    let size_limit = stream.size_limit;
    let whole = stream.seekable()?;
    // The crate's decoders still index out of bounds on some damaged pages.
    catch_unwind(AssertUnwindSafe(|| match whole {
        Seekable::File(file) => read_file(&SerializedFileReader::new(file)?, size_limit, out),
        Seekable::Memory(bytes) => read_file(&SerializedFileReader::new(bytes)?, size_limit, out),
    }))
    .unwrap_or_else(|_| Err(Problem::Container("Parquet", "a page cannot be decoded".into())))
}

fn read_file(file: &dyn FileReader, size_limit: &SizeLimit, out: &mut Collector) -> Result<(), Problem> {
    let leaves = file.metadata().file_metadata().schema_descr().columns();
    let names: Vec<&String> = leaves.iter().filter_map(|leaf| leaf.path().parts().first()).collect();
    let mapping = out.options.columns.assign(&names, &[]);
    mapping.check()?;
    if let Some((_, at)) = mapping.fields.iter().find(|(_, at)| *at >= leaves.len()) {
        return Err(Problem::NoSuchColumn((at + 1).to_string()));
    }
    if !mapping.has(Field::Link) {
        return Err(Problem::UnknownFormat);
    }
    let mut builder = RecordBuilder::new(TABLE, out);
    let mut rows = 0;
    for index in 0..file.num_row_groups() {
        let group = file.get_row_group(index)?;
        let mut columns = open_columns(&*group, &mapping)?;
        for _ in 0..group.metadata().num_rows() {
            rows += 1;
            let mut draft = Draft::at(rows);
            columns.iter_mut().try_for_each(|column| column.fill(&mut draft, size_limit))?;
            TABLE.complete(&mut draft, &mapping, |_| String::new());
            builder.push(draft)?;
        }
    }
    builder.flush()
}

fn open_columns<'a>(
    group: &'a dyn RowGroupReader,
    mapping: &Mapping,
) -> Result<Vec<FieldReader<'a>>, Problem> {
    let open = |&(field, at): &(Field, usize)| {
        let chunk = group.metadata().column(at);
        let is_list = chunk.column_descr().max_rep_level() > 0;
        if chunk.uncompressed_size() > CHUNK_BYTES_LIMIT || (is_list && chunk.num_values() > LIST_ITEMS_LIMIT)
        {
            let limit = format!("{} MiB and {LIST_ITEMS_LIMIT} list items", CHUNK_BYTES_LIMIT >> 20);
            return Err(Problem::TooLarge(format!("a row group's column is over the limit of {limit}")));
        }
        Ok(FieldReader { field, kind: chunk.column_descr(), reader: group.get_column_reader(at)? })
    };
    mapping.fields.iter().map(open).collect()
}

struct FieldReader<'a> {
    field: Field,
    kind: &'a ColumnDescriptor,
    reader: ColumnReader,
}

impl FieldReader<'_> {
    fn fill(&mut self, draft: &mut Draft, size_limit: &SizeLimit) -> Result<(), Problem> {
        let values = self.next_values()?;
        let length: usize = values.iter().map(|value| value.len() + VALUE_COST).sum();
        if length > RECORD_LIMIT {
            return Err(TextError::TooLong { limit: RECORD_LIMIT, line: draft.line }.into());
        }
        size_limit.count_unpacked((length + VALUE_COST) as u64).map_err(Problem::TooLarge)?;
        let texts = values.iter().map(|value| String::from_utf8_lossy(value.data()));
        if self.kind.max_rep_level() > 0 {
            draft.set_list(self.field, texts.map(String::from).collect());
        } else {
            texts.for_each(|text| draft.set(self.field, &text));
        }
        Ok(())
    }

    /// The next row's values as text: none for a null, and any number for a list. A time becomes a Unix time, whose
    /// unit `parse_time` infers from its size.
    fn next_values(&mut self) -> Result<Vec<ByteArray>, ParquetError> {
        fn text(value: impl ToString) -> ByteArray {
            value.to_string().into_bytes().into()
        }
        let scale = match self.kind.converted_type() {
            ConvertedType::DATE => |days: i64| days * 86_400,
            ConvertedType::TIMESTAMP_MILLIS => |millis: i64| millis.div_euclid(1000),
            ConvertedType::TIMESTAMP_MICROS => |micros: i64| micros.div_euclid(1_000_000),
            _ => |number| number,
        };
        match &mut self.reader {
            ColumnReader::ByteArrayColumnReader(reader) => next_row(reader, |bytes| bytes),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => next_row(reader, ByteArray::from),
            ColumnReader::BoolColumnReader(reader) => next_row(reader, text),
            ColumnReader::Int32ColumnReader(reader) => next_row(reader, |number| text(scale(number.into()))),
            ColumnReader::Int64ColumnReader(reader) => next_row(reader, |number| text(scale(number))),
            ColumnReader::Int96ColumnReader(reader) => next_row(reader, |time| text(time.to_seconds())),
            ColumnReader::FloatColumnReader(reader) => next_row(reader, text),
            ColumnReader::DoubleColumnReader(reader) => next_row(reader, text),
        }
    }
}

fn next_row<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    convert: impl Fn(T::T) -> ByteArray,
) -> Result<Vec<ByteArray>, ParquetError> {
    let mut values = Vec::new();
    let (rows, ..) = reader.read_records(1, Some(&mut Vec::new()), Some(&mut Vec::new()), &mut values)?;
    if rows == 0 {
        return Err(ParquetError::EOF("a column has fewer rows than its group".into()));
    }
    Ok(values.into_iter().map(convert).collect())
}
