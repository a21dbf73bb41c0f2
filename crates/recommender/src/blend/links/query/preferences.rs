//! A profile as `blend` reads it: links, tags and sites, over all time and lately.

use foldhash::HashMap;

use super::context::{Context, ONE_DAY};
use crate::blend::side_info::{host_rarity, host_tags, tag_shares};
use crate::cube::{Cube, HostId, Kind, LinkId, TagId, UserId};
use crate::profile::{Profile, ProfilePost};
use crate::sparse::{Accumulator, SparseMap, best, square};

/// Only this many of the latest posts are read for words, sites and other people's tags.
const POSTS_READ_CLOSELY: usize = 1500;
const LINKS_READ_FOR_TAGS: usize = 300;
/// Tags kept in each vector.
const TAGS_KEPT: usize = 500;
/// A tag guessed from a word or a site needs this confidence for its post to count as matched.
const LEAST_HINT: f64 = 0.1;
/// An untagged post takes this many of the tags that others gave its link.
const BORROWED_TAGS: usize = 5;
/// A guessed tag's confidence is raised to this power, so that a few doubtful guesses do not add up to a sure one.
const DOUBT_POWER: f64 = 1.5;
/// A post's weight in "lately", and in "latest", falls to a quarter once this many posts have followed it.
const LATELY_POSTS: f64 = 15.0;
const LATEST_POSTS: f64 = 2.0;
/// A profile is unlike the cube's users if its share of shared links is this many times smaller than theirs.
const FEW_SHARED: usize = 8;

/// The ways of turning a profile into tags.
#[derive(Clone, Copy)]
pub(crate) enum Topics {
    /// The person's own tags, or for an untagged post what its words and site suggest.
    Own,
    OwnLately,
    OwnLatest,
    /// The tags that everyone gave to the person's links.
    Crowd,
    CrowdLately,
}

pub(crate) const TOPICS: usize = 5;

/// How much of a profile the cube could use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// How many posts the profile has.
    pub posts: usize,
    /// Posts whose link someone else has saved.
    pub by_link: usize,
    /// Other posts that have a tag which someone else uses.
    pub by_tag: usize,
    /// Remaining posts that were matched by their title, folder or site.
    pub by_words: usize,
    /// The sum of `by_link`, `by_tag` and `by_words`.
    pub matched: usize,
}

/// One of the profile's links that the cube has.
pub(crate) struct SharedLink {
    pub link: LinkId,
    pub time: Option<i64>,
    /// 1 for the latest post, falling with each one before it.
    pub recency: f32,
}

pub(crate) struct Preferences {
    /// Latest first.
    pub links: Vec<SharedLink>,
    /// A unit vector for each of the [`Topics`], with the heaviest tag first.
    topics: [Vec<(TagId, f64)>; TOPICS],
    /// The same weights, indexed by tag.
    pub by_tag: SparseMap<TagId, [f32; TOPICS]>,
    /// How much of the profile is on each site, over all time and lately.
    pub hosts: HashMap<HostId, [f32; 2]>,
    /// The time of the latest post.
    pub latest: Option<i64>,
    /// The time in seconds that the latest fifth of the posts spans.
    pub pace: f32,
    pub coverage: Coverage,
    /// The posts that `coverage` does not count as matched, by their position in [`Profile::latest_first`].
    pub unmatched: Vec<usize>,
}

