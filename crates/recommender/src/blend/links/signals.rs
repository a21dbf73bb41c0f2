//! What is measured about each candidate link.

use std::ops::Range;

use super::circle::{Circle, TIES, Tie};
use super::taste::{TOPICS, Taste, Topics};
use super::{Context, DAY, nearness};
use crate::Id;

/// Of a link with more savers an even sample is read.
const SAVERS_READ: usize = 400;

// Positions in a candidate's signals. Those before `ABSOLUTE` are divided by the highest among the
// candidates and rooted, so that they mean the same for every profile.

/// The savers' votes, one for each [`Tie`].
const VOTES: usize = 0;
const BEST_VOTE: usize = VOTES + TIES;
/// Votes with popularity discounted.
const WALK_DISCOUNTED: usize = BEST_VOTE + 1;
const COSINE_DISCOUNTED: usize = WALK_DISCOUNTED + 1;
const VOCABULARY_DISCOUNTED: usize = COSINE_DISCOUNTED + 1;
/// Votes of the savers' tags for it, ever and lately.
const SHELVED: usize = VOCABULARY_DISCOUNTED + 1;
/// Votes by how soon after the profile's latest post, how near it, how near the anchors, and how lately.
const VOTES_AFTER: usize = SHELVED + 2;
const VOTES_AROUND: usize = VOTES_AFTER + 1;
const VOTES_ANCHORED: usize = VOTES_AROUND + 1;
const VOTES_LATELY: usize = VOTES_ANCHORED + 2;
/// The cosine of its tags with each [`Topics`], and the plain product with the first.
const TOPIC: usize = VOTES_LATELY + 1;
const TOPIC_PRODUCT: usize = TOPIC + TOPICS;
const HOST: usize = TOPIC_PRODUCT + 1;
/// Savers: all, soon after and soon before the profile's latest post, and in the last season or tenth of one.
const SAVERS: usize = HOST + 2;
const SAVERS_AFTER: usize = SAVERS + 1;
const SAVERS_BEFORE: usize = SAVERS_AFTER + 1;
const SAVERS_LATELY: usize = SAVERS_BEFORE + 1;
const ABSOLUTE: usize = SAVERS_LATELY + 2;

const LOG_SAVERS: usize = ABSOLUTE;
const CLOSEST_SAVER: usize = LOG_SAVERS + 1;
const TOPIC_COSINE: usize = CLOSEST_SAVER + 1;
/// Logs of the time since it was first and last saved, and from the profile's latest post to its first.
const AGES: usize = TOPIC_COSINE + 1;
/// About the profile, and so the same for every candidate: they let the network weigh the rest by them.
const PROFILE: usize = AGES + 3;
const LINKS_SHARED: usize = PROFILE;
pub(super) const SIGNALS: usize = PROFILE + 6;

pub(super) type Signals = [f32; SIGNALS];

/// A kind of evidence that a reason can name, in the order that reads best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Evidence {
    SharedLinks,
    SharedTags,
    Topic,
    Host,
}

impl Evidence {
    pub const ALL: [Self; 4] = [Self::SharedLinks, Self::SharedTags, Self::Topic, Self::Host];

    fn signals(self) -> Vec<Range<usize>> {
        let vocabulary = VOTES + Tie::Vocabulary as usize..VOTES + Tie::Fit as usize;
        let one = |at: usize| at..at + 1;
        match self {
            Self::SharedLinks => vec![
                VOTES..vocabulary.start,
                vocabulary.end..VOCABULARY_DISCOUNTED,
                SHELVED..TOPIC,
                one(CLOSEST_SAVER),
            ],
            Self::SharedTags => vec![vocabulary, one(VOCABULARY_DISCOUNTED)],
            Self::Topic => vec![TOPIC..HOST, one(TOPIC_COSINE)],
            Self::Host => vec![one(HOST), one(HOST + 1)],
        }
    }

    /// The signals as they would be without this evidence.
    pub fn removed_from(self, mut signals: Signals) -> Signals {
        self.signals().into_iter().for_each(|range| signals[range].fill(0.0));
        signals
    }
}

