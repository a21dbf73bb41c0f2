//! Scoring one person's candidates.
//!
//! A person's next link is either one that others lead the way to, or one that is new to everyone. Each kind has
//! its own candidates and its own soft-max. A link's score mixes the two probabilities, in proportion to how many
//! of the person's own links are shared.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::networks::LinkModel;
use crate::blend::links::candidates::by_content::{self, SAVERS_POWER};
use crate::blend::links::candidates::{Depth, shared};
use crate::blend::links::features::{SharedLinkFeatures, measure_shared};
use crate::blend::links::query::{Context, Coverage, Query};
use crate::blend::links::reasons::why;
use crate::content::{Matcher, asked_for, has_text};
use crate::cube::LinkId;
use crate::list::reason::clipped;
use crate::list::{Item, Shortlist};
use crate::model::{Network, soft_max};

/// The estimate of a person's share of shared links starts from the cube's share, with the weight of this many
/// posts.
const PRIOR_POSTS: f64 = 3.0;
/// The minimum weight of each kind, so that someone who shares no link still gets links from neighbours who share
/// their tags.
const LEAST_SHARED: f64 = 0.02;
/// Below this share of shared links, a list has so few of them to choose from that any one would get most of their
/// probability, however badly it fits. So their content counts too, and the more so the lower the share is.
const WELL_SHARED: f64 = 0.1;
/// A link that only a stranger saved keeps this fraction of its probability as a shared link, which is enough to
/// rank it above filler.
const UNSHARED: f64 = 1e-3;

#[derive(Default)]
pub(crate) struct Chances {
    pub as_shared: f64,
    pub as_new: f64,
    /// The link's logit under the fitted content weights. Unlike a probability, it does not depend on the other
    /// candidates.
    pub fit: Option<f32>,
}

pub(crate) struct Scores<'a> {
    pub query: Rc<Query<'a>>,
    pub chances: BTreeMap<Item, Chances>,
    measured: Vec<(LinkId, SharedLinkFeatures)>,
    network: Option<&'a Network>,
}

impl<'a> Scores<'a> {
    pub fn new(query: Rc<Query<'a>>, model: &'a LinkModel, list: &Shortlist<'a>, depth: Depth) -> Self {
        let network = (!query.preferences.is_atypical(query.context)).then_some(&model.shared_links);
        let measured = measure_shared(&query, shared::candidates(&query, list, depth));
        let mut scores = Self { query, chances: BTreeMap::new(), measured, network };

        let by_content = scores.by_content(&model.new_links, list, depth);
        let share = if by_content.is_empty() { 1.0 } else { scores.shared_share() };
        let content_chances = HashMap::from_iter(by_content.iter().map(|&(item, chance, _)| (item, chance)));
        let weakest = content_chances.values().fold(1.0, |least, &chance| chance.min(least));
        let content_power = (1.0 - share / WELL_SHARED).max(0.0);
        let logit = |&(link, ref features): &(LinkId, SharedLinkFeatures)| {
            let by_content =
                content_chances.get(&link.into()).unwrap_or(&weakest).max(f64::MIN_POSITIVE).ln();
            // The probability by content already includes the prior.
            let prior = (1.0 - content_power) * f64::from(scores.prior(link));
            scores.shared_logit(features) + (prior + content_power * by_content) as f32
        };
        if let Some(matcher) = &scores.query.matcher {
            matcher.load_vectors(scores.measured.iter().map(|&(link, _)| link.into()));
        }
        let logits: Vec<f32> = scores.measured.iter().map(logit).collect();
        for (&(link, _), chance) in scores.measured.iter().zip(soft_max(&logits)) {
            let is_new = !by_content.is_empty() && is_new_to(&scores.query, link);
            scores.chances.entry(link.into()).or_default().as_shared =
                chance * if is_new { UNSHARED * share } else { share };
        }
        for (item, chance, fit) in by_content {
            // Following a feed is the person's own choice, however many of their links are shared.
            let weight = if item.link().is_some() { (1.0 - share).max(LEAST_SHARED) } else { 1.0 };
            let chances = scores.chances.entry(item).or_default();
            (chances.as_new, chances.fit) = (weight * chance, Some(fit));
        }
        if let Some(matcher) = scores.query.matcher.as_ref().filter(|_| list.scope.topic().is_none()) {
            scores.chances.retain(|&item, _| !matcher.is_dropped(item));
        }
        scores
    }

    pub fn all(&self) -> impl Iterator<Item = (Item, f64)> {
        self.chances.iter().map(|(&item, chances)| (item, chances.as_shared + chances.as_new))
    }

