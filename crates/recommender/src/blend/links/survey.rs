//! Figures over a whole cube that every query needs, worked out once.

use super::nearness;
use crate::blend::Lore;
use crate::index::stored;
use crate::sparse::{Accumulator, Array, best};
use crate::{Cube, Id, Kind};

const TRENDING_KEPT: usize = 200;

#[derive(Clone)]
pub(super) struct Survey {
    /// Each tag's inverse document frequency over links.
    pub rarity: Array<f32>,
    /// The length of each user's vocabulary, weighed as [`Self::weigh`] does.
    pub vocabulary_lengths: Array<f32>,
    /// The links saved most lately.
    pub trending: Array<Id>,
    /// In seconds, how long the cube took to gain its newest tenth of posts: its own measure of "lately".
    pub season: usize,
    /// How many posts are of a link that someone else has too.
    pub shared_posts: usize,
}

stored!(Survey { rarity, vocabulary_lengths, trending, season, shared_posts });

impl Survey {
    pub fn new(cube: &Cube, lore: &Lore) -> Self {
        let links = cube.by_popularity().len() as f64;
        let rarity = |tag| (1.0 + links / cube.u.columns.row(tag).ids.len().max(1) as f64).ln() as f32;
        let rarity: Array<f32> = cube.ids(Kind::Tag).map(rarity).collect();
        let square = |(tag, uses): (Id, f64)| uses * f64::from(rarity[tag as usize]).powi(2);
        let vocabulary_lengths =
            cube.h.rows.rows().map(|row| row.iter().map(square).sum::<f64>().sqrt() as f32).collect();

        let mut ages: Vec<f32> =
            cube.posts().filter_map(|post| Some(cube.clock.age(post.time?) as f32)).collect();
        let tenth = ages.len() / 10;
        let season =
            if ages.is_empty() { 0.0 } else { *ages.select_nth_unstable_by(tenth, f32::total_cmp).1 };
        let season = season.max(7.0 * super::DAY);
        let mut lately = Accumulator::new(cube.len(Kind::Link));
        for post in cube.posts() {
            if let Some(age) = post.time.map(|time| cube.clock.age(time) as f32).filter(|&age| age <= season)
            {
                lately.add(post.link, (lore.voice(post.user) * nearness(age, season)).into());
            }
        }
        let trending =
            best(lately.take_unsorted(), TRENDING_KEPT).into_iter().map(|(link, _)| link).collect();
        let shared_posts = cube
            .by_popularity()
            .iter()
            .map(|&link| cube.savers(link).len())
            .take_while(|&savers| savers > 1)
            .sum();
        Self { rarity, vocabulary_lengths, trending, season: season as usize, shared_posts }
    }

    /// A tag's weight in a vector: the root of its uses, so that no one tag is everything, times its rarity.
    #[inline]
    pub fn weigh(&self, tag: Id, uses: f64) -> f32 {
        (uses as f32).sqrt() * self.rarity[tag as usize]
    }
}
