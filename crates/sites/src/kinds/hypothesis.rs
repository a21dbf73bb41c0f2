//! Hypothesis: the pages that people annotate in public.

use jiff::Timestamp;
use serde_json::Value;
use tagcube_posts::{Post, tag_key};
use url::Url;

use crate::document::{Document, LayoutError};
use crate::kind::{Coverage, Settings, SiteKind, Spec};
use crate::pages::{Listing, PostPage, items, parameter, tags_in, text, time, web_post, with_parameter};

pub struct Hypothesis;

impl SiteKind for Hypothesis {
    fn spec(&self) -> Spec {
        Spec {
            name: "hypothesis",
            home: Some("https://hypothes.is"),
            listings: &["/api/search?group=__world__&sort=created&order=desc&limit=200"],
            tag_listing: Some("/api/search?group=__world__&sort=created&order=desc&limit=200&tag={tag}"),
            link_listing: Some("/api/search?group=__world__&sort=created&order=desc&limit=200&uri={link}"),
            profile: "/api/search?group=__world__&sort=created&order=desc&limit=200&user=acct:{user}@hypothes.is",
            // A post merges all of a user's annotations on one page, however old, so a refresh must read them
            // all.
            coverage: Coverage::Whole,
            has_cursors: true,
            ignores_case: true,
            is_default: true,
            name_punctuation: Some("._-"),
            template: r#"# Hypothesis: one post for each person and page that they have annotated in public. No key is needed.
#
# Terms: public annotations are in the public domain (CC0), but commercial use of the service needs an
# agreement: see https://web.hypothes.is/terms-of-service/. It allows 4 requests a second.
[[source]]
name = "hypothesis"
kind = "hypothesis"
url = "https://hypothes.is"
delay = "5s"
users = []                          # annotators to read before all others
"#,
            ..Spec::default()
        }
    }

    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let json: Value = page.json()?;
        let rows = page.records(&json, "rows", "uri")?;
        // A tag search also matches tags that merely contain the word, so those rows are filtered out.
        let wanted = parameter(&page.url, "tag").map(|tag| tag_key(&tag, true).into_owned());
        let has_tag = |post: &Post| {
            wanted.as_ref().is_none_or(|wanted| post.tags.iter().any(|tag| tag_key(tag, true) == *wanted))
        };
        // Accounts under other authorities belong to publishers and schools, and are skipped.
        let posts = rows.iter().filter_map(|row| {
            let name = text(&row["user"]).strip_prefix("acct:")?.strip_suffix("@hypothes.is")?;
            Some((name, Some(annotation(row).filter(has_tag)?)))
        });
        Ok(Listing { next: older_page(&page.url, &json, rows), ..Listing::of_posts(posts) })
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let json: Value = page.json()?;
        let rows = page.records(&json, "rows", "uri")?;
        Ok(PostPage { next: older_page(&page.url, &json, rows), ..PostPage::of(rows.iter().map(annotation)) })
    }
}

/// Returns `None` for a reply, for an annotation that is not public, and for an annotation of a local file.
fn annotation(row: &Value) -> Option<Post> {
    let readers = &row["permissions"]["read"];
    let is_public = (row["group"].is_null() || row["group"] == "__world__")
        && (readers.is_null() || items(readers).iter().any(|reader| reader == "group:__world__"))
        && row["hidden"] != true;
    let post = web_post(&row["uri"], &row["document"]["title"][0])?;
    (is_public && items(&row["references"]).is_empty()).then(|| Post {
        note: text(&row["text"]).trim().into(),
        tags: tags_in(&row["tags"]),
        time: time(text(&row["created"])),
        ..post
    })
}

/// The address of the next page. The cursor is a time in milliseconds, and the API skips rows with exactly that
/// time. So the next page overlaps this one by a millisecond, unless that would repeat the same request. A short
/// page need not be the last.
fn older_page(url: &Url, json: &Value, rows: &[Value]) -> Option<Url> {
    const CURSOR: &str = "search_after";
    let last =
        rows.iter().rev().find_map(|row| text(&row["created"]).parse::<Timestamp>().ok())?.as_millisecond();
    let before =
        |time| Some(with_parameter(url, CURSOR, &format!("{:.3}", Timestamp::from_millisecond(time).ok()?)));
    let is_full = parameter(url, "limit").is_some_and(|size| size == rows.len().to_string());
    let is_all = parameter(url, CURSOR).is_none()
        && json["total"].as_u64().map_or(!is_full, |total| total <= rows.len() as u64);
    match before(last + 1).filter(|_| !is_all)? {
        next if next != *url => Some(next),
        _ => before(last).filter(|_| is_full),
    }
}
