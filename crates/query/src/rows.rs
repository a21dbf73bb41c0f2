//! Row types that several questions share.
#![allow(missing_docs, reason = "docs/api.md defines the fields")]

use serde::{Serialize, Serializer};
use tagcube_posts::{format_time, is_web_link};
use tagcube_recommender::{LinkId, Saved, TagId, UserId};

use crate::leaders::top_tags;
use crate::params::{Length, PageNumber};
use crate::view::View;

/// The id of a link, valid only in the [`View`] that gave it. Use it to ask that view for more details.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct LinkRef(pub(crate) LinkId);

/// A time in Unix seconds, which is serialised as RFC 3339.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_time(self.0))
    }
}

#[derive(Serialize)]
pub struct LinkRow<'a> {
    pub link: &'a str,
    pub title: &'a str,
    pub users: usize,
    #[serde(skip)]
    pub id: LinkRef,
}

#[derive(Serialize)]
pub struct TagRow<'a> {
    pub tag: &'a str,
    pub users: usize,
}

#[derive(Serialize)]
pub struct UserRow<'a> {
    pub user: &'a str,
    pub links: usize,
}

/// A public post, with the most common title of its link.
#[derive(Serialize)]
pub struct PostRow<'a> {
    pub user: &'a str,
    pub link: &'a str,
    pub title: &'a str,
    pub tags: Vec<&'a str>,
    pub time: Option<Time>,
    #[serde(skip)]
    pub id: LinkRef,
}

/// The health of a source, an account or the index. It contains no user names and no host names, because the host of a
/// personal site such as a Shaarli identifies a person.
#[derive(Clone, Default, Serialize)]
pub struct Health {
    /// The name of the source or account.
    pub source: String,
    pub kind: String,
    pub state: &'static str,
    pub names: u64,
    pub read: u64,
    pub failed: u64,
    pub due: u64,
    pub last_harvest: Option<Time>,
    pub wait_until: Option<Time>,
    /// The reason for `wait_until`.
    pub cause: Option<String>,
    /// `source`, `account`, `index`, or `other` for a part that is hidden from the viewer.
    pub part: &'static str,
    pub healthy: bool,
    pub summary: String,
    pub advice: Option<&'static str>,
    pub last_success: Option<Time>,
    pub last_new: Option<Time>,
    /// The state of the index, which shows whether this part's newest posts can be recommended yet.
    pub index: &'static str,
}

/// One page of a list, serialised as its rows.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Paged<T> {
    pub rows: Vec<T>,
    /// The page number, from 1.
    #[serde(skip)]
    pub number: usize,
    #[serde(skip)]
    pub last: usize,
}

impl<T> Paged<T> {
    /// Takes one page of `n` items out of a whole list.
    pub fn new(all: impl ExactSizeIterator<Item = T>, n: Length, page: PageNumber) -> Self {
        let last = all.len().div_ceil(n.0).max(1);
        let skipped = if page.stops_at_last { page.skipped.min(last - 1) } else { page.skipped };
        Self { rows: all.skip(skipped * n.0).take(n.0).collect(), number: skipped + 1, last }
    }

    /// Converts the rows of this page.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Paged<U> {
        Paged { rows: self.rows.into_iter().map(convert).collect(), number: self.number, last: self.last }
    }
}

impl View {
    /// A link with its number of savers.
    pub fn link_row(&self, id @ LinkRef(link): LinkRef) -> LinkRow<'_> {
        let cube = self.cube();
        LinkRow { link: cube.name(link), title: cube.title(link), users: cube.savers(link).len(), id }
    }

    /// The tags that most people gave a link.
    pub fn link_tags(&self, LinkRef(link): LinkRef, n: usize) -> impl Iterator<Item = &str> {
        top_tags(self.cube(), link, n).into_iter().map(|tag| self.cube().name(tag))
    }

    /// The times at which a link was saved, in Unix seconds and unsorted.
    pub fn link_times(&self, LinkRef(link): LinkRef) -> impl Iterator<Item = i64> {
        self.cube().posts_on(link).filter_map(|post| post.time)
    }

    /// A name that identifies the link in a request. A plain id that several sources have is written `ID@SOURCE`.
    pub fn link_name(&self, LinkRef(link): LinkRef) -> String {
        let cube = self.cube();
        let name = cube.name(link);
        if is_web_link(name) || cube.find_link(name).is_ok() {
            return name.to_owned();
        }
        cube.source_of(link).map_or_else(|| name.to_owned(), |source| format!("{name}@{source}"))
    }

    pub(crate) fn tag_row(&self, tag: TagId) -> TagRow<'_> {
        TagRow { tag: self.cube().name(tag), users: self.cube().popularity(tag) }
    }

    pub(crate) fn user_row(&self, user: UserId) -> UserRow<'_> {
        UserRow { user: self.cube().name(user), links: self.cube().links_of(user).len() }
    }

    pub(crate) fn post_row(&self, post: Saved) -> PostRow<'_> {
        let LinkRow { link, title, id, .. } = self.link_row(LinkRef(post.link));
        let tags = post.tags.iter().map(|&tag| self.cube().name(tag)).collect();
        PostRow { user: self.cube().name(post.user), link, title, tags, time: post.time.map(Time), id }
    }
}
