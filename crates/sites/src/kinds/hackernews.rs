//! Hacker News, read through Algolia's search API. The site's own pages are never requested.

use serde_json::Value;
use tagcube_posts::{Post, Story, link_key};
use url::Url;

use crate::document::{Document, LayoutError};
use crate::kind::{Settings, SiteKind, Spec};
use crate::pages::{Listing, PostPage, parameter, text, time, web_post, with_parameter};

pub struct HackerNews;

impl SiteKind for HackerNews {
    fn spec(&self) -> Spec {
        Spec {
            name: "hackernews",
            home: Some("https://hn.algolia.com"),
            listings: &["/api/v1/search_by_date?tags=story&hitsPerPage=1000"],
            // Stories have no tags, so a topic is searched for in titles.
            tag_listing: Some("/api/v1/search_by_date?tags=story&hitsPerPage=200&query={tag}"),
            link_listing: Some("/api/v1/search?tags=story&restrictSearchableAttributes=url&query={link}"),
            profile: "/api/v1/search_by_date?tags=story,author_{user}&hitsPerPage=1000",
            has_cursors: true,
            lists_points: true,
            is_default: true,
            // The name goes into a query, where other characters could change the query's meaning.
            name_punctuation: Some("-_"),
            template: r#"# Hacker News: the links that people submit, through Algolia's API. No key is needed.
#
# Terms: the API is public, and allows 10,000 requests an hour. Y Combinator's terms forbid robots on the site
# itself, so its pages and people's favourites are never read.
[[source]]
name = "hackernews"
kind = "hackernews"
url = "https://hn.algolia.com"
delay = "5s"
users = []                          # submitters to read before all others
"#,
            ..Spec::default()
        }
    }

    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let json: Value = page.json()?;
        let hits = page.records(&json, "hits", "author")?;
        // A query for a link is a word search, so hits for other links must be filtered out.
        let asked = parameter(&page.url, "restrictSearchableAttributes").and(parameter(&page.url, "query"));
        let wanted = asked.map(|link| link_key(&link, ""));
        let is_wanted =
            |hit: &&Value| wanted.as_ref().is_none_or(|key| link_key(text(&hit["url"]), "") == *key);
        // A user who only posted a question has no links, and is not worth a visit.
        let stories =
            hits.iter().filter(is_wanted).filter_map(|hit| Some((text(&hit["author"]), Some(story(hit)?))));
        Ok(Listing { next: older_page(&page.url, &json, hits), ..Listing::of_posts(stories) })
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let json: Value = page.json()?;
        let hits = page.records(&json, "hits", "title")?;
        Ok(PostPage { next: older_page(&page.url, &json, hits), ..PostPage::of(hits.iter().map(story)) })
    }
}

fn submitted(hit: &Value) -> Option<i64> {
    hit["created_at_i"].as_i64().or_else(|| time(text(&hit["created_at"])))
}

/// Returns `None` for a question, which has no link.
fn story(hit: &Value) -> Option<Post> {
    let id = text(&hit["objectID"]).parse::<u64>().ok();
    let discussion = id.map(|id| format!("https://news.ycombinator.com/item?id={id}"));
    let story = Story::new(hit["points"].as_i64(), hit["num_comments"].as_i64(), discussion.as_deref());
    Some(Post { time: submitted(hit), story, ..web_post(&hit["url"], &hit["title"])? })
}

/// The address of the next page. A query returns at most 1,000 hits across all its pages, so we page by time. The
/// next page repeats the last second of this one, which may have had more stories, unless that would repeat the
/// same request.
fn older_page(url: &Url, json: &Value, hits: &[Value]) -> Option<Url> {
    let is_full = parameter(url, "hitsPerPage").is_some_and(|size| size == hits.len().to_string());
    let has_more = is_full || json["nbHits"].as_u64() > Some(hits.len() as u64);
    let last = hits
        .iter()
        .rev()
        .find_map(submitted)
        .filter(|_| has_more && url.path().ends_with("search_by_date"))?;
    let filters = parameter(url, "numericFilters").unwrap_or_default();
    let before = |time: i64| with_parameter(url, "numericFilters", &with_time_limit(&filters, time));
    Some(Some(before(last.saturating_add(1))).filter(|next| next != url).unwrap_or_else(|| before(last)))
}

/// Adds "earlier than `time`" to a query's numeric filters, in place of the limit that the previous page added. Algolia
/// takes filters as a JSON list or separated by commas, and a hit must pass all of them.
fn with_time_limit(filters: &str, time: i64) -> String {
    const EARLIER_THAN: &str = "created_at_i<";
    let is_limit =
        |filter: &str| filter.strip_prefix(EARLIER_THAN).is_some_and(|time| time.parse::<i64>().is_ok());
    let limit = format!("{EARLIER_THAN}{time}");
    if let Ok(mut list) = serde_json::from_str::<Vec<Value>>(filters) {
        list.pop_if(|last| is_limit(text(last)));
        list.push(limit.into());
        return Value::from(list).to_string();
    }
    let mut list: Vec<&str> = filters.split_terminator(',').collect();
    list.pop_if(|last| is_limit(last));
    list.push(&limit);
    list.join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_limit_joins_the_other_filters_and_replaces_the_previous_limit() {
        for (filters, expected) in [
            ("", "created_at_i<5"),
            ("created_at_i<9", "created_at_i<5"),
            ("points>2,created_at_i<9", "points>2,created_at_i<5"),
            ("(points>2,created_at_i<3)", "(points>2,created_at_i<3),created_at_i<5"),
            (r#"["points>2","created_at_i<9"]"#, r#"["points>2","created_at_i<5"]"#),
        ] {
            assert_eq!(with_time_limit(filters, 5), expected);
        }
    }
}
