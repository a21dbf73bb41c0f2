//! Which links a list may hold. The person's own links are always left out as well.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::cube::{Cube, DAY, Kind, LinkId};
use crate::feedback::Feedback;
use crate::follows::FollowedEntry;
use crate::points::Popularities;
use crate::sparse::IdVec;

/// A link's score is divided by (1 + its age in days) to this power: by about 3 after a day, and by about 20 after
/// a week. An old link must fit far better than a fresh one, because there are far more old links to choose from.
const AGE_POWER: f32 = 1.5;
const FRESH_DAYS: i64 = 2;
const UNDATED_DAYS: f32 = 365.0;

/// Which links may be recommended. The default is all of them. Cloning shares it.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(crate) subset: Option<Arc<Subset>>,
    pub(crate) feedback: Option<Arc<Feedback>>,
    pub(crate) popularities: Arc<Popularities>,
    pub(crate) followed: Arc<[FollowedEntry]>,
    /// Whether the list is a daily one, and if so the time at which it is drawn.
    pub(crate) drawn_at: Option<i64>,
    /// The time from which ages are counted. `None` if age does not affect scores.
    fresh_at: Option<i64>,
}

#[derive(Debug)]
pub(crate) struct Subset {
    includes: IdVec<LinkId, bool>,
    pub by_popularity: Vec<LinkId>,
    /// The topic as it was typed, and its links, most recently saved first.
    pub topic: Option<(String, Vec<LinkId>)>,
}

impl Scope {
    /// Only links that someone saved at this time, in Unix seconds, or later.
    pub fn since(cube: &Cube, time: i64) -> Self {
        let recent = cube.links().filter(|&link| cube.last_saved(link) >= Some(time));
        Self::default().within(cube, recent, None)
    }

    /// Narrows the scope to `links`, which are about `topic`.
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

    /// A copy for one person, which also leaves out what their feedback rules out.
    pub fn with_feedback(&self, feedback: Option<Arc<Feedback>>) -> Self {
        Self { feedback, ..self.clone() }
    }

    /// The same scope, in which `blend` and the daily list favour links that did well on their source.
    pub fn with_popularities(self, popularities: Arc<Popularities>) -> Self {
        Self { popularities, ..self }
    }

    /// The same scope, in which a daily list may also hold the new ones of these entries.
    pub fn with_followed(self, followed: Arc<[FollowedEntry]>) -> Self {
        Self { followed, ..self }
    }

    /// A copy for a daily list, in which older links score lower.
    pub(crate) fn daily(&self, cube: &Cube, now: i64) -> Self {
        // If the store has had no new posts for a while, ages are counted from its newest post.
        Self { drawn_at: Some(now), fresh_at: cube.newest().map(|newest| newest.min(now)), ..self.clone() }
    }

    /// Whether it rules out every link for everyone.
    pub fn is_empty(&self) -> bool {
        self.subset.as_ref().is_some_and(|subset| subset.by_popularity.is_empty())
    }

    /// Whether a link is in scope, ignoring feedback.
    #[inline]
    pub fn includes(&self, link: LinkId) -> bool {
        self.subset.as_ref().is_none_or(|subset| subset.includes[link])
    }

    pub(crate) fn topic(&self) -> Option<&(String, Vec<LinkId>)> {
        self.subset.as_ref()?.topic.as_ref()
    }

    /// Whether a link is more than `FRESH_DAYS` old, in a list where age counts.
    pub(crate) fn is_stale(&self, cube: &Cube, link: LinkId) -> bool {
        self.fresh_at.is_some_and(|now| cube.last_saved(link) < Some(now.saturating_sub(FRESH_DAYS * DAY)))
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
