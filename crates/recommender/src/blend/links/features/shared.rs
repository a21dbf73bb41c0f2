//! The features of a link that other people lead the way to: who saved it and when, its tags, and its site.

use super::candidate::{Candidate, Save};
use super::content::{ContentFeatures, ContentInput};
use crate::blend::links::query::{Coverage, ONE_DAY, ONE_WEEK, Query, Topics, nearness};
use crate::cube::LinkId;
use crate::model::{Evidence, Features, features};

/// Added to the number of savers that a vote is averaged over, so that a single saver is not the strongest evidence.
const SHRINKAGE: f32 = 2.0;
/// Two posts this close in time are from one browsing session, and from one period of interest.
const SITTING: f32 = ONE_DAY / 24.0;
const SPELL: f32 = 2.0 * ONE_WEEK;
/// A link saved this close to the person's latest post was in circulation then, so even a stranger's post counts, as
/// if the stranger had the cosine `STRANGER`.
const AROUND: f32 = 2.0 * ONE_DAY;
const STRANGER: f32 = 0.01;
/// Shared links get their full weight once one in this many of the profile's matched posts is matched by its link.
const ENOUGH_ONE_IN: f32 = 3.0;

features! {
    /// The votes are sums over the link's savers of each field of `Affinity`.
    SharedLinkFeatures from link: &Candidate {
        // Who saved it.
        cosine: Relative, SharedLinks = link.votes.cosine;
        close: Relative, SharedLinks = link.votes.close;
        walk: Relative, SharedLinks = link.votes.walk;
        surprise: Relative, SharedLinks = link.votes.surprise;
        lately: Relative, SharedLinks = link.votes.lately;
        in_step: Relative, SharedLinks = link.votes.in_step;
        second_hand: Relative, SharedLinks = link.votes.second_hand;
        vocabulary: Relative, SharedTags = link.votes.vocabulary;
        vocabulary_lately: Relative, SharedTags = link.votes.vocabulary_lately;
        ridge: Relative, SharedLinks = link.votes.ridge.plain;
        ridge_rare: Relative, SharedLinks = link.votes.ridge.rare;
        ridge_rare_lately: Relative, SharedLinks = link.votes.ridge.rare_lately;
        ridge_rarest: Relative, SharedLinks = link.votes.ridge.rarest;
        best_vote: Relative, SharedLinks = link.closest;
        walk_discounted: Relative, SharedLinks = link.votes.walk / link.savers.max(1.0).sqrt();
        mean_cosine: Relative, SharedLinks = link.votes.cosine / (link.savers.max(1.0) + SHRINKAGE);
        mean_vocabulary: Relative, SharedTags = link.votes.vocabulary / (link.savers.max(1.0) + SHRINKAGE);
        tag_sets: Relative, SharedLinks = link.tag_set_votes[0];
        tag_sets_lately: Relative, SharedLinks = link.tag_set_votes[1];
        votes_after: Relative, SharedLinks = near_latest(link, true, |save| save.by.affinity.cosine);
        votes_around: Relative, SharedLinks = around(link);
        same_sitting: Relative, SharedLinks = anchored(link, SITTING);
        same_spell: Relative, SharedLinks = anchored(link, SPELL);
        votes_lately: Relative, SharedLinks = recent(link, 1.0, |save| save.by.affinity.cosine);

        // The link's tags against the person's, as in `uth` (Bertini, section 5.3).
        topic: Relative, Tags = link.cosine(Topics::Own).powi(2);
        topic_lately: Relative, Tags = link.cosine(Topics::OwnLately).powi(2);
        topic_latest: Relative, Tags = link.cosine(Topics::OwnLatest).powi(2);
        crowd_topic: Relative, Tags = link.cosine(Topics::Crowd).powi(2);
        crowd_topic_lately: Relative, Tags = link.cosine(Topics::CrowdLately).powi(2);
        /// Scaled down by the share of savers who are copies of one account, which would otherwise multiply it.
        topic_product: Relative, Tags = link.product(Topics::Own) * link.savers / link.accounts().max(1.0);

        // How much of the profile is on the same site.
        site: Relative, Site = link.query.site_shares(link.link)[0];
        site_lately: Relative, Site = link.query.site_shares(link.link)[1];

        // How many people saved it: in all, near the person's latest post, and near the cube's newest post.
        savers: Relative = link.savers;
        savers_after: Relative = near_latest(link, true, |save| save.weight);
        savers_before: Relative = near_latest(link, false, |save| save.weight);
        savers_lately: Relative = recent(link, 1.0, |save| save.weight);
        savers_just_now: Relative = recent(link, 10.0, |save| save.weight);

        // The absolute strength of the evidence. Relative features hide that even the best candidate may be poor.
        log_savers: Raw = link.savers.max(1.0).ln();
        closest_saver: Root, SharedLinks = link.closest;
        topic_cosine: Raw, Tags = link.cosine(Topics::OwnLately);

        // The link's age.
        first_age: Raw = log_days(first(link).map(|save| save.age));
        last_age: Raw = log_days(link.saves.iter().map(|save| save.age).reduce(f32::min));
        first_since_latest: Raw = log_days(first(link).and_then(|save| link.since_latest(save.time)));

        // The profile. These are the same for every candidate, and let the network weigh the other features.
        links_shared: Root = links_shared(link.query.preferences.coverage);
        log_posts: Raw = (link.query.preferences.coverage.posts as f32).ln_1p();
        log_shared: Raw = (link.query.preferences.links.len() as f32).ln_1p();
        closest_neighbour: Root = link.query.neighbourhood.highest_cosine;
        idle: Raw = log_days(idle_seconds(link.query));
        pace: Raw = log_days(Some(link.query.preferences.pace));

        /// How well its title and address fit the person's posts.
        content: Raw, Words = words_logit(link);
    }
}

