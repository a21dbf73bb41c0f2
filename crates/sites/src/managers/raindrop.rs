//! Raindrop.io.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tagcube_posts::Post;

use crate::document::PageError;
use crate::manager::{Answer, Api, Bookmarks, Manager, ManagerSpec, Tally};
use crate::pages::{advanced, tags_in, text, time, web_post};

pub struct Raindrop;

impl Manager for Raindrop {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "raindrop",
            home: Some("https://api.raindrop.io"),
            token_help: "the test token of an app made under Settings, Integrations",
            // It allows 120 calls a minute.
            delay: Duration::from_millis(500),
            ..ManagerSpec::default()
        }
    }

    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            // Collection 0 is all but the trash.
            let mut url = api.url("rest/v1/raindrops/0", &[("perpage", "50"), ("page", "0")]);
            let mut tally = Tally::default();
            loop {
                let Answer { page, json } = api.get(url.clone()).await?;
                let records = page.records(&json, "items", "link")?;
                found.posts.extend(records.iter().filter_map(post));
                if !tally.add(records, "_id", &json["count"]) || tally.is_all() {
                    found.is_complete = tally.is_all() && !tally.is_empty();
                    return Ok(());
                }
                url = advanced(&url, "page", 0, 1);
            }
        })
    }

    /// It would take the same link twice. A new one goes to Unsorted, which cannot be made public.
    fn add<'a>(&'a self, api: &'a Api, post: &'a Post) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let asked =
                api.ask(api.url("rest/v1/import/url/exists", &[]), Some(json!({"urls": [post.link]})));
            let Answer { page, json } = asked.await?;
            let known =
                json["ids"].as_array().ok_or_else(|| page.error("does not say whether it has the link"))?;
            if known.is_empty() {
                let mut new = json!({"link": post.link, "tags": post.tags});
                match post.title.is_empty() {
                    true => new["pleaseParse"] = json!({}),
                    false => new["title"] = post.title.clone().into(),
                }
                let (_, Answer { page, json }) =
                    api.write(api.url("rest/v1/raindrop", &[]), Some(new)).await?;
                if json["result"] == false {
                    return Err(page.error("was refused").into());
                }
            }
            Ok(())
        })
    }
}

/// Only whole collections are ever public there, so a bookmark has no privacy flag.
fn post(item: &Value) -> Option<Post> {
    Some(Post {
        note: text(&item["note"]).into(),
        tags: tags_in(&item["tags"]),
        time: time(text(&item["created"])),
        ..web_post(&item["link"], &item["title"])?
    })
}
