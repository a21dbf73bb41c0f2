//! A `[[source]]` table of pipeline.toml, and its validation.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use url::Url;

use crate::kind::{Selectors, SiteKind, Spec};
use crate::kinds::{KINDS, kind_named};
use crate::pages::time;

/// A `[[source]]` table, before defaults are filled in.
#[expect(missing_docs, reason = "each field is a key that docs/config.md explains")]
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceConfig {
    pub name: String,
    #[serde(deserialize_with = "kind")]
    pub kind: &'static dyn SiteKind,
    pub url: Option<Address>,
    pub delay: Option<Span>,
    pub max_backoff: Option<Span>,
    pub timeout: Option<Span>,
    pub harvest_every: Option<Span>,
    pub refresh_after: Option<Span>,
    pub reread_after: Option<Span>,
    pub max_pages: Option<NonZeroU32>,
    pub max_queue: Option<NonZeroU32>,
    pub keep_listed: Option<Span>,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default, alias = "instances")]
    pub users: Vec<String>,
    pub replay: Option<PathBuf>,
    pub recorded_on: Option<String>,
    #[serde(default)]
    pub record: bool,
    pub keep_recordings: Option<Span>,
    #[serde(default)]
    pub own_site: bool,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub hosts: Vec<Address>,
    pub listings: Option<Vec<String>>,
    pub tag_listing: Option<String>,
    pub link_listing: Option<String>,
    pub profile: Option<String>,
    pub directory: Option<String>,
    pub plc_url: Option<Address>,
    pub user_env: Option<String>,
    pub key_env: Option<String>,
    pub html: Option<Selectors>,
}

impl SourceConfig {
    /// Validates the keys, without reading any file. The error is a message for the user.
    pub(crate) fn check(&self) -> Result<(), String> {
        let spec = self.kind.spec();
        let lacks = |page: &Option<String>, placeholders: &[&str]| {
            page.as_ref()
                .is_some_and(|page| !page.is_empty() && !placeholders.iter().any(|hole| page.contains(hole)))
        };
        let only_for = |key: &str, takes: fn(&Spec) -> bool| {
            let kinds: Vec<_> =
                KINDS.iter().map(|kind| kind.spec()).filter(takes).map(|spec| spec.name).collect();
            format!("{key} is only for kind `{}`", kinds.join("` or `"))
        };
        let problem = if !is_source_name(&self.name) {
            "`name` is used as a folder name: it may have up to 64 letters, digits, `-`, `_` and `.`, and must start with a letter or digit"
        } else if self.html.is_some() && !spec.has_selectors {
            &only_for("[source.html]", |spec| spec.has_selectors)
        } else if self.directory.is_some() && !spec.has_own_servers {
            &only_for("`directory`", |spec| spec.has_own_servers)
        } else if self.plc_url.is_some() && !spec.has_plc {
            &only_for("`plc_url`", |spec| spec.has_plc)
        } else if self.profile.is_some() && spec.profile.is_empty() {
            "this kind finds each user's posts by itself, and takes no `profile`"
        } else if self.profile.as_ref().is_some_and(|page| !spec.has_own_servers && !page.contains("{user}"))
        {
            "`profile` must contain {user}"
        } else if lacks(&self.tag_listing, &["{tag}"]) {
            "`tag_listing` must contain {tag}"
        } else if lacks(&self.link_listing, &["{link}", "{md5}"]) {
            "`link_listing` must contain {link} or {md5}"
        } else if spec.login.is_none() && self.user_env.is_some() != self.key_env.is_some() {
            "a login needs both `user_env` and `key_env`"
        } else if self.timeout.is_some_and(|span| span.0.is_zero()) {
            "`timeout` must be more than zero"
        } else if self.keep_listed.is_some_and(|span| span.0.is_zero()) {
            "`keep_listed` must be more than zero"
        } else if self.own_site && spec.home.is_some() && self.url.is_none() {
            "`own_site` needs the `url` of your own server"
        } else if self.recorded_on.as_ref().is_some_and(|day| time(day).is_none() || self.replay.is_none()) {
            "`recorded_on` is a date such as \"2026-12-01\", and needs `replay`"
        } else {
            return Ok(());
        };
        Err(problem.to_owned())
    }
}

/// Whether this is a valid name for a source. The name is also used as a folder name.
pub fn is_source_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain) && name.len() <= 64
}

fn kind<'de, D: Deserializer<'de>>(name: D) -> Result<&'static dyn SiteKind, D::Error> {
    kind_named(&String::deserialize(name)?).map_err(serde::de::Error::custom)
}

/// A length of time, such as `25s`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Span(pub Duration);

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        tagcube_posts::parse_duration(&text).map(Self)
    }
}

/// An http or https address.
#[derive(Clone, Deserialize)]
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
