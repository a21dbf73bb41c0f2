//! The one place where bytes become text: by the byte order mark, else the given encoding, else as UTF-8.
//!
//! `encoding_rs_io` is not used, because it replaces invalid bytes where we must refuse them.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, BufRead, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

/// The most text that one record of a file may take. Browsers' inline icons, the largest real case, stay
/// under a tenth of it.
pub const RECORD_LIMIT: usize = 8 << 20;

const CHUNK: usize = 1 << 16;

/// Why bytes did not become text.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    /// No encoding has this label.
    #[error("`{0}` is not a known text encoding")]
    UnknownEncoding(String),
    /// The bytes are in some other encoding.
    #[error("line {line}: the text is not valid {encoding}")]
    Invalid {
        /// The encoding that was tried.
        encoding: &'static str,
        /// Where it failed, from 1.
        line: u64,
    },
    /// A record passed its limit.
    #[error("line {line}: a record is longer than the limit of {} MiB", limit >> 20)]
    TooLong {
        /// In bytes.
        limit: usize,
        /// Where the limit was passed, from 1.
        line: u64,
    },
    /// The bytes could not be had.
    #[error("line {line}: {cause}")]
    Io {
        /// What the reader underneath said.
        cause: io::Error,
        /// The line that was being read, from 1.
        line: u64,
    },
}

/// Decodes a whole document. `label` is a name such as `utf-8`, `latin1` or `shift_jis`.
pub fn decode(bytes: &[u8], label: Option<&str>) -> Result<String, DecodeError> {
    let mut reader = TextReader::new(bytes, label)?;
    reader.allow(usize::MAX);
    let mut text = String::with_capacity(bytes.len());
    // The reader keeps the cause of its failure.
    let _ = reader.read_to_string(&mut text);
    reader.take_failure().map_or(Ok(text), Err)
}

/// The start of a document with invalid bytes replaced, to tell its format by. Never to be stored.
pub fn preview<'a>(head: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, DecodeError> {
    Ok(encoding_for(label)?.decode(head).0)
}

/// The encoding named by the XML declaration or the HTML `<meta>` that a document starts with.
pub fn declared_encoding(head: &[u8]) -> Option<&'static str> {
    let head = String::from_utf8_lossy(&head[..head.len().min(1024)]).to_ascii_lowercase();
    let label = head.trim_start().strip_prefix('<')?.split('<').find_map(|tag| {
        let key =
            [("?xml", "encoding"), ("meta", "charset")].iter().find(|(name, _)| tag.starts_with(name))?.1;
        let value = tag.split('>').next()?.split_once(key)?.1.trim_start_matches(['=', ' ', '"', '\'']);
        value.split(['"', '\'', ' ', ';', '/']).next()
    })?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(Encoding::for_label_no_replacement(label.as_bytes())?.output_encoding().name())
}

fn encoding_for(label: Option<&str>) -> Result<&'static Encoding, DecodeError> {
    let Some(label) = label else { return Ok(UTF_8) };
    // Python's spellings, such as `latin-1`, are the ones people know.
    [label, &label.replace(['-', '_'], ""), &label.replace('_', "-")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or_else(|| DecodeError::UnknownEncoding(label.to_owned()))
}

/// A stream of valid UTF-8 that knows its line, and stops a parser from buffering an endless record.
///
/// Parsers wrap I/O errors in their own ways, so ask [`Self::take_failure`] when one fails.
pub struct TextReader<R> {
    bytes: R,
    decoder: Decoder,
    raw: Vec<u8>,
    text: String,
    /// How much of `text` was consumed.
    at: usize,
    /// A place in `text` and its line, from which the next count goes on.
    mark: Cell<(usize, u64)>,
    /// What the decoder said after the last of `text`.
    state: State,
    record_length: usize,
    limit: usize,
    failure: Option<DecodeError>,
}

enum State {
    More,
    End,
    Invalid,
    Broken(io::Error),
}

impl<R: Read> TextReader<R> {
    /// Starts decoding, with [`RECORD_LIMIT`] allowed for the first record.
    pub fn new(bytes: R, label: Option<&str>) -> Result<Self, DecodeError> {
        Ok(Self {
            bytes,
            decoder: encoding_for(label)?.new_decoder(),
            raw: Vec::with_capacity(CHUNK),
            text: String::new(),
            at: 0,
            mark: Cell::new((0, 1)),
            state: State::More,
            record_length: 0,
            limit: RECORD_LIMIT,
            failure: None,
        })
    }

