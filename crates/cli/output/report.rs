//! Rows with named columns, in the format the user chose.

use std::io::{self, Write};
use std::path::Path;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::cell::{Cell, flatten};
use super::csv;
use super::sink::Sink;
use super::table::{self, Shown};
use crate::exit::Usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Atom,
}

/// JSON and CSV are written as rows arrive. A table is written at the end, when its column widths are known.
pub struct Report {
    format: Format,
    columns: Vec<&'static str>,
    sink: Sink,
    table: Vec<Vec<Shown>>,
    is_empty: bool,
}

/// Rows that are ready for [`Report::append`]. Encoding is a separate step so that it can run in parallel.
#[derive(Default)]
pub struct Encoded {
    table: Vec<Vec<Shown>>,
    /// CSV lines, or JSON objects with a comma before each.
    bytes: Vec<u8>,
}

impl Format {
    /// Encodes the rows of several lists, in order.
    pub fn encode<Row: Serialize>(
        self,
        lists: impl IntoIterator<Item = Vec<Row>>,
    ) -> anyhow::Result<Encoded> {
        let Encoded { mut table, mut bytes } = Encoded::default();
        for rows in lists {
            match self {
                Self::Csv => csv::push_rows(&mut bytes, &rows)?,
                Self::Json => rows.iter().try_for_each(|row| {
                    bytes.extend_from_slice(b",\n  ");
                    row.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Spaced))
                })?,
                Self::Table | Self::Atom => rows.iter().try_for_each(|row| {
                    let cells = table.push_mut(Vec::new());
                    flatten(row, |_, cell| cells.push(Shown::new(cell)))
                })?,
            }
        }
        Ok(Encoded { table, bytes })
    }
}

impl Report {
    /// Opens a report whose columns are the fields of `Row`.
    pub fn of<Row: Serialize + Default>(format: Format, path: Option<&Path>) -> anyhow::Result<Self> {
        Self::like(&Row::default(), format, path)
    }

    /// Prints all rows to stdout.
    pub fn print<Row: Serialize + Default>(format: Format, rows: Vec<Row>) -> anyhow::Result<()> {
        let mut report = Self::of::<Row>(format, None)?;
        report.append(format.encode([rows])?)?;
        report.finish()
    }

    /// Opens a report whose columns are the fields of an example row.
    pub fn like(row: &impl Serialize, format: Format, path: Option<&Path>) -> anyhow::Result<Self> {
        let mut columns = Vec::new();
        flatten(row, |name, _| columns.push(name))?;
        Self::open(format, &columns, path)
    }

    pub fn open(format: Format, columns: &[&'static str], path: Option<&Path>) -> anyhow::Result<Self> {
        anyhow::ensure!(format != Format::Atom, Usage::no_feed());
        Ok(Self {
            format,
            columns: columns.into(),
            sink: Sink::open(path)?,
            table: Vec::new(),
            is_empty: true,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Adds a row given as plain cells.
    pub fn push(&mut self, cells: &[Cell]) -> anyhow::Result<()> {
        self.append(self.format.encode([vec![NamedCells(&self.columns, cells)]])?)
    }

    pub fn append(&mut self, Encoded { table, mut bytes }: Encoded) -> anyhow::Result<()> {
        if self.is_empty && !(table.is_empty() && bytes.is_empty()) {
            self.is_empty = false;
            match self.format {
                Format::Json => bytes[0] = b'[',
                Format::Csv => writeln!(self.sink, "{}", self.columns.join(","))?,
                Format::Table | Format::Atom => {}
            }
        }
        self.table.extend(table);
        Ok(self.sink.write_all(&bytes)?)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        let width = self.sink.terminal_width();
        match (self.format, self.is_empty) {
            (Format::Json, is_empty) => self.sink.write_all(if is_empty { b"[]\n" } else { b"\n]\n" })?,
            (Format::Csv, true) => writeln!(self.sink, "{}", self.columns.join(","))?,
            (Format::Table, false) => table::write(&mut self.sink, &self.columns, &self.table, width)?,
            _ => {}
        }
        self.sink.finish()
    }
}

struct NamedCells<'a>(&'a [&'static str], &'a [Cell<'a>]);

impl Serialize for NamedCells<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut row = out.serialize_struct("Row", self.0.len())?;
        self.0.iter().zip(self.1).try_for_each(|(name, cell)| row.serialize_field(name, cell))?;
        row.end()
    }
}

/// Formats a JSON object on one line, with a space after each colon and comma.
struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        out.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(format: Format, rows: &[[Cell; 3]]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        let mut report = Report::open(format, &["name", "n", "score"], Some(&path)).unwrap();
        rows.iter().for_each(|row| report.push(row).unwrap());
        assert!(!path.exists());
        report.finish().unwrap();
        std::fs::read_to_string(path).unwrap()
    }

    #[test]
    fn json_and_csv_hold_the_same_rows() {
        let rows = [
            [Cell::Text("=a,\"b\""), Cell::Count(2), Cell::Number(0.5)],
            [Cell::Text("c"), Cell::Count(3), Cell::Empty],
        ];
        assert_eq!(written(Format::Csv, &rows), "name,n,score\n\"'=a,\"\"b\"\"\",2,0.5\nc,3,\n");
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&written(Format::Json, &rows)).unwrap(),
            serde_json::json!([{"name": "=a,\"b\"", "n": 2, "score": 0.5}, {"name": "c", "n": 3, "score": null}])
        );
    }

    #[test]
    fn no_rows_is_still_well_formed() {
        assert_eq!(written(Format::Json, &[]), "[]\n");
        assert_eq!(written(Format::Csv, &[]), "name,n,score\n");
    }
}