    /// The reason for a link in a ranking, which has one for every link.
    pub fn why(&self, link: LinkId) -> String {
        let by_others = || self.shared_reason(link);
        let by_content = || self.content_reason(self.query.matcher.as_ref()?, link.into());
        let first = if self.is_mostly_shared(link.into()) { by_others() } else { by_content() };
        first
            .or_else(|| self.query.popular_reason(link.into()))
            .or_else(|| self.query.matcher.as_ref()?.loose_reason(link.into()))
            .unwrap_or_default()
    }

    /// Whether a link owes more of its score to other people than to its content.
    pub fn is_mostly_shared(&self, item: Item) -> bool {
        self.chances.get(&item).is_some_and(|chances| chances.as_shared >= chances.as_new)
    }

    /// `None` unless the link is a shared candidate.
    pub fn shared_reason(&self, link: LinkId) -> Option<String> {
        let at = self.measured.binary_search_by_key(&link, |&(link, _)| link).ok()?;
        Some(why(&self.query, link, &self.measured[at].1, |features| self.shared_logit(features)))
    }

    /// The reason by the link's feed, topic or site, if there is one that the person can check.
    pub fn content_reason(&self, matcher: &Matcher, item: Item) -> Option<String> {
        let scope = self.query.scope;
        match item {
            Item::Followed(at) => {
                Some(format!("from {}, which you follow", clipped(&scope.followed[at].feed_title)))
            }
            Item::Link(_) => matcher.reason(item).or_else(|| Some(asked_for(&scope.topic()?.0))),
        }
    }

    /// For each link, whether [`Self::content_reason`] finds one.
    pub fn have_content_reasons(&self, matcher: &Matcher, items: &[Item]) -> Vec<bool> {
        if self.query.scope.topic().is_some() {
            return vec![true; items.len()];
        }
        // A followed entry always has its feed as a reason, so only the other links are compared.
        let links = Vec::from_iter(items.iter().copied().filter(|item| item.link().is_some()));
        let mut found = matcher.have_reasons(&links).into_iter();
        items.iter().map(|item| item.link().is_none() || found.next() == Some(true)).collect()
    }

    fn prior(&self, link: LinkId) -> f32 {
        match &self.query.matcher {
            Some(matcher) => {
                matcher.with_terms(link.into(), |terms| self.query.prior(link.into(), Some(terms)))
            }
            None => self.query.prior(link.into(), None),
        }
    }

    fn shared_logit(&self, features: &SharedLinkFeatures) -> f32 {
        features.fixed_logit() + self.network.map_or(0.0, |network| network.correction(*features))
    }

    /// The chance that the person's next link is one that someone else has.
    fn shared_share(&self) -> f64 {
        let (Context { cube, summary, .. }, Coverage { posts, by_link, .. }) =
            (self.query.context, self.query.preferences.coverage);
        let usual = summary.shared_posts as f64 / cube.post_count().max(1) as f64;
        ((by_link as f64 + PRIOR_POSTS * usual) / (posts as f64 + PRIOR_POSTS)).max(LEAST_SHARED)
    }

    /// The candidates by content, each with its probability among them and its [`Chances::fit`].
    fn by_content(&self, network: &Network, list: &Shortlist, depth: Depth) -> Vec<(Item, f64, f32)> {
        let Query { context: Context { cube, side, .. }, matcher: Some(matcher), profile, .. } = &*self.query
        else {
            return Vec::new();
        };
        let found = by_content::candidates(&self.query, matcher, list, depth);
        // Typed interests are unlike any history that the network saw.
        let network = (profile.typed.is_empty() && profile.post_count() > 0).then_some(network);
        let savers = |link| cube.savers(link).iter().map(|&user| side.vote_weight(user)).sum::<f32>();
        let logits = found.iter().map(|candidate| {
            let learned = network.map_or(0.0, |network| network.correction(candidate.features));
            let by_savers = SAVERS_POWER * candidate.item.link().map_or(1.0, savers).ln();
            candidate.logit(&self.query, matcher, learned) + by_savers
        });
        let chances = found.iter().zip(soft_max(&logits.collect::<Vec<_>>()));
        chances
            .map(|(candidate, chance)| (candidate.item, chance, candidate.features.fitted_logit()))
            .collect()
    }
}

/// Whether a link can be judged by its content alone, having one saver who shares no link with the person.
fn is_new_to(query: &Query, link: LinkId) -> bool {
    let cube = &query.context.cube;
    has_text(cube, link)
        && matches!(*cube.savers(link), [saver] if query.neighbourhood.users[saver].shared == 0)
}
