//! Fitting the daily list's weights on what readers saved from a stream of stories.

use rayon::prelude::*;

use crate::blend::{ContentFeatures, ContentInput, DailyFeatures, DailyInput};
use crate::content::{Category, Matcher};
use crate::cube::LinkId;
use crate::index::Index;
use crate::list::{Item, Scope};
use crate::model::{ANSWERS_POWER, Evidence, Example, Features, fit_linear};
use crate::points::{Popularities, USUAL_SLOPE};
use crate::profile::Profile;

/// The precision of the Gaussian prior on each weight, for examples whose weights add up to about 1.
const PRIOR: f32 = 1e-3;
const LIST_LENGTH: usize = 10;

/// One reader and one week of stories.
pub struct StreamCase {
    /// The weight of this case in fitting.
    pub weight: f32,
    stories: Vec<Story>,
    trust: f32,
}

struct Story {
    content: ContentFeatures,
    site_share: f32,
    /// What its points add to its logit.
    prior: f32,
    is_saved: bool,
}

impl StreamCase {
    /// `index` holds the week's stories, and should have a sentence model. `saved` are those that the reader saved.
    pub fn new(
        index: &Index,
        popularities: &Popularities,
        profile: &Profile,
        saved: &[LinkId],
    ) -> Option<Self> {
        // Marked as stored, so that the vectors of its titles are kept for the next week and the next run.
        let (content, profile) = (index.content()?, Profile { is_stored: true, ..profile.clone() });
        let (cube, scope) = (index.cube(), Scope::default());
        let matcher = Matcher::new(&content, &profile, &scope);
        let links = Vec::from_iter(cube.links().filter(|&link| !profile.has_page(cube, link)));
        let meanings = matcher.meanings(&Vec::from_iter(links.iter().copied().map(Item::Link)));
        let story = |(&link, meaning): (&LinkId, Option<_>)| {
            let fit = &matcher.taste.fit(&content.terms(link));
            Story {
                content: ContentFeatures::measure(ContentInput { fit, meaning: meaning.unwrap_or_default() }),
                site_share: fit.category(Category::Site).usual,
                prior: USUAL_SLOPE * popularities.get(link).map_or(0.0, |popularity| popularity.score),
                is_saved: saved.contains(&link),
            }
        };
        let stories = links.iter().zip(meanings).map(story).collect();
        Some(Self { weight: 1.0, stories, trust: matcher.trust_in_meaning() })
    }

    /// Each story's features, its prior, and whether it was saved. `content` are the weights of the words.
    fn rows(
        &self,
        content: &ContentFeatures,
        has_model: bool,
    ) -> impl Iterator<Item = (DailyFeatures, f32, bool)> {
        self.stories.iter().map(move |story| {
            let by_words = story.content.without(Evidence::Meaning);
            let input = DailyInput {
                content: if has_model { &story.content } else { &by_words },
                content_weights: content,
                learned: 0.0,
                site_share: story.site_share,
                trust: if has_model { self.trust } else { 0.0 },
            };
            (DailyFeatures::measure(input), story.prior, story.is_saved)
        })
    }

    /// The nDCG of the ten stories that score highest, before any of the rules of a list.
    pub(super) fn ndcg(&self, content: &ContentFeatures, daily: &DailyFeatures, has_model: bool) -> f64 {
        let scored =
            self.rows(content, has_model).map(|(row, prior, is_saved)| (row.dot(daily) + prior, is_saved));
        let mut scored = Vec::from_iter(scored);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let gain = |place: usize| (place as f64 + 2.0).log2().recip();
        let saves = scored.iter().filter(|story| story.1).count().clamp(1, LIST_LENGTH);
        let hits = scored.iter().take(LIST_LENGTH).enumerate().filter(|(_, story)| story.1);
        hits.map(|(place, _)| gain(place)).sum::<f64>() / (0..saves).map(gain).sum::<f64>()
    }
}

/// Each case is used twice, with the sentence model and without.
pub(super) fn fit(cases: &[&StreamCase], content: &ContentFeatures) -> DailyFeatures {
    let example = |(seed, case): (usize, &&StreamCase), has_model: bool| {
        let saves = case.stories.iter().filter(|story| story.is_saved).count() as f32;
        // The present weights only serve to pick the hardest wrong stories, so their logit is subtracted again.
        let rows = case
            .rows(content, has_model)
            .map(|(row, prior, is_saved)| (row, prior + row.fitted_logit(), is_saved));
        let example = Example::new(rows, case.weight / 2.0 * saves.powf(ANSWERS_POWER - 1.0), seed as u64)?;
        Some(example.remapped(|row| (row, -row.fitted_logit())))
    };
    let both = |case| [false, true].into_iter().filter_map(move |has_model| example(case, has_model));
    fit_linear(&cases.par_iter().enumerate().flat_map_iter(both).collect::<Vec<_>>(), PRIOR, 0.0)
}
