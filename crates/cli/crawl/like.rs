//! What `init --like` makes of a reader's export: their posts in the store, and the sources of a config.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::bail;
use serde::Serialize;
use tagcube_gate::is_private;
use tagcube_posts::{Post, is_web_link, tag_key};
use tagcube_recommender::is_stock_folder;
use tagcube_sites::KINDS;
use tagcube_store::{LOCAL_SOURCE, ME, Store};
use url::Url;

use crate::config::Config;
use crate::context::{Context, Global};
use crate::data::import::import_export;
use crate::ui::count;

/// Each topic costs every source a request at each harvest.
const TOPICS: usize = 5;
const SITES: usize = 15;
/// The latest posts, which are what the reader cares for now.
const POSTS_READ: usize = 1000;
/// What these have in common is their visitors, and a feed of the whole site would say nothing of the reader.
const PLATFORMS: [&str; 14] = [
    "amazon.",
    "facebook.",
    "github.com",
    "gitlab.com",
    "google.",
    "instagram.",
    "linkedin.",
    "medium.com",
    "reddit.",
    "stackoverflow.",
    "twitter.",
    "wikipedia.",
    "x.com",
    "youtu",
];

const TEXT: &str = r#"
# A sentence model knows that kilns and pottery go together. The first run fetches it (90 MB), and it runs on
# this machine. Without these two lines, links are ranked by their words alone.
[text]
model = "minilm"
"#;

const ACCOUNT: &str = r#"
# Your own manager, to keep your bookmarks in step and to receive what you `tagcube save`.
#[[account]]
#name = "home"
#kind = "linkding"                  # or shaarli, pinboard, raindrop, karakeep
#url = "https://links.example.org"
#token_env = "LINKDING_TOKEN"       # the name of a variable, never the token itself
#save_here = true
"#;

pub struct Setup {
    pub me: Vec<String>,
    /// The config from its first table on.
    pub sources: String,
    /// What the reader should know of it.
    pub remark: String,
}

impl Setup {
    /// Imports `export` for the config that will be `file`. `None` if that failed, which has been said.
    pub fn from_export(global: &Global, file: &Path, export: &Path) -> anyhow::Result<Option<Self>> {
        let context =
            Context::with_config(global, Config { file: Some(file.to_owned()), ..Config::default() });
        context.use_folder(false)?;
        let Some(owners) = import_export(&context, export)? else { return Ok(None) };
        let mut me = vec![ME.to_owned()];
        let posts = match &owners[..] {
            [] => bail!(
                "{} has no bookmarks; export them again, or start with `tagcube init --kind KIND`",
                export.display()
            ),
            [(source, name)] => {
                me.extend(((&**source, &**name) != (LOCAL_SOURCE, ME)).then(|| format!("{name}@{source}")));
                latest_posts(&context, source, name)?
            }
            several => {
                let users = count(several.len(), "user");
                context
                    .ui
                    .warn(format!("the file has {users}, and none is taken for you; put your name in `me`"));
                Vec::new()
            }
        };
        let (topics, sites) = (topics(&posts), sites(&posts));
        let specs = KINDS.iter().map(|kind| kind.spec()).filter(|spec| spec.is_open);
        let mut sources = TEXT.to_owned();
        for spec in specs.clone() {
            write!(sources, "\n{}", spec.template)?;
            if spec.tag_listing.is_some() && !topics.is_empty() {
                writeln!(
                    sources,
                    "# Topics from your own bookmarks. Turned on, they are sent to this site."
                )?;
                writeln!(sources, "# tags = {}", toml_value(&topics))?;
            }
        }
        if !sites.is_empty() {
            writeln!(
                sources,
                "\n# The sites that you save from most. Turned on, each is asked for its feed, and so hears from you."
            )?;
            writeln!(
                sources,
                "# [[source]]\n# name = \"feeds\"\n# kind = \"feed\"\n# users = {}",
                toml_value(&sites)
            )?;
        }
        let names = specs.map(|spec| spec.name).collect::<Vec<_>>().join(", ");
        let remark = format!(
            "It reads {names}.\nNothing from your bookmarks is sent to them: the {} and {} found there are commented out, for you to turn on.",
            count(topics.len(), "topic"),
            count(sites.len(), "site")
        );
        Ok(Some(Self { me, sources: sources + ACCOUNT, remark }))
    }
}

/// A string or a list of them on one line, which a comment can hold. JSON's escapes are also TOML's.
pub fn toml_value(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('\u{7f}', "\\u007f")
}

fn latest_posts(context: &Context, source: &str, name: &str) -> anyhow::Result<Vec<Post>> {
    let store = Store::open(&context.store_file())?;
    let snapshot = store.snapshot()?;
    let account =
        snapshot.accounts()?.into_iter().find(|account| (&*account.source, &*account.name) == (source, name));
    let mut posts = account.map_or(Ok(Vec::new()), |account| snapshot.own_posts(account.id))?;
    posts.sort_by_key(|post| Reverse(post.time));
    posts.truncate(POSTS_READ);
    Ok(posts)
}

/// The commonest tags, or of untagged posts the innermost folders.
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
    commonest(posts.iter().flat_map(labels).filter(is_topic), TOPICS)
}

fn sites(posts: &[Post]) -> Vec<String> {
    let is_platform = |host: &str| {
        PLATFORMS.iter().any(|name| host.starts_with(name) || host.contains(&format!(".{name}")))
    };
    let site = |post: &Post| {
        let url = Url::parse(&post.link).ok().filter(|url| is_web_link(&post.link) && !is_private(url))?;
        let host = url.host_str().filter(|host| host.contains('.') && !is_platform(host))?;
        Some(format!("https://{host}/"))
    };
    commonest(posts.iter().filter_map(site), SITES)
}

fn commonest(names: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().take(most).map(|(name, _)| name).collect()
}
