//! Compares the points of stories within their source and by age, so that a small site and an hour-old story are
//! judged fairly.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use crate::cube::LinkId;

const HOUR: f32 = 3600.0;
/// Stories gain few points after this many hours.
const GROWING_HOURS: f32 = 24.0;
/// A source's growth with age and its spread are estimated as if it had this many more stories, which do not grow and
/// have `USUAL_SPREAD`. So a source with few stories has no extreme scores.
const PRIOR_STORIES: f32 = 5.0;
const USUAL_SPREAD: f32 = 0.5;
/// Of two stories with equal points, readers more often save the one with fewer comments. Long threads go with news
/// and disputes.
const COMMENTS_WEIGHT: f32 = 0.25;
/// One story that is far ahead of its source must not outweigh everything that is known of a person's taste.
const HIGHEST_SCORE: f32 = 3.5;
/// How the log of the chance that a story is saved grows with its score. Fits on real readers gave 1.2 to 1.4.
pub(crate) const USUAL_SLOPE: f32 = 1.3;

/// What one source reports about a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoryPoints {
    /// The link.
    pub link: LinkId,
    /// The source's name.
    pub source: Arc<str>,
    /// Votes, likes or stars.
    pub points: i32,
    /// The number of comments.
    pub comments: Option<u32>,
    /// The story's age in seconds when these figures were read.
    pub age: i64,
}

/// How a story compares with the others of its source.
#[derive(Clone, Debug, PartialEq)]
pub struct Popularity {
    /// A standard score, shifted so that 0 is as likely to be saved as a story drawn at random from the source. That
    /// is also the fair score for a link without points, and it is well above the median story's.
    pub score: f32,
    /// Whether its points are in the top tenth of its source, for its age.
    pub is_top_tenth: bool,
    /// The source's name.
    pub source: Arc<str>,
}

/// The [`Popularity`] of every link that has points. Its ids are valid in one cube only.
#[derive(Debug, Default)]
pub struct Popularities {
    pub(super) by_link: HashMap<LinkId, Popularity>,
    /// The mean score of the stories that a typical reader saves.
    pub(crate) typical_save: f32,
}

impl Popularities {
    /// A link that is on several sources is judged by the one where it did best.
    pub fn new(stories: &[StoryPoints]) -> Self {
        let mut by_link = HashMap::<LinkId, Popularity>::default();
        let (mut weighted_scores, mut weights) = (0.0, f32::MIN_POSITIVE);
        let sources = stories.iter().into_group_map_by(|story| &story.source);
        for (_, stories) in sources.into_iter().sorted_by_key(|&(source, _)| source) {
            for (story, popularity) in stories.iter().zip(compare(&stories)) {
                let weight = (USUAL_SLOPE * popularity.score).exp();
                (weighted_scores, weights) = (weighted_scores + weight * popularity.score, weights + weight);
                if by_link.get(&story.link).is_none_or(|other| other.score < popularity.score) {
                    by_link.insert(story.link, popularity);
                }
            }
        }
        Self { by_link, typical_save: weighted_scores / weights }
    }

    /// `None` for a link without points.
    #[inline]
    pub fn get(&self, link: LinkId) -> Option<&Popularity> {
        self.by_link.get(&link)
    }
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1) as f64;
    (values.map(f64::from).sum::<f64>() / count) as f32
}

/// Compares the stories of one source.
fn compare(stories: &[&StoryPoints]) -> Vec<Popularity> {
    let points =
        standard_scores(&Vec::from_iter(stories.iter().map(|story| (story.points as f32, story.age))));
    let comments = stories.iter().filter_map(|story| Some((story.comments? as f32, story.age)));
    let mut comments = standard_scores(&Vec::from_iter(comments)).into_iter();
    let score = |(story, &points): (&&StoryPoints, &f32)| {
        let comments = story.comments.and_then(|_| comments.next()).unwrap_or(points);
        (points - COMMENTS_WEIGHT * comments).min(HIGHEST_SCORE)
    };
    let scores = Vec::from_iter(stories.iter().zip(&points).map(score));
    let shift = mean(scores.iter().map(|score| (USUAL_SLOPE * score).exp())).ln() / USUAL_SLOPE;
    let best_of_the_rest = points.iter().copied().sorted_by(|a, b| b.total_cmp(a)).nth(points.len() / 10);
    let popularity = |(score, &points): (f32, &f32)| Popularity {
        score: score - shift,
        is_top_tenth: Some(points) > best_of_the_rest,
        source: stories[0].source.clone(),
    };
    scores.into_iter().zip(&points).map(popularity).collect()
}

