//! Lists of subscriptions, as feed readers export and import them: OPML 2.0.

use std::fmt::Write;

use quick_xml::escape::escape;
use tagcube_posts::TextReader;
use tagcube_posts::markup::{Token, Tokens, UsedNames, unescape};

use crate::markup::xml::CUT_OFF;

/// Each feed gets a copy of its folder's name, so the name is cut to this many bytes.
const LONGEST_FOLDER_NAME: usize = 200;

/// One feed of a list. Every field but the address may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subscription {
    /// The address as it is written, which may be invalid.
    pub address: String,
    /// The feed's name.
    pub title: String,
    /// What the list says about the feed.
    pub description: String,
    /// The address of the feed's site.
    pub home: String,
    /// A language tag, such as `de-AT`.
    pub language: String,
    /// The name of the innermost folder around it.
    pub folder: String,
}

/// The feeds in an OPML document, at any depth of folders. The error says why the text is not OPML.
///
/// Many lists have unescaped quotes and tags in their attributes, so this uses the lenient tokeniser for bookmark files.
pub fn read_opml(text: &str) -> Result<Vec<Subscription>, String> {
    let used = UsedNames { attribute: |_| true, element: |_| false };
    let mut tokens =
        Tokens::new(TextReader::new(text.as_bytes()), used).map_err(|error| error.to_string())?;
    let (mut feeds, mut folders, mut has_root) = (Vec::new(), Vec::<String>::new(), false);
    while let Some(token) = tokens.next(false).map_err(|error| error.to_string())? {
        match token.name.to_ascii_lowercase().as_str() {
            "opml" if !token.opens() => return Ok(feeds),
            "opml" => has_root = true,
            "" => {}
            other if !has_root => return Err(format!("its root is <{other}>, not <opml>")),
            "outline" if token.is_end => drop(folders.pop()),
            "outline" => {
                let title =
                    attribute(&token, "title").or_else(|| attribute(&token, "text")).unwrap_or_default();
                let folder = folders.last().cloned().unwrap_or_default();
                folders.extend(
                    token.opens().then(|| title[..title.floor_char_boundary(LONGEST_FOLDER_NAME)].into()),
                );
                let [description, home, language] = ["description", "htmlUrl", "language"]
                    .map(|name| attribute(&token, name).unwrap_or_default());
                let feed = |address| {
                    // An address in place of a title may be a secret, and titles are shown in more places.
                    let title = if title == address { String::new() } else { title };
                    Subscription { address, title, description, home, language, folder }
                };
                feeds.extend(attribute(&token, "xmlUrl").map(feed));
            }
            _ => {}
        }
    }
    Err(if has_root { CUT_OFF } else { "it holds no element" }.into())
}

/// The value of an attribute, unless it is blank. Programs differ in the case of the names.
fn attribute(token: &Token, name: &str) -> Option<String> {
    let (_, value) = token.attributes().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(unescape(value).0.trim().replace(['\t', '\r', '\n'], " ")).filter(|value| !value.is_empty())
}

/// An OPML document that lists these feeds.
pub fn write_opml(subscriptions: impl IntoIterator<Item = Subscription>) -> String {
    // XML cannot hold most control characters, even when they are escaped.
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let attribute = |text: &str| escape(text.replace(is_forbidden, " ")).into_owned();
    let mut outlines = String::new();
    for Subscription { address, title, .. } in subscriptions {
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
