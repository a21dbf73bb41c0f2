//! Finding a quote that is never closed. The `csv` crate lets it run to the next quote or to the end of
//! the file, and the rows in between would be lost without a word.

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

/// Passes text through, and fails at such a quote.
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
        let length = self.text.read(out)?;
        self.has_ended = length == 0;
        let is_sound = out[..length].iter().all(|&byte| self.accepts(byte));
        self.has_failed = !is_sound || (self.has_ended && self.state == State::Quoted);
        if self.has_failed { Err(io::ErrorKind::InvalidData.into()) } else { Ok(length) }
    }
}
