//! Raindrop.io.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tagcube_gate::{Method, encode};
use tagcube_posts::Post;
use url::Url;

use crate::delivery::is_same_link;
use crate::document::PageError;
use crate::manager::{Added, Api, ApiResponse, Bookmark, Bookmarks, Manager, ManagerSpec, PagingCheck};
use crate::pages::{advanced, items, tags_in, text, time, web_post};

/// The id of the Trash collection.
const TRASH: i64 = -99;
const MAX_COLLECTION_DEPTH: usize = 20;

pub struct Raindrop;

#[async_trait]
impl Manager for Raindrop {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "raindrop",
            home: Some("https://api.raindrop.io"),
            token_help: "the test token of an app made under Settings, Integrations",
            // The API allows 120 requests a minute.
            delay: Duration::from_millis(500),
            max_title_length: Some(1000),
            ..ManagerSpec::default()
        }
    }

    /// A bookmark has no privacy flag, because only whole collections can be public.
    fn parse(&self, record: &Value, _: &Url) -> Option<Post> {
        Some(Post {
            note: text(&record["note"]).into(),
            tags: tags_in(&record["tags"]),
            time: time(text(&record["created"])),
            ..web_post(&record["link"], &record["title"])?
        })
    }

    async fn read(&self, api: &Api<'_>, found: &mut Bookmarks) -> Result<(), PageError> {
        // Collection 0 holds everything except the trash.
        let mut url = api.url("rest/v1/raindrops/0", &[("perpage", "50"), ("page", "0")]);
        let mut check = PagingCheck::default();
        loop {
            let json = api.read_page(&url, ("items", "link"), found).await?;
            if !check.add(items(&json["items"]), "_id", &json["count"]) || check.is_complete() {
                found.is_complete = check.is_complete() && !check.ids.is_empty();
                return Ok(());
            }
            url = advanced(&url, "page", 0, 1);
        }
    }

    /// Checks for the link first, because Raindrop allows duplicates. A new bookmark goes to the Unsorted collection,
    /// which cannot be made public.
    async fn add(&self, api: &Api<'_>, save: &Post) -> Result<Added, PageError> {
        let similar = api.search("rest/v1/import/url/exists", json!({"urls": [save.link]})).await?;
        let ids = similar.json["ids"].as_array();
        for id in ids.ok_or_else(|| similar.page.error("does not say whether the link is bookmarked"))? {
            if let Some(response) = api.try_get(&path_of("raindrop", id), &[]).await?
                && is_same_link(text(&response.json["item"]["link"]), &save.link)
                && response.json["item"]["collection"]["$id"] != TRASH
            {
                return api.bookmark(&response, "/item").map(Added::Found);
            }
        }
        let mut new = json!({"link": save.link, "note": save.note, "tags": save.tags});
        match save.title.is_empty() {
            true => new["pleaseParse"] = json!({}),
            false => new["title"] = save.title.clone().into(),
        }
        let json = api.write(Method::POST, "rest/v1/raindrop", new).await?.json;
        if json["result"] == false {
            return Ok(Added::Refused(format!("it answered `{:.100}`", text(&json["errorMessage"]))));
        }
        Ok(Added::New)
    }

    /// A bookmark is shared if its collection, or any parent collection, is public or has collaborators.
    async fn is_shared(&self, api: &Api<'_>, record: &Value) -> Result<bool, PageError> {
        let mut id = record["collection"]["$id"].clone();
        for _ in 0..MAX_COLLECTION_DEPTH {
            // Unsorted has a negative id, and a top-level collection has no parent.
            if id.as_u64().is_none() {
                return Ok(false);
            }
            let collection = api.get(&path_of("collection", &id), &[]).await?.json["item"].take();
            if collection["public"] != false || !collection["collaborators"].is_null() {
                break;
            }
            id = collection["parent"]["$id"].clone();
        }
        Ok(true)
    }

    async fn add_tags(&self, api: &Api<'_>, bookmark: &Bookmark, tags: &[String]) -> Result<(), PageError> {
        let path = path_of("raindrop", &bookmark.record["_id"]);
        let ApiResponse { page, json, .. } =
            api.write(Method::PUT, &path, json!({"tags": bookmark.tags_with(tags)})).await?;
        if json["result"] == false { Err(page.error("did not accept the tags").into()) } else { Ok(()) }
    }
}

fn path_of(resource: &str, id: &Value) -> String {
    format!("rest/v1/{resource}/{}", encode(&id.to_string()))
}
