//! The features of a link for a daily list. Their weights are fitted on what real readers saved from a real stream.
//!
//! Picking from a stream is not like telling one person's links from another's, which the content weights are fitted
//! for. A long history has many interests, so its words predict less than they seem to, and meaning and popularity
//! predict more.

use std::sync::LazyLock;

use super::content::ContentFeatures;
use crate::model::{Evidence, Features, features, fitted_weights};

/// The logit of a link's words is multiplied by (the history's length / `USUAL_POSTS`) to the power `-TEMPERING`. Shorter
/// histories than `FEWEST_POSTS` are treated as that long.
const USUAL_POSTS: f32 = 100.0;
const FEWEST_POSTS: f32 = 30.0;
const TEMPERING: f32 = 0.3;

/// What the daily features are computed from.
#[derive(Clone, Copy)]
pub(crate) struct DailyInput<'a> {
    pub content: &'a ContentFeatures,
    /// The weights of `content`, and what the network for new links adds to its logit.
    pub content_weights: &'a ContentFeatures,
    pub learned: f32,
    /// The share of the crowd's links that are on the link's site.
    pub site_share: f32,
    /// How far the sentence model can be trusted for this person, from 0 to 1.
    pub trust: f32,
}

features! {
    DailyFeatures from link: DailyInput {
        /// Words have two weights, because they add less when the meaning is known.
        words_alone: Raw = (1.0 - link.trust()) * link.words();
        words_beside_meaning: Raw = link.trust() * link.words();
        /// A subject takes a long history to estimate, so its weight grows where that of words shrinks. Meaning replaces it.
        subject_alone: Raw = (1.0 - link.trust()) * link.content.subject / link.tempering();
        /// The words' weight is lowered beside meaning, but meaning says nothing of the site.
        site_beside_meaning: Raw = link.trust() * link.tempering() * link.content.site.max(0.0);
        discriminant: Raw = link.content.discriminant;
        closeness: Raw = link.content.closeness;
        /// Any one story of a site that fills the stream, such as a newspaper, is less often saved.
        site_rarity: Raw = -(1000.0 * link.site_share).ln_1p();
    }
}

impl DailyInput<'_> {
    fn words(&self) -> f32 {
        let words = ContentFeatures { subject: 0.0, ..self.content.without(Evidence::Meaning) };
        self.tempering() * (words.dot(self.content_weights) + self.learned)
    }

    fn tempering(&self) -> f32 {
        (self.content.history.exp_m1().max(FEWEST_POSTS) / USUAL_POSTS).powf(-TEMPERING)
    }

    fn trust(&self) -> f32 {
        if self.content.has_tags() { 0.0 } else { self.trust }
    }
}

impl DailyFeatures {
    /// Roughly the log of how much more likely the person is to save this story than a typical one, apart from its points.
    pub fn fitted_logit(&self) -> f32 {
        static WEIGHTS: LazyLock<DailyFeatures> = LazyLock::new(fitted_weights);
        self.dot(&WEIGHTS)
    }
}
