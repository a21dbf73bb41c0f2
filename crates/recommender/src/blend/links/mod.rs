//! `blend` for links, as one pipeline. [`LinkBlend`] and [`DailyRanker`] differ only in the last stage.
//!
//! | Stage | Module | Result |
//! |---|---|---|
//! | | `query` | The person's tags, sites, neighbours and taste in words, which every stage reads |
//! | 1 | `candidates` | A few hundred shared links, and a few hundred links that fit by content |
//! | 2 | `features` | A row of numbers for each candidate |
//! | 3 | `model` | A probability for each candidate |
//! | 4 | `rules` | The list: its order, its variety, and for a day's list a minimum fit and no spam or repeats |
//! | | `reasons` | A sentence that explains each link |

mod candidates;
mod features;
mod model;
mod query;
mod reasons;
mod rules;

use foldhash::HashMap;

pub(crate) use self::features::{ContentFeatures, ContentInput, SharedLinkFeatures};
pub(crate) use self::model::LinkModel;
use self::model::Scores;
pub use self::query::Coverage;
use self::query::Preferences;
pub(crate) use self::query::{Context, CubeSummary, Topics};
pub use self::rules::daily::DailyLink;
use self::rules::{daily, picks};
use crate::content::{Content, is_quoted};
use crate::cube::LinkId;
use crate::list::{LinkScorer, Scope, Shortlist, Why};
use crate::profile::Profile;

pub(crate) struct LinkBlend {
    pub context: Context,
    pub model: LinkModel,
}

impl LinkBlend {
    /// Starts loading the newest links' terms in the background, for a ranker that is about to be queried.
    pub fn reading_ahead(self) -> Self {
        self.context.content.clone().into_iter().for_each(Content::read_ahead);
        self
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
        for pick in picks::list(&scores.query, scores.all(), list.n) {
            list.offer(pick.link, pick.score.max(f32::MIN_POSITIVE.into()));
        }
        Box::new(move |link| scores.why(link))
    }
}

/// Draws daily lists for any profile of one index. It can be shared between threads.
pub struct DailyRanker(pub(crate) LinkBlend);

impl DailyRanker {
    /// Up to `n` links in `scope`, favouring fresh ones. It leaves out spam and stories that the person has seen or
    /// saved, and never pads the list. `now` is in Unix seconds.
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

/// The list that a reader would get just after the cube's newest post.
impl LinkScorer for DailyRanker {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let drawn = self.draw(list.profile, list.n, list.scope, i64::MAX);
        list.leave_unfilled();
        for (daily, later) in drawn.iter().zip((0..drawn.len()).rev()) {
            list.offer_with_tie_break(daily.link, daily.score.into(), later as f64);
        }
        let reasons: HashMap<LinkId, String> =
            drawn.into_iter().map(|daily| (daily.link, daily.why)).collect();
        Box::new(move |link| reasons.get(&link).cloned().unwrap_or_default())
    }
}
