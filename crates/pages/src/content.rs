//! Puts the parts of a page together.

use std::panic::{AssertUnwindSafe, catch_unwind};

use dom_query::Document;
use tagcube_posts::{clipped, decode};
use tagcube_text::{language_code, title_language};
use url::Url;

use crate::plain::one_line;
use crate::{article, links, title, tree};

const MAX_TITLE_CHARS: usize = 300;
const MAX_EXCERPT_CHARS: usize = 300;

/// A shorter line is more likely a heading or a date than the start of the article.
const MIN_PARAGRAPH_BYTES: usize = 80;
const LANGUAGE_SAMPLES: usize = 5;

/// What a page says. All of it is plain text without control characters, and a part that the page lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Content {
    /// Empty if the page has only a placeholder, such as "Untitled Document".
    pub title: String,
    /// The page's own description, or else the start of its text.
    pub excerpt: String,
    /// The article without menus, comments and advertisements, with a line for each paragraph.
    pub text: String,
    /// An ISO 639-1 code.
    pub language: Option<&'static str>,
    /// The feeds of the page's site, with the main one first. Feeds of comments or of this one page are left out.
    pub feeds: Vec<Url>,
    /// The address that the page gives as its own.
    pub canonical: Option<Url>,
    /// The server sent a bot check, a login form or an error message in place of the page. All other fields are then
    /// empty.
    pub is_stand_in: bool,
}

/// Reads the HTML document that was fetched from `url`. `charset` is the encoding that its Content-Type header names.
///
/// It never fails. Of a document that is cut off, or too large to parse in bounded time and memory, the start is read.
/// One that is not in the encoding that it declares, or else in UTF-8, gives no content, which is better than a garbled title.
pub fn extract(body: &[u8], charset: Option<&str>, url: &Url) -> Content {
    let Ok(html) = decode(body, charset) else { return Content::default() };
    let document = tree::parse(&html);
    let title = title::of(&document);
    let description = description(&document);
    let declared_language = document.select_single("html").attr("lang").and_then(|tag| language_code(&tag));
    let (feeds, canonical) = (links::site_feeds(&document, url), links::canonical(&document, url));

    // The library is large, and its input is a stranger's. A fault in it should cost one page's text, and not the run.
    let text = catch_unwind(AssertUnwindSafe(|| article::text(document))).unwrap_or_default();
    if title::is_of_stand_in(&title, &text) {
        return Content { is_stand_in: true, ..Content::default() };
    }
    let excerpt = description.as_deref().or(paragraphs(&text).next()).or(text.lines().next());
    Content {
        title: clipped(&title, MAX_TITLE_CHARS).into(),
        excerpt: clipped(excerpt.unwrap_or_default(), MAX_EXCERPT_CHARS).into(),
        language: language_of(&text, declared_language),
        text,
        feeds,
        canonical,
        is_stand_in: false,
    }
}

fn description(document: &Document) -> Option<String> {
    let tags = document.select("meta[name=description i], meta[property='og:description']");
    tags.nodes().iter().filter_map(|tag| Some(one_line(&tag.attr("content")?))).find(|text| !text.is_empty())
}

fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.len() >= MIN_PARAGRAPH_BYTES)
}

/// The language of most of the first paragraphs. It is trusted more than `<html lang>`, which many templates set to
/// English whatever is written in them.
fn language_of(text: &str, declared: Option<&'static str>) -> Option<&'static str> {
    let mut votes = Vec::new();
    for paragraph in paragraphs(text).take(LANGUAGE_SAMPLES) {
        votes.push(title_language(&clipped(paragraph, MAX_EXCERPT_CHARS)));
        // Detection is slow, and the usual page needs no second opinion.
        if votes == [declared.or(Some("en"))] {
            break;
        }
    }
    let has_majority =
        |language: &&str| 2 * votes.iter().filter(|vote| **vote == Some(language)).count() > votes.len();
    votes.iter().flatten().copied().find(has_majority).or(declared)
}
