//! Shaarli.

use std::time::Duration;

use async_trait::async_trait;
use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use tagcube_gate::{Method, Secret, encode};
use tagcube_posts::{Post, Site};
use url::Url;

use crate::document::PageError;
use crate::manager::{Added, Api, Bookmark, Bookmarks, Manager, ManagerSpec};
use crate::pages::{items, tags_in, text, time, web_post};

/// Shaarli accepts a token for nine minutes, and rejects one dated after its own clock. Backdating allows for clock skew.
const BACKDATED_SECONDS: i64 = 60;

pub struct Shaarli;

#[async_trait]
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

    /// Returns `None` for a note, which links only to its own page.
    fn parse(&self, record: &Value, base: &Url) -> Option<Post> {
        let own_page = format!("{}/shaare/", base.as_str().trim_end_matches('/'));
        Some(Post {
            note: text(&record["description"]).into(),
            tags: tags_in(&record["tags"]),
            time: time(text(&record["created"])),
            private: record["private"] != false,
            ..web_post(&record["url"], &record["title"]).filter(|post| !post.link.starts_with(&own_page))?
        })
    }

    async fn read(&self, api: &Api<'_>, found: &mut Bookmarks) -> Result<(), PageError> {
        let json = api.read_page(&api.url("api/v1/links", &[("limit", "all")]), ("", "url"), found).await?;
        let info = api.get("api/v1/info", &[]).await;
        found.is_complete = info.is_ok_and(|info| info.json["global_counter"] == items(&json).len());
        Ok(())
    }

    /// If the link exists, Shaarli responds with 409 and the existing bookmark.
    async fn add(&self, api: &Api<'_>, save: &Post) -> Result<Added, PageError> {
        let new = json!({"url": save.link, "title": save.title, "description": save.note, "tags": save.tags, "private": true});
        let url = api.url("api/v1/links", &[]);
        let response = api.call(url, Some((Method::POST, new)), true, &[200, 201, 409]).await?;
        if response.status == 409 { api.bookmark(&response, "").map(Added::Found) } else { Ok(Added::New) }
    }

    async fn is_shared(&self, _: &Api<'_>, record: &Value) -> Result<bool, PageError> {
        Ok(record["private"] != true)
    }

    /// Shaarli empties any field that is left out, so the whole record is sent back.
    async fn add_tags(&self, api: &Api<'_>, bookmark: &Bookmark, tags: &[String]) -> Result<(), PageError> {
        let mut record = bookmark.record.clone();
        record["tags"] = bookmark.tags_with(tags).into();
        let path = format!("api/v1/links/{}", encode(&record["id"].to_string()));
        api.write(Method::PUT, &path, record).await.map(drop)
    }
}
