//! Which links a list may hold, apart from those that its person has.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::cube::{Cube, DAY, Kind, LinkId};
use crate::feedback::Feedback;
use crate::sparse::IdVec;

/// A link's score is divided by this power of one more than its age in days: by 3 after a day, by 20 after a week.
/// An old link must fit far better than a fresh one, since there are far more of them to choose from.
const AGE_POWER: f32 = 1.5;
const UNDATED_DAYS: f32 = 365.0;

/// Which links may be recommended. The default is all of them. Cloning shares it.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(crate) subset: Option<Arc<Subset>>,
    pub(crate) feedback: Option<Arc<Feedback>>,
    /// The time from which ages are counted, if they count.
    fresh_at: Option<i64>,
}

#[derive(Debug)]
pub(crate) struct Subset {
    includes: IdVec<LinkId, bool>,
    pub by_popularity: Vec<LinkId>,
    /// As it was typed, with its links, the last saved first.
    pub topic: Option<(String, Vec<LinkId>)>,
}

impl Scope {
    /// Only links that someone saved at this time, in Unix seconds, or later.
    pub fn since(cube: &Cube, time: i64) -> Self {
        let recent = cube.links().filter(|&link| cube.last_saved(link) >= Some(time));
        Self::default().within(cube, recent, None)
    }

    /// Only those of its links that are among these, which are about a topic.
    pub(crate) fn about(self, cube: &Cube, topic: &str, mut links: Vec<LinkId>) -> Self {
        links.retain(|&link| self.includes(link));
        links.sort_unstable_by_key(|&link| (Reverse(cube.last_saved(link)), link));
        links.dedup();
        self.within(cube, links.clone().into_iter(), Some((topic.into(), links)))
    }

    fn within(
        self,
        cube: &Cube,
        links: impl Iterator<Item = LinkId>,
        topic: Option<(String, Vec<LinkId>)>,
    ) -> Self {
        let mut includes = IdVec::from(vec![false; cube.len(Kind::Link)]);
        links.for_each(|link| includes[link] = true);
        let by_popularity = cube.by_popularity().iter().copied().filter(|&link| includes[link]).collect();
        Self { subset: Some(Arc::new(Subset { includes, by_popularity, topic })), ..self }
    }

    /// The same for one person, without what their feedback rules out.
    pub fn with_feedback(&self, feedback: Option<Arc<Feedback>>) -> Self {
        Self { feedback, ..self.clone() }
    }

    /// The same, with older links counting for less.
    pub(crate) fn preferring_fresh(&self, cube: &Cube, now: i64) -> Self {
        // In a store that has stood still, its newest links are as fresh as there are.
        Self { fresh_at: cube.newest().map(|newest| newest.min(now)), ..self.clone() }
    }

    /// Whether it rules out every link for everyone.
    pub fn is_empty(&self) -> bool {
        self.subset.as_ref().is_some_and(|subset| subset.by_popularity.is_empty())
    }

    /// Whatever the feedback.
    #[inline]
    pub fn includes(&self, link: LinkId) -> bool {
        self.subset.as_ref().is_none_or(|subset| subset.includes[link])
    }

    pub(crate) fn topic(&self) -> Option<&(String, Vec<LinkId>)> {
        self.subset.as_ref()?.topic.as_ref()
    }

    /// The logarithm of what a link's age multiplies its score by.
    #[inline]
    pub(crate) fn freshness(&self, cube: &Cube, link: LinkId) -> f32 {
        self.fresh_at.map_or(0.0, |now| {
            let days = |time: i64| now.saturating_sub(time).max(0) as f32 / DAY as f32;
            -AGE_POWER * cube.last_saved(link).map_or(UNDATED_DAYS, days).ln_1p()
        })
    }
}
