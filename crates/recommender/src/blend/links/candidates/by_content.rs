//! Candidates by content: of the links that the inverted index retrieves and the entries of followed feeds, those whose
//! titles, addresses and tags fit the person's posts best. This finds links that only a stranger has saved.

use itertools::izip;

use super::depth::Depth;
use crate::blend::links::features::{ContentFeatures, ContentInput, DailyFeatures, DailyInput};
use crate::blend::links::query::Query;
use crate::content::{Category, Fit, LinkTerms, Matcher, MeaningFit, imputed};
use crate::cube::LinkId;
use crate::list::{Item, Shortlist};
use crate::model::{Evidence, Features};
use crate::sparse::Contenders;

/// A link whose terms have nothing to do with the person is still a candidate if its closeness in meaning
/// reaches this.
const LEAST_CLOSENESS: f32 = 0.8;
/// No estimate is this low. Subtracting it makes them all positive, as the selection of the best needs.
const LOWEST_LOGIT: f32 = -50.0;
/// A link's probability by content is multiplied by this power of its number of savers. Training cannot learn it,
/// because all its links are new. The power would be 1 if every saver were equally likely to resemble this person.
pub(crate) const SAVERS_POWER: f32 = 0.5;

/// A candidate with what was measured in order to choose it.
pub(crate) struct ContentCandidate {
    pub item: Item,
    pub features: ContentFeatures,
    /// The share of the crowd's links that are on its site.
    pub site_share: f32,
    /// See [`Query::prior`].
    pub prior: f32,
}

impl ContentCandidate {
    /// `learned` is the network's correction.
    pub fn logit(&self, query: &Query, matcher: &Matcher, learned: f32) -> f32 {
        let Self { features: ref content, site_share, prior, .. } = *self;
        if query.scope.drawn_at.is_none() {
            return prior + content.fitted_logit() + learned;
        }
        let (content_weights, trust) = (ContentFeatures::weights(), matcher.trust_in_meaning());
        let input = DailyInput { content, content_weights, learned, site_share, trust };
        prior + DailyFeatures::measure(input).fitted_logit()
    }
}

/// The links that fit best among those that the list allows, with some for every interest.
pub(crate) fn candidates(
    query: &Query,
    matcher: &Matcher,
    list: &Shortlist,
    depth: Depth,
) -> Vec<ContentCandidate> {
    let (mut wanted, mut kept) = (vec![depth.kept_per_interest; matcher.interests().len()], Vec::new());
    for (rank, (candidate, terms)) in related(query, matcher, list, depth).enumerate() {
        let interest = matcher.interest_of(candidate.item, &terms).filter(|&at| wanted[at] > 0);
        interest.into_iter().for_each(|at| wanted[at] -= 1);
        if rank < depth.kept || interest.is_some() {
            matcher.keep_terms(candidate.item, terms);
            kept.push(candidate);
        }
        if rank >= depth.kept && wanted.iter().all(|&left| left == 0) {
            break;
        }
    }
    kept
}

/// The newest links that are worth measuring in full.
fn newest(query: &Query, matcher: &Matcher, list: &Shortlist, depth: Depth) -> Vec<LinkId> {
    let all = matcher.newest(list.scope);
    let Some(n) = depth.newest.filter(|&n| n < all.len() && matcher.can_estimate()) else {
        return all.to_vec();
    };
    let logit = |fit: &Fit| {
        ContentFeatures::measure(ContentInput { fit, meaning: MeaningFit::default() }).fitted_logit()
    };
    let (estimates, mut leaders) = (matcher.estimates(logit), Contenders::new(n));
    for (at, (&link, log_savers)) in all.iter().zip(matcher.newest_log_savers()).enumerate() {
        let prior = query.prior(link.into(), None);
        let score = |estimate: f32| f64::from(estimate + SAVERS_POWER * log_savers + prior - LOWEST_LOGIT);
        let exact = |link, _| list.allows(link).then(|| score(estimates.of(at)));
        leaders.offer_bounded(link, score(estimates.bound(at)), exact);
    }
    leaders.best().into_iter().map(|(link, _)| link).collect()
}

/// The retrieved links that are related to the person or popular, and the followed entries, best first.
fn related<'a>(
    query: &Query,
    matcher: &Matcher<'a>,
    list: &Shortlist,
    depth: Depth,
) -> impl Iterator<Item = (ContentCandidate, LinkTerms<'a>)> + use<'a> {
    let entries = query.entry_priors.keys().copied().map(Item::Followed);
    let links = matcher.retrieve(list, &newest(query, matcher, list, depth), depth.older);
    let items = Vec::from_iter(links.into_iter().map(Item::Link).chain(entries));
    let meanings = matcher.meanings(&items);
    let has_meanings = meanings.iter().any(Option::is_some);
    let (mut found, mut by_words, mut related) = (Vec::with_capacity(items.len()), Vec::new(), Vec::new());
    for (&item, &meaning, (terms, fit)) in izip!(&items, &meanings, matcher.take_terms_and_fits(&items)) {
        let is_related = fit.is_related()
            || meaning.is_some_and(|meaning| meaning.closeness >= LEAST_CLOSENESS)
            || list.scope.topic().is_some()
            || item.link().is_none()
            || query.is_popular(item);
        // Unrelated links also help to estimate the meaning of titles that the sentence model cannot read.
        if is_related || has_meanings {
            let features =
                ContentFeatures::measure(ContentInput { fit: &fit, meaning: meaning.unwrap_or_default() });
            by_words.extend(has_meanings.then(|| features.without(Evidence::Meaning).fitted_logit()));
            related.extend(is_related.then_some(found.len()));
            let site_share = fit.category(Category::Site).usual;
            found.push(Some((ContentCandidate { item, features, site_share, prior: 0.0 }, terms)));
        }
    }
    let estimates: Option<Vec<MeaningFit>> = has_meanings.then(|| imputed(&by_words, &meanings));
    let mut order = Vec::new();
    for at in related {
        let Some((candidate, terms)) = &mut found[at] else { continue };
        if let Some(estimates) = estimates.as_ref().filter(|_| meanings[at].is_none()) {
            let input = ContentInput { fit: &matcher.taste.fit(terms), meaning: estimates[at] };
            candidate.features = ContentFeatures::measure(input);
        }
        candidate.prior = query.prior(candidate.item, Some(terms));
        order.push((candidate.logit(query, matcher, 0.0), candidate.item, at));
    }
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    order.into_iter().filter_map(move |(.., at)| found[at].take())
}
