//! Finds candidate tags and collects the sums for their features, from three sources: the link, the person's
//! habits, and the person's posts of similar links.

use foldhash::HashMap;

use super::features::{TagCandidate, TagFeatures};
use crate::blend::side_info::{SideInfo, host_rarity, host_tags};
use crate::content::{Content, Text, own_words};
use crate::cube::{Cube, DAY, Kind, LinkId, Saved, TagId, UserId};
use crate::profile::{Profile, ProfilePost};
use crate::sparse::{Accumulator, Vector, best, best_ids, cosine, distinct, entry, square};
use crate::subject::Subject;

/// How many of the person's latest posts are read closely, and how many savers of each and of the subject.
const POSTS_READ: usize = 150;
const SAVERS_READ: usize = 25;
const SUBJECT_SAVERS_READ: usize = 200;
/// A saver's weight as a peer depends on how many of the person's `FAVOURITES` most used tags they also use.
const FAVOURITES: usize = 20;
/// The candidates are the best `PROPOSED` tags by each of these sums.
const PROPOSED: usize = 25;
const PROPOSERS: &[fn(&TagFeatures) -> f32] = &[
    |sums| sums.on_link,
    |sums| sums.on_link_by_peers,
    |sums| sums.activation,
    |sums| sums.lately,
    |sums| sums.just_now,
    |sums| sums.on_similar,
    |sums| sums.on_similar_to_others,
    |sums| sums.translation,
    |sums| sums.in_words,
    |sums| sums.on_host,
    |sums| sums.on_own_host,
    |sums| sums.on_own_alike,
    |sums| sums.on_alike,
];
/// How many tags describe the link, and how many of the latest posts show the person's habits.
const SUBJECT_TAGS_KEPT: usize = 50;
const HABIT_POSTS_READ: usize = 20;
/// The age assumed for an undated post: in days for other people's posts, and in seconds for the person's own.
const UNDATED_DAYS: f64 = 365.0;
const UNDATED_SECONDS: f64 = 1e7;
/// A saver who uses none of the person's tags counts as using this many.
const STRANGER: f64 = 0.1;
/// The latest post's weight in `lately` and in `just_now`, and the decay factor for each earlier post. Each series
/// adds up to 1.
const LATELY: (f32, f32) = (0.05, 0.95);
const JUST_NOW: (f32, f32) = (0.4, 0.6);
/// The logs of the posts and seconds since a tag's last use are subtracted from these, so that an unused tag has
/// the lowest value, 0.
const LOG_POSTS_CEILING: f32 = 10.0;
const LOG_SECONDS_CEILING: f32 = 22.0;
/// A similar post counts half once `SIMILAR_POSTS` posts have followed it. The weights are divided by their sum
/// plus `SIMILARITY_PRIOR`, so that weak similarities stay weak.
const SIMILAR_POSTS: f64 = 20.0;
const SIMILARITY_PRIOR: f64 = 0.02;

/// The candidates, ascending, with their features.
pub(super) fn extract(
    cube: &Cube,
    side: &SideInfo,
    content: Option<&Content>,
    profile: &Profile,
    subject: &Subject,
) -> Vec<(TagId, TagFeatures)> {
    let mut extractor =
        Extractor { cube, side, profile, tags: HashMap::default(), common: TagFeatures::default() };
    let about = extractor.read_subject(subject);
    extractor.read_habits(subject);
    extractor.read_precedents(subject, &about);
    let text = Text { link: &subject.address, title: &subject.title, ..Text::default() };
    let [own, others] =
        content.map(|content| content.tag_votes(cube, profile, &text, subject.link)).unwrap_or_default();
    own.into_iter().for_each(|(tag, share)| extractor.of(tag).on_own_alike = share as f32);
    others.into_iter().for_each(|(tag, share)| extractor.of(tag).on_alike = share as f32);
    extractor.finish()
}

struct Extractor<'a> {
    cube: &'a Cube,
    side: &'a SideInfo,
    profile: &'a Profile,
    tags: HashMap<TagId, TagFeatures>,
    /// The values that are the same for every candidate.
    common: TagFeatures,
}

