//! Catalogues: public lists of feeds by topic, as OPML or in the JSON of Kagi News.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::opml::{Subscription, read_opml};
use crate::pages::{items, text};

/// The feeds that a catalogue lists under one name.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Topic {
    /// Empty for the feeds that an OPML file has outside any folder.
    pub name: String,
    /// The name in other languages, by language tag.
    pub translations: BTreeMap<String, String>,
    /// In the catalogue's order.
    pub feeds: Vec<Subscription>,
}

/// Parses a catalogue. The error says why the text is not one.
pub fn read_catalogue(text: &str) -> Result<Vec<Topic>, String> {
    let topics = if text.trim_start().starts_with('{') { of_json(text)? } else { of_opml(text)? };
    match topics.iter().any(|topic| !topic.feeds.is_empty()) {
        true => Ok(topics),
        false => Err("it names no feed".into()),
    }
}

fn of_opml(text: &str) -> Result<Vec<Topic>, String> {
    let (mut topics, mut places) = (Vec::<Topic>::new(), HashMap::new());
    for feed in read_opml(text)? {
        let place = *places.entry(feed.folder.clone()).or_insert(topics.len());
        if place == topics.len() {
            topics.push(Topic { name: feed.folder.clone(), ..Topic::default() });
        }
        topics[place].feeds.push(feed);
    }
    Ok(topics)
}

/// `{"Coffee": {"source_language": "en", "display_names": {"de": "Kaffee"}, "feeds": ["https://…"]}}`
fn of_json(json: &str) -> Result<Vec<Topic>, String> {
    let topics: BTreeMap<String, Value> = serde_json::from_str(json).map_err(|error| error.to_string())?;
    let topic = |(name, topic): (String, Value)| {
        let feed = |address| Subscription {
            address: text(address).into(),
            // A language tag has at most 35 characters, and each feed gets a copy.
            language: text(&topic["source_language"]).chars().take(35).collect(),
            ..Subscription::default()
        };
        let names = topic["display_names"].as_object().into_iter().flatten();
        Topic {
            name,
            translations: names.map(|(language, name)| (language.clone(), text(name).into())).collect(),
            feeds: items(&topic["feeds"]).iter().map(feed).collect(),
        }
    };
    Ok(topics.into_iter().map(topic).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unescaped_quotes_and_tags_in_a_description_cost_no_feed() {
        let opml = r#"<opml><body><outline text="Salt & Clay">
            <outline text="Ann" description="A 5" pot, by <a href="https://a.example/">Ann</a>." xmlUrl="https://a.example/feed" />
            <outline text="Bob" description=""Good," they say" xmlUrl="https://b.example/feed"></outline>
            <outline text="Cy" xmlUrl="https://c.example/feed"/></outline>
            <outline text="Di" xmlUrl="https://d.example/feed"/></body></opml>"#;
        let topics = read_catalogue(opml).unwrap();
        let feeds = topics
            .iter()
            .flat_map(|topic| topic.feeds.iter().map(|feed| format!("{}: {}", topic.name, feed.title)));
        assert_eq!(
            Vec::from_iter(feeds),
            ["Salt & Clay: Ann", "Salt & Clay: Bob", "Salt & Clay: Cy", ": Di"]
        );
        assert_eq!(topics[0].feeds[0].address, "https://a.example/feed");
        assert_eq!(topics[0].feeds[1].description, "\"Good,\" they say");
    }

    #[test]
    fn what_lists_no_feed_is_not_a_catalogue() {
        for text in
            ["", "{}", r#"{"error": "busy"}"#, "<html></html>", "<opml/>", "<opml><outline xmlUrl='a'/>"]
        {
            assert!(read_catalogue(text).is_err(), "{text}");
        }
    }
}
