//! The rules of a daily list. Unlike a ranking, it only takes links that fit well enough, so it may be short.

use foldhash::HashSet;

use super::picks;
use super::spam::SpamFilter;
use crate::blend::links::features::Candidate;
use crate::blend::links::model::{Chances, Scores};
use crate::blend::links::query::Topics;
use crate::content::{Headline, Matcher};
use crate::cube::LinkId;
use crate::list::reason::clipped;
use crate::sparse::best_ids;

/// A link qualifies by content if its logit reaches `LEAST_FIT`, or `LEAST_FIT_ON_TOPIC` if one of the person's
/// topics can be named for it. A link on one of their main topics always qualifies, because in a store that is all
/// about that topic no link stands out.
const LEAST_FIT: f32 = 2.0;
const LEAST_FIT_ON_TOPIC: f32 = 0.0;
/// A shared link also qualifies if its savers' cosines with the person add up to `LEAST_VOTES`, or if the cosine of
/// its tags with the person's reaches `LEAST_TAG_COSINE`.
const LEAST_VOTES: f32 = 0.15;
const LEAST_TAG_COSINE: f32 = 0.3;
/// A link is ruled out if dismissals of similar links lower its logit by more than this, which takes about a dozen.
const MOST_DISLIKE: f32 = 3.5;
/// Candidates are checked for repeated stories against this many of the links shown last. A link itself is never
/// shown twice, however long ago it was shown.
const STORIES_READ: usize = 5000;

/// One link of a day's list.
#[derive(Clone, Debug, PartialEq)]
pub struct DailyLink {
    /// The link.
    pub link: LinkId,
    /// The link's score, which is above 0.
    pub score: f32,
    /// The reason, in plain words.
    pub why: String,
    /// The name of the person's interest that the link belongs to. It is empty if there is no name for it.
    pub topic: String,
}

pub(crate) fn list(scores: &Scores, n: usize) -> Vec<DailyLink> {
    let query = &scores.query;
    let mut spam = SpamFilter::new(query);
    let mut fitting: Vec<(LinkId, f64)> =
        scores.all().filter(|&(link, _)| clears_bar(scores, link) && !spam.catches(link)).collect();
    fitting.sort_by(|a, b| b.1.total_cmp(&a.1));
    if let Some(matcher) = &query.matcher {
        let feedback = scores.scope.feedback.as_deref();
        let shown = feedback.iter().flat_map(|feedback| feedback.shown.iter().take(STORIES_READ));
        let dismissed =
            feedback.iter().flat_map(|feedback| feedback.dismissed.iter().filter_map(|one| one.id));
        let mut seen: Vec<Headline> =
            shown.copied().chain(dismissed).map(|link| matcher.with_terms(link, Headline::new)).collect();
        let saved: Vec<Headline> = matcher.headlines().collect();
        fitting.retain(|&(link, _)| {
            let headline = matcher.with_terms(link, Headline::new);
            let is_new = !seen.iter().any(|other| headline.repeats(other))
                && !saved.iter().any(|own| headline.is_copy(own));
            seen.extend(is_new.then_some(headline));
            is_new
        });
    }
    // A title such as "Twitter" is too short to count as a story, but it should still appear only once per site.
    let (cube, mut titles) = (&query.context.cube, HashSet::default());
    fitting.retain(|&(link, _)| {
        cube.title(link).is_empty() || titles.insert((cube.title(link), cube.host_of(link)))
    });
    let daily = |link, score: f64| DailyLink {
        link,
        score: (score as f32).max(f32::MIN_POSITIVE),
        why: scores.why(link),
        topic: topic(scores, link).unwrap_or_default(),
    };
    picks::list(query, fitting.into_iter(), n).into_iter().map(|pick| daily(pick.link, pick.score)).collect()
}

fn clears_bar(scores: &Scores, link: LinkId) -> bool {
    let Some(&Chances { as_shared, fit, .. }) = scores.chances.get(&link) else { return false };
    let is_on_topic = |matcher: &Matcher| {
        matcher.is_on_main_topic(link)
            || (fit >= Some(LEAST_FIT_ON_TOPIC) && matcher.topic_reason(link).is_some())
    };
    let is_vouched_for = || {
        let mut saves = Vec::new();
        let candidate = Candidate::new(&scores.query, link, &mut saves);
        candidate.votes.cosine >= LEAST_VOTES || candidate.cosine(Topics::Own) >= LEAST_TAG_COSINE
    };
    let fits = || {
        fit >= Some(LEAST_FIT)
            || (as_shared > 0.0 && is_vouched_for())
            || scores.query.matcher.as_ref().is_some_and(is_on_topic)
    };
    scores.scope.topic().is_some() || (-scores.feedback_logit(link) <= MOST_DISLIKE && fits())
}

pub(crate) fn topic(scores: &Scores, link: LinkId) -> Option<String> {
    let (query, cube) = (&scores.query, &scores.query.context.cube);
    let by_tag = || {
        let weights = cube
            .tags_on(link)
            .iter()
            .map(|(tag, users)| (tag, users * query.preferences.weight(tag, Topics::Own)));
        Some(clipped(cube.name(*best_ids(weights, 1).first()?)).into_owned())
    };
    let asked = scores.scope.topic().map(|(topic, _)| topic.clone());
    asked.or_else(|| query.matcher.as_ref()?.topic(link)).or_else(by_tag)
}
