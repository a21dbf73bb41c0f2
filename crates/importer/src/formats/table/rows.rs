//! The rows of delimited text, with the signs of a cut-off file that the `csv` crate lets pass.

use std::io::{Chain, Read};

use csv::StringRecord;
use tagcube_posts::RECORD_LIMIT;

use crate::Problem;
use crate::formats::{Text, failure};

/// Put after the file's last byte. Where it turns up shows how the file ended: as a row of its own after
/// a line break, at the end of a cell after none, and with its line break inside an open quote.
const END: &str = "\0end\n";

#[derive(Clone, Copy)]
pub struct Syntax {
    pub delimiter: u8,
    /// Data sets write tabs between cells and quote nothing, so a title may start with `"`.
    pub has_quotes: bool,
}

impl Syntax {
    pub fn reader<R: Read>(self, text: R) -> csv::Reader<R> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.delimiter).quoting(self.has_quotes);
        builder.from_reader(text)
    }
}

pub struct Rows<'a> {
    reader: csv::Reader<Chain<Text<'a>, &'static [u8]>>,
    has_crlf: bool,
    pub row: StringRecord,
    /// Where the row starts.
    pub line: u64,
    /// Whether the file stops in this row, with no line break.
    pub is_unfinished: bool,
}

impl<'a> Rows<'a> {
    /// `start` is the preview of `text`.
    pub fn new(text: Text<'a>, start: &str, syntax: Syntax) -> Self {
        let has_crlf = start.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let reader = syntax.reader(text.chain(END.as_bytes()));
        Self { reader, has_crlf, row: StringRecord::new(), line: 0, is_unfinished: false }
    }

    /// Moves to the next row that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool, Problem> {
        self.text().allow(RECORD_LIMIT);
        while self.reader.read_record(&mut self.row).map_err(|error| failure(self.text(), error))? {
            self.line = self.first_line();
            if self.row.as_slice().ends_with(END) {
                return Err(Problem::at(
                    self.line,
                    "a quote opens and never closes, so the file is cut off or malformed",
                ));
            }
            if self.row.as_slice().ends_with(END.trim_end()) {
                self.row = self.row.iter().map(|cell| cell.trim_end_matches(END.trim_end())).collect();
                self.is_unfinished = true;
            }
            if !is_blank(&self.row) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Counted back from the row's end, since the `csv` crate puts its start before any blank lines.
    fn first_line(&self) -> u64 {
        let breaks = self.row.as_slice().bytes().filter(|byte| *byte == b'\n').count() as u64;
        // A row ends at the CR of a CRLF, so its LF has not been counted yet.
        let cells = self.row.as_slice();
        let is_past_the_end = cells.ends_with(END.trim_end()) || !(self.has_crlf || cells.ends_with(END));
        self.reader.position().line().saturating_sub(breaks + u64::from(is_past_the_end)).max(1)
    }

    fn text(&mut self) -> &mut Text<'a> {
        self.reader.get_mut().get_mut().0
    }
}

pub fn is_blank(row: &StringRecord) -> bool {
    row.as_slice().trim().is_empty()
}

/// How many cells there are up to the last that is not blank.
pub fn filled_width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}
