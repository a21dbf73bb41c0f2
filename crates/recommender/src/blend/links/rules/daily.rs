//! The rules of a daily list. Unlike a ranking, it only takes links that have a sound reason, so it may be short.

use foldhash::HashSet;

use super::picks;
use super::spam::SpamFilter;
use super::variety::Part;
use crate::blend::links::features::Candidate;
use crate::blend::links::model::Scores;
use crate::blend::links::query::Topics;
use crate::content::{Headline, Matcher};
use crate::cube::{HostId, LinkId};
use crate::list::Item;

/// Other people are a sound reason for a link if its savers' cosines with the person add up to `LEAST_VOTES`, or if the
/// cosine of its tags with the person's reaches `LEAST_TAG_COSINE`. The savers must also share more than one link with
/// the person, because one may be chance. That is not required of a person with at most `FEW_POSTS` posts.
const LEAST_VOTES: f32 = 0.15;
const FEW_POSTS: usize = 10;
const LEAST_TAG_COSINE: f32 = 0.3;
/// At most this many links in ten have no reason but their points. Their content's logit must reach `LEAST_FIT`, so
/// they are not in a language or on a subject that the person avoids.
const MOST_ONLY_POPULAR: usize = 3;
const LEAST_FIT: f32 = -2.0;
/// Their score is multiplied by this, because lacking any other reason is itself a sign of a worse fit.
const ONLY_POPULAR_FACTOR: f64 = 0.6;
/// A link is ruled out if dismissals of similar links lower its logit by more than this, which takes about a dozen.
const MOST_DISLIKE: f32 = 3.5;
/// Candidates are checked for repeated stories against this many of the links shown last. A link itself is never
/// shown twice, however long ago it was shown.
const STORIES_READ: usize = 5000;

/// One link of a day's list.
#[derive(Clone, Debug, PartialEq)]
pub struct DailyLink {
    /// The link, or the entry of a followed feed.
    pub item: Item,
    /// The link's score, which is above 0.
    pub score: f32,
    /// The reason, in plain words.
    pub why: String,
    /// The name of the person's interest that the link belongs to. It is empty if it belongs to none.
    pub topic: String,
}

pub(crate) fn list(scores: &Scores, matcher: &Matcher, n: usize) -> Vec<DailyLink> {
    let mut spam = SpamFilter::new(&scores.query);
    let is_wanted =
        |item: Item| scores.query.scope.topic().is_some() || -matcher.feedback_logit(item) <= MOST_DISLIKE;
    let mut fitting: Vec<(Item, f64)> = scores
        .all()
        .filter(|&(item, _)| is_wanted(item) && !item.link().is_some_and(|link| spam.catches(link)))
        .collect();
    fitting.sort_by(|a, b| b.1.total_cmp(&a.1));

    // Hundreds of links are checked and few are listed, so only those few get their reasons worded.
    let (mut stories, mut admitted, mut only_popular) = (Stories::new(scores, matcher), 0, 0);
    let items = Vec::from_iter(fitting.iter().map(|&(item, _)| item));
    let mut by_content = scores.have_content_reasons(matcher, &items).into_iter();
    fitting.retain_mut(|&mut (item, ref mut score)| {
        let is_personal = by_content.next() == Some(true) || reason_by_others(scores, item).is_some();
        let has_room = only_popular < MOST_ONLY_POPULAR * (1 + admitted / 10);
        let has_reason = is_personal || (has_room && popular_reason(scores, matcher, item).is_some());
        if !(has_reason && stories.admit(item)) {
            return false;
        }
        if !is_personal {
            only_popular += 1;
            *score *= ONLY_POPULAR_FACTOR;
        }
        admitted += 1;
        true
    });
    let daily = |item, score: f64| DailyLink {
        item,
        score: (score as f32).max(f32::MIN_POSITIVE),
        why: reason(scores, matcher, item).unwrap_or_default(),
        topic: topic(scores, matcher, item),
    };
    let picks = picks::list(&scores.query, fitting.into_iter(), Part::After(&[]), n);
    picks.into_iter().map(|pick| daily(pick.item, pick.score)).collect()
}

