//! Repairs the quoting of delimited text before the `csv` crate reads it. That crate drops the quotes in `"Simple" is
//! not easy`, and ignores a quote after a space, as in `a, "b, c"`. It also lets an unclosed quote run on to the next
//! quote, which would silently lose the rows in between.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use tagcube_posts::is_web_link;

use crate::input::Text;
use crate::link::looks_like_link;

/// How far a closing quote is looked for, if the next line seems to be a row of its own.
const LOOK_AHEAD: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Syntax {
    pub delimiter: u8,
    /// Whether cells can be quoted. Data sets and scripts often write TSV without quoting, so a title may start with
    /// `"`.
    pub has_quotes: bool,
    /// The number of cells in a row, and the position of the link among them. Both are 0 until known.
    pub width: usize,
    pub link: usize,
}

impl Syntax {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, has_quotes: true, width: 0, link: 0 }
    }

    pub fn reader<R: Read>(self, text: R) -> csv::Reader<R> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.delimiter).quoting(self.has_quotes);
        builder.from_reader(text)
    }

    /// Whether a line is a whole row, and not the rest of a note.
    pub fn is_row(self, line: &str) -> bool {
        let cells = || line.split(char::from(self.delimiter)).map(|cell| cell.trim_matches(['"', ' ']));
        cells().count() >= self.width
            && (cells().any(is_web_link) || cells().nth(self.link).is_some_and(looks_like_link))
    }
}

/// A reader that yields correctly quoted rows, one at a time. It fails if the file ends inside a quoted cell.
pub struct QuoteRepairer<'a> {
    pub text: Text<'a>,
    syntax: Syntax,
    /// The input read so far. Everything before `at` has been processed.
    raw: Vec<u8>,
    at: usize,
    repaired: VecDeque<u8>,
    /// The line number at `at`, and the line where the last row started. The `csv` crate miscounts lines that end in
    /// CRLF.
    line: u64,
    pub row_line: u64,
    /// The line of the open quote, if that is why reading failed.
    pub open_quote: Option<u64>,
    /// Whether the file has ended in the middle of a line.
    pub ends_mid_line: bool,
}

impl<'a> QuoteRepairer<'a> {
    pub fn new(text: Text<'a>, syntax: Syntax) -> Self {
        let (raw, repaired) = Default::default();
        Self {
            text,
            syntax,
            raw,
            at: 0,
            repaired,
            line: 1,
            row_line: 1,
            open_quote: None,
            ends_mid_line: false,
        }
    }

    fn repair_row(&mut self) -> io::Result<()> {
        if self.at > self.raw.len() / 2 {
            self.raw.drain(..std::mem::take(&mut self.at));
        }
        if self.byte(self.at)?.is_some() {
            self.row_line = self.line;
        }
        let (row, delimiter) = (self.at, self.syntax.delimiter);
        while let Some(found) = self.find(self.at, *b"\"\n\r", usize::MAX)? {
            let padding =
                self.raw[self.at..found].iter().rev().take_while(|byte| **byte == b' ' && delimiter != b' ');
            let cell = found - padding.count();
            if self.raw[found] == b'"'
                && self.syntax.has_quotes
                && (cell == row || self.raw[cell - 1] == delimiter)
            {
                self.pass(cell);
                self.at = found;
                self.quoted_cell()?;
                continue;
            }
            self.pass(found + 1);
            if self.raw[found] != b'"' {
                return Ok(());
            }
        }
        self.pass(self.raw.len());
        self.ends_mid_line |= self.at > row;
        Ok(())
    }

    /// Outputs the cell that starts with the quote at `self.at`.
    fn quoted_cell(&mut self) -> io::Result<()> {
        let open = self.at;
        let mut lone = self.lone_quote(open + LOOK_AHEAD)?;
        if lone.is_none() && !self.is_followed_by_row()? {
            lone = self.lone_quote(usize::MAX)?;
        }
        let Some(lone) = lone else { return self.unclosed_cell() };
        if self.ends_cell(lone)? {
            self.pass(lone + 1);
            return Ok(());
        }
        let spans_lines = self.raw[open..lone].iter().any(|byte| b"\n\r".contains(byte));
        // In these cases the lone quote opens another cell, in this row or a later one, so this cell is not quoted.
        let follows_delimiter = self.raw[lone - 1] == self.syntax.delimiter;
        if (spans_lines && self.is_followed_by_row()?) || (!spans_lines && follows_delimiter) {
            return self.bare_cell();
        }
        match self.close_after_undoubled(lone)? {
            Some(close) => {
                let cell = String::from_utf8_lossy(&self.raw[open + 1..close]).replace("\\\"", "\"");
                self.write(&cell, close + 1);
                Ok(())
            }
            None if spans_lines => self.unclosed_cell(),
            None => self.bare_cell(),
        }
    }

