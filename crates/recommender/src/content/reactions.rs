//! What a person's saves and dismissals say of other links.
//!
//! The taste model weighs hundreds of posts against the crowd, so one more save hardly changes it, and it cannot
//! use negative examples. A reader expects feedback to show at once, so this module adjusts scores directly. The
//! effect grows logarithmically: one dismissal does not end an interest, but many do.

use foldhash::HashMap;

use super::index::Content;
use super::interests::{Interest, interest_of};
use super::senses::Senses;
use super::taste::Taste;
use super::terms::{Terms, Text};
use crate::feedback::{Feedback, Reaction};

/// A link's logit moves by a strength times `ln(1 + GAIN · likeness)`, where likeness is the sum of its cosines with
/// the links reacted to. One dismissal at 0.3 halves its score, and ten divide it by twenty.
const DISMISSAL_STRENGTH: f32 = 1.5;
const SAVE_STRENGTH: f32 = 1.0;
const GAIN: f32 = 2.0;
/// What being on the same site adds to a cosine.
const SAME_SITE: f32 = 0.1;
/// This many dismissals within an interest halve its share of a list. Raising the share for saves gave fewer hits.
const HALVING_DISMISSALS: f32 = 4.0;
/// The share of a list that is reserved for links similar to a recent save. More saves keep it from decaying, but
/// do not raise it.
const SHARE_OF_SAVES: f32 = 0.1;

#[derive(Default)]
pub(crate) struct Reactions {
    saved: Examples,
    dismissed: Examples,
}

#[derive(Default)]
struct Examples {
    /// The sum of the links' vectors, with their sites as further words.
    weights: HashMap<u32, f32>,
    links: Vec<(Terms, f32)>,
}

impl Reactions {
    pub fn new(content: &Content, taste: &Taste, feedback: &Feedback) -> Self {
        let [saved, dismissed] =
            [&feedback.saved, &feedback.dismissed].map(|links| Examples::new(content, taste, links));
        Self { saved, dismissed }
    }

    pub fn is_empty(&self) -> bool {
        self.saved.links.is_empty() && self.dismissed.links.is_empty()
    }

    /// What the saves and dismissals add to a link's logit.
    #[inline]
    pub fn logit(&self, terms: &Terms, taste: &Taste) -> f32 {
        let effect = |examples: &Examples| (GAIN * examples.likeness(terms, taste)).ln_1p();
        SAVE_STRENGTH * effect(&self.saved) - DISMISSAL_STRENGTH * effect(&self.dismissed)
    }

    pub fn likeness_to_saves(&self, terms: &Terms, taste: &Taste) -> f32 {
        self.saved.likeness(terms, taste)
    }

    /// The share of a list that is reserved for the links most similar to the saves.
    pub fn share_of_saves(&self) -> f32 {
        SHARE_OF_SAVES * self.saved.links.iter().map(|(_, weight)| weight).sum::<f32>().min(1.0)
    }

    pub(super) fn lower_shares(&self, interests: &mut [Interest], senses: &Senses) {
        let mut dismissals = vec![0.0; interests.len()];
        for (terms, weight) in &self.dismissed.links {
            interest_of(interests, terms, None, senses).into_iter().for_each(|at| dismissals[at] += weight);
        }
        for (interest, dismissals) in interests.iter_mut().zip(dismissals) {
            interest.share /= 1.0 + dismissals / HALVING_DISMISSALS;
        }
    }
}

/// A link's topical words by their hash, weighted by rarity, as a unit vector.
fn vector(terms: &Terms, taste: &Taste) -> Vec<(u32, f32)> {
    let length = terms.topical_words().map(|word| taste.idf(word).powi(2)).sum::<f32>().sqrt();
    terms.topical_words().map(|word| (word.hash, taste.idf(word) / length)).collect()
}

impl Examples {
    fn new(content: &Content, taste: &Taste, reactions: &[Reaction]) -> Self {
        let mut examples = Self::default();
        for Reaction { link, title, id, weight } in reactions {
            let unindexed = || content.index.crowd.terms(&Text { link, title, ..Text::default() }, None);
            let terms = id.map_or_else(unindexed, |id| *content.terms(id).into_owned());
            for (hash, value) in
                vector(&terms, taste).into_iter().chain(terms.site().map(|site| (site, SAME_SITE)))
            {
                *examples.weights.entry(hash).or_default() += weight * value;
            }
            examples.links.push((terms, *weight));
        }
        examples
    }

    #[inline]
    fn likeness(&self, terms: &Terms, taste: &Taste) -> f32 {
        if self.links.is_empty() {
            return 0.0;
        }
        let own = vector(terms, taste).into_iter().chain(terms.site().map(|site| (site, 1.0)));
        own.filter_map(|(hash, value)| Some(value * self.weights.get(&hash)?)).sum()
    }
}
