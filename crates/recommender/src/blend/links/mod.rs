//! `blend` for links, as one pipeline. [`LinkBlend`] and [`DailyRanker`] differ only in the last stage.
//!
//! | Stage | Module | Result |
//! |---|---|---|
//! | | `query` | The person's tags, sites, neighbours and taste in words, which every stage reads |
//! | 1 | `candidates` | A few hundred shared links, and a few hundred links that fit by content |
//! | 2 | `features` | A row of numbers for each candidate |
//! | 3 | `model` | A probability for each candidate |
//! | 4 | `rules` | The list: its order, its variety, and for a day's list a sound reason and no spam or repeats |
//! | | `reasons` | A sentence that explains each link |

mod candidates;
mod features;
mod model;
mod query;
mod reasons;
mod rules;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use tagcube_posts::Post;

use self::candidates::{Depth, START_LENGTH};
pub(crate) use self::features::{
    ContentFeatures, ContentInput, DailyFeatures, DailyInput, SharedLinkFeatures,
};
pub(crate) use self::model::LinkModel;
use self::model::Scores;
pub use self::query::Coverage;
pub(crate) use self::query::{Context, CubeSummary, Topics};
use self::query::{Preferences, Query};
pub use self::rules::daily::DailyLink;
use self::rules::{Part, daily, picks};
use crate::content::{InterestSummary, Matcher, Pairing, is_quoted};
use crate::cube::LinkId;
use crate::list::{Item, LinkScorer, Scope, Shortlist, Why};
use crate::profile::Profile;

pub(crate) struct LinkBlend {
    pub context: Context,
    pub model: LinkModel,
}

impl LinkBlend {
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
        let query = Rc::new(Query::new(&self.context, list));
        let start = Scores::new(query.clone(), &self.model, list, Depth::START);
        let mut picks = picks::list(&query, start.all(), Part::Start, list.n.min(START_LENGTH));
        let in_start = HashSet::from_iter(picks.iter().map(|pick| pick.item));
        let rest =
            (picks.len() < list.n).then(|| Scores::new(query.clone(), &self.model, list, Depth::WHOLE));
        if let Some(rest) = &rest {
            picks = picks::list(&query, rest.all(), Part::After(&picks), list.n);
        }
        // The rules have already ordered equal scores, and the shortlist must keep that order.
        for (later, pick) in picks.iter().rev().enumerate() {
            if let Item::Link(link) = pick.item {
                list.offer_with_tie_break(link, pick.score.max(f32::MIN_POSITIVE.into()), later as f64);
            }
        }
        Box::new(move |link| {
            rest.as_ref().filter(|_| !in_start.contains(&link.into())).unwrap_or(&start).why(link)
        })
    }
}

/// Draws daily lists for any profile of one index. It can be shared between threads.
pub struct DailyRanker(pub(crate) LinkBlend);

impl DailyRanker {
    /// Up to `n` links in `scope`, favouring fresh ones. It leaves out spam and stories that the person has seen or
    /// saved, and never pads the list. `now` is in Unix seconds.
    pub fn draw(&self, profile: &Profile, n: usize, scope: &Scope, now: i64) -> Vec<DailyLink> {
        self.with_scores(profile, n, scope, now, |scores, matcher| daily::list(scores, matcher, n))
    }

    /// The reason and the topic that each of these links would be drawn with now. Both are empty for a link that has
    /// nothing in common with the profile any more.
    pub fn explain(
        &self,
        profile: &Profile,
        links: &[LinkId],
        scope: &Scope,
        now: i64,
    ) -> Vec<(String, String)> {
        self.with_scores(profile, links.len(), scope, now, |scores, matcher| {
            let explain =
                |item| Some((daily::reason(scores, matcher, item)?, daily::topic(scores, matcher, item)));
            links.iter().map(|&link| explain(link.into()).unwrap_or_default()).collect()
        })
    }

    /// The person's interests: those that they typed, and then the clusters of their posts, largest first. These are
    /// the only topics of their lists.
    pub fn interests(&self, profile: &Profile, scope: &Scope) -> Vec<InterestSummary> {
        let content = self.0.context.content.iter();
        content.flat_map(|content| Matcher::new(content, profile, scope).interest_summaries()).collect()
    }

    /// The one of `posts` that goes best with a list, which has the address and title of each link. Of equally good posts,
    /// the last is chosen. `None` if either is empty.
    pub fn pairing(&self, posts: &[Post], list: &[(&str, &str)]) -> Option<Pairing> {
        self.0.context.content.as_ref()?.pairing(posts, list)
    }

    fn with_scores<T>(
        &self,
        profile: &Profile,
        n: usize,
        scope: &Scope,
        now: i64,
        read: impl FnOnce(&Scores, &Matcher) -> Vec<T>,
    ) -> Vec<T> {
        let LinkBlend { context, model } = &self.0;
        let scope = scope.daily(&context.cube, now);
        let list = Shortlist::new(&context.cube, profile, n, &scope);
        let scores = Scores::new(Query::new(context, &list).into(), model, &list, Depth::DAILY);
        // `Index::daily_ranker` gives every cube its content, so there is always a matcher.
        scores.query.matcher.as_ref().map(|matcher| read(&scores, matcher)).unwrap_or_default()
    }
}

/// The list that a reader would get just after the cube's newest post.
impl LinkScorer for DailyRanker {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let drawn = self.draw(list.profile, list.n, list.scope, i64::MAX);
        list.leave_unfilled();
        for (daily, later) in drawn.iter().zip((0..drawn.len()).rev()) {
            if let Item::Link(link) = daily.item {
                list.offer_with_tie_break(link, daily.score.into(), later as f64);
            }
        }
        let reasons: HashMap<Item, String> = drawn.into_iter().map(|daily| (daily.item, daily.why)).collect();
        Box::new(move |link| reasons.get(&link.into()).cloned().unwrap_or_default())
    }
}
