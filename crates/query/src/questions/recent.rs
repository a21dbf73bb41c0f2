//! The most recently saved links. New posts keep arriving at the top, so the list is paged by a cursor.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};
use tagcube_recommender::{Cube, LinkId, Saved};
use tagcube_search::link_id;

use crate::error::Error;
use crate::params::{Length, PageNumber, parsed};
use crate::rows::{Paged, PostRow};
use crate::view::{Question, View};

/// The newest post of each link that has a dated post.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recent {
    pub n: Length,
    /// Pages are counted away from the cursor, if there is one.
    pub page: PageNumber,
    #[serde(deserialize_with = "parsed")]
    pub older_than: Option<Cursor>,
    #[serde(deserialize_with = "parsed")]
    pub newer_than: Option<Cursor>,
}

/// A position in the list. It stays valid when the index is rebuilt, even if its link has moved or gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    time: Reverse<i64>,
    /// The hash of the link's key, which orders links of the same time.
    link: u64,
}

impl Cursor {
    fn of(cube: &Cube, &(time, link): &(i64, LinkId)) -> Self {
        Self { time: Reverse(time), link: link_id(cube.name(link), cube.source_of(link).unwrap_or_default()) }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{:016x}", self.time.0, self.link)
    }
}

impl FromStr for Cursor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(time, link): (&str, &str)| {
            Some(Self { time: Reverse(time.parse().ok()?), link: u64::from_str_radix(link, 16).ok()? })
        };
        text.split_once('.').and_then(parse).ok_or("give the `cursor` of a row")
    }
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

#[derive(Serialize)]
pub struct RecentPost<'a> {
    #[serde(flatten)]
    pub post: PostRow<'a>,
    pub cursor: Cursor,
}

/// One page of the list, serialised as its rows.
#[derive(Serialize)]
#[serde(transparent)]
pub struct RecentPosts<'a> {
    pub rows: Vec<RecentPost<'a>>,
    #[serde(skip)]
    pub has_newer: bool,
    #[serde(skip)]
    pub has_older: bool,
}

impl Question for Recent {
    type Answer<'a> = RecentPosts<'a>;

    fn answer<'a>(&self, view: &'a View) -> Result<RecentPosts<'a>, Error> {
        let cube = view.cube();
        let all = view.dataset.caches.recent_links.get_or_init(|| newest_first(cube));
        let places = match (self.older_than, self.newer_than) {
            (Some(_), Some(_)) => {
                return Err(Error::Invalid("give either `older_than` or `newer_than`".into()));
            }
            (None, Some(cursor)) => {
                let end = all.partition_point(|link| Cursor::of(cube, link) < cursor);
                Paged::new((0..end).rev(), self.n, self.page).rows.into_iter().rev().collect()
            }
            (cursor, None) => {
                let start = all.partition_point(|link| Some(Cursor::of(cube, link)) <= cursor);
                Paged::new(start..all.len(), self.n, self.page).rows
            }
        };
        let row = |&place: &usize| {
            let post = view.post_row(newest_post(cube, all[place].1)?);
            Some(RecentPost { post, cursor: Cursor::of(cube, &all[place]) })
        };
        Ok(RecentPosts {
            rows: places.iter().filter_map(row).collect(),
            has_newer: places.first().map_or(!all.is_empty(), |&first| first > 0),
            has_older: places.last().is_some_and(|last| last + 1 < all.len()),
        })
    }
}

fn newest_post(cube: &Cube, link: LinkId) -> Option<Saved<'_>> {
    cube.posts_on(link).max_by_key(|post| (post.time, post.user))
}

/// Each link with the time of its newest post, in the order of their cursors.
fn newest_first(cube: &Cube) -> Vec<(i64, LinkId)> {
    let mut links =
        Vec::from_iter(cube.links().filter_map(|link| Some((newest_post(cube, link)?.time?, link))));
    // Hashing a link is slow, so only ties are sorted by their whole cursors.
    links.sort_unstable_by_key(|&(time, _)| Reverse(time));
    for tied in links.chunk_by_mut(|a, b| a.0 == b.0) {
        tied.sort_by_cached_key(|link| Cursor::of(cube, link));
    }
    links
}
