//! Just enough of HTML for bookmark files.
//!
//! No tree is built: their `<DT>` is never closed, so a tree would be as deep as the file is long. And old
//! exporters did not escape notes, so whatever is not a known tag must stay text.

use std::io::BufRead;

use crate::Problem;
use crate::formats::{Text, failure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Link,
    /// `<DT>`
    Term,
    /// `<DD>`
    Note,
    /// `<DL>`
    List,
    /// `<H3>`
    Heading,
    /// `<UL>` or `<OL>`
    Bullets,
    /// `<HTML>` or `<BODY>`
    Page,
    /// `<BR>`, `<P>` and the like.
    Break,
    /// Markup whose text is all that matters.
    Inline,
}

impl Element {
    fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "a" => Self::Link,
            "dt" => Self::Term,
            "dd" => Self::Note,
            "dl" => Self::List,
            "h3" => Self::Heading,
            "ul" | "ol" => Self::Bullets,
            "html" | "body" => Self::Page,
            "br" | "p" | "hr" | "li" | "blockquote" => Self::Break,
            "b" | "i" | "u" | "em" | "strong" | "span" | "font" | "img" => Self::Inline,
            _ => return None,
        })
    }
}

/// A `<` and all that follows it up to the next.
pub struct Token<'a> {
    /// The element, and whether this is its end tag.
    pub tag: Option<(Element, bool)>,
    pub attributes: &'a str,
    /// Still escaped.
    pub text: &'a str,
}

pub struct Tokens<'a> {
    pub text: Text<'a>,
    piece: String,
    /// A piece that was read too early.
    ahead: Option<String>,
    has_more: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: Text<'a>) -> Result<Self, Problem> {
        let mut tokens = Self { text, piece: String::new(), ahead: None, has_more: true };
        // What stands before the first `<`.
        tokens.next_piece()?;
        Ok(tokens)
    }

    /// In prose, a quote or a comment that never closes must not swallow the bookmarks after it.
    pub fn next(&mut self, is_in_prose: bool) -> Result<Option<Token<'_>>, Problem> {
        let Some(piece) = self.next_piece()? else { return Ok(None) };
        self.piece = piece;
        if !is_in_prose && self.piece.starts_with("<!--") {
            let mut from = 0;
            while !self.piece[from..].contains("-->") {
                from = self.piece.len();
                self.extend()?;
            }
            return Ok(Some(Token { tag: None, attributes: "", text: "" }));
        }
        let is_end_tag = self.piece.starts_with("</");
        let start = 1 + usize::from(is_end_tag);
        let length = self.piece[start..].find(|c: char| c.is_ascii_whitespace() || matches!(c, '>' | '/'));
        let name_end = length.map_or(self.piece.len(), |length| start + length);
        let element = Element::named(&self.piece[start..name_end]);
        let end = match element {
            Some(Element::Link) if !is_in_prose => Some(self.end_of_link(name_end)?),
            _ => self.piece.find('>'),
        };
        Ok(Some(match element.zip(end) {
            Some((element, end)) => Token {
                tag: Some((element, is_end_tag)),
                attributes: &self.piece[name_end..end],
                text: self.piece.get(end + 1..).unwrap_or_default(),
            },
            None => Token { tag: None, attributes: "", text: &self.piece },
        }))
    }

    /// Where an `<A>` ends. Its quoted values may hold `<` and `>`, as bookmarklets do.
    fn end_of_link(&mut self, mut at: usize) -> Result<usize, Problem> {
        let (mut quote, mut follows_equals) = (None, false);
        loop {
            for &byte in &self.piece.as_bytes()[at..] {
                match (quote, byte) {
                    (None, b'>') => return Ok(at),
                    (None, b'"' | b'\'') if follows_equals => quote = Some(byte),
                    (Some(open), _) if open == byte => quote = None,
                    _ => {}
                }
                follows_equals = byte == b'=' || (follows_equals && byte.is_ascii_whitespace());
                at += 1;
            }
            // Some exporters leave a bookmarklet's quotes unescaped. The next bookmark ends it then.
            self.ahead = self.next_piece()?;
            if self.ahead.as_ref().is_some_and(|piece| piece.eq_ignore_ascii_case("<dt>")) {
                return Ok(at);
            }
            self.extend()?;
        }
    }

    fn extend(&mut self) -> Result<(), Problem> {
        let more = self.next_piece()?.ok_or_else(|| failure(&mut self.text, super::CUT_OFF))?;
        self.piece.push_str(&more);
        Ok(())
    }

    fn next_piece(&mut self) -> Result<Option<String>, Problem> {
        if self.ahead.is_some() || !self.has_more {
            return Ok(self.ahead.take());
        }
        let mut bytes = vec![b'<'];
        let length =
            self.text.read_until(b'<', &mut bytes).map_err(|error| failure(&mut self.text, error))?;
        self.has_more = length > 0 && bytes.pop_if(|last| *last == b'<').is_some();
        String::from_utf8(bytes).map(Some).map_err(|error| failure(&mut self.text, error))
    }
}

/// The names and the still escaped values in a tag.
pub fn attributes(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    let until = |text: &str, ends: fn(char) -> bool| text.find(ends).unwrap_or(text.len());
    std::iter::from_fn(move || {
        rest = Some(rest.trim_ascii_start()).filter(|rest| !rest.is_empty())?;
        let (name, after) = rest.split_at(until(rest, |c| c == '=' || c.is_ascii_whitespace()));
        let Some(after) = after.trim_ascii_start().strip_prefix('=').map(str::trim_ascii_start) else {
            rest = after;
            return Some((name, ""));
        };
        let value;
        (value, rest) = match after.chars().next() {
            Some(quote @ ('"' | '\'')) => after[1..].split_once(quote).unwrap_or((&after[1..], "")),
            _ => after.split_at(until(after, |c| c.is_ascii_whitespace())),
        };
        Some((name, value))
    })
}