impl SharedLinkFeatures {
    /// The logit before any training. Tags lead, since nearly every profile can be matched on them, and shared links
    /// count as far as the profile has any. The weights were chosen by hand.
    pub fn fixed_logit(&self) -> f32 {
        let by_tags = 3.0 * self.topic + self.topic_lately + self.topic_product + self.vocabulary;
        let by_ridge = self.ridge + 2.0 * self.ridge_rare + self.ridge_rare_lately;
        let by_links = by_ridge
            + self.surprise
            + 1.5 * self.second_hand
            + 0.5 * self.walk_discounted
            + 0.5 * self.tag_sets;
        // One shared link in a large export is a coincidence, and `links_shared` discounts it.
        by_tags
            + 0.5 * self.site
            + 0.5 * self.savers_lately
            + 0.5 * self.content
            + self.links_shared * by_links
    }

    /// Whether anything ties the link to this person. Two features are left out, which are positive for unrelated
    /// links too.
    fn is_personal(&self) -> bool {
        let rest = Self { votes_around: 0.0, content: 0.0, ..*self };
        Self::ALL.iter().zip(rest.values()).any(|(feature, &value)| feature.evidence.is_some() && value > 0.0)
    }
}

/// Measures the candidates, and keeps those that someone has saved and that have something to do with this person.
pub(crate) fn measure_shared(query: &Query, links: Vec<LinkId>) -> Vec<(LinkId, SharedLinkFeatures)> {
    let mut saves = Vec::new();
    let measure = |&link: &LinkId| SharedLinkFeatures::measure(&Candidate::new(query, link, &mut saves));
    let mut rows = Vec::from_iter(links.iter().map(measure));
    SharedLinkFeatures::normalise(&mut rows);
    let is_saved = |link| !query.context.cube.savers(link).is_empty();
    links.into_iter().zip(rows).filter(|(link, row)| is_saved(*link) && row.is_personal()).collect()
}

/// The weight of the posts just after the person's latest post, or just before it.
fn near_latest(link: &Candidate, after: bool, weight: impl Fn(&Save) -> f32) -> f32 {
    link.sum(|save| {
        let gap = link.since_latest(save.time).filter(|&gap| (gap >= 0.0) == after)?;
        Some(weight(save) * nearness(gap.abs(), link.query.preferences.pace.max(ONE_WEEK)))
    })
}

/// The weight of the recent posts. A higher `decay` makes older posts fade faster.
fn recent(link: &Candidate, decay: f32, weight: impl Fn(&Save) -> f32) -> f32 {
    let span = link.query.context.summary.recent_span as f32 / decay;
    link.sum(|save| Some(weight(save) * nearness(save.age, span)))
}

fn around(link: &Candidate) -> f32 {
    link.sum(|save| {
        let near = nearness(link.since_latest(save.time)?.abs(), AROUND);
        Some((save.by.affinity.cosine + STRANGER * save.weight) * near)
    })
}

/// The savers' votes, weighted by how close in time each saved the link to one of the person's latest links.
fn anchored(link: &Candidate, span: f32) -> f32 {
    link.sum(|save| {
        let gap = save.by.anchors.iter().flatten().map(|anchor| anchor.abs_diff(save.time)).min()?;
        Some(save.by.affinity.lately.sqrt() * nearness(gap as f32, span))
    })
}

fn first<'a>(link: &Candidate<'a>) -> Option<&'a Save<'a>> {
    link.saves.iter().min_by_key(|save| save.time)
}

fn log_days(seconds: Option<f32>) -> f32 {
    seconds.map_or(0.0, |seconds| (seconds.abs() / ONE_DAY).ln_1p().copysign(seconds))
}

fn idle_seconds(query: &Query) -> Option<f32> {
    query.preferences.latest.map(|latest| query.context.cube.clock.age(latest) as f32)
}

fn links_shared(Coverage { by_link, matched, .. }: Coverage) -> f32 {
    (ENOUGH_ONE_IN * by_link as f32 / matched.max(1) as f32).min(1.0)
}

/// The link's tags are left out, because the content index includes the tags of the posts that training holds out.
fn words_logit(&Candidate { query, link, .. }: &Candidate) -> f32 {
    let Some(matcher) = &query.matcher else { return 0.0 };
    let fit = &matcher.with_terms(link.into(), |terms| matcher.taste.fit(terms));
    ContentFeatures::measure(ContentInput { fit, meaning: Default::default() })
        .without(Evidence::Tags)
        .fitted_logit()
}
