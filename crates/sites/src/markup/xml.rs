//! XML as a tree.

use std::borrow::Cow;
use std::rc::Rc;

use quick_xml::escape::{escape, partial_escape};
use quick_xml::events::{BytesStart, Event};
use tagcube_pages::rebased;
use tagcube_posts::markup::unescape;
use url::Url;

use crate::markup::base::resolve;
use crate::markup::limits::check_size;
use crate::markup::namespaces::Namespaces;

pub const CUT_OFF: &str = "it was cut off";

/// PHP prints its warnings as HTML in front of a document. Up to this many bytes before the XML declaration are skipped.
const MAX_PREAMBLE: usize = 2048;

/// An XML element. Names have the conventional prefix of their namespace, such as `dc:date`.
#[derive(Debug)]
pub struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    text: String,
    children: Vec<Element>,
    /// The position in the parent's text where this element stands.
    offset: usize,
    /// The nearest `xml:base`, or else the document's address.
    base: Rc<Url>,
    /// Whether `base` comes from an `xml:base`.
    has_stated_base: bool,
}

impl Element {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn has_children(&self) -> bool {
        !self.children.is_empty()
    }

    /// The element's text with its children written as HTML tags, which keep only `href`. In XHTML the text is
    /// literal, so it is escaped. Elsewhere it is markup already.
    pub fn inner_markup(&self, is_xhtml: bool) -> String {
        let mut markup = String::new();
        self.write_inside(is_xhtml, &mut markup);
        markup.trim_ascii().into()
    }

    fn write_inside(&self, is_xhtml: bool, out: &mut String) {
        let text = |text| if is_xhtml { partial_escape(text) } else { Cow::Borrowed(text) };
        let mut written = 0;
        for child in &self.children {
            let name = child.name.rsplit(':').next().unwrap_or_default();
            let href = child.attribute("href").map(|href| format!(" href=\"{}\"", escape(href)));
            out.extend([&text(&self.text[written..child.offset]), "<", name, &href.unwrap_or_default(), ">"]);
            child.write_inside(is_xhtml, out);
            out.extend(["</", name, ">"]);
            written = child.offset;
        }
        out.push_str(&text(&self.text[written..]));
    }

    /// The value of an attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The element's own text, trimmed.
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

    /// The text of the first child with this name, or an empty string.
    pub fn text_of(&self, name: &str) -> &str {
        self.child(name).map_or("", Self::text)
    }

    /// The link in an attribute, made absolute.
    pub fn link_in(&self, attribute: &str) -> Option<String> {
        resolve(&self.base, self.attribute(attribute)?)
    }

    /// The link in the text of the first child with this name, made absolute.
    pub fn link_of(&self, name: &str) -> Option<String> {
        self.child(name).and_then(|child| resolve(&child.base, child.text()))
    }

    /// The base address for relative links inside this element.
    pub fn base(&self) -> &Url {
        &self.base
    }

