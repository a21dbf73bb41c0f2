//! Scoring one person's candidates.
//!
//! A person's next link is either one that others lead the way to, or one that is new to everyone. Each kind has
//! its own candidates and its own soft-max. A link's score mixes the two probabilities, in proportion to how many
//! of the person's own links are shared.

use std::collections::BTreeMap;

use super::networks::LinkModel;
use crate::blend::links::candidates::{by_content, shared};
use crate::blend::links::features::{SharedLinkFeatures, measure_shared};
use crate::blend::links::query::{Context, Coverage, Query};
use crate::blend::links::reasons::why;
use crate::content::has_text;
use crate::cube::LinkId;
use crate::list::{Scope, Shortlist};
use crate::model::{Network, soft_max};

/// The estimate of a person's share of shared links starts from the cube's share, with the weight of this many
/// posts.
const PRIOR_POSTS: f64 = 3.0;
/// The minimum weight of each kind, so that someone who shares no link still gets links from neighbours who share
/// their tags.
const LEAST_SHARED: f64 = 0.02;
/// A link that only a stranger saved keeps this fraction of its probability as a shared link, which is enough to
/// rank it above filler.
const UNSHARED: f64 = 1e-3;
/// A link's probability by content is multiplied by this power of its number of savers. Training cannot learn it,
/// because all its links are new. The power would be 1 if every saver were equally likely to resemble this person.
const SAVERS_POWER: f32 = 0.5;

#[derive(Default)]
pub(crate) struct Chances {
    pub as_shared: f64,
    pub as_new: f64,
    /// The link's logit under the fitted content weights. Unlike a probability, it does not depend on the other
    /// candidates.
    pub fit: Option<f32>,
}

pub(crate) struct Scores<'a> {
    pub query: Query<'a>,
    pub scope: &'a Scope,
    pub chances: BTreeMap<LinkId, Chances>,
    measured: Vec<(LinkId, SharedLinkFeatures)>,
    network: Option<&'a Network>,
}

impl<'a> Scores<'a> {
    pub fn new(context: &'a Context, model: &'a LinkModel, list: &Shortlist<'a>) -> Self {
        let query = Query::new(context, list);
        let network = (!query.preferences.is_atypical(context)).then_some(&model.shared_links);
        let measured = measure_shared(&query, shared::candidates(&query, list));
        let mut scores = Self { query, scope: list.scope, chances: BTreeMap::new(), measured, network };

        let by_content = scores.by_content(&model.new_links, list);
        let share = if by_content.is_empty() { 1.0 } else { scores.shared_share() };
        let logit = |(link, features): &(LinkId, SharedLinkFeatures)| {
            scores.shared_logit(features) + scores.adjustment(*link)
        };
        let logits: Vec<f32> = scores.measured.iter().map(logit).collect();
        for (&(link, _), chance) in scores.measured.iter().zip(soft_max(&logits)) {
            let is_new = !by_content.is_empty() && is_new_to(&scores.query, link);
            scores.chances.entry(link).or_default().as_shared =
                chance * if is_new { UNSHARED * share } else { share };
        }
        for (link, chance, fit) in by_content {
            let chances = scores.chances.entry(link).or_default();
            (chances.as_new, chances.fit) = ((1.0 - share).max(LEAST_SHARED) * chance, Some(fit));
        }
        scores
    }

    pub fn all(&self) -> impl Iterator<Item = (LinkId, f64)> {
        self.chances.iter().map(|(&link, chances)| (link, chances.as_shared + chances.as_new))
    }

    pub fn why(&self, link: LinkId) -> String {
        let is_shared = self.chances.get(&link).is_some_and(|chances| chances.as_shared >= chances.as_new);
        let asked = self.scope.topic().map(|(topic, _)| topic.as_str());
        match (self.measured.binary_search_by_key(&link, |&(link, _)| link), &self.query.matcher) {
            (Ok(at), _) if is_shared => {
                why(&self.query, link, &self.measured[at].1, |features| self.shared_logit(features))
            }
            (_, matcher) => matcher.as_ref().map(|matcher| matcher.reason(link, asked)).unwrap_or_default(),
        }
    }

    /// What the person's saves and dismissals add to a link's logit.
    pub fn feedback_logit(&self, link: LinkId) -> f32 {
        self.query.matcher.as_ref().map_or(0.0, |matcher| matcher.feedback_logit(link))
    }

    /// What this list adds to a link's logit for the person's feedback and the link's age. Neither is part of
    /// training.
    fn adjustment(&self, link: LinkId) -> f32 {
        self.feedback_logit(link) + self.scope.freshness(&self.query.context.cube, link)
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
    fn by_content(&self, network: &Network, list: &Shortlist) -> Vec<(LinkId, f64, f32)> {
        let Query { context: Context { cube, side, .. }, matcher, profile, .. } = &self.query;
        let found = matcher.as_ref().map(|matcher| by_content::candidates(matcher, list)).unwrap_or_default();
        // Typed interests are unlike any history that the network saw.
        let network = profile.typed.is_empty().then_some(network);
        let logits = found.iter().map(|&(link, features)| {
            let savers: f32 = cube.savers(link).iter().map(|&user| side.vote_weight(user)).sum();
            let learned = network.map_or(0.0, |network| network.correction(features));
            features.fitted_logit() + learned + SAVERS_POWER * savers.ln() + self.adjustment(link)
        });
        let chances = found.iter().zip(soft_max(&logits.collect::<Vec<_>>()));
        chances.map(|((link, features), chance)| (*link, chance, features.fitted_logit())).collect()
    }
}

/// Whether a link can be judged by its content alone, having one saver who shares no link with the person.
fn is_new_to(query: &Query, link: LinkId) -> bool {
    let cube = &query.context.cube;
    has_text(cube, link)
        && matches!(*cube.savers(link), [saver] if query.neighbourhood.users[saver].shared == 0)
}
