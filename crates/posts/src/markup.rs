//! A lenient streaming tokeniser for bookmark files in HTML and XML.
//!
//! Exporters build these files by concatenating strings, so titles contain unescaped `&`, `<` and quotes. An XML parser
//! refuses such a file. An HTML parser nests every bookmark inside the previous one, because `<DT>` is never closed.

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::ops::Range;

use crate::reader::{TextError, TextReader};

/// A value that is not used, such as an icon or the copy of an article, is dropped once it is this long.
const UNUSED_LIMIT: usize = 1 << 20;
const CDATA: &str = "<![CDATA[";

/// Which attributes and elements a format reads, by their lower-case names. The values of all others may have any
/// length.
#[derive(Clone, Copy)]
pub struct UsedNames {
    /// Whether it reads the attribute of this name.
    pub attribute: fn(&str) -> bool,
    /// Whether it reads the text after a start tag of this name.
    pub element: fn(&str) -> bool,
}

/// A `<` and all that follows it up to the next tag.
pub struct Token<'a> {
    /// The line where the token starts, from 1.
    pub line: u64,
    /// The element's name. It is empty for a comment, a declaration or a `<` that is only text.
    pub name: &'a str,
    /// Whether it is an end tag.
    pub is_end: bool,
    /// Whether the tag reached its `>`.
    pub is_whole: bool,
    /// The tag as written.
    pub tag: &'a str,
    /// What follows the tag, still escaped.
    pub text: &'a str,
    /// The start of the next token, or nothing at the end of the file.
    pub next: &'a str,
    attributes: &'a [[Range<usize>; 2]],
}

impl<'a> Token<'a> {
    /// The name and the value of each attribute. The values are still escaped.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let tag = self.tag;
        self.attributes.iter().map(move |[name, value]| (&tag[name.clone()], &tag[value.clone()]))
    }

    /// Whether it starts an element that needs an end tag.
    pub fn opens(&self) -> bool {
        !self.name.is_empty() && !self.is_end && !self.tag.ends_with("/>")
    }
}

/// The tokens of one file.
pub struct Tokens<R> {
    /// The input. It has been read one token ahead.
    pub text: TextReader<R>,
    used: UsedNames,
    piece: String,
    ahead: String,
    ahead_line: u64,
    has_more: bool,
    attributes: Vec<[Range<usize>; 2]>,
}

impl<R: Read> Tokens<R> {
    /// Skips any text before the first `<`.
    pub fn new(text: TextReader<R>, used: UsedNames) -> Result<Self, TextError> {
        let (piece, ahead, attributes) = Default::default();
        let mut tokens = Self { text, used, piece, ahead, ahead_line: 1, has_more: true, attributes };
        tokens.extend()?;
        tokens.extend()?;
        Ok(tokens)
    }

