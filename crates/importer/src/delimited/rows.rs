//! The rows of delimited text, each with its line.

use csv::StringRecord;
use tagcube_posts::RECORD_LIMIT;

use crate::delimited::quotes::{QuoteRepairer, Syntax};
use crate::error::Problem;
use crate::input::Text;

pub struct Rows<'a> {
    reader: csv::Reader<QuoteRepairer<'a>>,
    pub row: StringRecord,
    /// The line where the current row starts.
    pub line: u64,
    /// The most bytes that a row may take.
    pub limit: usize,
}

impl<'a> Rows<'a> {
    pub fn new(text: Text<'a>, syntax: Syntax) -> Self {
        Self {
            reader: syntax.reader(QuoteRepairer::new(text, syntax)),
            row: StringRecord::new(),
            line: 0,
            limit: RECORD_LIMIT,
        }
    }

    /// Moves to the next row that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool, Problem> {
        self.reader.get_mut().text.allow(self.limit);
        while self.reader.read_record(&mut self.row).map_err(|error| self.problem(error))? {
            if !is_blank(&self.row) {
                self.line = self.reader.get_ref().row_line;
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn skip(&mut self, count: usize) -> Result<(), Problem> {
        (0..count).try_for_each(|_| self.advance().map(drop))
    }

    /// Whether the current row repeats the header, as it does in files that were joined with `cat`.
    pub fn repeats(&self, header: Option<&StringRecord>) -> bool {
        header.is_some_and(|header| column_names(header).eq(column_names(&self.row)))
    }

    /// Whether the file stops in this row, with no line break.
    pub fn is_unfinished(&self) -> bool {
        self.reader.get_ref().ends_mid_line
    }

    fn problem(&mut self, error: csv::Error) -> Problem {
        match self.reader.get_ref().open_quote {
            Some(line) => {
                Problem::at(line, "a quote opens and never closes, so the file is cut off or malformed")
            }
            None => self.reader.get_mut().text.failure(error.into()).into(),
        }
    }
}

/// The rows of a preview that are not blank.
pub fn first_rows(start: &str, syntax: Syntax) -> impl Iterator<Item = StringRecord> {
    syntax.reader(start.as_bytes()).into_records().flatten().filter(|row| !is_blank(row))
}

/// The cells of a header. One in the middle of a joined file may still have its byte order mark, and then its quotes.
pub fn column_names(row: &StringRecord) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| cell.trim().trim_matches(['"', '\u{feff}']))
}

fn is_blank(row: &StringRecord) -> bool {
    row.as_slice().trim().is_empty()
}

/// How many cells there are up to the last that is not blank.
pub fn filled_width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

/// The non-empty lines of a preview. If there are several, an unterminated last line is dropped, because it may be
/// incomplete.
pub fn whole_lines(start: &str) -> impl Iterator<Item = &str> {
    start
        .rsplit_once(['\n', '\r'])
        .map_or(start, |(whole, _)| whole)
        .split(['\n', '\r'])
        .filter(|line| !line.is_empty())
}

/// Undoes pandas' habit of writing the id 12 as `12.0` when the column has a missing value.
pub fn without_decimal_point(cell: &str) -> &str {
    cell.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok()).unwrap_or(cell)
}
