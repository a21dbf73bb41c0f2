//! Two things about quotes that the `csv` crate lacks. It lets one that is never closed run to the next or to
//! the end of the file, and the rows in between would be lost without a word. And it sees none after a
//! space, as in `a, "b, c"`.

use std::io::{self, Read};

use super::rows::Syntax;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    CellStart,
    Bare,
    Quoted,
    /// The cell ends here, unless a second quote makes this one a character.
    AfterQuote,
}

/// Passes text through without the spaces that start a cell, and fails at a quote that is never closed.
pub struct QuoteCheck<R> {
    pub text: R,
    syntax: Syntax,
    state: State,
    line: u64,
    opened_on: u64,
    last_byte: u8,
    has_ended: bool,
    has_failed: bool,
}

impl<R> QuoteCheck<R> {
    pub fn new(text: R, syntax: Syntax) -> Self {
        let state = State::CellStart;
        Self {
            text,
            syntax,
            state,
            line: 1,
            opened_on: 1,
            last_byte: b'\n',
            has_ended: false,
            has_failed: false,
        }
    }

    /// The line of the open quote, if that is why reading failed.
    pub fn open_quote(&self) -> Option<u64> {
        self.has_failed.then_some(self.opened_on)
    }

    /// Whether the file has ended, and not with a line break.
    pub fn has_stopped_short(&self) -> bool {
        self.has_ended && !matches!(self.last_byte, b'\n' | b'\r')
    }

    fn is_padding(&self, byte: u8) -> bool {
        byte == b' '
            && self.state == State::CellStart
            && self.syntax.has_quotes
            && self.syntax.delimiter != b' '
    }

    /// Moves what is kept of a chunk to its start and gives its length, or `None` at an open quote.
    fn sift(&mut self, chunk: &mut [u8]) -> Option<usize> {
        let mut kept = 0;
        for at in 0..chunk.len() {
            let byte = chunk[at];
            if self.is_padding(byte) {
                continue;
            }
            if !self.accepts(byte) {
                return None;
            }
            chunk[kept] = byte;
            kept += 1;
        }
        Some(kept)
    }

    /// Whether the text may go on so.
    fn accepts(&mut self, byte: u8) -> bool {
        let ends_cell = byte == self.syntax.delimiter || matches!(byte, b'\n' | b'\r');
        self.state = match (self.state, byte) {
            (State::Quoted, b'"') => State::AfterQuote,
            (State::Quoted, _) | (State::AfterQuote, b'"') => State::Quoted,
            (State::CellStart, b'"') if self.syntax.has_quotes => {
                self.opened_on = self.line;
                State::Quoted
            }
            _ if ends_cell => State::CellStart,
            // The quote that seemed to close this cell has opened one on a later row.
            (State::AfterQuote, _) if self.line > self.opened_on && byte != b' ' => return false,
            _ => State::Bare,
        };
        self.line += u64::from(byte == b'\n');
        self.last_byte = byte;
        true
    }
}

impl<R: Read> Read for QuoteCheck<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(out)?;
            self.has_ended = length == 0;
            match self.sift(&mut out[..length]) {
                // Giving nothing would mean the end of the file.
                Some(0) if !self.has_ended => {}
                Some(kept) if !(self.has_ended && self.state == State::Quoted) => return Ok(kept),
                _ => {
                    self.has_failed = true;
                    return Err(io::ErrorKind::InvalidData.into());
                }
            }
        }
    }
}
