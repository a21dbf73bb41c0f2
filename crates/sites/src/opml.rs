//! Lists of subscriptions, as feed readers export and import them: OPML 2.0.

use std::fmt::Write;

use quick_xml::escape::escape;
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
    Ok(subscriptions_in(&xml::parse(text, &base, &["opml"])?))
}

pub(crate) fn subscriptions_in(opml: &Element) -> Vec<Subscription> {
    let subscription = |outline: &Element| {
        let first_of = |names: &[&str]| {
            names
                .iter()
                .filter_map(|name| outline.attribute(name))
                .map(str::trim)
                .find(|text| !text.is_empty())
                .map(String::from)
        };
        let address = first_of(&["xmlUrl", "xmlurl", "xmlURL"])?;
        Some(Subscription { address, title: first_of(&["title", "text"]).unwrap_or_default() })
    };
    opml.descendants("outline").into_iter().filter_map(subscription).collect()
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
