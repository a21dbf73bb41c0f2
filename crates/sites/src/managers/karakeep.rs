//! Karakeep.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tagcube_gate::{Method, encode};
use tagcube_posts::Post;
use url::Url;

use crate::delivery::is_same_link;
use crate::document::PageError;
use crate::manager::{Added, Api, Bookmark, Bookmarks, Manager, ManagerSpec, PagingCheck};
use crate::pages::{items, tags, text, time, web_post, with_parameter};

pub struct Karakeep;

#[async_trait]
impl Manager for Karakeep {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "karakeep",
            token_help: "an API key from User Settings",
            delay: Duration::from_millis(200),
            max_title_length: Some(1000),
            ..ManagerSpec::default()
        }
    }

    /// A bookmark has no privacy flag, because only lists can be public. Tags that Karakeep's AI attached are left out.
    fn parse(&self, record: &Value, _: &Url) -> Option<Post> {
        let content = &record["content"];
        let title = if text(&record["title"]).is_empty() { &content["title"] } else { &record["title"] };
        let own_tags = items(&record["tags"]).iter().filter(|tag| tag["attachedBy"] != "ai");
        Some(Post {
            note: text(&record["note"]).into(),
            tags: tags(own_tags.map(|tag| text(&tag["name"]))),
            time: time(text(&record["createdAt"])),
            ..web_post(&content["url"], title)?
        })
    }

    async fn read(&self, api: &Api<'_>, found: &mut Bookmarks) -> Result<(), PageError> {
        let mut url = api.url("api/v1/bookmarks", &[("limit", "100"), ("includeContent", "false")]);
        let mut check = PagingCheck::default();
        loop {
            let json = api.read_page(&url, ("bookmarks", "content"), found).await?;
            // Karakeep sends a cursor only if there is more, so an empty page is never the true end of the list.
            match (check.add(items(&json["bookmarks"]), "id", &Value::Null), json.get("nextCursor")) {
                (true, Some(Value::String(cursor))) => url = with_parameter(&url, "cursor", cursor),
                (true, Some(Value::Null)) => break,
                _ => return Ok(()),
            }
        }
        let stats = api.get("api/v1/users/me/stats", &[]).await;
        found.is_complete = stats.is_ok_and(|stats| stats.json["numBookmarks"] == check.ids.len());
        Ok(())
    }

    async fn add(&self, api: &Api<'_>, save: &Post) -> Result<Added, PageError> {
        // This endpoint ignores a trailing slash and the fragment, and misses some other spellings of the link.
        let checked = api.try_get("api/v1/bookmarks/check-url", &[("url", &save.link)]).await?;
        if let Some(id) = checked.as_ref().and_then(|checked| checked.json["bookmarkId"].as_str())
            && let Some(response) = api.try_get(&bookmark_path(id, ""), &[]).await?
            && is_same_link(text(&response.json["content"]["url"]), &save.link)
        {
            return api.bookmark(&response, "").map(Added::Found);
        }
        // With any other `source`, posting an existing link resets that bookmark's date and title, and unarchives it.
        let title = Some(&save.title).filter(|title| !title.is_empty());
        let new =
            json!({"type": "link", "url": save.link, "title": title, "note": save.note, "source": "import"});
        let response = api.write(Method::POST, "api/v1/bookmarks", new).await?;
        api.bookmark(&response, "").map(if response.status == 201 { Added::Untagged } else { Added::Found })
    }

    /// A public or shared list shows the tags of its bookmarks.
    async fn is_shared(&self, api: &Api<'_>, record: &Value) -> Result<bool, PageError> {
        let response = api.try_get(&bookmark_path(text(&record["id"]), "/lists"), &[]).await?;
        let is_shared = |list: &Value| list["public"] == true || list["hasCollaborators"] == true;
        Ok(response.is_some_and(|response| items(&response.json["lists"]).iter().any(is_shared)))
    }

    async fn add_tags(&self, api: &Api<'_>, bookmark: &Bookmark, tags: &[String]) -> Result<(), PageError> {
        let tags = Vec::from_iter(tags.iter().map(|tag| json!({"tagName": tag})));
        let path = bookmark_path(text(&bookmark.record["id"]), "/tags");
        api.write(Method::POST, &path, json!({"tags": tags})).await.map(drop)
    }
}

fn bookmark_path(id: &str, rest: &str) -> String {
    format!("api/v1/bookmarks/{}{rest}", encode(id))
}
