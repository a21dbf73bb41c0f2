//! Karakeep.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tagcube_gate::{Error, encode};
use tagcube_posts::Post;

use crate::document::PageError;
use crate::manager::{Answer, Api, Bookmarks, Manager, ManagerSpec, Tally};
use crate::pages::{items, tags, text, time, web_post, with_parameter};

pub struct Karakeep;

impl Manager for Karakeep {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "karakeep",
            token_help: "an API key from User Settings",
            delay: Duration::from_millis(200),
            ..ManagerSpec::default()
        }
    }

    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let mut url = api.url("api/v1/bookmarks", &[("limit", "100"), ("includeContent", "false")]);
            let mut tally = Tally::default();
            loop {
                let Answer { page, json } = api.get(url.clone()).await?;
                let records = page.records(&json, "bookmarks", "content")?;
                found.posts.extend(records.iter().filter_map(post));
                // It gives a cursor only if there is more, so an empty page is never the true end.
                match (tally.add(records, "id", &Value::Null), json.get("nextCursor")) {
                    (true, Some(Value::String(cursor))) => url = with_parameter(&url, "cursor", cursor),
                    (has_news, cursor) => {
                        found.is_complete = has_news && cursor.is_some_and(Value::is_null);
                        return Ok(());
                    }
                }
            }
        })
    }

    /// For a link that it has, it answers 200 and not 201, and that bookmark's tags are left alone.
    fn add<'a>(&'a self, api: &'a Api, post: &'a Post) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            // Versions without this question take it for the id of a bookmark.
            match api.get(api.url("api/v1/bookmarks/check-url", &[("url", &post.link)])).await {
                Ok(known) if known.json["bookmarkId"].is_string() => return Ok(()),
                Ok(_) | Err(PageError::Gate(Error::Status { status: 400 | 404, .. })) => {}
                Err(error) => return Err(error),
            }
            let title = Some(&post.title).filter(|title| !title.is_empty());
            let new = json!({"type": "link", "url": post.link, "title": title});
            let (status, made) = api.write(api.url("api/v1/bookmarks", &[]), Some(new)).await?;
            if status == 201 && !post.tags.is_empty() {
                let tags: Vec<Value> = post.tags.iter().map(|tag| json!({"tagName": tag})).collect();
                let url = api.url(&format!("api/v1/bookmarks/{}/tags", encode(text(&made.json["id"]))), &[]);
                api.write(url, Some(json!({"tags": tags}))).await?;
            }
            Ok(())
        })
    }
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
