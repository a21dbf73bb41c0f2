//! XML as a tree.

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::check_size;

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
}
