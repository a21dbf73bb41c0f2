//! HTML and XML as trees, with the limits that a stranger's document needs.

use std::str::FromStr;

use html5ever::tendril::TendrilSink;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use scraper::{ElementRef, Html, HtmlTreeSink, Node, Selector};

/// HTML parsing takes time in proportion to size times depth. Browsers stop nesting at the same number.
const DEPTH_LIMIT: usize = 512;

/// A node takes some 200 bytes, so a body of tiny tags would otherwise need gigabytes.
const NODE_LIMIT: usize = 2_000_000;

/// A comment appended to HTML. Where the parser puts it shows which elements the text had left open.
const END_MARK: &str = "tagcube-end";

/// A CSS selector that remembers how it was written.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Css {
    selector: Selector,
    text: String,
}

impl FromStr for Css {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let selector = Selector::parse(text).map_err(|_| format!("`{text}` is not a CSS selector"))?;
        Ok(Self { selector, text: text.to_owned() })
    }
}

impl TryFrom<String> for Css {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl std::fmt::Display for Css {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "`{}`", self.text)
    }
}

impl Css {
    /// A selector written in the program.
    ///
    /// # Panics
    /// If it is not valid. Parse a user's selector instead.
    pub fn fixed(text: &'static str) -> Self {
        text.parse().expect("the program's own selectors are valid")
    }

    /// The matches inside `scope`, in the document's order.
    pub fn all<'a>(&'a self, scope: ElementRef<'a>) -> impl Iterator<Item = ElementRef<'a>> {
        scope.select(&self.selector)
    }

    /// The first match inside `scope`.
    pub fn first<'a>(&self, scope: ElementRef<'a>) -> Option<ElementRef<'a>> {
        scope.select(&self.selector).next()
    }

    /// Whether the document ends inside a match. HTTP cannot tell a cut-off body that has no stated length.
    pub fn was_cut_off(&self, html: &Html) -> bool {
        let is_mark = |node: &Node| node.as_comment().is_some_and(|comment| &**comment == END_MARK);
        let Some(mark) = html.tree.nodes().rev().find(|node| is_mark(node.value())) else {
            // An unfinished tag or comment has swallowed it.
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

pub(crate) fn html(text: &str) -> Result<Html, String> {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    let mut rest = text;
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rest.floor_char_boundary(8192));
        parser.process(piece.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let depth = so_far.tree.nodes().next_back().map_or(0, |newest| newest.ancestors().count());
        check_size(so_far.tree.nodes().len(), depth)?;
        rest = later;
    }
    parser.process(format!("<!--{END_MARK}-->").into());
    Ok(parser.finish())
}

fn check_size(nodes: usize, depth: usize) -> Result<(), String> {
    if depth > DEPTH_LIMIT {
        Err(format!("nests deeper than the limit of {DEPTH_LIMIT} elements"))
    } else if nodes > NODE_LIMIT {
        Err(format!("has more than the limit of {NODE_LIMIT} nodes"))
    } else {
        Ok(())
    }
}

/// An XML element. Names are as written, with their prefix: the feeds read here all use the usual ones.
#[derive(Debug, Default)]
pub struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    text: String,
    children: Vec<Element>,
}

impl Element {
    /// The value of an attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Its own text, trimmed.
    pub fn text(&self) -> &str {
        self.text.trim_ascii()
    }

    /// The children of this name.
    pub fn children<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first child of this name.
    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The text of the first child of this name: empty if there is none.
    pub fn text_of(&self, name: &str) -> &str {
        self.child(name).map_or("", Self::text)
    }

    /// The elements of this name at any depth, in the document's order.
    pub fn descendants(&self, name: &str) -> Vec<&Element> {
        let mut found = Vec::new();
        let mut pending: Vec<&Element> = self.children.iter().rev().collect();
        while let Some(element) = pending.pop() {
            found.extend((element.name == name).then_some(element));
            pending.extend(element.children.iter().rev());
        }
        found
    }

    fn opened(tag: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut element = Self { name: tag.name().0.to_owned(), ..Self::default() };
        // The check for repeated names is quadratic, and the first of them wins anyway.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            // A bare `&` in an address is common in files made by hand, and means itself.
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value.clone());
            element.attributes.push((attribute.key.0.to_owned(), value.into_owned()));
        }
        Ok(element)
    }
}

pub(crate) fn xml(text: &str, roots: &[&str]) -> Result<Element, String> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut open: Vec<Element> = Vec::new();
    let mut nodes = 0;
    loop {
        let text = match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(tag) if open.is_empty() && !roots.contains(&tag.local_name().as_ref()) => {
                return Err(format!("its root is <{}>, not <{}>", tag.name().0, roots.join("> or <")));
            }
            Event::Start(tag) => {
                open.push(Element::opened(&tag).map_err(|error| error.to_string())?);
                nodes += 1;
                check_size(nodes, open.len()).map_err(|problem| format!("it {problem}"))?;
                continue;
            }
            Event::End(_) => {
                let closed = open.pop().unwrap_or_default();
                let Some(parent) = open.last_mut() else { return Ok(closed) };
                parent.children.push(closed);
                continue;
            }
            Event::Text(text) => text.xml10_content().into_owned(),
            Event::CData(text) => text.xml10_content().into_owned(),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &*name);
                quick_xml::escape::unescape(&reference).map_or(reference.clone(), Into::into)
            }
            Event::Eof if nodes == 0 => return Err("it holds no element".into()),
            Event::Eof => return Err("it was cut off".into()),
            _ => continue,
        };
        if let Some(element) = open.last_mut() {
            element.text.push_str(&text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn xml_text_is_joined_across_references() {
        let root = xml(
            "<?xml version='1.0'?><a x='1 &amp; 2'><b> A &amp; &#x82B1; <![CDATA[<c>]]> </b></a>",
            &["a"],
        );
        let root = root.unwrap();
        assert_eq!((root.attribute("x"), root.text_of("b")), (Some("1 & 2"), "A & 花 <c>"));
    }

    #[test]
    fn xml_that_is_cut_off_foreign_or_too_deep_is_refused() {
        for (text, problem) in
            [("<a><b/>", "cut off"), ("<z/>", "<z>"), ("", "no element"), (&"<a>".repeat(999), "deeper")]
        {
            assert!(xml(text, &["a"]).unwrap_err().contains(problem), "{problem}");
        }
    }

    #[test]
    fn html_that_nests_without_end_is_refused_at_once() {
        assert!(html(&"<div>".repeat(1_000_000)).unwrap_err().contains("deeper"));
    }

    #[test]
    fn html_that_ends_inside_the_list_was_cut_off() {
        let was_cut_off = |text| Css::fixed("ol").was_cut_off(&html(text).unwrap());
        for whole in ["<ol><li>a</ol>", "<ol></ol><p>unclosed", "<body><ol><li>a</body></html>\n"] {
            assert!(!was_cut_off(whole), "{whole}");
        }
        for cut in ["<ol><li>a", "<ol><li>a</li>", "<ol><li><a href='x", "<ol></ol><a rel=ne"] {
            assert!(was_cut_off(cut), "{cut}");
        }
    }
}