/// Whether anything but popularity speaks for the link.
pub(super) fn is_personal(signals: &Signals) -> bool {
    signals[..VOTES_AFTER].iter().chain(&signals[TOPIC..SAVERS]).any(|&signal| signal > 0.0)
}

/// The logit where nothing has been learned. Tags lead, since nearly every profile can be matched on them,
/// and shared links join in as far as the profile has them.
pub(super) fn fixed_logit(signals: &Signals) -> f32 {
    const BY_TAGS: [(usize, f32); 6] = [
        (TOPIC + Topics::Own as usize, 3.0),
        (TOPIC + Topics::OwnLately as usize, 1.0),
        (TOPIC_PRODUCT, 1.0),
        (VOTES + Tie::Vocabulary as usize, 1.0),
        (HOST, 0.5),
        (SAVERS_LATELY, 0.5),
    ];
    const BY_LINKS: [(usize, f32); 7] = [
        (VOTES + Tie::Fit as usize, 1.0),
        (VOTES + Tie::Fit as usize + 1, 2.0),
        (VOTES + Tie::Fit as usize + 2, 1.0),
        (VOTES + Tie::Surprise as usize, 1.0),
        (VOTES + Tie::Further as usize, 1.5),
        (WALK_DISCOUNTED, 0.5),
        (SHELVED, 0.5),
    ];
    let sum =
        |weights: &[(usize, f32)]| weights.iter().map(|&(at, weight)| weight * signals[at]).sum::<f32>();
    // One shared link in a large export is a coincidence, not a taste.
    sum(&BY_TAGS) + signals[LINKS_SHARED] * sum(&BY_LINKS)
}

pub(super) fn measure(
    context: &Context,
    taste: &Taste,
    circle: &Circle,
    owner: Option<Id>,
    links: &[Id],
) -> Vec<Signals> {
    let about_profile = about_profile(context, taste, circle);
    let measure = |&link: &Id| {
        let mut signals = [0.0; SIGNALS];
        from_savers(context, taste, circle, owner, link, &mut signals);
        from_tags(context, taste, link, &mut signals);
        let shares = context.cube.host_of(link).and_then(|host| taste.hosts.get(&host));
        signals[HOST..SAVERS].copy_from_slice(shares.unwrap_or(&[0.0; 2]));
        signals[PROFILE..].copy_from_slice(&about_profile);
        signals
    };
    let mut all: Vec<Signals> = links.iter().map(measure).collect();
    let mut highest = [f32::MIN_POSITIVE; ABSOLUTE];
    for signals in &all {
        highest.iter_mut().zip(signals).for_each(|(highest, signal)| *highest = highest.max(signal.abs()));
    }
    for signals in &mut all {
        signals
            .iter_mut()
            .zip(highest)
            .for_each(|(signal, highest)| *signal = (*signal / highest).abs().sqrt().copysign(*signal));
    }
    all
}

fn log_days(seconds: f32) -> f32 {
    (seconds.abs() / DAY).ln_1p().copysign(seconds)
}

fn about_profile(context: &Context, taste: &Taste, circle: &Circle) -> [f32; SIGNALS - PROFILE] {
    let closest =
        circle.closest.iter().map(|&user| circle.neighbours[user as usize][Tie::Cosine]).fold(0.0, f32::max);
    [
        (3.0 * taste.coverage.by_link as f32 / taste.coverage.matched.max(1) as f32).min(1.0).sqrt(),
        (taste.coverage.posts as f32).ln_1p(),
        (taste.links.len() as f32).ln_1p(),
        closest.sqrt(),
        taste.latest.map_or(0.0, |latest| log_days(context.cube.clock.age(latest) as f32)),
        log_days(taste.pace),
    ]
}