    /// The first quote in the cell that is not doubled.
    fn lone_quote(&mut self, until: usize) -> io::Result<Option<usize>> {
        let mut from = self.at + 1;
        while let Some(at) = self.find(from, [b'"'; 3], until)? {
            if self.byte(at + 1)? != Some(b'"') {
                return Ok(Some(at));
            }
            from = at + 2;
        }
        Ok(None)
    }

    /// Finds the end of a quoted cell whose inner quotes were not doubled, such as `"He said "no""` or `"A 5" disk"`.
    /// `"Simple" is not "easy"` is not such a cell: all its quotes are part of the text.
    fn close_after_undoubled(&mut self, lone: usize) -> io::Result<Option<usize>> {
        let is_inner = b" \"(\\".contains(&self.raw[lone - 1]);
        let (mut at, mut is_odd) = (lone, false);
        while let Some(next) = self.find(at + 1, *b"\"\n\r", usize::MAX)? {
            (at, is_odd) = (next, !is_odd);
            if self.raw[at] != b'"' || self.raw[at - 1] == self.syntax.delimiter {
                break;
            }
            if self.raw[at - 1] != b'\\' && self.ends_cell(at)? {
                return Ok((is_inner || is_odd).then_some(at));
            }
        }
        Ok(None)
    }

    fn unclosed_cell(&mut self) -> io::Result<()> {
        if self.is_followed_by_row()? {
            return self.bare_cell();
        }
        self.open_quote = Some(self.line);
        Err(io::ErrorKind::InvalidData.into())
    }

    /// Outputs the cell as unquoted text, in which the opening quote is an ordinary character.
    fn bare_cell(&mut self) -> io::Result<()> {
        let end =
            self.find(self.at, [self.syntax.delimiter, b'\n', b'\r'], usize::MAX)?.unwrap_or(self.raw.len());
        let cell = String::from_utf8_lossy(&self.raw[self.at..end]).into_owned();
        self.write(&cell, end);
        Ok(())
    }

    fn is_followed_by_row(&mut self) -> io::Result<bool> {
        let Some(mut start) = self.find(self.at, *b"\n\n\r", usize::MAX)? else { return Ok(false) };
        while matches!(self.byte(start)?, Some(b'\n' | b'\r')) {
            start += 1;
        }
        let end = self.find(start, *b"\n\n\r", usize::MAX)?.unwrap_or(self.raw.len());
        Ok(self.syntax.is_row(&String::from_utf8_lossy(&self.raw[start..end])))
    }

    fn ends_cell(&mut self, mut quote: usize) -> io::Result<bool> {
        loop {
            quote += 1;
            match self.byte(quote)? {
                Some(b' ') if self.syntax.delimiter != b' ' => {}
                byte => {
                    return Ok(byte.is_none_or(|byte| [self.syntax.delimiter, b'\n', b'\r'].contains(&byte)));
                }
            }
        }
    }

    fn pass(&mut self, end: usize) {
        self.repaired.extend(&self.raw[self.at..end]);
        self.advance_to(end);
    }

    fn write(&mut self, cell: &str, end: usize) {
        self.repaired.extend(format!("\"{}\"", cell.replace('"', "\"\"")).as_bytes());
        self.advance_to(end);
    }

    fn advance_to(&mut self, end: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.raw[self.at..end]).count() as u64;
        self.at = end;
    }

    /// The position of the next occurrence of one of these bytes. More input is read as needed, up to position `until`.
    fn find(&mut self, mut from: usize, [a, b, c]: [u8; 3], until: usize) -> io::Result<Option<usize>> {
        while from <= until && self.byte(from)?.is_some() {
            match memchr::memchr3(a, b, c, &self.raw[from..]) {
                Some(at) => return Ok(Some(from + at)),
                None => from = self.raw.len(),
            }
        }
        Ok(None)
    }

    fn byte(&mut self, at: usize) -> io::Result<Option<u8>> {
        if at == self.raw.len() {
            self.raw.extend_from_slice(self.text.fill_buf()?);
            self.text.consume(self.raw.len() - at);
        }
        Ok(self.raw.get(at).copied())
    }
}

impl Read for QuoteRepairer<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.repaired.is_empty() {
            self.repair_row()?;
        }
        self.repaired.read(out)
    }
}
