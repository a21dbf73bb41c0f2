//! The results of parsing a page, and helpers that all kinds and managers share.

use serde_json::Value;
use tagcube_posts::{Post, RECORD_LIMIT, is_web_link};
use url::{Position, Url};

/// Someone who has bookmarks on a site.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Person {
    /// The name as the site spells it.
    pub name: String,
    /// The user's own server or feed, for kinds where each user has one.
    pub address: Option<Url>,
}

impl Person {
    /// A user of a shared site.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), address: None }
    }
}

/// The contents of a listing page.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// In the page's order.
    pub people: Vec<Person>,
    /// Links whose users are listed on a separate page: see [`crate::Spec::link_listing`].
    pub links: Vec<String>,
    /// The complete posts on the page, each with its owner's name.
    pub posts: Vec<(String, Post)>,
    /// The page of older entries.
    pub next: Option<Url>,
}

impl Listing {
    pub(crate) fn of<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Self {
        let names = names.into_iter().filter(|name| !name.as_ref().is_empty());
        Self { people: names.map(|name| Person::named(name.as_ref())).collect(), ..Self::default() }
    }

    /// Builds a listing from entries, each with a user name and a post, or `None` if the entry is not a bookmark.
    pub(crate) fn of_posts<'a>(entries: impl Iterator<Item = (&'a str, Option<Post>)>) -> Self {
        let mut listing = Self::default();
        for (name, post) in entries.filter(|(name, _)| !name.is_empty()) {
            listing.people.push(Person::named(name));
            listing.posts.extend(post.filter(|post| !post.link.is_empty()).map(|post| (name.into(), post)));
        }
        listing
    }
}

/// One page of a user's posts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PostPage {
    /// Newest first.
    pub posts: Vec<Post>,
    /// The number of entries on the page, including those that are not public bookmarks.
    pub records: u32,
    /// The user's total number of entries, if the site states it.
    pub total: Option<u32>,
    /// The page of older posts.
    pub next: Option<Url>,
    /// Whether `next` is only a guess at the next page's address, so that finding no page there is not an error.
    pub is_next_guessed: bool,
    /// Whether the page has no "next" link, but may have been truncated before it.
    pub may_be_cut: bool,
    /// Set if the page is a web page with no posts, which links to this feed.
    pub feed: Option<Url>,
}

impl PostPage {
    /// Builds a page from its entries, where `None` is an entry that is not a bookmark.
    pub(crate) fn of(entries: impl Iterator<Item = Option<Post>>) -> Self {
        let mut page = Self::default();
        for entry in entries {
            page.records += 1;
            page.posts.extend(entry.filter(|post| !post.link.is_empty()));
        }
        page
    }
}

/// Parses a time. An invalid one gives `None`, because a post is still useful without its date.
pub(crate) fn time(text: &str) -> Option<i64> {
    tagcube_posts::parse_time(text, None).ok().flatten()
}

pub(crate) fn tags<T: Into<String>>(tags: impl IntoIterator<Item = T>) -> Vec<String> {
    tags.into_iter().map(Into::into).filter(|tag| !tag.is_empty()).collect()
}

/// The strings in a JSON list, as tags.
pub(crate) fn tags_in(list: &Value) -> Vec<String> {
    tags(items(list).iter().filter_map(Value::as_str).map(str::trim))
}

/// Records are read as untyped JSON, so that one malformed record does not fail the page. Any value that is not a
/// string reads as empty.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Joins the non-empty texts into one note.
pub(crate) fn paragraphs<const N: usize>(texts: [&Value; N]) -> String {
    texts.map(text).into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// A post with this link and title, or `None` if the link is not to a web page.
pub(crate) fn web_post(link: &Value, title: &Value) -> Option<Post> {
    let link = Some(text(link).trim()).filter(|link| is_web_link(link))?;
    Some(Post { link: link.into(), title: text(title).trim().into(), ..Post::default() })
}

/// Whether the post fits the importer's limit on a record, allowing for XML escaping to make it eight times
/// longer.
pub(crate) fn is_importable(post: &Post) -> bool {
    let texts = [&post.link, &post.title, &post.note].into_iter().chain(&post.tags);
    texts.map(|text| text.len() + 1).sum::<usize>() <= RECORD_LIMIT / 8
}

/// The address of a page of the site at `base`. A path is relative to `base` even if it starts with a slash,
/// because many sites are installed in a subfolder. An absolute address is used as it is.
pub(crate) fn address(base: &Url, page: &str) -> Result<Url, url::ParseError> {
    if is_web_link(page) {
        return page.parse();
    }
    let folder = base[..Position::AfterPath].trim_end_matches('/');
    format!("{folder}/{}", page.trim_start_matches('/')).parse()
}

/// A path under `base`, with these parameters.
pub(crate) fn endpoint(base: &Url, path: &str, parameters: &[(&str, &str)]) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url.set_query(None);
    parameters.iter().fold(url, |url, (key, value)| with_parameter(&url, key, value))
}

pub(crate) fn parameter(url: &Url, key: &str) -> Option<String> {
    url.query_pairs().find(|(name, _)| name == key).map(|(_, value)| value.into_owned())
}

/// `url` with a query parameter added or replaced. The parameter comes last.
pub(crate) fn with_parameter(url: &Url, key: &str, value: &str) -> Url {
    let mut next = url.clone();
    next.query_pairs_mut()
        .clear()
        .extend_pairs(url.query_pairs().filter(|(name, _)| name != key))
        .append_pair(key, value);
    next
}

/// `url` with `step` added to a numeric parameter. A missing parameter counts as `first`.
pub(crate) fn advanced(url: &Url, key: &str, first: u32, step: u32) -> Url {
    let now = parameter(url, key).and_then(|value| value.parse().ok());
    with_parameter(url, key, &now.unwrap_or(first).saturating_add(step).to_string())
}