fn from_savers(
    context: &Context,
    taste: &Taste,
    circle: &Circle,
    owner: Option<Id>,
    link: Id,
    signals: &mut Signals,
) {
    let Context { cube, lore, survey } = context;
    let (savers, season) = (cube.savers(link), survey.season as f32);
    for &user in savers {
        let neighbour = &circle.neighbours[user as usize];
        signals[VOTES..BEST_VOTE].iter_mut().zip(&neighbour.ties).for_each(|(votes, tie)| *votes += tie);
        signals[BEST_VOTE] = signals[BEST_VOTE].max(neighbour[Tie::Cosine]);
        signals[SAVERS] += lore.voice(user);
    }
    let count = signals[SAVERS].max(1.0);
    signals[WALK_DISCOUNTED] = signals[VOTES + Tie::Walk as usize] / count.sqrt();
    signals[COSINE_DISCOUNTED] = signals[VOTES + Tie::Cosine as usize] / (count + 2.0);
    signals[VOCABULARY_DISCOUNTED] = signals[VOTES + Tie::Vocabulary as usize] / (count + 2.0);
    signals[LOG_SAVERS] = count.ln();
    signals[CLOSEST_SAVER] = signals[BEST_VOTE].sqrt();

    let stride = savers.len() / SAVERS_READ + 1;
    let mut seen: Option<(i64, i64)> = None;
    for (&user, &post) in
        savers.iter().zip(cube.post_ids_on(link)).step_by(stride).filter(|&(&user, _)| Some(user) != owner)
    {
        let neighbour = &circle.neighbours[user as usize];
        let mut add = |at: usize, value: f32| signals[at] += value * stride as f32;
        if neighbour.shared > 0 && !circle.shelves.is_empty() {
            let [ever, lately] = circle.shelved(user, cube.tags_of(post));
            add(SHELVED, ever);
            add(SHELVED + 1, lately);
        }
        let Some(time) = cube.time_of(post) else { continue };
        seen = Some(seen.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        let (voice, closeness, age) = (lore.voice(user), neighbour[Tie::Cosine], cube.clock.age(time) as f32);
        add(SAVERS_LATELY, voice * nearness(age, season));
        add(SAVERS_LATELY + 1, voice * nearness(age, season / 10.0));
        add(VOTES_LATELY, closeness * nearness(age, season));
        if let Some(gap) = neighbour.anchors.iter().flatten().map(|anchor| anchor.abs_diff(time)).min() {
            add(VOTES_ANCHORED, neighbour[Tie::Lately].sqrt() * nearness(gap as f32, DAY / 24.0));
            add(VOTES_ANCHORED + 1, neighbour[Tie::Lately].sqrt() * nearness(gap as f32, 14.0 * DAY));
        }
        if let Some(latest) = taste.latest {
            let gap = time.abs_diff(latest) as f32;
            let near = nearness(gap, taste.pace.max(7.0 * DAY));
            add(if time >= latest { SAVERS_AFTER } else { SAVERS_BEFORE }, voice * near);
            add(VOTES_AFTER, if time >= latest { closeness * near } else { 0.0 });
            add(VOTES_AROUND, (closeness + 0.01 * voice) * nearness(gap, 2.0 * DAY));
        }
    }
    if let Some((first, last)) = seen {
        let since_latest = taste.latest.map_or(0, |latest| first.saturating_sub(latest)) as f32;
        let ages = [cube.clock.age(first) as f32, cube.clock.age(last) as f32, since_latest];
        signals[AGES..PROFILE].copy_from_slice(&ages.map(log_days));
    }
}

fn from_tags(context: &Context, taste: &Taste, link: Id, signals: &mut Signals) {
    let (mut products, mut square) = ([0.0; TOPICS], 0.0);
    let row = context.cube.u.rows.row(link);
    for (tag, users) in row.iter() {
        let weight = users as f32 * context.survey.rarity[tag as usize];
        square += weight * weight;
        if let Some(topics) = taste.by_tag.get(&tag) {
            products.iter_mut().zip(topics).for_each(|(product, topic)| *product += weight * topic);
        }
    }
    if square > 0.0 {
        signals[TOPIC..TOPIC_PRODUCT]
            .copy_from_slice(&products.map(|product| (product / square.sqrt()).powi(2)));
        // Copies of one account would otherwise multiply it.
        signals[TOPIC_PRODUCT] =
            products[Topics::Own as usize] * signals[SAVERS] / context.cube.savers(link).len() as f32;
        signals[TOPIC_COSINE] = products[Topics::OwnLately as usize] / square.sqrt();
    }
}