impl Extractor<'_> {
    fn of(&mut self, tag: TagId) -> &mut TagFeatures {
        self.tags.entry(tag).or_default()
    }

    /// Returns what the link seems to be about.
    fn read_subject(&mut self, subject: &Subject) -> Vector<TagId> {
        let (cube, profile) = (self.cube, self.profile);
        let posts: Vec<_> = subject
            .link
            .into_iter()
            .flat_map(|link| cube.others_tagged_posts(link, profile.owner, SUBJECT_SAVERS_READ))
            .collect();
        let favourites = best(profile.tags.clone(), FAVOURITES);
        let now = subject.time.or(cube.newest());
        let weights = |post: &Saved| {
            let (vote_weight, theirs) =
                (f64::from(self.side.vote_weight(post.user)), cube.tags_by(post.user));
            let days =
                now.zip(post.time).map_or(UNDATED_DAYS, |(now, time)| now.abs_diff(time) as f64 / DAY as f64);
            let shared = favourites.iter().filter(|&&(tag, _)| theirs.get(tag) > 0.0).count() as f64;
            [
                1.0,
                (STRANGER + shared).powi(2) / (theirs.ids.len() as f64 + 1.0).sqrt(),
                (1.0 + days).powf(-0.5),
            ]
            .map(|weight| weight * vote_weight)
        };
        let weights: Vec<[f64; 3]> = posts.iter().map(weights).collect();
        let totals = [0, 1, 2].map(|at| weights.iter().map(|weights| weights[at]).sum::<f64>());
        for (post, weights) in posts.iter().zip(&weights) {
            let [all, peers, lately] = [0, 1, 2].map(|at| (weights[at] / totals[at]) as f32);
            for &tag in post.tags {
                let features = self.of(tag);
                features.on_link += all;
                features.on_link_by_peers += peers;
                features.on_link_lately += lately;
            }
        }
        self.common.log_savers = (posts.len() as f64).ln_1p() as f32;
        let words = format!("{}\n{}", own_words(&subject.address, &subject.title), subject.folders);
        for (tag, trust) in self.side.tags_in(cube, &words) {
            self.of(tag).in_words = trust as f32;
        }
        for (tag, share) in subject.host.map(|host| host_tags(cube, host)).unwrap_or_default() {
            self.of(tag).on_host = share as f32;
        }
        let evidence = |of: &TagFeatures| [of.on_link, of.in_words, of.on_host].map(f64::from).iter().sum();
        let mut about = best(self.tags.iter().map(|(&tag, of)| (tag, evidence(of))), SUBJECT_TAGS_KEPT);
        about.sort_unstable_by_key(|&(tag, _)| tag);
        about
    }

    fn read_habits(&mut self, subject: &Subject) {
        let (cube, profile) = (self.cube, self.profile);
        let activations = subject.activations(cube, profile);
        let highest = activations.iter().map(|&(_, activation)| activation).fold(0.0, f64::max);
        for (tag, activation) in activations {
            self.of(tag).activation += (activation / highest) as f32;
        }
        let tagged: Vec<&ProfilePost> = profile.tagged_posts(None).collect();
        let seconds_since = |post: &ProfilePost| {
            subject
                .time
                .or(cube.newest())
                .zip(post.time)
                .map_or(UNDATED_SECONDS, |(now, time)| now.abs_diff(time) as f64)
        };
        let on_host = tagged.iter().filter(|post| post.host.is_some() && post.host == subject.host).count();
        let host_rarity = subject.host.map_or(0.0, |host| host_rarity(cube, host));
        let (mut lately, mut just_now) = (LATELY.0, JUST_NOW.0);
        for (later, post) in tagged.iter().enumerate() {
            for &tag in &post.tags {
                let features = self.of(tag);
                if features.uses == 0.0 {
                    features.on_last_post = f32::from(later == 0);
                    features.log_posts_since = LOG_POSTS_CEILING - (later as f32).ln_1p();
                    features.log_seconds_since = LOG_SECONDS_CEILING - seconds_since(post).ln_1p() as f32;
                }
                features.uses += (tagged.len() as f32).recip();
                features.lately += lately;
                features.just_now += just_now;
                if on_host > 0 && post.host == subject.host {
                    features.on_own_host += host_rarity as f32 / (on_host + 1) as f32;
                }
            }
            (lately, just_now) = (faded(lately, LATELY.1), faded(just_now, JUST_NOW.1));
        }
        let recent = &tagged[..tagged.len().min(HABIT_POSTS_READ)];
        let given: usize = recent.iter().map(|post| post.tags.len()).sum();
        let repeated = recent
            .windows(2)
            .map(|pair| pair[0].tags.iter().filter(|tag| pair[1].tags.binary_search(tag).is_ok()).count());
        self.common.repetition = (repeated.sum::<usize>() as f64 / (given + 1) as f64) as f32;
        self.common.tags_per_post = (given as f64 / recent.len().max(1) as f64).ln_1p() as f32;
        self.common.log_posts = (tagged.len() as f64).ln_1p() as f32;
        self.common.log_idle =
            tagged.first().map_or(UNDATED_SECONDS, |post| seconds_since(post)).ln_1p() as f32;
    }

    /// Collects the sums for the tags that the person gave to similar links.
    fn read_precedents(&mut self, subject: &Subject, about: &[(TagId, f64)]) {
        let (cube, profile) = (self.cube, self.profile);
        let rarity = |tag: TagId| {
            (cube.len(Kind::Link) as f64 / cube.links_tagged(tag).ids.len().max(1) as f64).ln_1p()
        };
        let weighed: Vector<TagId> = about.iter().map(|&(tag, share)| (tag, share * rarity(tag))).collect();
        let likeness = |tags: &[(TagId, f64)]| {
            let product = tags.iter().map(|&(tag, share)| share * entry(&weighed, tag)).sum();
            cosine(product, square(tags), square(&weighed))
        };
        let posts = profile.tagged_posts(subject.link);
        let posts: Vec<(&ProfilePost, Vector<TagId>)> =
            posts.take(POSTS_READ).map(|post| (post, others_tags(cube, post.link, profile.owner))).collect();
        let mut offers = Accumulator::new(cube.len(Kind::Tag));
        posts.iter().for_each(|(_, others)| offers.add_each(others.iter().copied()));

        let (mut totals, mut conforming, mut given) = ([SIMILARITY_PRIOR; 2], 0.0, 1.0);
        let mut weights = Vec::new();
        for (later, (post, others)) in posts.iter().enumerate() {
            let own: Vector<TagId> = post.tags.iter().map(|&tag| (tag, 1.0)).collect();
            let likenesses = [likeness(&own), likeness(others)];
            if later == 0 {
                self.common.last_post_likeness = likenesses[0].max(likenesses[1]) as f32;
            }
            let fading = (1.0 + later as f64 / SIMILAR_POSTS).recip();
            weights.push(likenesses.map(|likeness| likeness.powi(2) * fading));
            totals = [0, 1].map(|at| totals[at] + weights[later][at]);
            let translation: f64 =
                others.iter().map(|&(tag, share)| share * entry(about, tag) / (offers.get(tag) + 1.0)).sum();
            for &tag in &post.tags {
                self.of(tag).translation += translation as f32;
                self.of(tag).adoption += (entry(others, tag) / (offers.get(tag) + 0.5)) as f32;
                conforming += f64::from(entry(others, tag) > 0.0);
                given += f64::from(!others.is_empty());
            }
        }
        for ((post, _), weights) in posts.iter().zip(weights) {
            for &tag in &post.tags {
                self.of(tag).on_similar += (weights[0] / totals[0]) as f32;
                self.of(tag).on_similar_to_others += (weights[1] / totals[1]) as f32;
            }
        }
        for (&tag, features) in &mut self.tags {
            features.log_offers = offers.get(tag).ln_1p() as f32;
        }
        self.common.conformity = ((conforming + 0.5) / given) as f32;
    }

    fn finish(self) -> Vec<(TagId, TagFeatures)> {
        let proposals = |sum: fn(&TagFeatures) -> f32| {
            best_ids(self.tags.iter().map(|(&tag, sums)| (tag, sum(sums).into())), PROPOSED)
        };
        let tags = distinct(PROPOSERS.iter().copied().flat_map(proposals));
        let measure = |tag: TagId| {
            let (users, links) =
                (self.cube.popularity(tag) as f32, self.cube.links_tagged(tag).ids.len() as f32);
            (
                tag,
                TagFeatures::measure(TagCandidate {
                    sums: &self.tags[&tag],
                    common: &self.common,
                    users,
                    links,
                }),
            )
        };
        tags.into_iter().map(measure).collect()
    }
}

/// The next weight of a geometric series. It drops to 0 before it becomes subnormal, where arithmetic is slow.
fn faded(weight: f32, factor: f32) -> f32 {
    if weight > 1e-9 { weight * factor } else { 0.0 }
}

/// The share of a link's other savers who gave it each tag.
fn others_tags(cube: &Cube, link: Option<LinkId>, owner: Option<UserId>) -> Vector<TagId> {
    let (mut shares, mut posts) = (Accumulator::new(cube.len(Kind::Tag)), 0.0);
    for post in link.into_iter().flat_map(|link| cube.others_tagged_posts(link, owner, SAVERS_READ)) {
        shares.add_to(post.tags, 1.0);
        posts += 1.0;
    }
    shares.take().into_iter().map(|(tag, users)| (tag, users / posts)).collect()
}
