//! What every query needs to know about the whole cube, worked out once.

use std::sync::Arc;

use crate::blend::side_info::SideInfo;
use crate::content::Content;
use crate::cube::{Cube, DAY, Kind, LinkId, TagId, UserId};
use crate::sparse::{Accumulator, IdArray, Matrix, MatrixBuilder, Row, best_ids};
use crate::storage::{Array, stored};

const TRENDING_KEPT: usize = 200;
const LEADING_KEPT: usize = 3000;

/// An overlap to the power 1.5, so that one large overlap counts more than two of half its size.
#[inline]
pub(crate) fn sharpened(overlap: f32) -> f32 {
    overlap * overlap.sqrt()
}

/// At most this many users of one link or tag become neighbours, sampled evenly. Sharing something so common says
/// little, and a query must not slow down as more people join.
pub(crate) const SHARERS_READ: usize = 300;

/// The step size that samples at most [`SHARERS_READ`] of this many users.
pub(crate) fn stride(sharers: usize) -> usize {
    sharers.div_ceil(SHARERS_READ).max(1)
}

/// In seconds.
pub(crate) const ONE_DAY: f32 = DAY as f32;
pub(crate) const ONE_WEEK: f32 = 7.0 * ONE_DAY;

/// A weight for a gap in time: 1 at no gap, a quarter at `scale`, and then falling with the square of the gap.
#[inline]
pub(crate) fn nearness(gap: f32, scale: f32) -> f32 {
    (1.0 + gap / scale).powi(-2)
}

pub(crate) struct Context {
    pub cube: Cube,
    pub side: SideInfo,
    pub summary: CubeSummary,
    /// The content of the whole cube, even during training, when `cube` is only a part of it.
    pub content: Option<Arc<Content>>,
}

#[derive(Clone)]
pub(crate) struct CubeSummary {
    /// Each tag's inverse document frequency over links.
    pub idf: IdArray<TagId, f32>,
    /// The length of each user's tag vector, with the weights of [`Self::weigh`].
    pub vocabulary_lengths: IdArray<UserId, f32>,
    /// For each tag that is on more than [`LEADING_KEPT`] links, that many links which it describes best.
    leading_links: Matrix<TagId, LinkId>,
    /// For each post, 1 if someone else has its link too.
    is_shared: Array<u8>,
    /// The links with the most recent saves.
    pub trending: Array<LinkId>,
    /// The time in seconds over which the cube gained its newest tenth of posts. It defines "lately" for this cube.
    pub recent_span: usize,
    /// How many posts are of a link that someone else has too.
    pub shared_posts: usize,
}

stored!(CubeSummary {
    idf,
    vocabulary_lengths,
    leading_links,
    is_shared,
    trending,
    recent_span,
    shared_posts
});

impl CubeSummary {
    pub fn new(cube: &Cube, side: &SideInfo) -> Self {
        let links = cube.by_popularity().len() as f64;
        let idf = |tag| (1.0 + links / cube.links_tagged(tag).ids.len().max(1) as f64).ln() as f32;
        let idf: IdArray<TagId, f32> = cube.tags().map(idf).collect();
        let square = |(tag, uses): (TagId, f64)| uses * f64::from(idf[tag]).powi(2);
        let vocabulary_lengths =
            cube.user_tags.rows.rows().map(|row| row.iter().map(square).sum::<f64>().sqrt() as f32).collect();

        let mut ages: Vec<f32> =
            cube.posts().filter_map(|post| Some(cube.clock.age(post.time?) as f32)).collect();
        let tenth = ages.len() / 10;
        let recent_span =
            if ages.is_empty() { 0.0 } else { *ages.select_nth_unstable_by(tenth, f32::total_cmp).1 };
        let recent_span = recent_span.max(ONE_WEEK);
        let mut lately = Accumulator::new(cube.len(Kind::Link));
        for post in cube.posts() {
            if let Some(age) =
                post.time.map(|time| cube.clock.age(time) as f32).filter(|&age| age <= recent_span)
            {
                lately.add(post.link, (side.vote_weight(post.user) * nearness(age, recent_span)).into());
            }
        }
        let trending = best_ids(lately.take_unsorted(), TRENDING_KEPT).into();
        let links = cube.users().flat_map(|user| cube.links_of(user));
        let is_shared: Array<u8> = links.map(|&link| u8::from(cube.savers(link).len() > 1)).collect();
        let shared_posts = is_shared.iter().map(|&shared| usize::from(shared)).sum();
        let (leading_links, recent_span) = (leading_links(cube), recent_span as usize);
        Self { idf, vocabulary_lengths, leading_links, is_shared, trending, recent_span, shared_posts }
    }

    /// For each of a user's links, in the order of [`Cube::links_of`], 1 if someone else has it too.
    pub fn is_shared(&self, cube: &Cube, user: UserId) -> &[u8] {
        &self.is_shared[cube.post_range(user)]
    }

    /// Like [`Cube::links_tagged`], but for a very common tag only the links that it describes best.
    pub fn leading_links<'a>(&'a self, cube: &'a Cube, tag: TagId) -> Row<'a, LinkId> {
        Some(self.leading_links.row(tag))
            .filter(|links| !links.ids.is_empty())
            .unwrap_or(cube.links_tagged(tag))
    }

    /// A tag's weight in a vector: the square root of its uses, so that no single tag dominates, times its idf.
    #[inline]
    pub fn weigh(&self, tag: TagId, uses: f64) -> f32 {
        (uses as f32).sqrt() * self.idf[tag]
    }
}

/// The divisor of a link's dot product with a tag vector. It gives a score between the plain product and the
/// cosine.
#[inline]
pub(crate) fn breadth(cube: &Cube, link: LinkId) -> f64 {
    (cube.tags_on(link).ids.len() as f64).sqrt().sqrt()
}

fn leading_links(cube: &Cube) -> Matrix<TagId, LinkId> {
    let mut leading = MatrixBuilder::default();
    for links in cube.tags().map(|tag| cube.links_tagged(tag)) {
        let common = links.iter().take(if links.ids.len() > LEADING_KEPT { usize::MAX } else { 0 });
        let suits = (0u32..).zip(common).map(|(at, (link, users))| (at, users.sqrt() / breadth(cube, link)));
        let mut kept = best_ids(suits, LEADING_KEPT);
        kept.sort_unstable();
        leading.push(&Vec::from_iter(
            kept.iter().map(|&at| (links.ids[at as usize], links.values[at as usize].into())),
        ));
    }
    leading.finish(cube.len(Kind::Link))
}
