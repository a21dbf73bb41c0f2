//! The reason for a shared link. It names the kinds of evidence whose removal would lower the link's score most.

use super::features::SharedLinkFeatures;
use super::query::{Affinity, Context, Query, Topics};
use crate::cube::{Kind, LinkId, TagId, UserId};
use crate::list::reason;
use crate::model::{Evidence, Features};
use crate::sparse::{Accumulator, Vector, distinct, entry, sum, summed};

/// A second kind of evidence is named if it contributes at least this share of what the first does.
const WORTH_NAMING: f32 = 0.4;
/// How many of the closest savers are read to find what they have in common with the person.
const SAVERS_READ: usize = 5;
/// The weight in a reason of a tag that is on the shared links but not on the recommended link.
const OFF_TOPIC: f64 = 0.2;

/// Describes one kind of evidence for a link. `None` if the link has none of that kind.
type Wording = fn(&Query, LinkId) -> Option<String>;

/// Each kind of evidence with its subject and its wording. A reason mentions each subject at most once.
const WORDINGS: [(Evidence, &str, Wording); 5] = [
    (Evidence::SharedLinks, "savers", shared_links),
    (Evidence::SharedTags, "savers", shared_tags),
    (Evidence::Tags, "topic", tags),
    (Evidence::Site, "site", |query, link| query.matcher.as_ref()?.site_reason(link.into())),
    (Evidence::Words, "topic", |query, link| query.matcher.as_ref()?.topic_reason(link.into())),
];

pub(super) fn why(
    query: &Query,
    link: LinkId,
    features: &SharedLinkFeatures,
    logit: impl Fn(&SharedLinkFeatures) -> f32,
) -> String {
    let whole = logit(features);
    let mut losses = WORDINGS.map(|wording| (whole - logit(&features.without(wording.0)), wording));
    losses.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worded = |(loss, (evidence, subject, words)): (f32, (Evidence, &'static str, Wording))| {
        Some((evidence, subject, loss, words(query, link)?))
    };
    let mut losses = losses.into_iter();
    let Some((evidence, subject, most, first)) = losses.find_map(worded) else {
        let savers = reason::people(query.context.cube.savers(link).len());
        return format!("saved by {savers} near to those who share your links");
    };
    let mut worth_naming =
        losses.filter(|&(loss, (_, other, _))| loss > WORTH_NAMING * most.max(0.0) && other != subject);
    // Two clauses read best in the order of `Evidence`.
    match worth_naming.find_map(worded) {
        Some((other, .., second)) if other < evidence => format!("{second}; {first}"),
        Some((.., second)) => format!("{first}; {second}"),
        None => first,
    }
}

fn shared_links(query: &Query, link: LinkId) -> Option<String> {
    let (Context { cube, summary, .. }, profile) = (query.context, query.profile);
    let (voters, saved_by) = voters(query, link, |to| to.cosine)?;
    let on_shared = distinct(voters.iter().flat_map(|&user| query.posts_shared_with(user)));
    let relevance = |tag| if cube.tags_on(link).get(tag) > 0.0 { 1.0 } else { OFF_TOPIC };
    let mut uses = Accumulator::new(cube.len(Kind::Tag));
    on_shared.iter().for_each(|&at| uses.add_to(&profile.posts[at].tags, 1.0));
    let term = |(tag, uses)| (tag, uses * f64::from(summary.idf[tag]) * relevance(tag));
    Some(match reason::leading_tags(cube, uses.take_unsorted().into_iter().map(term).collect(), 2) {
        Some(tags) => format!("{saved_by} your {tags} links"),
        None => format!("{saved_by} links with you"),
    })
}

fn shared_tags(query: &Query, link: LinkId) -> Option<String> {
    let Context { cube, summary, .. } = query.context;
    let (voters, saved_by) = voters(query, link, |to| to.vocabulary)?;
    let term =
        |(tag, uses)| (tag, query.preferences.weight(tag, Topics::Own) * f64::from(summary.weigh(tag, uses)));
    let theirs = voters.iter().flat_map(|&user| cube.tags_by(user).iter());
    let terms = summed(theirs.filter(|&(tag, _)| query.preferences.weight(tag, Topics::Own) > 0.0).map(term));
    Some(format!("{saved_by} your interest in {}", reason::leading_tags(cube, terms, 2)?))
}

fn tags(query: &Query, link: LinkId) -> Option<String> {
    let Context { cube, summary, .. } = query.context;
    let terms = |topics| -> Vector<TagId> {
        let weight = |tag| query.preferences.weight(tag, topics);
        let term = |(tag, users)| (tag, users * f64::from(summary.idf[tag]) * weight(tag));
        cube.tags_on(link).iter().map(term).collect()
    };
    let (used, guessed): (Vec<_>, Vec<_>) =
        terms(Topics::Own).into_iter().partition(|&(tag, _)| entry(&query.profile.tags, tag) > 0.0);
    let (terms, relation) = match (sum(&used), sum(&guessed)) {
        (0.0, 0.0) => (terms(Topics::Crowd), "as others tag your links"),
        (used_sum, guessed_sum) if used_sum >= guessed_sum => (used, "which you use"),
        _ => (guessed, "which your titles, folders or sites suggest"),
    };
    Some(format!("tagged {}, {relation}", reason::leading_tags(cube, terms, 3)?))
}

/// The savers with the highest weights, and the start of a sentence about all savers whose weight is positive.
fn voters(query: &Query, link: LinkId, weight: fn(&Affinity) -> f32) -> Option<(Vec<UserId>, String)> {
    let cube = &query.context.cube;
    let mut voters =
        reason::voters(cube, link, |user| weight(&query.neighbourhood.users[user].affinity).into());
    let saved_by = match voters[..] {
        [] => return None,
        [only] => format!("saved by {}, who shares", reason::clipped(cube.name(only))),
        _ => format!("saved by {} who share", reason::people(voters.len())),
    };
    voters.truncate(SAVERS_READ);
    Some((voters, saved_by))
}
