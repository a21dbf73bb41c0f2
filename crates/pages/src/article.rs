//! Finds a page's article with dom_smoothie, a port of Mozilla's Readability.

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability};

use crate::plain::text_of;

/// Readability is made for a reader view, so it keeps pictures with their captions, and some controls. They are not
/// part of the text. Neither are ruby annotations, which would split the words that they explain.
const NOT_TEXT: &str =
    "script, style, noscript, template, svg, iframe, nav, button, select, figcaption, rt, rp";

/// The most of an article that is kept. It is about 16,000 words of English.
pub const MAX_TEXT_BYTES: usize = 100_000;
/// The most of a page's text in which the article is looked for.
const MAX_SEARCHED_BYTES: usize = 5 * MAX_TEXT_BYTES;

pub fn text(document: Document) -> String {
    document.select(NOT_TEXT).remove();
    shorten(&document);
    let config = Config { disable_json_ld: true, keep_classes: true, ..Config::default() };
    let Ok(mut reader) = Readability::with_document(document, None, Some(config)) else {
        return String::new();
    };
    if reader.parse().is_err() {
        return String::new();
    }
    // The article's own text fields run some blocks together, such as the terms of a definition list.
    let mut text =
        reader.doc.select_single("#readability-page-1").nodes().first().map(text_of).unwrap_or_default();
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    text
}

/// Readability also writes the article as HTML, for which html5ever takes quadratic time in a long text full of `&`.
fn shorten(document: &Document) {
    let mut room = MAX_SEARCHED_BYTES;
    for node in document.root().descendants().into_iter().filter(NodeRef::is_text) {
        let text = node.text();
        let kept = text.floor_char_boundary(room.min(MAX_TEXT_BYTES));
        if kept < text.len() {
            node.set_text(&text[..kept]);
        }
        // Indentation can be most of a page.
        room -= text[..kept].trim_ascii().len();
    }
}
