//! A shared candidate link, with the sums that its features are computed from.

use crate::blend::links::query::{Affinity, Context, Overlap, Query, TOPICS, Topics};
use crate::cube::LinkId;

/// For a link with more savers than this, an even sample of its posts is read.
const SAVERS_READ: usize = 60;

/// A link with sums over its savers and tags. Many features need them, so they are computed once.
pub(crate) struct Candidate<'a> {
    pub query: &'a Query<'a>,
    pub link: LinkId,
    /// How many saved it, with copies of an account counted as one.
    pub savers: f32,
    /// The sum of the savers' affinities, and the highest cosine among them.
    pub votes: Affinity,
    pub closest: f32,
    /// The votes of the savers' tag sets that contain the link, over all time and lately.
    pub tag_set_votes: [f32; 2],
    /// A sample of other people's dated posts of it, each of which stands for `stride`.
    pub saves: &'a [Save<'a>],
    stride: f32,
    /// The dot product of the link's tags with each of the profile's [`Topics`], and the length of the link's tag
    /// vector.
    products: [f32; TOPICS],
    length: f32,
}

/// One dated post of a candidate.
pub(crate) struct Save<'a> {
    pub by: &'a Overlap,
    /// The saver's vote weight.
    pub weight: f32,
    pub time: i64,
    /// In seconds before the cube's newest post.
    pub age: f32,
}

impl<'a> Candidate<'a> {
    /// `saves` is a buffer that is reused from one candidate to the next.
    pub fn new<'q: 'a>(query: &'q Query<'q>, link: LinkId, saves: &'a mut Vec<Save<'q>>) -> Self {
        let Query { context: Context { cube, side, summary, .. }, neighbourhood, .. } = query;
        let (mut votes, mut closest, mut savers) = (Affinity::default(), 0.0f32, 0.0);
        for &user in cube.savers(link) {
            if let Some(&Overlap { affinity, .. }) = neighbourhood.users.get(user) {
                votes += affinity;
                closest = closest.max(affinity.cosine);
            }
            savers += side.vote_weight(user);
        }

        let (stride, mut tag_set_votes) = (cube.savers(link).len() / SAVERS_READ + 1, [0.0; 2]);
        saves.clear();
        for post in
            cube.sample_of_posts_on(link, stride).filter(|post| Some(post.user) != query.profile.owner)
        {
            let (by, weight) = (&neighbourhood.users[post.user], side.vote_weight(post.user));
            if by.shared > 0 {
                let vote = neighbourhood.tag_sets.vote(query.context, &post);
                tag_set_votes = [0, 1].map(|at| tag_set_votes[at] + vote[at] * stride as f32);
            }
            saves.extend(post.time.map(|time| Save { by, weight, time, age: cube.clock.age(time) as f32 }));
        }

        let (mut products, mut square) = ([0.0; TOPICS], 0.0);
        for (tag, users) in cube.tags_on(link).iter() {
            let weight = users as f32 * summary.idf[tag];
            square += weight * weight;
            let topics = &query.preferences.by_tag[tag];
            products.iter_mut().zip(topics).for_each(|(product, topic)| *product += weight * topic);
        }
        let (stride, length) = (stride as f32, square.sqrt());
        Self { query, link, savers, votes, closest, tag_set_votes, saves, stride, products, length }
    }

    /// The sum of a term over all its dated posts, estimated from the sample.
    #[inline]
    pub fn sum(&self, term: impl Fn(&Save) -> Option<f32>) -> f32 {
        self.saves.iter().filter_map(term).fold(0.0, |sum, term| sum + term * self.stride)
    }

    /// In seconds, from the profile's latest post to a time. Negative before it.
    #[inline]
    pub fn since_latest(&self, time: i64) -> Option<f32> {
        self.query.preferences.latest.map(|latest| time.saturating_sub(latest) as f32)
    }

    /// How many accounts saved the link, including copies of one another.
    pub fn accounts(&self) -> f32 {
        self.query.context.cube.savers(self.link).len() as f32
    }

    pub fn product(&self, topics: Topics) -> f32 {
        self.products[topics as usize]
    }

    pub fn cosine(&self, topics: Topics) -> f32 {
        if self.length > 0.0 { self.product(topics) / self.length } else { 0.0 }
    }
}
