//! Shaarli.

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tagcube_gate::{Method, Secret, encode};
use tagcube_posts::{Post, Site};
use url::Url;

use crate::document::PageError;
use crate::manager::{Added, Answer, Api, Bookmark, Bookmarks, Manager, ManagerSpec};
use crate::pages::{tags_in, text, time, web_post};

/// It takes a token for nine minutes, and none that is dated after its own clock.
const BACKDATED_SECONDS: i64 = 60;

pub struct Shaarli;

impl Manager for Shaarli {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "shaarli",
            token_help: "the API secret under Tools, Configure your Shaarli, with the REST API turned on",
            delay: Duration::from_millis(200),
            site: Some(Site::Shaarli),
            ..ManagerSpec::default()
        }
    }

    /// A JSON Web Token, signed with the secret.
    fn secret(&self, token: &str, now: i64) -> Secret {
        let parts = [json!({"typ": "JWT", "alg": "HS512"}), json!({"iat": now - BACKDATED_SECONDS})];
        let signed = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA512, token.as_bytes()), signed.as_bytes());
        Secret::Header(format!("Bearer {signed}.{}", URL_SAFE_NO_PAD.encode(signature)))
    }

    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let Answer { page, json, .. } = api.get(api.url("api/v1/links", &[("limit", "all")])).await?;
            let records = page.records(&json, "", "url")?;
            found.posts.extend(records.iter().filter_map(|record| post(record, api.base)));
            let info = api.get(api.url("api/v1/info", &[])).await;
            found.is_complete = info.is_ok_and(|info| info.json["global_counter"] == records.len());
            Ok(())
        })
    }

    fn add<'a>(&'a self, api: &'a Api, save: &'a Post) -> BoxFuture<'a, Result<Added, PageError>> {
        Box::pin(async move {
            let new = json!({"url": save.link, "title": save.title, "tags": save.tags, "private": true});
            match api.post_or_conflict(api.url("api/v1/links", &[]), new).await? {
                Answer { page, json, status: 409 } => {
                    Bookmark::of(&page, &json, |link| post(link, api.base)).map(Added::Found)
                }
                _ => Ok(Added::New),
            }
        })
    }

    fn is_shared<'a>(&'a self, _: &'a Api, bookmark: &'a Bookmark) -> BoxFuture<'a, Result<bool, PageError>> {
        Box::pin(async { Ok(bookmark.record["private"] != true) })
    }

    /// A field that is left out would be emptied, so the whole record is sent back.
    fn add_tags<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
        tags: &'a [String],
    ) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let mut record = bookmark.record.clone();
            record["tags"] = bookmark.tags_with(tags).into();
            let url = api.url(&format!("api/v1/links/{}", encode(&record["id"].to_string())), &[]);
            api.write(url, Some((Method::Put, record))).await.map(drop)
        })
    }
}

/// `None` for a note, which links to nothing but itself.
fn post(link: &Value, base: &Url) -> Option<Post> {
    let own_page = format!("{}/shaare/", base.as_str().trim_end_matches('/'));
    Some(Post {
        note: text(&link["description"]).into(),
        tags: tags_in(&link["tags"]),
        time: time(text(&link["created"])),
        private: link["private"] != false,
        ..web_post(&link["url"], &link["title"]).filter(|post| !post.link.starts_with(&own_page))?
    })
}
