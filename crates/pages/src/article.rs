//! Finds a page's article with dom_smoothie, a port of Mozilla's Readability.

use dom_query::Document;
use dom_smoothie::{Config, Readability};

use crate::plain::text_of;

/// Readability is made for a reader view, so it keeps pictures with their captions, and some controls. They are not
/// part of the text. Neither are ruby annotations, which would split the words that they explain.
const NOT_TEXT: &str =
    "script, style, noscript, template, svg, iframe, nav, button, select, figcaption, rt, rp";

pub fn text(document: Document) -> String {
    document.select(NOT_TEXT).remove();
    let config = Config { disable_json_ld: true, keep_classes: true, ..Config::default() };
    let Ok(mut reader) = Readability::with_document(document, None, Some(config)) else {
        return String::new();
    };
    if reader.parse().is_err() {
        return String::new();
    }
    // The article's own text fields run some blocks together, such as the terms of a definition list.
    reader.doc.select_single("#readability-page-1").nodes().first().map(text_of).unwrap_or_default()
}