impl Preferences {
    pub(crate) fn new(context: &Context, profile: &Profile) -> Self {
        let Context { cube, summary, .. } = context;
        let times: Vec<i64> = profile.posts.iter().filter_map(|post| post.time).collect();
        let latest = times.last().copied();
        let pace = latest
            .map_or(0.0, |latest| latest.saturating_sub(times[(times.len() - 1) * 4 / 5]) as f32)
            .max(ONE_DAY);

        let mut sums = [(); TOPICS].map(|()| Accumulator::new(cube.len(Kind::Tag)));
        let (mut links, mut hosts) = (Vec::new(), HashMap::<HostId, [f32; 2]>::default());
        let mut guesser = TagGuesser { context, of_host: HashMap::default() };
        let mut coverage = Coverage { posts: profile.posts.len(), ..Coverage::default() };
        let mut unmatched = Vec::new();
        for (read, (post, later)) in profile.latest_first().enumerate() {
            let weight = cube.clock.weight(post.time);
            let fading = |posts: f64| 1.0 / (1.0 + later / posts).powi(2);
            let (lately, just_now) = (fading(LATELY_POSTS), fading(LATEST_POSTS));
            let tags = match &post.tags[..] {
                [] if read < POSTS_READ_CLOSELY => guesser.of(post),
                tags => tags.iter().map(|&tag| (tag, 1.0)).collect(),
            };
            for (topics, share) in
                [(Topics::Own, weight), (Topics::OwnLately, lately), (Topics::OwnLatest, just_now)]
            {
                sums[topics as usize].add_each(tags.iter().map(|&(tag, sureness)| (tag, sureness * share)));
            }
            let is_shared = post.link.is_some_and(|link| has_others(cube.savers(link), profile));
            if let Some(link) = post.link.filter(|_| is_shared) {
                links.push(SharedLink { link, time: post.time, recency: lately as f32 });
                for (topics, share) in [(Topics::Crowd, weight), (Topics::CrowdLately, lately)] {
                    if links.len() <= LINKS_READ_FOR_TAGS {
                        sums[topics as usize].add_each(
                            tag_shares(cube, link).map(|(tag, users)| (tag, users * users * share)),
                        );
                    }
                }
            }
            if let Some(host) = post.host {
                let (shares, rarity) = (hosts.entry(host).or_default(), host_rarity(cube, host));
                *shares = [shares[0] + (weight * rarity) as f32, shares[1] + (lately * rarity) as f32];
            }
            let is_tagged = post.tags.iter().any(|&tag| has_others(cube.users_of(tag).ids, profile));
            let has_hint = post.tags.is_empty() && tags.iter().any(|&(_, sureness)| sureness >= LEAST_HINT);
            coverage.count(is_shared, is_tagged, has_hint);
            unmatched.extend((!is_shared && !is_tagged && !has_hint).then_some(read));
        }

        let topics = sums.map(|mut sums| {
            let weighed = sums
                .take_unsorted()
                .into_iter()
                .map(|(tag, uses)| (tag, f64::from(summary.weigh(tag, uses))));
            let kept = best(weighed, TAGS_KEPT);
            let length = square(&kept).sqrt();
            kept.into_iter().map(|(tag, weight)| (tag, weight / length)).collect::<Vec<_>>()
        });
        let mut by_tag = SparseMap::<TagId, [f32; TOPICS]>::new(cube.len(Kind::Tag));
        for (at, vector) in topics.iter().enumerate() {
            vector.iter().for_each(|&(tag, weight)| by_tag[tag][at] = weight as f32);
        }
        Self { links, topics, by_tag, hosts, latest, pace, coverage, unmatched }
    }

    pub fn topic(&self, topics: Topics) -> &[(TagId, f64)] {
        &self.topics[topics as usize]
    }

    pub fn weight(&self, tag: TagId, topics: Topics) -> f64 {
        self.by_tag[tag][topics as usize].into()
    }

    /// Whether the profile is unlike the cube's own users, on whom the network was trained.
    pub(crate) fn is_atypical(&self, context: &Context) -> bool {
        let Coverage { posts, by_link, by_words, matched, .. } = self.coverage;
        let usually_shared = posts * context.summary.shared_posts / context.cube.post_count().max(1);
        by_link == 0 || FEW_SHARED * by_link < usually_shared || 2 * by_words > matched
    }
}

fn has_others(users: &[UserId], profile: &Profile) -> bool {
    users.iter().any(|&user| Some(user) != profile.owner)
}

impl Coverage {
    fn count(&mut self, by_link: bool, by_tag: bool, by_words: bool) {
        self.by_link += usize::from(by_link);
        self.by_tag += usize::from(by_tag && !by_link);
        self.by_words += usize::from(by_words && !by_link && !by_tag);
        self.matched += usize::from(by_link || by_tag || by_words);
    }
}

/// Guesses the tags of untagged posts.
struct TagGuesser<'a> {
    context: &'a Context,
    of_host: HashMap<HostId, Vec<(TagId, f64)>>,
}

impl TagGuesser<'_> {
    fn of(&mut self, post: &ProfilePost) -> Vec<(TagId, f64)> {
        let cube: &Cube = &self.context.cube;
        let mut tags = self.context.side.tags_in(cube, &post.words(cube));
        tags.extend(post.link.into_iter().flat_map(|link| best(tag_shares(cube, link), BORROWED_TAGS)));
        if let Some(host) = post.host {
            tags.extend_from_slice(self.of_host.entry(host).or_insert_with(|| host_tags(cube, host)));
        }
        tags.iter().map(|&(tag, sureness)| (tag, sureness.powf(DOUBT_POWER))).collect()
    }
}
