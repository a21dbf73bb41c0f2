//! Finds a page's article with dom_smoothie, a port of Mozilla's Readability.

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability};

use crate::plain::text_of;

/// Readability is made for a reader view, so it keeps pictures with their captions, and some controls. They are not
/// part of the text. Neither are ruby annotations, which would split the words that they explain.
const NOT_TEXT: &str =
    "meta, link, script, style, noscript, template, svg, iframe, nav, button, select, figcaption, rt, rp";

/// Parts of the class names that sites give to what they put inside an article and is not part of it.
#[rustfmt::skip]
const CLUTTER_CLASSES: [&str; 19] = [
    "caption", "credit", "gallery", "slideshow", "share", "sharing", "related", "newsletter", "subscribe", "promo",
    "advert", "byline", "author", "timestamp", "dateline", "published", "breadcrumb", "sr-only", "screen-reader",
];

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
    let found = reader.doc.select_single("#readability-page-1");
    let Some(article) = found.nodes().first() else { return String::new() };
    let third = article.normalized_char_count() / 3;
    remove_if_minor(article, third, has_clutter_class);
    remove_if_minor(article, third, is_line_of_links);
    // Readability's own text runs some blocks together, such as the terms of a definition list.
    let mut text = text_of(article);
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    text
}

/// Removes the elements of some kind, unless they have `most` characters or more, as on a page of photos or a list of links.
fn remove_if_minor(article: &NodeRef, most: usize, is_of_kind: fn(&NodeRef) -> bool) {
    let (mut pending, mut found, mut length) = (article.element_children(), Vec::new(), 0);
    while let Some(element) = pending.pop() {
        match is_of_kind(&element).then(|| element.normalized_char_count()).filter(|own| *own < most) {
            Some(own) => {
                length += own;
                found.push(element);
            }
            None => pending.extend(element.element_children()),
        }
    }
    if length < most {
        found.iter().for_each(NodeRef::remove_from_parent);
    }
}

fn has_clutter_class(element: &NodeRef) -> bool {
    let class = element.class().unwrap_or_default().to_ascii_lowercase();
    // A link may be the name of an author in the middle of a sentence.
    !element.has_name("a") && CLUTTER_CLASSES.iter().any(|part| class.contains(part))
}

/// Whether it is a line such as "Read more: …", which points to another page.
fn is_line_of_links(element: &NodeRef) -> bool {
    if !element.has_name("p") && !element.has_name("li") {
        return false;
    }
    let links = element.descendants_it().filter(|node| node.has_name("a") && !is_within_page(node));
    let linked: usize = links.map(|link| link.normalized_char_count()).sum();
    linked > 0 && 5 * linked > 4 * element.normalized_char_count()
}

fn is_within_page(link: &NodeRef) -> bool {
    link.attr("href").is_none_or(|href| href.starts_with('#'))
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
