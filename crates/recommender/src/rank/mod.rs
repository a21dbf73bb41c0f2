//! Rankers for links: what they have in common, and the list of them.

mod ease;
pub(crate) mod hyper;
mod item_based;
mod neighbours;
mod product;
pub(crate) mod reason;
mod shortlist;
mod simple;
mod tag_match;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use self::hyper::{Change, MovedSet};
pub use self::shortlist::Scope;
pub(crate) use self::shortlist::Shortlist;
use crate::spec::{self, Parser};
use crate::{Cube, Error, Id, Index, Kind, Profile};

/// A ranker's settings, checked.
pub(crate) trait Method: Send + Sync {
    /// Does the work that all profiles share.
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error>;

    /// Whether preparing and one answer take time in proportion to the cube's size, or less.
    fn is_interactive(&self) -> bool {
        true
    }
}

/// Explains one of the links that a ranker offered, from the terms of its score.
pub(crate) type Why<'a> = Box<dyn Fn(Id) -> String + 'a>;

pub(crate) trait Ranker: Send + Sync {
    /// Offers the list every link that could belong on it.
    fn rank<'a>(&'a self, profile: &'a Profile, list: &mut Shortlist) -> Why<'a>;

    /// What preparing found out, for the user to read.
    fn remark(&self) -> Option<String> {
        None
    }

    fn moved_sets(&self, _profile: &Profile) -> Option<Vec<MovedSet>> {
        None
    }
}

const RANKERS: &[(&str, Parser<Arc<dyn Method>>)] = &[
    ("blend", crate::blend::link_blend),
    ("random", simple::random),
    ("popular", simple::popular),
    ("utu", neighbours::utu),
    ("uhu", neighbours::uhu),
    ("uthu", neighbours::uthu),
    ("uth", tag_match::uth),
    ("expand", tag_match::expand),
    ("hyper", hyper::hyper),
    ("hyper-eigen", hyper::eigen),
    ("itemknn", item_based::itemknn),
    ("rp3beta", item_based::rp3beta),
    ("ease", ease::ease),
];

/// A ranker for links with its settings, parsed from `NAME[:key=value,…]` and shown as it was written.
#[derive(Clone)]
pub struct LinkRanker {
    text: String,
    method: Arc<dyn Method>,
}

impl LinkRanker {
    /// Every ranker's name, the default first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        RANKERS.iter().map(|&(name, _)| name)
    }

    /// Whether it is cheap enough to run for anyone who asks, whatever the cube's size.
    pub fn is_interactive(&self) -> bool {
        self.method.is_interactive()
    }
}

impl FromStr for LinkRanker {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Self { text: text.to_owned(), method: spec::parse(text, RANKERS)? })
    }
}

impl fmt::Display for LinkRanker {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// One recommended link.
#[derive(Clone, Debug, PartialEq)]
pub struct Recommendation {
    /// The link.
    pub link: Id,
    /// Finite, and 0 for a link that only fills the list.
    pub score: f32,
    /// The reason, in plain words.
    pub why: String,
}

/// A ranker that is ready to answer for any profile of one index, from many threads.
pub struct Recommender {
    cube: Cube,
    ranker: Box<dyn Ranker>,
}

impl Recommender {
    /// Prepares the ranker, which for some takes far longer than an answer.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the cube is past this ranker's limit.
    pub fn new(index: &Index, ranker: &LinkRanker) -> Result<Self, Error> {
        Ok(Self { cube: index.cube().clone(), ranker: ranker.method.prepare(index)? })
    }

    /// The `n` best links in `scope` that the profile has not saved, with reasons. Where too few score above
    /// 0, popular ones fill the list.
    pub fn recommend(&self, profile: &Profile, n: usize, scope: &Scope) -> Vec<Recommendation> {
        let mut list = Shortlist::new(&self.cube, profile, n, scope);
        let why = self.ranker.rank(profile, &mut list);
        let (ranked, filler) = list.finish();
        let ranked = ranked.into_iter().map(|(link, score)| Recommendation { link, score, why: why(link) });
        let filler = filler.into_iter().map(|link| {
            let savers = reason::people(self.cube.popularity(Kind::Link, link));
            Recommendation { link, score: 0.0, why: format!("popular, to fill the list: saved by {savers}") }
        });
        ranked.chain(filler).collect()
    }

    /// The links of [`Self::recommend`], without the cost of reasons.
    pub fn links(&self, profile: &Profile, n: usize) -> Vec<Id> {
        links_of(&*self.ranker, &self.cube, profile, n)
    }

    /// What preparing found out, such as whether moving sets settled.
    pub fn remark(&self) -> Option<String> {
        self.ranker.remark()
    }

    /// The profile's final sets. `None` unless the ranker is `hyper` with `evolve`.
    pub fn moved_sets(&self, profile: &Profile) -> Option<Vec<MovedSet>> {
        self.ranker.moved_sets(profile)
    }
}

fn links_of(ranker: &dyn Ranker, cube: &Cube, profile: &Profile, n: usize) -> Vec<Id> {
    let scope = Scope::default();
    let mut list = Shortlist::new(cube, profile, n, &scope);
    drop(ranker.rank(profile, &mut list));
    let (ranked, filler) = list.finish();
    ranked.into_iter().map(|(link, _)| link).chain(filler).collect()
}
