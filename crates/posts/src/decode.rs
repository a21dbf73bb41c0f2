//! The one place where bytes become text. `encoding_rs` decodes, and replaces what is invalid.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr_iter, memmem};

const CHUNK: usize = 1 << 16;

/// By how many the invalid bytes may outnumber the valid non-ASCII characters. Half an emoji counts as three.
const STRAY_BYTES: usize = 3;

/// The text has so many invalid bytes that it must be in another encoding.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: the text is not valid {encoding}")]
pub struct WrongEncoding {
    encoding: &'static str,
    line: usize,
}

/// The encoding with a label such as `utf-8`, `shift_jis`, or Python's `latin-1`.
pub fn encoding_named(label: &str) -> Option<&'static Encoding> {
    let spellings = [label, &label.replace(['-', '_'], ""), &label.replace('_', "-")];
    spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}

/// The encoding that a document gives itself, by a byte order mark, an XML declaration or a `<meta>`.
pub fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(head) {
        return Some(encoding);
    }
    let head = String::from_utf8_lossy(&head[..head.len().min(1024)]).to_ascii_lowercase();
    let mut tags = head.trim_start().strip_prefix('<')?.split('<').filter_map(|tag| tag.split('>').next());
    let (_, value) = tags.find_map(|tag| {
        tag.strip_prefix("?xml")
            .map_or_else(|| tag.strip_prefix("meta")?.split_once("charset"), |xml| xml.split_once("encoding"))
    })?;
    let label = value.split(['=', '"', '\'', ' ', ';', '/']).find(|word| !word.is_empty())?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    encoding_named(label).map(Encoding::output_encoding)
}

/// Decodes a page or a feed, whose HTTP header may name a `charset`. As in browsers, a byte order mark wins.
pub fn decode(bytes: &[u8], charset: Option<&str>) -> Result<String, WrongEncoding> {
    let named = charset.filter(|_| Encoding::for_bom(bytes).is_none()).and_then(encoding_named);
    let mut decoder = Decoder::new(bytes, named.or_else(|| declared_encoding(bytes)));
    let mut text = String::with_capacity(bytes.len());
    // Reading from memory cannot fail.
    let _ = decoder.read_to_string(&mut text);
    decoder.replaced().map(|_| text)
}

/// Decodes the start of a document, for detecting its format.
pub fn preview<'a>(head: &'a [u8], encoding: Option<&'static Encoding>) -> Cow<'a, str> {
    encoding.unwrap_or(UTF_8).decode_without_bom_handling(without_bom(head)).0
}

fn without_bom(head: &[u8]) -> &[u8] {
    &head[Encoding::for_bom(head).map_or(0, |(_, length)| length)..]
}

/// Decodes a stream to valid UTF-8. It calls `encoding_rs` directly, because `encoding_rs_io` does not report what it
/// replaced.
pub struct Decoder<R> {
    bytes: R,
    decoder: encoding_rs::Decoder,
    text: Cursor<String>,
    has_started: bool,
    /// Set once the input has ended or failed.
    end: Option<io::Result<()>>,
    /// The line of the first invalid byte, once there is one.
    line: usize,
    invalid: usize,
    non_ascii: usize,
    is_assumed: bool,
    has_latin_letter: bool,
}

impl<R: Read> Decoder<R> {
    /// With no encoding, UTF-8 is assumed.
    pub fn new(bytes: R, encoding: Option<&'static Encoding>) -> Self {
        Self {
            bytes,
            decoder: encoding.unwrap_or(UTF_8).new_decoder_without_bom_handling(),
            text: Cursor::default(),
            has_started: false,
            end: None,
            line: 1,
            invalid: 0,
            non_ascii: 0,
            is_assumed: encoding.is_none(),
            has_latin_letter: false,
        }
    }

    /// How many invalid bytes were replaced, or an error if they show that the encoding is wrong.
    pub fn replaced(&self) -> Result<u64, WrongEncoding> {
        let valid = self.non_ascii - self.invalid;
        if self.invalid > valid + STRAY_BYTES || (self.is_assumed && valid == 0 && self.has_latin_letter) {
            return Err(WrongEncoding { encoding: self.decoder.encoding().name(), line: self.line });
        }
        Ok(self.invalid as u64)
    }

