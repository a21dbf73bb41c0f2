//! Lists of subscriptions, as feed readers export and import them: OPML 2.0.

use std::fmt::Write;

use quick_xml::escape::escape;
use tagcube_posts::markup::unescape;
use url::Url;

use crate::markup::xml::{self, Element};

/// One feed of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subscription {
    /// The address as it is written, which may be invalid.
    pub address: String,
    /// It may be empty.
    pub title: String,
}

/// The feeds in an OPML document, at any depth of folders. The error says why the text is not OPML.
pub fn read_opml(text: &str) -> Result<Vec<Subscription>, String> {
    // The parser needs a base for relative links, but none is resolved here.
    let base = Url::parse("about:blank").map_err(|error| error.to_string())?;
    let parsed = xml::parse(text, &base, &["opml"]).map(|opml| subscriptions_in(&opml));
    // Some apps copy a feed's description into an attribute without escaping its quotes and tags. An XML parser then
    // fails or loses feeds, but the other attributes of each outline can still be found.
    let uncommented = text.split("-->").filter_map(|part| part.split("<!--").next());
    let outlines = uncommented.flat_map(|part| part.split("<outline").skip(1));
    let found =
        Vec::from_iter(outlines.filter_map(|outline| subscription(|name| find_attribute(outline, name))));
    let is_whole = text.trim_end().ends_with("</opml>");
    if is_whole && found.len() > parsed.as_ref().map_or(0, Vec::len) { Ok(found) } else { parsed }
}

pub(crate) fn subscriptions_in(opml: &Element) -> Vec<Subscription> {
    let outlines = opml.descendants("outline").into_iter();
    outlines.filter_map(|outline| subscription(|name| outline.attribute(name).map(String::from))).collect()
}

fn subscription(attribute: impl Fn(&str) -> Option<String>) -> Option<Subscription> {
    let first_of = |names: &[&str]| {
        names.iter().filter_map(|name| Some(attribute(name)?.trim().to_owned())).find(|text| !text.is_empty())
    };
    let address = first_of(&["xmlUrl", "xmlurl", "xmlURL"])?;
    // An address in place of a title may be a secret, and titles are shown in more places.
    let title = first_of(&["title", "text"]).filter(|title| *title != address).unwrap_or_default();
    Some(Subscription { address, title })
}

fn find_attribute(outline: &str, name: &str) -> Option<String> {
    let (value, _) = outline.split_once(&format!(" {name}=\""))?.1.split_once('"')?;
    Some(unescape(value).0.into_owned())
}

/// An OPML document that lists these feeds.
pub fn write_opml(subscriptions: impl IntoIterator<Item = Subscription>) -> String {
    // XML cannot hold most control characters, even when they are escaped.
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let attribute = |text: &str| escape(text.replace(is_forbidden, " ")).into_owned();
    let mut outlines = String::new();
    for Subscription { address, title } in subscriptions {
        let (title, address) =
            (attribute(if title.is_empty() { &address } else { &title }), attribute(&address));
        let _ = writeln!(
            outlines,
            r#"    <outline type="rss" text="{title}" title="{title}" xmlUrl="{address}"/>"#
        );
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<opml version=\"2.0\">\n  \
         <head><title>Feeds followed in tagcube</title></head>\n  <body>\n{outlines}  </body>\n</opml>\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unescaped_description_loses_no_feed() {
        let text = r#"<opml><body><outline text="Food"><!-- <outline xmlUrl="https://old.example/" /> -->
            <outline text="Pies &amp; tarts" description="<p>All on 9" tins</p>" xmlUrl="https://pie.example/?a&amp;b" />
            <outline text="https://soup.example/" xmlUrl="https://soup.example/" /></outline></body></opml>"#;
        let feeds =
            Vec::from_iter(read_opml(text).unwrap().into_iter().map(|feed| [feed.title, feed.address]));
        assert_eq!(feeds, [["Pies & tarts", "https://pie.example/?a&b"], ["", "https://soup.example/"]]);
    }
}
