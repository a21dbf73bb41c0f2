//! Setting up for a reader: importing their export, and choosing sources from it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use tagcube_gate::is_private;
use tagcube_importer::{ImportOptions, ReadOptions, Visibility};
use tagcube_posts::{Post, is_web_link, tag_key};
use tagcube_recommender::is_stock_folder;
use tagcube_sites::{KINDS, Spec};
use tagcube_store::{LOCAL_SOURCE, ME};
use url::Url;

use crate::error::{Error, Outcome};
use crate::event::Problem;
use crate::import_summary::ImportSummary;
use crate::service::{Service, now};
use tagcube_text::is_platform;

/// Kept low, because each topic costs every source a request in each harvest.
const TOPICS: usize = 5;
const SITES: usize = 15;
/// Only the latest posts are read, because they show the reader's current interests.
const POSTS_READ: usize = 1000;

const TEXT: &str = r#"
# A sentence model knows that kilns and pottery go together. The first run fetches it (23 MB), and it runs on
# this machine. Without these two lines, links are ranked by their words alone.
[text]
model = "minilm"
"#;

const OPTIONAL: &str =
    "optional = true                     # a run still succeeds if this site is down or refuses robots\n";

const TOPICS_KEY: &str =
    "# Topics from your own bookmarks. If you turn them on, they are sent to this site.\n# tags = ";

const FEEDS: &str = r#"
# The sites that you save from most. If you turn this on, each of them gets requests for its feed.
# [[source]]
# name = "feeds"
# kind = "feed"
# users = "#;

const ACCOUNT: &str = r#"
# Your own manager, to keep your bookmarks in step and to receive what you `tagcube save`.
#[[account]]
#name = "home"
#kind = "linkding"                  # or shaarli, pinboard, raindrop, karakeep
#url = "https://links.example.org"
#token_env = "LINKDING_TOKEN"       # the name of a variable, never the token itself
#save_here = true
"#;

/// What was found in a reader's export.
pub struct ReaderSetup {
    /// The totals of its import.
    pub import: ImportSummary,
    /// The names of the sources that the config turns on.
    pub sources: Vec<&'static str>,
    /// The reader's most common tags or folders. The config has them commented out, so that they are not sent anywhere.
    pub topics: Vec<String>,
    /// The sites that the reader saves from most. These are commented out too.
    pub sites: Vec<String>,
    pub(crate) me: Vec<String>,
}

impl ReaderSetup {
    /// Imports the export as private, whatever its format.
    pub(crate) fn import(service: &Service, export: &Path) -> Result<Self, Error> {
        service.hold_folder(false)?;
        let read = ReadOptions { visibility: Visibility::Own, ..ReadOptions::default() };
        let (options, mut owners) =
            (ImportOptions { read, now: now(), ..ImportOptions::default() }, BTreeSet::new());
        let import =
            service.import(&[export.into()], &options, |file| owners.extend(file.owners.iter().cloned()))?;
        let (mut me, mut posts) = (vec![ME.to_owned()], Vec::new());
        match &Vec::from_iter(owners)[..] {
            _ if import.outcome != Outcome::Done => {}
            [] => return Err(Error::NoBookmarks(export.into())),
            [(source, name)] => {
                me.extend(((&**source, &**name) != (LOCAL_SOURCE, ME)).then(|| format!("{name}@{source}")));
                posts = latest_posts(service, source, name)?;
            }
            several => service.warn(Problem::SeveralOwners(several.len())),
        }
        let sources = default_kinds().map(|spec| spec.name).collect();
        Ok(Self { import, sources, topics: topics(&posts), sites: sites(&posts), me })
    }

    /// The config from its first table on.
    pub(super) fn tables(&self) -> String {
        let mut tables = TEXT.to_owned() + &default_sources(&self.topics);
        if !self.sites.is_empty() {
            tables += &format!("{FEEDS}{}\n", toml_value(&self.sites));
        }
        tables + ACCOUNT
    }
}

/// The tables of the default sources. The reader's `topics` are offered in comments.
pub fn default_sources(topics: &[String]) -> String {
    let mut tables = String::new();
    for spec in default_kinds() {
        tables += &format!("\n{}{OPTIONAL}", spec.template);
        if spec.tag_listing.is_some() && !topics.is_empty() {
            tables += &format!("{TOPICS_KEY}{}\n", toml_value(topics));
        }
    }
    tables
}

fn default_kinds() -> impl Iterator<Item = Spec> {
    KINDS.iter().map(|kind| kind.spec()).filter(|spec| spec.is_default)
}

/// Formats a string or a list of strings on one line, so that it can be commented out. JSON's escapes are valid TOML.
pub fn toml_value(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('\u{7f}', "\\u007f")
}

fn latest_posts(service: &Service, source: &str, name: &str) -> Result<Vec<Post>, Error> {
    let store = service.open_store()?;
    let snapshot = store.snapshot()?;
    let account =
        snapshot.accounts()?.into_iter().find(|account| (&*account.source, &*account.name) == (source, name));
    let mut posts = account.map_or(Ok(Vec::new()), |account| snapshot.own_posts(account.id))?;
    posts.sort_by_key(|post| Reverse(post.time));
    posts.truncate(POSTS_READ);
    Ok(posts)
}

/// The most common tags. For a post without tags, its innermost folder counts as a tag.
fn topics(posts: &[Post]) -> Vec<String> {
    let labels = |post: &Post| match &post.tags[..] {
        [] => Vec::from_iter(
            post.folder.last().filter(|folder| !is_stock_folder(folder)).map(|name| name.to_lowercase()),
        ),
        tags => tags.iter().map(|tag| tag_key(tag, true).into_owned()).collect(),
    };
    let is_topic = |label: &String| {
        label.starts_with(char::is_alphanumeric)
            && !["toread", "unread", "todo", "imported", "ifttt"].contains(&&**label)
    };
    most_common(posts.iter().flat_map(labels).filter(is_topic), TOPICS)
}

fn sites(posts: &[Post]) -> Vec<String> {
    let site = |post: &Post| {
        let url = Url::parse(&post.link).ok().filter(|url| is_web_link(&post.link) && !is_private(url))?;
        let host = url.host_str().filter(|host| host.contains('.') && !is_platform(host))?;
        Some(format!("https://{host}/"))
    };
    most_common(posts.iter().filter_map(site), SITES)
}

fn most_common(names: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().take(most).map(|(name, _)| name).collect()
}
