//! Candidates by content: of the links that the inverted index retrieves, those whose titles, addresses and tags fit
//! the person's posts best. This finds links that only a stranger has saved.

use crate::blend::links::features::{ContentFeatures, ContentInput};
use crate::content::{LinkTerms, Matcher, imputed};
use crate::cube::LinkId;
use crate::list::Shortlist;
use crate::model::{Evidence, Features};

/// How many of the best links are kept overall, and how many for each of the person's interests.
const KEPT: usize = 500;
const KEPT_PER_INTEREST: usize = 30;

/// The links that fit best among those that the list allows, with some for every interest. They come with their
/// features, because those are needed to choose them.
pub(crate) fn candidates(matcher: &Matcher, list: &Shortlist) -> Vec<(LinkId, ContentFeatures)> {
    let (mut wanted, mut kept) = (vec![KEPT_PER_INTEREST; matcher.interests().len()], Vec::new());
    for (rank, (link, features, terms)) in related(matcher, list).enumerate() {
        let interest = matcher.interest_of(&terms).filter(|&at| wanted[at] > 0);
        interest.into_iter().for_each(|at| wanted[at] -= 1);
        if rank < KEPT || interest.is_some() {
            matcher.keep_terms(link, terms);
            kept.push((link, features));
        }
        if rank >= KEPT && wanted.iter().all(|&left| left == 0) {
            break;
        }
    }
    kept
}

/// The retrieved links that are related to the person, best first by the fitted weights, feedback and age.
fn related<'a>(
    matcher: &Matcher<'a>,
    list: &Shortlist,
) -> impl Iterator<Item = (LinkId, ContentFeatures, LinkTerms<'a>)> + use<'a> {
    let links = matcher.retrieve(list);
    let meanings = matcher.meanings(&links);
    let has_meanings = meanings.iter().any(Option::is_some);
    let (mut found, mut by_words, mut related) = (Vec::with_capacity(links.len()), Vec::new(), Vec::new());
    for (&link, &meaning) in links.iter().zip(&meanings) {
        let terms = matcher.take_terms(link);
        let fit = matcher.taste.fit(&terms);
        let is_related = fit.is_related(meaning) || list.scope.topic().is_some();
        // Unrelated links also help to estimate the meaning of titles that the sentence model cannot read.
        if is_related || has_meanings {
            let features =
                ContentFeatures::measure(ContentInput { fit: &fit, meaning: meaning.unwrap_or(0.0) });
            by_words.push(features.without(Evidence::Meaning).fitted_logit());
            related.extend(is_related.then_some(found.len()));
            found.push(Some((link, features, terms)));
        }
    }
    let estimates = has_meanings.then(|| imputed(&by_words, &meanings));
    let mut order = Vec::new();
    for at in related {
        let Some((link, features, terms)) = &mut found[at] else { continue };
        if let Some(estimates) = estimates.as_ref().filter(|_| meanings[at].is_none()) {
            let input = ContentInput { fit: &matcher.taste.fit(terms), meaning: estimates[at] };
            *features = ContentFeatures::measure(input);
        }
        let adjustment =
            list.scope.freshness(list.cube, *link) + matcher.reactions.logit(terms, &matcher.taste);
        order.push((features.fitted_logit() + adjustment, *link, at));
    }
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    order.into_iter().filter_map(move |(.., at)| found[at].take())
}
