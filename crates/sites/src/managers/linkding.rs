//! linkding.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tagcube_gate::{Method, Secret, encode};
use tagcube_posts::Post;

use crate::document::PageError;
use crate::manager::{Added, Answer, Api, Bookmark, Bookmarks, Manager, ManagerSpec, Tally};
use crate::pages::{advanced, paragraphs, tags_in, text, time, web_post};

pub struct Linkding;

impl Manager for Linkding {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "linkding",
            token_help: "the API token under Settings, Integrations",
            delay: Duration::from_millis(200),
            longest_title: Some(512),
            longest_link: Some(2048),
            ..ManagerSpec::default()
        }
    }

    fn secret(&self, token: &str, _: i64) -> Secret {
        Secret::Header(format!("Token {token}"))
    }

    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let current = read_list(api, "api/bookmarks/", found).await?;
            let archived = read_list(api, "api/bookmarks/archived/", found).await?;
            found.is_complete =
                current.is_all() && archived.is_all() && !(current.is_empty() && archived.is_empty());
            Ok(())
        })
    }

    /// Posting a link that it has would overwrite that bookmark's title, notes and tags. It ignores the order of a query.
    fn add<'a>(&'a self, api: &'a Api, save: &'a Post) -> BoxFuture<'a, Result<Added, PageError>> {
        Box::pin(async move {
            let Answer { page, json, .. } =
                api.get(api.url("api/bookmarks/check/", &[("url", &save.link)])).await?;
            let known =
                json.get("bookmark").ok_or_else(|| page.error("does not say whether it has the link"))?;
            if !known.is_null() {
                return Bookmark::of(&page, known, post).map(Added::Found);
            }
            let new = json!({"url": save.link, "title": save.title, "tag_names": save.tags, "shared": false});
            api.write(api.url("api/bookmarks/", &[]), Some((Method::Post, new))).await.map(|_| Added::New)
        })
    }

    /// Who sees a shared bookmark depends on settings that may change, so it is taken to be everyone.
    fn is_shared<'a>(&'a self, _: &'a Api, bookmark: &'a Bookmark) -> BoxFuture<'a, Result<bool, PageError>> {
        Box::pin(async { Ok(bookmark.record["shared"] != false) })
    }

    fn add_tags<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
        tags: &'a [String],
    ) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let url = api.url(&format!("api/bookmarks/{}/", encode(&bookmark.record["id"].to_string())), &[]);
            api.write(url, Some((Method::Patch, json!({"tag_names": bookmark.tags_with(tags)}))))
                .await
                .map(drop)
        })
    }
}

async fn read_list(api: &Api<'_>, path: &str, found: &mut Bookmarks) -> Result<Tally, PageError> {
    let (mut url, mut tally) = (api.url(path, &[("limit", "1000")]), Tally::default());
    loop {
        let Answer { page, json, .. } = api.get(url.clone()).await?;
        let records = page.records(&json, "results", "url")?;
        found.posts.extend(records.iter().filter_map(post));
        if !tally.add(records, "id", &json["count"]) || json["next"].is_null() {
            return Ok(tally);
        }
        // `next` is not followed: behind a proxy it names the wrong server.
        url = advanced(&url, "offset", 0, records.len().try_into().unwrap_or(u32::MAX));
    }
}

fn post(bookmark: &Value) -> Option<Post> {
    let title = if text(&bookmark["title"]).is_empty() { "website_title" } else { "title" };
    Some(Post {
        note: paragraphs([&bookmark["description"], &bookmark["notes"]]),
        tags: tags_in(&bookmark["tag_names"]),
        time: time(text(&bookmark["date_added"])),
        private: bookmark["shared"] != true,
        ..web_post(&bookmark["url"], &bookmark[title])?
    })
}
