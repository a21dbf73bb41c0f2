//! Classifies the HTML tags in a bookmark file. Many exporters do not escape titles and notes, so a tag inside those
//! counts as structure only if its case and position look like the exporter's own.

use tagcube_posts::markup::{Token, starts_with_tag};

/// Browsers indent by four spaces for each of at most 100 folders.
const MAX_INDENT: usize = 512;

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
    /// Inline formatting, such as `<b>`. Only its text is kept.
    Inline,
}

impl Element {
    pub fn of(token: &Token) -> Option<Self> {
        Some(match token.name.to_ascii_lowercase().as_str() {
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

/// A title, a note or a folder's name that is being read.
pub struct Prose {
    /// `Link`, `Note` or `Heading`, or `List` for the description of a folder.
    pub of: Element,
    /// Still escaped.
    text: String,
    /// Whether the opening tag is in upper case. Exporters write upper-case tags, and people do not.
    has_capitals: bool,
    /// Whether a `<dl>`, `<dt>` or `<dd>` has been treated as text. A later end tag may then belong to that text too.
    has_list: bool,
    /// The position of an end tag in the middle of a line. The text ends there if no other end tag follows.
    possible_end: Option<usize>,
}

impl Prose {
    pub fn after(token: &Token, of: Element) -> Self {
        let has_capitals = has_capitals(token);
        Self { of, text: token.text.into(), has_capitals, has_list: false, possible_end: None }
    }

    /// Whether this token belongs to the file's structure, and so ends the text.
    pub fn ends_at(&self, token: &Token, element: Element) -> bool {
        // The look-back is bounded, because a note made of spaces and tags would otherwise take quadratic time.
        let before_indent = self.text.bytes().rev().take(MAX_INDENT).find(|byte| !b" \t".contains(byte));
        let starts_line = matches!(before_indent, Some(b'\n' | b'\r'));
        let ends_line = token.text.split(['\n', '\r']).next().is_some_and(|rest| rest.trim().is_empty());
        let leads_to = |tags: &[&str]| {
            token.text.trim().is_empty() && tags.iter().any(|tag| starts_with_tag(token.next, tag))
        };
        let is_like_ours = has_capitals(token) == self.has_capitals;
        let is_ours = if self.has_list { is_like_ours && starts_line } else { is_like_ours || starts_line };
        match (element, token.is_end) {
            (Element::Term, false) => leads_to(&["<a", "<h3"]) && (is_like_ours || is_ours),
            (Element::Note, false) => {
                is_ours && (starts_line || self.possible_end.is_some() || leads_to(&["<blockquote"]))
            }
            (Element::Note, true) => is_ours && ends_line,
            (Element::List, false) => {
                matches!(self.of, Element::List | Element::Heading) && ends_line && is_ours
            }
            (Element::List, true) => leads_to(&["<p>"]) && is_like_ours || (ends_line && is_ours),
            (Element::Link | Element::Heading, true) => element == self.of && ends_line,
            _ => false,
        }
    }

    /// Appends a token to the text. A title is plain text, so its markup is kept. A note loses its formatting tags,
    /// except for a tag that the note merely mentions.
    pub fn push(&mut self, token: &Token, element: Option<Element>) {
        let is_mention = self.text.ends_with(' ')
            && !token.tag.contains('=')
            && token.text.starts_with([' ', ',', '.', '\n', '\r']);
        let is_formatting = self.of == Element::Note && token.is_whole && !is_mention;
        if token.is_end && element == Some(self.of) && self.of != Element::Note {
            self.possible_end = Some(self.text.len());
        }
        self.has_list |= matches!(element, Some(Element::List | Element::Term | Element::Note));
        match element {
            Some(Element::Break) if is_formatting => self.text.extend((!token.is_end).then_some('\n')),
            Some(Element::Inline | Element::Link | Element::Bullets | Element::Heading) if is_formatting => {}
            _ => self.text.push_str(token.tag),
        }
        self.text.push_str(token.text);
    }

    /// Returns the unescaped text. `is_closed` is true if its own end tag ended it.
    pub fn finish(self, is_closed: bool) -> String {
        let end = self.possible_end.filter(|_| !is_closed).unwrap_or(self.text.len());
        htmlize::unescape(self.text[..end].trim_ascii().replace("\r\n", "\n")).into_owned()
    }

    /// Whether the file may end here.
    pub fn is_whole(&self) -> bool {
        self.possible_end.is_some() || matches!(self.of, Element::Note | Element::List)
    }
}

fn has_capitals(token: &Token) -> bool {
    token.name.starts_with(|c: char| c.is_ascii_uppercase())
}