/// The standard score of each count, given with its age in seconds. The log of a count is divided by the log that is
/// typical at its age, because young stories have both lower and closer counts.
fn standard_scores(counts: &[(f32, i64)]) -> Vec<f32> {
    let logs = Vec::from_iter(counts.iter().map(|&(count, age)| {
        (count.max(0.0).ln_1p(), (age as f32 / HOUR).clamp(0.0, GROWING_HOURS).ln_1p())
    }));
    let size = logs.len() as f32;
    let (mean_count, mean_age) = (mean(logs.iter().map(|log| log.0)), mean(logs.iter().map(|log| log.1)));
    let covariance = mean(logs.iter().map(|(count, age)| (count - mean_count) * (age - mean_age)));
    let variance = mean(logs.iter().map(|(_, age)| (age - mean_age).powi(2)));
    let growth = (covariance / (variance + PRIOR_STORIES / size)).max(0.0);
    let typical = |age: f32| (mean_count + growth * (age - mean_age)).max(1.0);
    let ratios = Vec::from_iter(logs.iter().map(|&(count, age)| count / typical(age)));
    let centre = mean(ratios.iter().copied());
    let squares = size * mean(ratios.iter().map(|ratio| (ratio - centre).powi(2)));
    let spread = ((squares + PRIOR_STORIES * USUAL_SPREAD.powi(2)) / (size + PRIOR_STORIES)).sqrt();
    ratios.into_iter().map(|ratio| (ratio - centre) / spread).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sparse::Id;

    /// A hundred stories with 1 to 100 points times `scale`, numbered from `first`.
    fn hundred(first: usize, source: &str, scale: f32, hours: i64) -> Vec<StoryPoints> {
        let story = |at: usize| StoryPoints {
            link: LinkId::new(first + at),
            source: source.into(),
            points: (scale * 100f32.powf(at as f32 / 99.0)).round() as i32,
            comments: None,
            age: hours * 3600,
        };
        (0..100).map(story).collect()
    }

    fn score(popularities: &Popularities, link: usize) -> f32 {
        popularities.get(LinkId::new(link)).unwrap().score
    }

    #[test]
    fn the_best_story_of_a_small_site_beats_a_middling_one_with_more_points_on_a_large_site() {
        let all =
            Popularities::new(&[hundred(0, "small", 0.3, 30), hundred(100, "large", 20.0, 30)].concat());
        assert!(score(&all, 99) > score(&all, 160) + 0.5);
        let top = (0..200).filter(|&link| all.get(LinkId::new(link)).unwrap().is_top_tenth);
        assert!(top.eq((90..100).chain(190..200)));
    }

    #[test]
    fn a_young_story_is_compared_with_young_ones() {
        let all = Popularities::new(&[hundred(0, "site", 0.3, 1), hundred(100, "site", 5.0, 30)].concat());
        // These have 19 points after an hour, and 50 after a day.
        assert!(score(&all, 89) > score(&all, 150) + 0.5);
    }

    #[test]
    fn a_link_without_points_ranks_between_the_median_story_and_the_top_tenth() {
        let all = Popularities::new(&hundred(0, "site", 5.0, 30));
        assert!(score(&all, 50) < 0.0 && score(&all, 90) > 0.0);
        let alone = Popularities::new(&hundred(0, "site", 5.0, 30)[..1]);
        assert_eq!(score(&alone, 0), 0.0);
    }

    #[test]
    fn extreme_figures_give_finite_scores() {
        let mut stories = hundred(0, "site", 0.0, 1);
        (stories[0].points, stories[0].age, stories[0].comments) = (i32::MAX, i64::MIN, Some(u32::MAX));
        (stories[1].points, stories[1].age) = (i32::MIN, i64::MAX);
        let all = Popularities::new(&stories);
        assert!((0..100).all(|link| score(&all, link).abs() < 10.0));
    }
}
