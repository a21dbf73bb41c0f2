//! `blend` for links.

mod candidates;
mod context;
mod daily;
mod examples;
mod feature;
mod features;
mod model;
mod neighbours;
mod new_links;
mod picks;
mod preferences;
mod query;
mod quotas;
mod ridge;
mod scores;
mod spam;
mod subgraph;
mod tag_sets;
mod variety;
mod why;

use std::sync::Arc;

use self::context::Context;
pub(crate) use self::context::CubeSummary;
pub use self::daily::DailyLink;
pub(super) use self::features::signatures;
pub(crate) use self::model::LinkModel;
pub use self::preferences::Coverage;
use self::preferences::Preferences;
pub(crate) use self::preferences::Topics;
use self::scores::Scores;
use super::side_info::SideInfo;
use crate::content::{Content, is_quoted};
use crate::cube::{Cube, LinkId};
use crate::list::{LinkScorer, Scope, Shortlist, Why};
use crate::profile::Profile;

pub(crate) struct LinkBlend {
    context: Context,
    model: LinkModel,
}

impl LinkBlend {
    pub fn new(
        cube: &Cube,
        side: &SideInfo,
        summary: &CubeSummary,
        content: Option<Arc<Content>>,
        model: LinkModel,
    ) -> Self {
        Self {
            context: Context { cube: cube.clone(), side: side.clone(), summary: summary.clone(), content },
            model,
        }
    }

    pub fn read_ahead(&self) {
        self.context.content.clone().into_iter().for_each(Content::read_ahead);
    }

    pub fn preferences(&self, profile: &Profile) -> Preferences {
        Preferences::new(&self.context, profile)
    }

    pub fn coverage(&self, profile: &Profile, reasons: &[&str]) -> Coverage {
        let Preferences { mut coverage, unmatched, .. } = self.preferences(profile);
        let posts: Vec<_> = profile.latest_first().map(|(post, _)| post).collect();
        let has_match = |&at: &usize| {
            self.context.content.as_ref().is_some_and(|content| content.has_match(posts[at]))
                || is_quoted(&self.context.cube, posts[at], reasons)
        };
        let by_content = unmatched.into_iter().filter(has_match).count();
        (coverage.by_words, coverage.matched) =
            (coverage.by_words + by_content, coverage.matched + by_content);
        coverage
    }
}

impl LinkScorer for LinkBlend {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let scores = Scores::new(&self.context, &self.model, list);
        for pick in picks::list(&scores.query, scores.all(), list.len()) {
            list.offer(pick.link, pick.score.max(f32::MIN_POSITIVE.into()));
        }
        Box::new(move |link| scores.why(link))
    }
}

/// `blend` for a reader's day, ready to answer for any profile of one index, from many threads.
pub struct DailyRanker(pub(crate) LinkBlend);

impl DailyRanker {
    /// Up to `n` links in `scope`, fresh ones first. None is spam, a story that the person has seen or saved, or
    /// there only to fill the list. `now` is in Unix seconds.
    pub fn draw(&self, profile: &Profile, n: usize, scope: &Scope, now: i64) -> Vec<DailyLink> {
        let LinkBlend { context, model } = &self.0;
        let scope = scope.preferring_fresh(&context.cube, now);
        daily::list(&Scores::new(context, model, &Shortlist::new(&context.cube, profile, n, &scope)), n)
    }

    /// The reason and the topic that each of these links would be drawn with now. Both are empty for a link that has
    /// nothing in common with the profile any more.
    pub fn explain(&self, profile: &Profile, links: &[LinkId], now: i64) -> Vec<(String, String)> {
        let LinkBlend { context, model } = &self.0;
        let scope = Scope::default().preferring_fresh(&context.cube, now);
        let scores =
            Scores::new(context, model, &Shortlist::new(&context.cube, profile, links.len(), &scope));
        let is_related = |link| {
            scores.chances.contains_key(&link)
                || scores.query.matcher.as_ref().is_some_and(|matcher| matcher.is_related(link))
        };
        let explain = |&link: &LinkId| match is_related(link) {
            true => (scores.why(link), daily::topic(&scores, link).unwrap_or_default()),
            false => Default::default(),
        };
        links.iter().map(explain).collect()
    }
}
