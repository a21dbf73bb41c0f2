//! Pinboard.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tagcube_gate::Secret;
use tagcube_posts::{Post, Site};

use crate::delivery::shortened;
use crate::document::PageError;
use crate::manager::{Added, Answer, Api, Bookmark, Bookmarks, Manager, ManagerSpec};
use crate::pages::{tags, text, time, web_post};

const JSON: (&str, &str) = ("format", "json");
const LONGEST_TITLE: usize = 255;

pub struct Pinboard;

impl Manager for Pinboard {
    fn spec(&self) -> ManagerSpec {
        ManagerSpec {
            name: "pinboard",
            home: Some("https://api.pinboard.in"),
            token_help: "the API token, NAME:TOKEN, under Settings, Password",
            delay: Duration::from_secs(3),
            rest: Duration::from_secs(5 * 60),
            site: Some(Site::Pinboard),
            longest_title: Some(LONGEST_TITLE),
            longest_link: None,
        }
    }

    fn secret(&self, token: &str, _: i64) -> Secret {
        Secret::Parameter("auth_token", token.into())
    }

    fn version<'a>(&'a self, api: &'a Api) -> BoxFuture<'a, Result<Option<String>, PageError>> {
        Box::pin(async move {
            let answer = api.get(api.url("v1/posts/update", &[JSON])).await?;
            Ok(answer.json["update_time"].as_str().map(str::to_owned))
        })
    }

    fn read<'a>(&'a self, api: &'a Api, found: &'a mut Bookmarks) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let Answer { page, json, .. } = api.get(api.url("v1/posts/all", &[JSON])).await?;
            let records = page.records(&json, "", "href")?;
            found.posts.extend(records.iter().filter_map(post));
            found.is_complete = !records.is_empty() && count(api).await == Some(records.len() as u64);
            Ok(())
        })
    }

    /// Unless it is told otherwise, it replaces a bookmark that it has, and makes a new one public.
    fn add<'a>(&'a self, api: &'a Api, save: &'a Post) -> BoxFuture<'a, Result<Added, PageError>> {
        Box::pin(async move {
            let title =
                shortened(if save.title.is_empty() { &save.link } else { &save.title }, Some(LONGEST_TITLE));
            let fields = [("url", &*save.link), ("description", &title), ("replace", "no")];
            let Answer { json, .. } = write(api, &fields, &save.tags).await?;
            match text(&json["result_code"]) {
                "done" => Ok(Added::New),
                "item already exists" => {
                    let Answer { page, json, .. } =
                        api.get(api.url("v1/posts/get", &[("url", &save.link), JSON])).await?;
                    Bookmark::of(&page, &json["posts"][0], post).map(Added::Found)
                }
                other => Ok(Added::Refused(format!("it answered `{other:.100}`"))),
            }
        })
    }

    fn is_shared<'a>(&'a self, _: &'a Api, bookmark: &'a Bookmark) -> BoxFuture<'a, Result<bool, PageError>> {
        Box::pin(async { Ok(bookmark.record["shared"] != "no") })
    }

    /// It can only replace a whole bookmark, so every other field is sent back as it was just read.
    fn add_tags<'a>(
        &'a self,
        api: &'a Api,
        bookmark: &'a Bookmark,
        tags: &'a [String],
    ) -> BoxFuture<'a, Result<(), PageError>> {
        Box::pin(async move {
            let kept = [
                ("url", "href"),
                ("description", "description"),
                ("extended", "extended"),
                ("dt", "time"),
                ("toread", "toread"),
            ];
            let mut fields = kept.map(|(parameter, key)| (parameter, text(&bookmark.record[key]))).to_vec();
            fields.push(("replace", "yes"));
            let Answer { page, json, .. } = write(api, &fields, &bookmark.tags_with(tags)).await?;
            match text(&json["result_code"]) {
                "done" => Ok(()),
                other => Err(page.error(format!("did not take the tags: {other:.100}")).into()),
            }
        })
    }
}

/// Writes a private bookmark.
async fn write(api: &Api<'_>, fields: &[(&str, &str)], tags: &[String]) -> Result<Answer, PageError> {
    let tags = Vec::from_iter(tags.iter().map(|tag| tag.replace([' ', ','], "_"))).join(" ");
    api.write(api.url("v1/posts/add", &[fields, &[("tags", &tags), ("shared", "no"), JSON]].concat()), None)
        .await
}

/// How many bookmarks it counts, as the sum over all days. It writes the numbers as strings.
async fn count(api: &Api<'_>) -> Option<u64> {
    let answer = api.get(api.url("v1/posts/dates", &[JSON])).await.ok()?;
    answer.json["dates"]
        .as_object()?
        .values()
        .map(|count| count.as_u64().or_else(|| text(count).parse().ok()))
        .sum()
}

fn post(bookmark: &Value) -> Option<Post> {
    Some(Post {
        note: text(&bookmark["extended"]).into(),
        tags: tags(text(&bookmark["tags"]).split_ascii_whitespace()),
        time: time(text(&bookmark["time"])),
        private: bookmark["shared"] != "yes",
        ..web_post(&bookmark["href"], &bookmark["description"])?
    })
}
