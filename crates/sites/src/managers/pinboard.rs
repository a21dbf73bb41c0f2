//! Pinboard.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tagcube_gate::Secret;
use tagcube_posts::{Post, Site};
use url::Url;

use crate::delivery::shortened;
use crate::document::PageError;
use crate::manager::{Added, Api, ApiResponse, Bookmark, Bookmarks, Manager, ManagerSpec};
use crate::pages::{items, tags, text, time, web_post};

const JSON: (&str, &str) = ("format", "json");
const MAX_TITLE_LENGTH: usize = 255;

pub struct Pinboard;

#[async_trait]
impl Manager for Pinboard {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "pinboard",
            home: Some("https://api.pinboard.in"),
            token_help: "the API token, NAME:TOKEN, under Settings, Password",
            delay: Duration::from_secs(3),
            min_read_interval: Duration::from_secs(5 * 60),
            site: Some(Site::Pinboard),
            max_title_length: Some(MAX_TITLE_LENGTH),
            max_link_length: None,
        }
    }

    fn secret(&self, token: &str, _: i64) -> Secret {
        Secret::Parameter("auth_token", token.into())
    }

    fn parse(&self, record: &Value, _: &Url) -> Option<Post> {
        Some(Post {
            note: text(&record["extended"]).into(),
            tags: tags(text(&record["tags"]).split_ascii_whitespace()),
            time: time(text(&record["time"])),
            private: record["shared"] != "yes",
            ..web_post(&record["href"], &record["description"])?
        })
    }

    async fn version(&self, api: &Api<'_>) -> Result<Option<String>, PageError> {
        Ok(api.get("v1/posts/update", &[JSON]).await?.json["update_time"].as_str().map(str::to_owned))
    }

    async fn read(&self, api: &Api<'_>, found: &mut Bookmarks) -> Result<(), PageError> {
        let received =
            items(&api.read_page(&api.url("v1/posts/all", &[JSON]), ("", "href"), found).await?).len();
        found.is_complete = received > 0 && count(api).await == Some(received as u64);
        Ok(())
    }

    /// By default Pinboard replaces an existing bookmark and makes a new one public, so both are turned off.
    async fn add(&self, api: &Api<'_>, save: &Post) -> Result<Added, PageError> {
        let title = if save.title.is_empty() { &save.link } else { &save.title };
        let title = shortened(title, Some(MAX_TITLE_LENGTH));
        let fields =
            [("url", &*save.link), ("description", &title), ("extended", &save.note), ("replace", "no")];
        match text(&write(api, &fields, &save.tags).await?.json["result_code"]) {
            "done" => Ok(Added::New),
            "item already exists" => {
                let response = api.get("v1/posts/get", &[("url", &save.link), JSON]).await?;
                api.bookmark(&response, "/posts/0").map(Added::Found)
            }
            other => Ok(Added::Refused(format!("it answered `{other:.100}`"))),
        }
    }

    async fn is_shared(&self, _: &Api<'_>, record: &Value) -> Result<bool, PageError> {
        Ok(record["shared"] != "no")
    }

    /// Pinboard can only replace a whole bookmark, so every other field is sent back as it was just read.
    async fn add_tags(&self, api: &Api<'_>, bookmark: &Bookmark, tags: &[String]) -> Result<(), PageError> {
        let mut fields =
            vec![("url", text(&bookmark.record["href"])), ("dt", text(&bookmark.record["time"]))];
        fields.extend(["description", "extended", "toread"].map(|key| (key, text(&bookmark.record[key]))));
        fields.push(("replace", "yes"));
        let response = write(api, &fields, &bookmark.tags_with(tags)).await?;
        match text(&response.json["result_code"]) {
            "done" => Ok(()),
            other => Err(response.page.error(format!("did not accept the tags: {other:.100}")).into()),
        }
    }
}

/// Writes a private bookmark. This API uses GET for writes too.
async fn write(api: &Api<'_>, fields: &[(&str, &str)], tags: &[String]) -> Result<ApiResponse, PageError> {
    let tags = Vec::from_iter(tags.iter().map(|tag| tag.replace([' ', ','], "_"))).join(" ");
    let url = api.url("v1/posts/add", &[fields, &[("tags", &tags), ("shared", "no"), JSON]].concat());
    api.call(url, None, true, &[200, 201]).await
}

/// Pinboard's own count of the bookmarks: the sum of its counts for each day, which it sends as strings.
async fn count(api: &Api<'_>) -> Option<u64> {
    let response = api.get("v1/posts/dates", &[JSON]).await.ok()?;
    let days = response.json["dates"].as_object()?;
    days.values().map(|count| count.as_u64().or_else(|| text(count).parse().ok())).sum()
}