    /// The nearest `xml:base`, if there is one.
    pub fn stated_base(&self) -> Option<&Url> {
        self.has_stated_base.then_some(&self.base)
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

    fn opened(tag: &BytesStart, parent: Option<&Self>, url: &Rc<Url>, namespaces: &mut Namespaces) -> Self {
        let outer = parent.map_or(url, |parent| &parent.base);
        // The check for duplicate attributes is off because it takes quadratic time, and the first one wins
        // anyway.
        let mut attributes = tag.html_attributes();
        let attributes = attributes.with_checks(false).flatten().map(|attribute| {
            let value = attribute.value.replace("\r\n", " ").replace(['\t', '\r', '\n'], " ");
            (attribute.key.0.to_owned(), unescape(&value).0.into_owned())
        });
        let attributes: Vec<(String, String)> = attributes.collect();
        let own =
            attributes.iter().find(|(key, _)| key == "xml:base").and_then(|(_, base)| rebased(outer, base));
        let has_stated_base = own.is_some() || parent.is_some_and(|parent| parent.has_stated_base);
        let base = own.map_or_else(|| outer.clone(), Rc::new);
        Self {
            name: namespaces.name_of(tag.name().0, &attributes),
            offset: parent.map_or(0, |parent| parent.text.len()),
            attributes,
            text: String::new(),
            children: Vec::new(),
            base,
            has_stated_base,
        }
    }
}

/// Parses a document that came from `url`. Sites often fail to escape titles, so anything that cannot be markup
/// is read as text. An unclosed root element is still an error, because posts may be missing.
pub fn parse(text: &str, url: &Url, roots: &[&str]) -> Result<Element, String> {
    let text = with_stray_brackets_escaped(text);
    let mut reader = quick_xml::Reader::from_str(&text);
    let config = reader.config_mut();
    (config.expand_empty_elements, config.allow_dangling_amp) = (true, true);
    (config.check_end_names, config.allow_unmatched_ends) = (false, true);
    let url = Rc::new(url.clone());
    // Each open element, with its name as it was written.
    let mut open: Vec<(String, Element)> = Vec::new();
    let mut namespaces = Namespaces::default();
    let mut nodes = 0;
    let preamble = text[..text.floor_char_boundary(MAX_PREAMBLE)].find("<?xml ").unwrap_or(0) as u64;
    loop {
        let text = match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(tag) if open.is_empty() && !roots.contains(&tag.local_name().as_ref()) => {
                if reader.buffer_position() <= preamble {
                    continue;
                }
                return Err(format!("its root is <{}>, not <{}>", tag.name().0, roots.join("> or <")));
            }
            Event::Start(tag) => {
                let parent = open.last().map(|(_, parent)| parent);
                open.push((tag.name().0.into(), Element::opened(&tag, parent, &url, &mut namespaces)));
                nodes += 1;
                check_size(nodes, open.len()).map_err(|problem| format!("it {problem}"))?;
                continue;
            }
            Event::End(tag) => {
                let Some(closed) = close(&mut open, tag.name().0) else { continue };
                let Some((_, parent)) = open.last_mut() else { return Ok(closed) };
                parent.children.push(closed);
                continue;
            }
            Event::Text(text) => text.xml10_content().into_owned(),
            Event::CData(text) => text.xml10_content().into_owned(),
            Event::GeneralRef(name) => unescape(&format!("&{};", &*name)).0.into_owned(),
            Event::Eof if nodes == 0 => return Err("it holds no element".into()),
            Event::Eof => return Err(CUT_OFF.into()),
            _ => continue,
        };
        if let Some((_, element)) = open.last_mut() {
            element.text.push_str(&text);
        }
    }
}

/// Pops the innermost open element with this name. Tags that were left open inside it become part of its text.
fn close(open: &mut Vec<(String, Element)>, name: &str) -> Option<Element> {
    let mut closing = open.drain(open.iter().rposition(|(written, _)| written == name)?..);
    let (_, mut closed) = closing.next()?;
    for (written, unclosed) in closing {
        closed.text.extend(["<", &written, ">"]);
        let moved = |child: Element| Element { offset: closed.text.len() + child.offset, ..child };
        closed.children.extend(unclosed.children.into_iter().map(moved));
        closed.text.push_str(&unclosed.text);
    }
    Some(closed)
}

/// Escapes each `<` that starts no tag, as in `1 < 2`, `<3` and `a<b</title>`.
fn with_stray_brackets_escaped(mut rest: &str) -> String {
    let mut mended = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('<') {
        let verbatim =
            [("![CDATA[", "]]>"), ("!--", "-->")].into_iter().find(|(start, _)| after.starts_with(start));
        let skipped = verbatim.map_or(0, |(_, end)| after.find(end).unwrap_or(after.len()));
        let is_name = after.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '/' | '?'));
        let is_tag = is_name && after.matches(['<', '>', '=']).next() != Some("<");
        let is_markup = is_tag || verbatim.is_some() || after.starts_with("!DOCTYPE");
        mended.extend([before, if is_markup { "<" } else { "&lt;" }, &after[..skipped]]);
        rest = &after[skipped..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn xml(text: &str, roots: &[&str]) -> Result<Element, String> {
        parse(text, &"https://a.example/feeds/x".parse().unwrap(), roots)
    }

    #[test]
    fn what_cannot_be_markup_is_text_and_costs_no_neighbour() {
        for title in ["1 < 2", "I <3 tea", "a<b", "The <br> tag", "salt & pepper", "R&D; more", "<!", "<<a<"]
        {
            let root = xml(&format!("<a><t>{title}</t><u v='a & b &amp; <c'>next</u></a>"), &["a"]).unwrap();
            assert_eq!((root.text_of("t"), root.text_of("u")), (title, "next"));
            assert_eq!(root.child("u").unwrap().attribute("v"), Some("a & b & <c"));
        }
    }

    #[test]
    fn each_xml_base_is_relative_to_the_one_around_it() {
        let root =
            xml("<a h='1'><b xml:base='/b/'><c xml:base='c/'>3</c><d>../4</d></b></a>", &["a"]).unwrap();
        let inner = root.child("b").unwrap();
        let links = [root.link_in("h"), inner.link_of("c"), inner.link_of("d")].map(Option::unwrap);
        assert_eq!(links, ["feeds/1", "b/c/3", "4"].map(|path| format!("https://a.example/{path}")));
    }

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
}
