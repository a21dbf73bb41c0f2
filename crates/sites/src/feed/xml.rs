//! RSS and Atom, of any version. They are read by the same code, because real feeds mix their elements.

use crate::document::{Document, LayoutError};
use crate::feed::entry::{Channel, Entry};
use crate::feed::links::FeedLinks;
use crate::feed::text::Text;
use crate::markup::xml::Element;
use crate::pages::{tags, time};

/// Where an entry's text may be, with the summaries first.
const TEXTS: [&str; 12] = [
    "summary",
    "description",
    "atom:summary",
    "dc:description",
    "itunes:summary",
    "content",
    "content:encoded",
    "atom:content",
    "xhtml:body",
    "body",
    "media:description",
    "itunes:subtitle",
];

/// Where an entry's time may be, with the times of publication before those of the last change.
const TIMES: [&str; 12] = [
    "published",
    "pubDate",
    "pubdate",
    "atom:published",
    "issued",
    "dcterms:issued",
    "dc:date",
    "updated",
    "atom:updated",
    "modified",
    "dcterms:modified",
    "dcterms:created",
];

/// RSS 2.0 has its items inside the channel, RSS 1.0 has them beside it, and Atom has no channel.
pub fn read(page: &Document, resolver: FeedLinks) -> Result<Channel, LayoutError> {
    let root = page.xml_with_base(&["rss", "RDF", "feed"], resolver.base())?;
    let is_atom = root.name() == "feed";
    let channel = root.child("channel").unwrap_or(&root);
    let home = links(channel, &resolver).into_iter().next();
    let resolver = resolver.with_home(home.as_deref());
    let items = root.descendants("item").into_iter().chain(root.children("entry"));
    let entries = items.map(|item| entry(item, is_atom, &resolver)).collect();
    Ok(Channel { title: title(channel, is_atom), home, entries })
}

fn entry(item: &Element, is_atom: bool, resolver: &FeedLinks) -> Entry {
    let media = item.child("media:group").or(item.child("media:content"));
    let texts = TEXTS.iter().filter_map(|name| item.child(name).or_else(|| media?.child(name)));
    let categories =
        ["category", "atom:category", "dc:subject"].into_iter().flat_map(|name| item.children(name));
    let label = |category: &Element| {
        let attributes = ["label", "term"].into_iter().filter_map(|name| category.attribute(name));
        let label = attributes.chain([category.text()]).find(|label| !label.is_empty());
        Text::rss_title(label.unwrap_or_default()).joined()
    };
    let enclosure =
        item.child("enclosure").and_then(|file| resolver.resolve(file.stated_base(), file.attribute("url")?));
    Entry {
        links: links(item, resolver),
        permalink: permalink(item, resolver),
        enclosure: enclosure.or_else(|| links_of_relation(item, "enclosure", resolver).next()),
        comments_page: item.child("comments").and_then(|page| resolver.permalink(page.text())),
        comment_count: item.text_of("slash:comments").parse().ok(),
        title: title(item, is_atom),
        text: texts
            .map(|text| text_in(text, is_atom, Text::html))
            .find(|text| !text.is_empty())
            .unwrap_or_default(),
        tags: tags(categories.map(label)),
        time: TIMES.iter().find_map(|name| date(item.text_of(name))),
    }
}

fn links(element: &Element, resolver: &FeedLinks) -> Vec<String> {
    // FeedBurner replaces links with redirects that count clicks.
    let original = element.child("feedburner:origLink").and_then(|link| resolver.permalink(link.text()));
    let relations = ["alternate", "related"].into_iter();
    original.into_iter().chain(relations.flat_map(|rel| links_of_relation(element, rel, resolver))).collect()
}

/// The address is an attribute in Atom, and the element's text in RSS.
fn links_of_relation<'a>(
    element: &'a Element,
    relation: &'a str,
    resolver: &'a FeedLinks,
) -> impl Iterator<Item = String> {
    let links = element.children("link").chain(element.children("atom:link"));
    // A related file, such as the PDF of a paper, must not take the place of the entry's page.
    let is_wanted = move |link: &&Element| {
        link.attribute("rel").unwrap_or("alternate") == relation
            && (relation != "related" || link.attribute("type").is_none_or(|kind| kind.contains("html")))
    };
    links.filter(is_wanted).filter_map(|link| {
        resolver.resolve(link.stated_base(), link.attribute("href").unwrap_or(link.text()))
    })
}

fn permalink(item: &Element, resolver: &FeedLinks) -> Option<String> {
    let is_permalink = |guid: &&Element| {
        !guid.attribute("isPermaLink").is_some_and(|flag| flag.eq_ignore_ascii_case("false"))
    };
    let id = item.child("guid").filter(is_permalink).or(item.child("id")).map(Element::text);
    resolver.permalink(id.or(item.attribute("rdf:about"))?)
}

fn title(element: &Element, is_atom: bool) -> String {
    let titles = ["title", "dc:title", "atom:title", "media:title", "itunes:title"].into_iter();
    let mut titles = titles.filter_map(|name| Some(text_in(element.child(name)?, is_atom, Text::rss_title)));
    titles.find(|title| !title.is_empty()).unwrap_or_default().joined()
}

/// Reads an element's text according to its `type`. RSS has no such attribute, so it is read with `read_rss`.
fn text_in(element: &Element, is_atom: bool, read_rss: fn(&str) -> Text) -> Text {
    let markup = element.inner_markup(false);
    match element.attribute("type") {
        _ if element.attribute("mode") == Some("base64") => Text::default(),
        Some("xhtml" | "application/xhtml+xml") if element.has_children() => {
            Text::html(&element.inner_markup(true))
        }
        Some(kind) if kind.contains("html") => Text::html(&markup),
        Some("text" | "plain" | "text/plain") => Text::plain(&markup),
        // Atom's content may be an image or any other kind of file.
        Some(kind) if kind.contains('/') && !kind.starts_with("text/") => Text::default(),
        _ if !is_atom => read_rss(&markup),
        // Atom's default is plain text, but some publishers forget to declare their HTML.
        _ if markup.starts_with('<') && markup.ends_with('>') && markup.contains("</") => Text::html(&markup),
        _ => Text::plain(&markup),
    }
}

/// Some publishers translate the day of the week, or name a zone that is ambiguous, such as `IST`. Such a time is
/// read as UTC, which is closer to the truth than no time.
fn date(text: &str) -> Option<i64> {
    let is_word = |word: &str| word.trim_end_matches('.').chars().all(char::is_alphabetic);
    time(text).or_else(|| {
        let text = text.split_once(',').filter(|(day, _)| is_word(day)).map_or(text, |(_, rest)| rest);
        time(text).or_else(|| time(text.rsplit_once(' ').filter(|(_, zone)| is_word(zone))?.0))
    })
}
