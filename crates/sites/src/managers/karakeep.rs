//! Karakeep.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tagcube_gate::{Method, encode};
use tagcube_posts::Post;
use url::Url;

use crate::delivery::is_same_link;
use crate::document::PageError;
use crate::manager::{Added, Answer, Api, Bookmark, Bookmarks, Manager, ManagerSpec, Tally};
use crate::pages::{items, tags, text, time, web_post, with_parameter};

pub struct Karakeep;

impl Manager for Karakeep {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "karakeep",
            token_help: "an API key from User Settings",
            delay: Duration::from_millis(200),
            longest_title: Some(1000),
            ..ManagerSpec::default()
        }
    }

    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let mut url = api.url("api/v1/bookmarks", &[("limit", "100"), ("includeContent", "false")]);
            let mut tally = Tally::default();
            loop {
                let Answer { page, json, .. } = api.get(url.clone()).await?;
                let records = page.records(&json, "bookmarks", "content")?;
                found.posts.extend(records.iter().filter_map(post));
                // It gives a cursor only if there is more, so an empty page is never the true end.
                match (tally.add(records, "id", &Value::Null), json.get("nextCursor")) {
                    (true, Some(Value::String(cursor))) => url = with_parameter(&url, "cursor", cursor),
                    (has_news, cursor) => {
                        found.is_complete = has_news && cursor.is_some_and(Value::is_null) && {
                            let stats = api.get(api.url("api/v1/users/me/stats", &[])).await;
                            stats.is_ok_and(|stats| stats.json["numBookmarks"] == tally.len())
                        };
                        return Ok(());
                    }
                }
            }
        })
    }

    fn add<'a>(&'a self, api: &'a Api, save: &'a Post) -> BoxFuture<'a, Result<Added, PageError>> {
        Box::pin(async move {
            // This finds the link with or without a final slash, but misses some others, and ignores fragments.
            let checked =
                api.get_if_there(api.url("api/v1/bookmarks/check-url", &[("url", &save.link)])).await?;
            if let Some(id) = checked.as_ref().and_then(|checked| checked.json["bookmarkId"].as_str())
                && let Some(Answer { page, json, .. }) = api.get_if_there(bookmark_url(api, id, "")).await?
                && is_same_link(text(&json["content"]["url"]), &save.link)
            {
                return Bookmark::of(&page, &json, post).map(Added::Found);
            }
            // With any other `source`, posting a link that it has resets that bookmark's date and title, and unarchives it.
            let title = Some(&save.title).filter(|title| !title.is_empty());
            let new = json!({"type": "link", "url": save.link, "title": title, "source": "import"});
            let Answer { page, json, status } =
                api.write(api.url("api/v1/bookmarks", &[]), Some((Method::Post, new))).await?;
            Bookmark::of(&page, &json, post).map(if status == 201 { Added::Untagged } else { Added::Found })
        })
    }

    /// A public list shows the tags of its bookmarks.
    fn is_shared<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
    ) -> BoxFuture<'a, Result<bool, PageError>> {
        Box::pin(async move {
            let answer = api.get_if_there(bookmark_url(api, text(&bookmark.record["id"]), "/lists")).await?;
            let is_shared = |list: &Value| list["public"] == true || list["hasCollaborators"] == true;
            Ok(answer.is_some_and(|answer| items(&answer.json["lists"]).iter().any(is_shared)))
        })
    }

    fn add_tags<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
        tags: &'a [String],
    ) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let tags = Vec::from_iter(tags.iter().map(|tag| json!({"tagName": tag})));
            let url = bookmark_url(api, text(&bookmark.record["id"]), "/tags");
            api.write(url, Some((Method::Post, json!({"tags": tags})))).await.map(drop)
        })
    }
}

fn bookmark_url(api: &Api, id: &str, rest: &str) -> Url {
    api.url(&format!("api/v1/bookmarks/{}{rest}", encode(id)), &[])
}

/// Only lists are ever public there, so a bookmark has no privacy flag. Tags that a model attached are not the person's.
fn post(bookmark: &Value) -> Option<Post> {
    let content = &bookmark["content"];
    let title = if text(&bookmark["title"]).is_empty() { &content["title"] } else { &bookmark["title"] };
    let own_tags = items(&bookmark["tags"]).iter().filter(|tag| tag["attachedBy"] != "ai");
    Some(Post {
        note: text(&bookmark["note"]).into(),
        tags: tags(own_tags.map(|tag| text(&tag["name"]))),
        time: time(text(&bookmark["createdAt"])),
        ..web_post(&content["url"], title)?
    })
}
