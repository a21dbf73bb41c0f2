//! HTML as a tree, and CSS selectors on it.

use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink, Node, Selector};
use tagcube_pages::AttributeCost;

use crate::markup::limits::{TAG_WORDS_LIMIT, check_size};

/// The text of a comment that we append to the HTML. Its place in the tree shows which elements were still open
/// at the end.
const END_MARK: &str = "tagcube-end";

/// A CSS selector that remembers how it was written.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Css {
    selector: Selector,
    text: String,
}

impl TryFrom<String> for Css {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let selector = Selector::parse(&text).map_err(|_| format!("`{text}` is not a CSS selector"))?;
        Ok(Self { selector, text })
    }
}

impl std::fmt::Display for Css {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "`{}`", self.text)
    }
}

impl Css {
    /// Parses a selector that is a literal in this program.
    ///
    /// # Panics
    /// If the selector is invalid. Use `try_from` for a selector that a user wrote.
    pub fn fixed(text: &'static str) -> Self {
        Self::try_from(text.to_owned()).expect("the program's own selectors are valid")
    }

    /// The matches inside `scope`, in the document's order.
    pub fn all<'a>(&'a self, scope: ElementRef<'a>) -> impl Iterator<Item = ElementRef<'a>> {
        scope.select(&self.selector)
    }

    /// The first match inside `scope`.
    pub fn first<'a>(&self, scope: ElementRef<'a>) -> Option<ElementRef<'a>> {
        scope.select(&self.selector).next()
    }

    /// Whether the document ends inside a matching element. This detects truncation that HTTP cannot, when the
    /// body has no stated length.
    pub fn was_cut_off(&self, html: &Html) -> bool {
        let is_mark = |node: &Node| node.as_comment().is_some_and(|comment| &**comment == END_MARK);
        let Some(mark) = html.tree.nodes().rev().find(|node| is_mark(node.value())) else {
            // The end mark was swallowed by an unfinished tag or comment.
            return true;
        };
        let is_match = |element: ElementRef| {
            self.selector.matches(&element) && !matches!(element.value().name(), "html" | "body")
        };
        mark.ancestors().filter_map(ElementRef::wrap).any(is_match)
    }
}

/// The text inside an element, with a line break for each `<br>`, and trimmed.
pub fn text_of(element: ElementRef) -> String {
    let mut text = String::new();
    for node in element.descendants() {
        match node.value() {
            Node::Text(part) if text.ends_with('\n') => {
                text.push_str(part.strip_prefix('\n').unwrap_or(part));
            }
            Node::Text(part) => text.push_str(part),
            Node::Element(element) if element.name() == "br" => text.push('\n'),
            _ => {}
        }
    }
    text.trim_ascii().to_owned()
}

pub fn parse(text: &str) -> Result<Html, String> {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    let (mut rest, mut cost, mut size) = (text, AttributeCost::default(), (0, 0));
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rest.floor_char_boundary(8192));
        parser.process(piece.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let (nodes, newest) = (so_far.tree.nodes().len(), so_far.tree.nodes().next_back());
        check_size(nodes, newest.map_or(0, |newest| newest.ancestors().count()))?;
        let grown = (nodes, newest.and_then(|newest| newest.value().as_text()).map_or(0, |text| text.len()));
        cost.add(piece, std::mem::replace(&mut size, grown) != grown);
        if cost.exceeds(TAG_WORDS_LIMIT) {
            return Err(format!("has a tag or comment with more than the limit of {TAG_WORDS_LIMIT} words"));
        }
        rest = later;
    }
    parser.process(format!("<!--{END_MARK}-->").into());
    Ok(parser.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_that_nests_without_end_is_refused_at_once() {
        assert!(parse(&"<div>".repeat(1_000_000)).unwrap_err().contains("deeper"));
    }

    #[test]
    fn an_endless_tag_is_refused_but_long_text_is_not() {
        let words = "a ".repeat(1_000_000);
        assert!(parse(&format!("<p title='{words}'>")).unwrap_err().contains("100000 words"));
        assert!(parse(&format!("<p>{words}<script>{words}</script>")).is_ok());
    }

    #[test]
    fn html_that_ends_inside_the_list_was_cut_off() {
        let was_cut_off = |text| Css::fixed("ol").was_cut_off(&parse(text).unwrap());
        for whole in ["<ol><li>a</ol>", "<ol></ol><p>unclosed", "<body><ol><li>a</body></html>\n"] {
            assert!(!was_cut_off(whole), "{whole}");
        }
        for cut in ["<ol><li>a", "<ol><li>a</li>", "<ol><li><a href='x", "<ol></ol><a rel=ne"] {
            assert!(was_cut_off(cut), "{cut}");
        }
    }
}