    fn refill(&mut self) {
        let mut raw = Vec::with_capacity(CHUNK);
        let read = self.bytes.by_ref().take(CHUNK as u64).read_to_end(&mut raw);
        let is_last = matches!(read, Ok(..CHUNK));
        self.end = (raw.len() < CHUNK).then(|| read.map(drop));
        let raw = if std::mem::replace(&mut self.has_started, true) { &raw } else { without_bom(&raw) };
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(raw.len()).unwrap_or(0));
        let (.., has_invalid) = self.decoder.decode_to_string(raw, &mut text, is_last);

        if !text.is_ascii() {
            self.non_ascii += text.bytes().filter(|byte| *byte >= 0xc0).count();
        }
        if self.invalid == 0 {
            let valid = text.split('\u{fffd}').next().filter(|_| has_invalid).unwrap_or(&text);
            self.line += memchr_iter(b'\n', valid.as_bytes()).count();
        }
        if has_invalid {
            // A U+FFFD that was already in the input, as in a title garbled long ago, is valid.
            let marks = |bytes| memmem::find_iter(bytes, "\u{fffd}").count();
            self.invalid += marks(text.as_bytes()).saturating_sub(marks(raw));
            // A single high byte between ASCII bytes, as in `caf\xe9`, is a Latin-1 letter and not a truncated
            // character.
            self.has_latin_letter |= raw.windows(3).any(|near| matches!(near, [..0x80, 0xe0..=0xfc, ..0x80]));
        }
        self.text = Cursor::new(text);
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            match (self.text.read(out)?, &mut self.end) {
                (0, None) if !out.is_empty() => self.refill(),
                (0, Some(end)) => return std::mem::replace(end, Ok(())).map(|()| 0),
                (length, _) => return Ok(length),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_read_by_its_mark_then_its_header_then_its_declaration() {
        assert_eq!(decode(b"\xff\xfe\xe9\0", Some("latin1")).unwrap(), "é");
        assert_eq!(decode(b"\xef\xbb\xbf\xc3\xa9", None).unwrap(), "é");
        assert_eq!(decode(b"<meta charset=utf-8>\xe9", Some("latin-1")).unwrap(), "<meta charset=utf-8>é");
        assert_eq!(decode(b"<meta charset=l1>\xe9", Some("klingon")).unwrap(), "<meta charset=l1>é");
    }

    #[test]
    fn stray_bytes_are_replaced() {
        for (bytes, text) in [
            (&b"cut \xe2\x80\n"[..], "cut \u{fffd}\n"),
            (b"a\xffb", "a\u{fffd}b"),
            (b"cr\xc3\xa8me caf\xe9\n", "crème caf\u{fffd}\n"),
            ("\u{fffd}".repeat(9).as_bytes(), &"\u{fffd}".repeat(9)),
        ] {
            assert_eq!(decode(bytes, None).unwrap(), text);
        }
        assert_eq!(decode(b"caf\xe9\n", Some("utf-8")).unwrap(), "caf\u{fffd}\n");
    }

    #[test]
    fn another_encoding_is_refused_with_its_first_line() {
        let lines = "plain\n".repeat(CHUNK);
        for end in [&b"caf\xe9 au lait"[..], b"\x93\xfa\x96\x7b\x8c\xea", b"\xcf\xf0\xe8\xe2\xe5\xf2"] {
            let error = decode(&[lines.as_bytes(), end].concat(), None).unwrap_err();
            assert_eq!(error.to_string(), format!("line {}: the text is not valid UTF-8", CHUNK + 1));
        }
    }

    #[test]
    fn characters_survive_the_ends_of_chunks() {
        let text = "日本\n".repeat(CHUNK);
        assert_eq!(decode(text.as_bytes(), None).unwrap(), text);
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
            assert_eq!(declared_encoding(head.as_bytes()).map(Encoding::name), expected, "{head}");
        }
    }
}
