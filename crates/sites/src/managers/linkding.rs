//! linkding.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tagcube_gate::{Method, Secret, encode};
use tagcube_posts::Post;
use url::Url;

use crate::document::PageError;
use crate::manager::{Added, Api, Bookmark, Bookmarks, Manager, ManagerSpec, PagingCheck};
use crate::pages::{advanced, items, paragraphs, tags_in, text, time, web_post};

pub struct Linkding;

#[async_trait]
impl Manager for Linkding {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "linkding",
            token_help: "the API token under Settings, Integrations",
            delay: Duration::from_millis(200),
            max_title_length: Some(512),
            max_link_length: Some(2048),
            ..ManagerSpec::default()
        }
    }

    fn secret(&self, token: &str, _: i64) -> Secret {
        Secret::Header(format!("Token {token}"))
    }

    fn parse(&self, record: &Value, _: &Url) -> Option<Post> {
        let title = if text(&record["title"]).is_empty() { "website_title" } else { "title" };
        Some(Post {
            note: paragraphs([&record["description"], &record["notes"]]),
            tags: tags_in(&record["tag_names"]),
            time: time(text(&record["date_added"])),
            private: record["shared"] != true,
            ..web_post(&record["url"], &record[title])?
        })
    }

    async fn read(&self, api: &Api<'_>, found: &mut Bookmarks) -> Result<(), PageError> {
        let current = read_list(api, "api/bookmarks/", found).await?;
        let archived = read_list(api, "api/bookmarks/archived/", found).await?;
        let is_empty = current.ids.is_empty() && archived.ids.is_empty();
        found.is_complete = current.is_complete() && archived.is_complete() && !is_empty;
        Ok(())
    }

    /// Checks for the link first, because posting an existing link would overwrite that bookmark's title, notes and
    /// tags. linkding ignores the order of query parameters when it compares links.
    async fn add(&self, api: &Api<'_>, save: &Post) -> Result<Added, PageError> {
        let response = api.get("api/bookmarks/check/", &[("url", &save.link)]).await?;
        match response.json.get("bookmark") {
            None => return Err(response.page.error("does not say whether the link is bookmarked").into()),
            Some(Value::Null) => {}
            Some(_) => return api.bookmark(&response, "/bookmark").map(Added::Found),
        }
        let new = json!({"url": save.link, "title": save.title, "notes": save.note, "tag_names": save.tags, "shared": false});
        api.write(Method::POST, "api/bookmarks/", new).await.map(|_| Added::New)
    }

    /// Who can see a shared bookmark depends on settings that may change, so we assume that everyone can.
    async fn is_shared(&self, _: &Api<'_>, record: &Value) -> Result<bool, PageError> {
        Ok(record["shared"] != false)
    }

    async fn add_tags(&self, api: &Api<'_>, bookmark: &Bookmark, tags: &[String]) -> Result<(), PageError> {
        let path = format!("api/bookmarks/{}/", encode(&bookmark.record["id"].to_string()));
        api.write(Method::PATCH, &path, json!({"tag_names": bookmark.tags_with(tags)})).await.map(drop)
    }
}

async fn read_list(api: &Api<'_>, path: &str, found: &mut Bookmarks) -> Result<PagingCheck, PageError> {
    let (mut url, mut check) = (api.url(path, &[("limit", "1000")]), PagingCheck::default());
    loop {
        let json = api.read_page(&url, ("results", "url"), found).await?;
        let records = items(&json["results"]);
        if !check.add(records, "id", &json["count"]) || json["next"].is_null() {
            return Ok(check);
        }
        // The address in `next` is not used, because behind a proxy it names the wrong server.
        url = advanced(&url, "offset", 0, records.len().try_into().unwrap_or(u32::MAX));
    }
}
