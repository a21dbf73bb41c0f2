//! Raindrop.io.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tagcube_gate::{Method, encode};
use tagcube_posts::Post;
use url::Url;

use crate::delivery::is_same_link;
use crate::document::PageError;
use crate::manager::{Added, Answer, Api, Bookmark, Bookmarks, Manager, ManagerSpec, Tally};
use crate::pages::{advanced, tags_in, text, time, web_post};

/// The id of that collection.
const TRASH: i64 = -99;
const DEEPEST_NESTING: usize = 20;

pub struct Raindrop;

impl Manager for Raindrop {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "raindrop",
            home: Some("https://api.raindrop.io"),
            token_help: "the test token of an app made under Settings, Integrations",
            // It allows 120 calls a minute.
            delay: Duration::from_millis(500),
            longest_title: Some(1000),
            ..ManagerSpec::default()
        }
    }

    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            // Collection 0 is all but the trash.
            let mut url = api.url("rest/v1/raindrops/0", &[("perpage", "50"), ("page", "0")]);
            let mut tally = Tally::default();
            loop {
                let Answer { page, json, .. } = api.get(url.clone()).await?;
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
    fn add<'a>(&'a self, api: &'a Api, save: &'a Post) -> BoxFuture<'a, Result<Added, PageError>> {
        Box::pin(async move {
            let asked =
                api.ask(api.url("rest/v1/import/url/exists", &[]), Some(json!({"urls": [save.link]})));
            let Answer { page, json, .. } = asked.await?;
            let similar =
                json["ids"].as_array().ok_or_else(|| page.error("does not say whether it has the link"))?;
            for id in similar {
                if let Some(Answer { page, json, .. }) = api.get_if_there(url_of(api, "raindrop", id)).await?
                    && is_same_link(text(&json["item"]["link"]), &save.link)
                    && json["item"]["collection"]["$id"] != TRASH
                {
                    return Bookmark::of(&page, &json["item"], post).map(Added::Found);
                }
            }
            let mut new = json!({"link": save.link, "tags": save.tags});
            match save.title.is_empty() {
                true => new["pleaseParse"] = json!({}),
                false => new["title"] = save.title.clone().into(),
            }
            let Answer { json, .. } =
                api.write(api.url("rest/v1/raindrop", &[]), Some((Method::Post, new))).await?;
            if json["result"] == false {
                return Ok(Added::Refused(format!("it answered `{:.100}`", text(&json["errorMessage"]))));
            }
            Ok(Added::New)
        })
    }

    /// It is if its collection is public or has collaborators, or one that this is nested in.
    fn is_shared<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
    ) -> BoxFuture<'a, Result<bool, PageError>> {
        Box::pin(async move {
            let mut id = bookmark.record["collection"]["$id"].clone();
            for _ in 0..DEEPEST_NESTING {
                // Unsorted has a negative id.
                if id.as_u64().is_none() {
                    return Ok(false);
                }
                let collection = api.get(url_of(api, "collection", &id)).await?.json["item"].take();
                if collection["public"] != false || !collection["collaborators"].is_null() {
                    break;
                }
                id = collection["parent"]["$id"].clone();
            }
            Ok(true)
        })
    }

    fn add_tags<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
        tags: &'a [String],
    ) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let change = (Method::Put, json!({"tags": bookmark.tags_with(tags)}));
            let Answer { page, json, .. } =
                api.write(url_of(api, "raindrop", &bookmark.record["_id"]), Some(change)).await?;
            if json["result"] == false { Err(page.error("did not take the tags").into()) } else { Ok(()) }
        })
    }
}

fn url_of(api: &Api, kind: &str, id: &Value) -> Url {
    api.url(&format!("rest/v1/{kind}/{}", encode(&id.to_string())), &[])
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