/// The reason that a link would be listed with. `None` if it would not be.
pub(crate) fn reason(scores: &Scores, matcher: &Matcher, item: Item) -> Option<String> {
    personal_reason(scores, matcher, item).or_else(|| popular_reason(scores, matcher, item))
}

pub(crate) fn topic(scores: &Scores, matcher: &Matcher, item: Item) -> String {
    let asked = scores.query.scope.topic().map(|(topic, _)| topic.clone());
    asked.or_else(|| matcher.topic(item)).unwrap_or_default()
}

fn personal_reason(scores: &Scores, matcher: &Matcher, item: Item) -> Option<String> {
    let by_others = || reason_by_others(scores, item);
    match scores.is_mostly_shared(item) {
        true => by_others().or_else(|| scores.content_reason(matcher, item)),
        false => scores.content_reason(matcher, item).or_else(by_others),
    }
}

fn reason_by_others(scores: &Scores, item: Item) -> Option<String> {
    scores.shared_reason(item.link().filter(|&link| is_vouched_for(scores, link))?)
}

/// Popularity alone is a reason only for someone whose own links are much like the stream's.
fn popular_reason(scores: &Scores, matcher: &Matcher, item: Item) -> Option<String> {
    let fits = scores.chances.get(&item)?.fit >= Some(LEAST_FIT) && matcher.is_at_home();
    scores.query.popular_reason(item).filter(|_| fits)
}

fn is_vouched_for(scores: &Scores, link: LinkId) -> bool {
    let mut saves = Vec::new();
    scores.chances.get(&link.into()).is_some_and(|chances| chances.as_shared > 0.0) && {
        let candidate = Candidate::new(&scores.query, link, &mut saves);
        let savers = scores.query.context.cube.savers(link).iter();
        let shared: u32 = savers.map(|&user| scores.query.neighbourhood.users[user].shared).sum();
        let shares_enough = shared > 1 || scores.query.profile.post_count() <= FEW_POSTS;
        (candidate.votes.cosine >= LEAST_VOTES && shares_enough)
            || candidate.cosine(Topics::Own) >= LEAST_TAG_COSINE
    }
}

/// The stories that the person has seen or saved, and those that are already in the list.
struct Stories<'a> {
    scores: &'a Scores<'a>,
    matcher: &'a Matcher<'a>,
    seen: Vec<Headline>,
    saved: Vec<Headline>,
    titles: HashSet<(&'a str, Option<HostId>)>,
}

impl<'a> Stories<'a> {
    fn new(scores: &'a Scores, matcher: &'a Matcher) -> Self {
        let feedback = scores.query.scope.feedback.iter();
        let shown = feedback.clone().flat_map(|feedback| feedback.shown.iter().take(STORIES_READ));
        let dismissed = feedback.flat_map(|feedback| feedback.dismissed.iter().filter_map(|one| one.id));
        let seen = shown.copied().chain(dismissed).map(|link| matcher.with_terms(link.into(), Headline::new));
        Self {
            scores,
            matcher,
            seen: seen.collect(),
            saved: matcher.headlines().collect(),
            titles: HashSet::default(),
        }
    }

    /// Whether a link's story is new. If so, it counts as seen from now on.
    fn admit(&mut self, item: Item) -> bool {
        let (cube, headline) =
            (&self.scores.query.context.cube, self.matcher.with_terms(item, Headline::new));
        let is_new = !self.seen.iter().any(|other| headline.repeats(other))
            && !self.saved.iter().any(|own| headline.is_copy(own))
            // A title such as "Twitter" is too short to count as a story, but it should still appear only once per site.
            && item.link().is_none_or(|link| {
                cube.title(link).is_empty() || self.titles.insert((cube.title(link), cube.host_of(link)))
            });
        self.seen.extend(is_new.then_some(headline));
        is_new
    }
}