    /// Marks the start of a record, which may be `limit` bytes long.
    pub fn allow(&mut self, limit: usize) {
        (self.record_length, self.limit) = (0, limit);
    }

    /// The line of the next byte, from 1.
    pub fn line(&self) -> u64 {
        let (from, line) = self.mark.get();
        let line = line + memchr::memchr_iter(b'\n', &self.text.as_bytes()[from..self.at]).count() as u64;
        self.mark.set((self.at, line));
        line
    }

    /// Why reading failed, if it did.
    pub fn take_failure(&mut self) -> Option<DecodeError> {
        self.failure.take()
    }

    fn refill(&mut self) -> Result<(), DecodeError> {
        let line = self.line();
        match std::mem::replace(&mut self.state, State::End) {
            State::End => return Ok(()),
            State::Invalid => {
                return Err(DecodeError::Invalid { encoding: self.decoder.encoding().name(), line });
            }
            State::Broken(cause) => return Err(DecodeError::Io { cause, line }),
            State::More if self.record_length > self.limit => {
                return Err(DecodeError::TooLong { limit: self.limit, line });
            }
            State::More => {}
        }
        self.at = 0;
        self.mark.set((0, line));
        self.raw.clear();
        self.text.clear();
        let read = self.bytes.by_ref().take(CHUNK as u64).read_to_end(&mut self.raw);
        let is_last = read.as_ref().is_ok_and(|&length| length < CHUNK);
        self.text
            .reserve(self.decoder.max_utf8_buffer_length_without_replacement(CHUNK).unwrap_or(4 * CHUNK));
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(&self.raw, &mut self.text, is_last);
        self.state = match (result, read) {
            (_, Err(cause)) => State::Broken(cause),
            (DecoderResult::InputEmpty, _) if is_last => State::End,
            (DecoderResult::InputEmpty, _) => State::More,
            (DecoderResult::Malformed(..) | DecoderResult::OutputFull, _) => State::Invalid,
        };
        Ok(())
    }
}

impl<R: Read> BufRead for TextReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.at == self.text.len() && !matches!(self.state, State::End) {
            if let Err(failure) = self.refill() {
                let error = io::Error::other(failure.to_string());
                self.failure = Some(failure);
                return Err(error);
            }
        }
        Ok(&self.text.as_bytes()[self.at..])
    }

    fn consume(&mut self, length: usize) {
        self.at += length;
        self.record_length += length;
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
    fn the_mark_wins_over_the_label_and_the_label_over_utf8() {
        assert_eq!(decode(b"\xff\xfe\xe9\0", Some("latin1")).unwrap(), "é");
        assert_eq!(decode(b"\xef\xbb\xbf\xc3\xa9", None).unwrap(), "é");
        assert_eq!(decode(b"\xe9", Some("latin-1")).unwrap(), "é");
        assert!(matches!(decode(b"", Some("klingon")), Err(DecodeError::UnknownEncoding(_))));
    }

    #[test]
    fn characters_survive_chunk_ends_and_invalid_bytes_name_their_line() {
        let text = "日本\n".repeat(CHUNK);
        assert_eq!(decode(text.as_bytes(), None).unwrap(), text);
        let error = decode(&[text.as_bytes(), b"caf\xe9 au lait"].concat(), None).unwrap_err();
        assert_eq!(error.to_string(), format!("line {}: the text is not valid UTF-8", CHUNK + 1));
    }

    #[test]
    fn an_endless_record_is_stopped() {
        let mut reader = TextReader::new(io::repeat(b'a'), None).unwrap();
        assert!(reader.read_until(b'\n', &mut Vec::new()).is_err());
        assert!(matches!(reader.take_failure(), Some(DecodeError::TooLong { line: 1, .. })));
    }

    #[test]
    fn finds_declarations_in_markup_only() {
        for (head, expected) in [
            ("<?xml version='1.0' encoding='ISO-8859-1'?>", Some("windows-1252")),
            ("<!DOCTYPE x>\n<META CONTENT=\"text/html; charset=Shift_JIS\">", Some("Shift_JIS")),
            ("<?xml version='1.0' encoding='utf-16'?>", Some("UTF-8")),
            ("<?xml version='1.0'?><a href='?encoding=latin1'>", None),
            ("url,title\nx,<meta charset=latin1>", None),
        ] {
            assert_eq!(declared_encoding(head.as_bytes()), expected, "{head}");
        }
    }
}
