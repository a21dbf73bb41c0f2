//! A `[[source]]` table of pipeline.toml, as it is written.

use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;
use tagcube_gate::Css;
use tagcube_harvester::Kind;
use tagcube_scraper::Selectors;
use url::Url;

use crate::duration::Span;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceConfig {
    pub name: String,
    pub kind: Kind,
    pub url: Option<Address>,
    pub delay: Option<Span>,
    pub max_backoff: Option<Span>,
    pub timeout: Option<Span>,
    pub harvest_every: Option<Span>,
    pub refresh_after: Option<Span>,
    pub reread_after: Option<Span>,
    pub max_pages: Option<NonZeroU32>,
    #[serde(default, alias = "instances")]
    pub users: Vec<String>,
    pub replay: Option<PathBuf>,
    #[serde(default)]
    pub record: bool,
    #[serde(default)]
    pub own_site: bool,
    #[serde(default)]
    pub hosts: Vec<Address>,
    pub listings: Option<Vec<String>>,
    pub tag_listing: Option<String>,
    pub link_listing: Option<String>,
    pub profile: Option<String>,
    pub directory: Option<String>,
    pub user_env: Option<String>,
    pub key_env: Option<String>,
    pub html: Option<HtmlConfig>,
}

/// `[source.html]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HtmlConfig {
    pub user: Option<Css>,
    list: Option<Css>,
    post: Option<Css>,
    link: Option<Css>,
    title: Option<Css>,
    note: Option<Css>,
    tag: Option<Css>,
    time: Option<Css>,
    next: Option<Css>,
}

impl HtmlConfig {
    pub fn selectors(&self) -> Selectors {
        let usual = Selectors::default();
        Selectors {
            list: self.list.clone().unwrap_or(usual.list),
            post: self.post.clone().unwrap_or(usual.post),
            link: self.link.clone().unwrap_or(usual.link),
            title: self.title.clone(),
            note: self.note.clone().unwrap_or(usual.note),
            tag: self.tag.clone().unwrap_or(usual.tag),
            time: self.time.clone().unwrap_or(usual.time),
            next: self.next.clone().unwrap_or(usual.next),
        }
    }
}

/// An http or https address.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub Url);

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let url = text.parse().ok().filter(|url: &Url| matches!(url.scheme(), "http" | "https"));
        url.map(Self)
            .ok_or_else(|| format!("`{text}` is not an address; write one like https://links.example.org"))
    }
}
