//! Rankers for tags: what to call a link that someone is about to save.

pub(crate) mod bll;
mod folkrank;
mod plain;

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use tagcube_posts::Post;

use crate::sparse::{Top, best, rounded};
use crate::spec::{self, Parser};
use crate::{Cube, Error, Id, Index, Kind, Profile};

/// A tag ranker's settings, checked.
#[derive(Clone)]
pub(crate) struct Method {
    prepare: Arc<dyn Fn(&Index) -> Ranker + Send + Sync>,
    is_interactive: bool,
}

impl Method {
    pub fn new(prepare: impl Fn(&Index) -> Ranker + Send + Sync + 'static) -> Self {
        Self { prepare: Arc::new(prepare), is_interactive: true }
    }
}

/// Gives tags with their scores, each once, in any order.
pub(crate) type Ranker = Box<dyn Fn(&Profile, &Subject) -> Vec<(Id, f64)> + Send + Sync>;

const RANKERS: &[(&str, Parser<Method>)] = &[
    ("blend", crate::blend::tag_blend),
    ("popular", plain::popular),
    ("diffusion", plain::diffusion),
    ("user", plain::user),
    ("link", plain::link),
    ("hut", plain::hut),
    ("peers", plain::peers),
    ("bll", bll::bll),
    ("folkrank", folkrank::folkrank),
];

/// A ranker for tags with its settings, parsed from `NAME[:key=value,…]` and shown as it was written.
#[derive(Clone)]
pub struct TagRanker {
    text: String,
    method: Method,
}

impl TagRanker {
    /// Every ranker's name, the default first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        RANKERS.iter().map(|&(name, _)| name)
    }

    /// Whether it is cheap enough to run for anyone who asks, whatever the cube's size.
    pub fn is_interactive(&self) -> bool {
        self.method.is_interactive
    }
}

impl FromStr for TagRanker {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Self { text: text.to_owned(), method: spec::parse(text, RANKERS)? })
    }
}

impl fmt::Display for TagRanker {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// The link to be tagged, which the cube need not know.
#[derive(Clone, Debug)]
pub struct Subject {
    pub(crate) link: Option<Id>,
    pub(crate) host: Option<Id>,
    /// Its title, folders and address, a line each.
    pub(crate) words: String,
    pub(crate) time: Option<i64>,
}

impl Subject {
    /// Takes the post's link, title, folder and time, and never its tags. `source` matters only to a plain id.
    pub fn new(cube: &Cube, source: &str, post: &Post) -> Self {
        let link = cube
            .link(&post.link, source)
            .or_else(|| cube.typed_link(&post.link).ok()?.filter(|_| source.is_empty()));
        let title =
            link.filter(|_| post.title.is_empty()).map_or(post.title.as_str(), |link| cube.title(link));
        Self {
            link,
            host: cube.host(&post.link),
            words: Self::words(title, &post.folder.join("\n"), &post.link),
            time: post.time,
        }
    }

    /// A post of `whole`, for a cube with the same ids that may lack it.
    pub(crate) fn of_saved(whole: &Cube, post: &crate::Saved) -> Self {
        let words = Self::words(whole.title(post.link), "", whole.name(Kind::Link, post.link));
        Self { link: Some(post.link), host: whole.host_of(post.link), words, time: post.time }
    }

    fn words(title: &str, folders: &str, link: &str) -> String {
        let path =
            link.splitn(4, '/').nth(3).filter(|_| tagcube_posts::is_web_link(link)).unwrap_or_default();
        [title, folders, path].join("\n")
    }
}

/// A tag ranker that is ready to answer for any profile of one index, from many threads.
pub struct Suggester {
    cube: Cube,
    ranker: Ranker,
    popular: Vec<Id>,
}

impl Suggester {
    /// Prepares the ranker.
    pub fn new(index: &Index, ranker: &TagRanker) -> Self {
        let cube = index.cube().clone();
        let popular = best(plain::users_per_tag(&cube), usize::MAX).into_iter().map(|(tag, _)| tag).collect();
        Self { ranker: (ranker.method.prepare)(index), cube, popular }
    }

    /// The `n` best tags with their scores. Ties go by number of users, then by name; so where too few score
    /// above 0, popular ones fill the list.
    pub fn suggest(&self, profile: &Profile, subject: &Subject, n: usize) -> Vec<(Id, f32)> {
        let mut top: Top<(u32, usize, Reverse<Id>)> = Top::new(n);
        for (tag, score) in (self.ranker)(profile, subject) {
            let score = rounded(score);
            if score > 0 && top.floor().is_none_or(|&(floor, ..)| score >= floor) {
                top.offer((score, self.cube.popularity(Kind::Tag, tag), Reverse(tag)));
            }
        }
        let mut tags: Vec<(Id, f32)> =
            top.finish().map(|(score, _, Reverse(tag))| (tag, f32::from_bits(score))).collect();
        let taken: foldhash::HashSet<Id> = tags.iter().map(|&(tag, _)| tag).collect();
        let filler = self.popular.iter().filter(|tag| !taken.contains(tag)).take(n - tags.len());
        tags.extend(filler.map(|&tag| (tag, 0.0)));
        tags
    }
}