    /// Reads the next token. Set `is_in_prose` inside a title or a note. A tag then ends at its first `>` and has no
    /// attributes, so that an unclosed quote or comment cannot swallow the bookmarks after it.
    pub fn next(&mut self, is_in_prose: bool) -> Result<Option<Token<'_>>, TextError> {
        let line = self.ahead_line;
        self.piece.clear();
        self.attributes.clear();
        if !self.extend()? {
            return Ok(None);
        }
        let is_end = self.piece.starts_with("</");
        let start = 1 + usize::from(is_end);
        let is_element = self.piece[start..].starts_with(|c: char| c.is_ascii_alphabetic());
        let name_end = if is_element { self.word_end(start, b"/>") } else { start };
        let end = match (is_element, is_in_prose) {
            (true, true) => self.piece.find('>').map(|at| at + 1),
            (true, false) => self.end_of_tag(name_end)?,
            (false, false) if self.piece.starts_with("<!--") => self.extend_to("-->")?,
            (false, false) if self.piece.starts_with(CDATA) => self.extend_to("]]>")?,
            (false, _) => Some(0),
        };
        let (tag, text) = self.piece.split_at(end.unwrap_or(self.piece.len()));
        let (name, next, attributes) = (&self.piece[start..name_end], &self.ahead, &self.attributes);
        Ok(Some(Token { line, name, is_end, is_whole: end.is_some(), tag, text, next, attributes }))
    }

    /// Reads the text of the XML element that has just been opened, up to its end tag. Markup inside it is kept as
    /// text.
    pub fn content(&mut self, name: &str, after_tag: &str) -> Result<String, TextError> {
        let mut content = unescape(after_tag).0.into_owned();
        while let Some(token) = self.next(!self.ahead.starts_with(CDATA))? {
            if token.is_end && token.name == name {
                break;
            }
            let literal = token.tag.strip_prefix(CDATA).and_then(|rest| rest.strip_suffix("]]>"));
            content.extend([literal.unwrap_or(token.tag), &unescape(token.text).0]);
        }
        Ok(content.replace("\r\n", "\n"))
    }

    /// Skips the content of an unused element. That text does not count towards the record's size limit.
    pub fn skip_content(&mut self, name: &str) -> Result<(), TextError> {
        let mut is_in_cdata = false;
        while let Some(token) = self.next(true)? {
            if token.is_end && token.name == name && !is_in_cdata {
                break;
            }
            is_in_cdata = (is_in_cdata || self.piece.starts_with(CDATA)) && !self.piece.contains("]]>");
            self.text.discount(self.piece.len());
        }
        Ok(())
    }

    /// Records the attributes that start at `at`, and returns the position after the tag's `>`.
    fn end_of_tag(&mut self, mut at: usize) -> Result<Option<usize>, TextError> {
        loop {
            at = self.skip(at, |byte| byte.is_ascii_whitespace() || byte == b'/');
            match self.piece.as_bytes().get(at) {
                None => return Ok(None),
                Some(b'>') => return Ok(Some(at + 1)),
                Some(_) => {}
            }
            let name = at..self.word_end(at, b"=>");
            at = self.skip(name.end, |byte| byte.is_ascii_whitespace());
            let mut value = at..at;
            if self.piece[at..].starts_with('=') {
                at = self.skip(at + 1, |byte| byte.is_ascii_whitespace());
                if let Some(&quote @ (b'"' | b'\'')) = self.piece.as_bytes().get(at) {
                    let Some(end) = self.closing_quote(at + 1, quote)? else { return Ok(None) };
                    (value, at) = (at + 1..end, end + 1);
                } else {
                    value = at..self.word_end(at, b">");
                    at = value.end;
                }
            }
            self.attributes.push([name, value]);
        }
    }

    /// Finds the quote that ends an attribute's value. The value may contain unescaped quotes, as in `"A 5" disk"`, and
    /// whole tags, as bookmarklets and notes do.
    fn closing_quote(&mut self, mut from: usize, quote: u8) -> Result<Option<usize>, TextError> {
        let (mut has_tags, mut is_in_inner_value) = (false, false);
        loop {
            let bytes = self.piece.as_bytes();
            for at in memchr::memchr_iter(quote, &bytes[from..]).map(|at| from + at) {
                if is_in_inner_value || (has_tags && bytes[at - 1] == b'=') {
                    is_in_inner_value = !is_in_inner_value;
                // The real closing quote is followed by another attribute or by the end of the tag.
                } else if bytes[at + 1..]
                    .iter()
                    .find(|byte| [quote, b'=', b'>'].contains(byte))
                    .is_some_and(|byte| *byte != quote)
                {
                    return Ok(Some(at));
                }
            }
            (from, has_tags, is_in_inner_value) = (bytes.len(), true, false);
            if self.starts_next_record() || !self.extend()? {
                return Ok(None);
            }
        }
    }

    /// Whether the next piece starts a new record, which means that an open quote was never closed.
    fn starts_next_record(&self) -> bool {
        if starts_with_tag(&self.piece, "<a ") {
            return self.ahead.trim_end().eq_ignore_ascii_case("<dt>");
        }
        ["<post ", "</posts", "<bookmark "].iter().any(|start| self.ahead.starts_with(start))
    }

    fn extend_to(&mut self, mark: &str) -> Result<Option<usize>, TextError> {
        let mut from = 0;
        loop {
            if let Some(at) = self.piece[from..].find(mark) {
                return Ok(Some(from + at + mark.len()));
            }
            from = self.piece.len();
            if !self.extend()? {
                return Ok(None);
            }
        }
    }

    /// Appends the look-ahead to the current piece, and reads a new look-ahead. Returns false at the end of the file.
    fn extend(&mut self) -> Result<bool, TextError> {
        self.piece.push_str(&self.ahead);
        let has_grown = !self.ahead.is_empty();
        let mut bytes = std::mem::take(&mut self.ahead).into_bytes();
        bytes.clear();
        self.ahead_line = self.text.line();
        if self.has_more {
            bytes.push(b'<');
            self.has_more = self.read_piece(&mut bytes)?;
        }
        self.ahead =
            String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
        Ok(has_grown)
    }

    /// Reads up to the next `<`, and tells whether there is one.
    fn read_piece(&mut self, bytes: &mut Vec<u8>) -> Result<bool, TextError> {
        loop {
            let read = (&mut self.text).take(UNUSED_LIMIT as u64).read_until(b'<', bytes);
            if read.map_err(|cause| self.text.failure(cause))? == 0 {
                return Ok(false);
            } else if bytes.pop_if(|last| *last == b'<').is_some() {
                return Ok(true);
            }
            // Keep the last bytes, because they may be the `]]>` that ends the value.
            let end = bytes.len().saturating_sub("]]>".len());
            if let Some(start) = self.start_of_unused_value(bytes).filter(|&start| start < end) {
                self.text.discount(bytes.drain(start..end).len());
            }
        }
    }

    /// If `bytes` ends inside an unused value, returns the position where that value starts.
    fn start_of_unused_value(&self, bytes: &[u8]) -> Option<usize> {
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-:".contains(byte);
        let opens_unused = |tag: &[u8]| {
            let name = tag.get(1..=tag.iter().skip(1).take_while(is_name).count()).unwrap_or_default();
            is_unused(name, self.used.element)
        };
        if bytes.starts_with(CDATA.as_bytes()) {
            return opens_unused(self.piece.as_bytes()).then_some(CDATA.len());
        }
        if let Some(end_of_tag) = memchr::memchr(b'>', bytes) {
            return opens_unused(bytes).then_some(end_of_tag + 1);
        }
        let value_after = |quote| {
            let before = bytes[..memchr::memrchr(quote, bytes)?].strip_suffix(b"=")?;
            let name = &before[before.len() - before.iter().rev().take_while(is_name).count()..];
            is_unused(name, self.used.attribute).then_some(before.len() + 2)
        };
        value_after(b'"').or_else(|| value_after(b'\''))
    }

    fn skip(&self, from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
        from + self.piece.as_bytes()[from..].iter().take_while(|byte| is_skipped(**byte)).count()
    }

    fn word_end(&self, from: usize, stops: &[u8]) -> usize {
        self.skip(from, |byte| !byte.is_ascii_whitespace() && !stops.contains(&byte))
    }
}

fn is_unused(name: &[u8], is_used: fn(&str) -> bool) -> bool {
    str::from_utf8(name).is_ok_and(|name| !name.is_empty() && !is_used(&name.to_ascii_lowercase()))
}

/// `starts_with`, ignoring ASCII case.
pub fn starts_with_tag(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}

/// Resolves the character references in XML text, and returns whether they were all well formed. If they were not, the
/// text is unescaped as a browser unescapes an attribute: `&nbsp;` is known, and a bare `&` stays.
pub fn unescape(raw: &str) -> (Cow<'_, str>, bool) {
    quick_xml::escape::unescape(raw)
        .map_or_else(|_| (htmlize::unescape_attribute(raw), false), |text| (text, true))
}
