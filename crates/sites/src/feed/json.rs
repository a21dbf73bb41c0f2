//! JSON Feed.

use serde_json::Value;

use crate::document::{Document, LayoutError};
use crate::feed::entry::{Channel, Entry};
use crate::feed::links::FeedLinks;
use crate::feed::text::Text;
use crate::pages::{tags_in, text, time};

pub fn read(page: &Document, resolver: FeedLinks) -> Result<Channel, LayoutError> {
    let feed: Value = page.json()?;
    let items = feed["items"].as_array().ok_or_else(|| page.error("is not a feed: it has no `items`"))?;
    let home = resolver.resolve(None, text(&feed["home_page_url"]));
    let resolver = resolver.with_home(home.as_deref());
    let entries = items.iter().map(|item| entry(item, &resolver)).collect();
    Ok(Channel { title: Text::plain(text(&feed["title"])).joined(), home, entries })
}

fn entry(item: &Value, resolver: &FeedLinks) -> Entry {
    let link = |value: &Value| resolver.resolve(None, text(value));
    let mut plain_texts =
        ["summary", "content_text"].into_iter().map(|field| Text::plain(text(&item[field])));
    let plain_text = plain_texts.find(|text| !text.is_empty());
    Entry {
        links: ["external_url", "url"].into_iter().filter_map(|field| link(&item[field])).collect(),
        permalink: resolver.permalink(text(&item["id"])),
        enclosure: link(&item["attachments"][0]["url"]),
        title: Text::plain(text(&item["title"])).joined(),
        text: plain_text.unwrap_or_else(|| Text::html(text(&item["content_html"]))),
        tags: tags_in(&item["tags"]),
        time: ["date_published", "date_modified"].into_iter().find_map(|field| time(text(&item[field]))),
        ..Entry::default()
    }
}
