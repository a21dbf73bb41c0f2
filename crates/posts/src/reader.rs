//! A buffered reader for parsers. It counts lines, and limits the size of a record.

use std::io::{self, BufRead, BufReader, Read};

/// The most text that one record of a file may take, not counting long fields that are not used.
pub const RECORD_LIMIT: usize = 8 << 20;

const CHUNK: usize = 1 << 16;

/// Why reading failed. Lines count from 1.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the fields are named in their variant's message")]
pub enum TextError {
    /// A record is longer than its limit.
    #[error("line {line}: a record is longer than the limit of {} MiB", limit >> 20)]
    TooLong { limit: usize, line: u64 },
    /// The underlying reader failed.
    #[error("line {line}: {cause}")]
    Io { cause: io::Error, line: u64 },
}

/// A buffered stream of text.
///
/// Parsers wrap I/O errors in their own ways, so ask [`Self::failure`] when one fails.
pub struct TextReader<R> {
    text: BufReader<R>,
    line: u64,
    record_length: usize,
    limit: usize,
    failure: Option<TextError>,
}

impl<R: Read> TextReader<R> {
    /// Starts with [`RECORD_LIMIT`] allowed for the first record.
    pub fn new(text: R) -> Self {
        let text = BufReader::with_capacity(CHUNK, text);
        Self { text, line: 1, record_length: 0, limit: RECORD_LIMIT, failure: None }
    }

    /// Marks the start of a record, which may be `limit` bytes long.
    pub fn allow(&mut self, limit: usize) {
        (self.record_length, self.limit) = (0, limit);
    }

    /// Subtracts bytes that were read and discarded from the current record's length.
    pub(crate) fn discount(&mut self, length: usize) {
        self.record_length = self.record_length.saturating_sub(length);
    }

    /// The line of the next byte, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Why reading failed, given the error that a parser passed on.
    pub fn failure(&mut self, cause: io::Error) -> TextError {
        self.failure.take().unwrap_or_else(|| TextError::Io { cause, line: self.line() })
    }
}

impl<R: Read> BufRead for TextReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let failure = if self.record_length > self.limit && self.text.buffer().is_empty() {
            TextError::TooLong { limit: self.limit, line: self.line }
        } else {
            match self.text.fill_buf() {
                Ok(bytes) => return Ok(bytes),
                Err(cause) => TextError::Io { cause, line: self.line },
            }
        };
        Err(io::Error::other(self.failure.insert(failure).to_string()))
    }

    /// The same as the default method, but faster, because `memchr` uses SIMD.
    fn read_until(&mut self, end: u8, out: &mut Vec<u8>) -> io::Result<usize> {
        let before = out.len();
        loop {
            let bytes = self.fill_buf()?;
            let found = memchr::memchr(end, bytes);
            let length = found.map_or(bytes.len(), |at| at + 1);
            out.extend_from_slice(&bytes[..length]);
            self.consume(length);
            if found.is_some() || length == 0 {
                return Ok(out.len() - before);
            }
        }
    }

    fn consume(&mut self, length: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.text.buffer()[..length]).count() as u64;
        self.record_length += length;
        self.text.consume(length);
    }
}

impl<R: Read> Read for TextReader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_record_is_stopped() {
        let mut reader = TextReader::new(io::repeat(b'a'));
        let error = reader.read_until(b'\n', &mut Vec::new()).unwrap_err();
        assert!(matches!(reader.failure(error), TextError::TooLong { line: 1, .. }));
    }
}
