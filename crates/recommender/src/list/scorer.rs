//! What a ranker for links does once it is prepared.

use super::scope::Scope;
use super::shortlist::Shortlist;
use crate::cube::{Cube, LinkId, TagId};
use crate::error::Error;
use crate::profile::Profile;

/// Explains one of the links that a scorer offered, from the terms of its score.
pub(crate) type Why<'a> = Box<dyn Fn(LinkId) -> String + 'a>;

/// A ranker for links, or the reason why it could not be prepared.
pub(crate) type PreparedScorer = Result<Box<dyn LinkScorer>, Error>;

/// A ranker that has done the work which all profiles share.
pub(crate) trait LinkScorer: Send + Sync {
    /// Offers the shortlist every link that could belong on it, and returns a function that explains any of them.
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a>;

    /// A note for the user about how the ranker was prepared.
    fn remark(&self) -> Option<String> {
        None
    }

    fn moved_sets(&self, _profile: &Profile) -> Option<Vec<MovedSet>> {
        None
    }

    /// The best `n` in `scope`, without the cost of reasons.
    fn links(&self, cube: &Cube, profile: &Profile, n: usize, scope: &Scope) -> Vec<LinkId> {
        let mut list = Shortlist::new(cube, profile, n, scope);
        drop(self.rank(&mut list));
        let (ranked, filler) = list.finish();
        ranked.into_iter().map(|(link, _)| link).chain(filler).collect()
    }
}

/// One of a profile's sets after the rounds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MovedSet {
    /// The set's tag, with `by=tags`.
    pub tag: Option<TagId>,
    /// Every link that is in the set or was, ascending.
    pub links: Vec<(LinkId, Change)>,
}

/// What the rounds did to a link of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// In the set before and after.
    Kept,
    /// In the set after only.
    Gained,
    /// In the set before only.
    Lost,
}
