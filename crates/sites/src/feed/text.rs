//! Turns the titles and summaries of feeds into plain text.

use scraper::{ElementRef, Node};
use tagcube_posts::markup::unescape;

use crate::markup::html;

/// Only this much of an article is read.
const MAX_BYTES: usize = 16 << 10;

/// Elements that do not interrupt a line. Their end tags also tell a title with markup from a title about markup.
const INLINE: [&str; 22] = [
    "a", "abbr", "b", "bdi", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "q", "s",
    "small", "span", "strong", "sub", "sup", "u", "wbr",
];

/// Plain text, with runs of white space collapsed.
#[derive(Default)]
pub struct Text {
    /// None is empty.
    pub lines: Vec<String>,
    /// The label and the address, as written, of each link in the text.
    pub links: Vec<(String, String)>,
}

impl Text {
    pub fn plain(text: &str) -> Self {
        let lines = start_of(text).lines().map(collapsed).filter(|line| !line.is_empty());
        Self { lines: lines.collect(), links: Vec::new() }
    }

    /// Reads text that should be HTML. Publishers often put plain text there unescaped, so if it has no sign of
    /// markup, something like `Vec<T>` stays as it is.
    pub fn html(markup: &str) -> Self {
        let lower = start_of(markup).to_ascii_lowercase();
        let has_markup =
            ["</", "/>", "<br", "<p>", "<p ", "<img ", "<hr", "<!--", "<div", "<li>", " src=", " href="]
                .iter()
                .any(|sign| lower.contains(sign));
        if has_markup { Self::parsed(markup) } else { Self::plain(&unescape(start_of(markup)).0) }
    }

    /// Reads a title of RSS, which does not say whether titles are HTML. Character references are resolved. Tags are
    /// removed only if one is closed, so that `The <br> tag` stays whole.
    pub fn rss_title(title: &str) -> Self {
        let closes_tag = |rest: &str| {
            rest.split_once('>').is_some_and(|(name, _)| {
                INLINE.iter().chain(&["p"]).any(|tag| tag.eq_ignore_ascii_case(name))
            })
        };
        let title = start_of(title);
        let has_markup = title.split("</").skip(1).any(closes_tag);
        if has_markup { Self::parsed(title) } else { Self::plain(&unescape(title).0) }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The whole text on one line.
    pub fn joined(&self) -> String {
        self.lines.join(" ")
    }

    fn parsed(markup: &str) -> Self {
        let Ok(document) = html::parse(start_of(markup)) else { return Self::default() };
        let (mut text, mut links) = (String::new(), Vec::new());
        collect(document.root_element(), &mut text, &mut links);
        Self { links, ..Self::plain(&text) }
    }
}

/// Appends the visible text of `element`, with a line break around each block. The parser limits the depth.
fn collect(element: ElementRef, text: &mut String, links: &mut Vec<(String, String)>) {
    let name = element.value().name();
    if matches!(name, "script" | "style" | "noscript" | "iframe") {
        return;
    }
    let line_break = (!INLINE.contains(&name)).then_some('\n');
    text.extend(line_break);
    let start = text.len();
    for child in element.children() {
        if let Node::Text(part) = child.value() {
            text.push_str(&part.replace('\n', " "));
        } else if let Some(child) = ElementRef::wrap(child) {
            collect(child, text, links);
        }
    }
    if let Some(address) = element.attr("href").filter(|_| name == "a") {
        links.push((collapsed(&text[start..]), address.trim().into()));
    }
    text.extend(line_break);
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_BYTES)]
}

/// Control characters count as white space, so that a stranger's terminal codes reach no output format.
fn collapsed(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
