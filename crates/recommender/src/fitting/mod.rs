//! Fitting the weights in `model/weights.json` on real people's posts.

mod stream;

use std::collections::BTreeMap;

use rayon::prelude::*;
use tagcube_posts::{Post, tag_key};

pub use self::stream::StreamCase;
use crate::blend::{ContentFeatures, ContentInput};
use crate::content::Matcher;
use crate::cube::LinkId;
use crate::index::Index;
use crate::list::{Item, Scope};
use crate::model::{ANSWERS_POWER, Evidence, Example, Features, features, fit_linear, weights_by_name};
use crate::profile::Profile;
use crate::suggest::Suggester;
use crate::untagged::{TagScorer, UntaggedFeatures};

/// The precision of the Gaussian prior on the weights of each table, for examples whose weights add up to about 1.
const CONTENT_PRIOR: f32 = 0.006;
const UNTAGGED_PRIOR: f32 = 1e-4;
/// A reader's next links are divided among examples of this size, so that no example dominates a batch.
const LINKS_PER_EXAMPLE: usize = 5;

/// This keeps the weights of meaning finite if words turn out to add nothing.
const LEAST_WORDS_WEIGHT: f32 = 0.25;

features! {
    WordsAndMeaning from link: (ContentFeatures, f32) {
        words: Raw = link.1;
        discriminant: Raw = link.0.discriminant;
        closeness: Raw = link.0.closeness;
        closeness_lately: Raw = link.0.closeness_lately;
    }
}

/// Collects training examples, and fits every table of weights on them.
#[derive(Default)]
pub struct WeightFitter {
    content: Vec<Example<ContentFeatures>>,
    untagged: Vec<Example<UntaggedFeatures>>,
    /// Each case with the number of its fold.
    stream: Vec<(usize, StreamCase)>,
}

impl WeightFitter {
    /// Adds readers, each with the links that they saved next. Those links compete with all the other readers' next
    /// links. The readers share `weight` equally.
    pub fn add_readers(&mut self, index: &Index, readers: &[(Profile, Vec<LinkId>)], weight: f32) {
        let Some(content) = index.content() else { return };
        let pool = Vec::from_iter(readers.iter().flat_map(|(_, next)| next).copied());
        let (items, scope) = (Vec::from_iter(pool.iter().copied().map(Item::Link)), Scope::default());
        self.content.par_extend(readers.par_iter().flat_map_iter(|(profile, next)| {
            // Marked as stored, so that the vectors of its titles are kept for the next cut and the next run.
            let profile = Profile { is_stored: true, ..profile.clone() };
            let matcher = Matcher::new(&content, &profile, &scope);
            let row = |(&link, meaning): (&LinkId, Option<_>)| {
                let fit = &matcher.taste.fit(&content.terms(link));
                let features =
                    ContentFeatures::measure(ContentInput { fit, meaning: meaning.unwrap_or_default() });
                (features, features.fitted_logit(), next.contains(&link))
            };
            let (right, wrong): (Vec<_>, Vec<_>) =
                pool.iter().zip(matcher.meanings(&items)).map(row).partition(|&(.., is_right)| is_right);
            let per_link = weight / (readers.len() * right.len()) as f32;
            Vec::from_iter(right.chunks(LINKS_PER_EXAMPLE).zip(0..).filter_map(|(right, seed)| {
                let weight = per_link * (right.len() as f32).powf(ANSWERS_POWER);
                Example::new(right.iter().chain(&wrong).copied(), weight, seed)
            }))
        }));
    }

    /// Adds one person's `hidden` posts, whose tags must be predicted from their `earlier` posts and from `others`,
    /// the ranker `blend`. Each hidden post has this `weight`.
    pub fn add_tagged_posts(&mut self, others: &Suggester, earlier: &[Post], hidden: &[Post], weight: f32) {
        let scorer = TagScorer::new(&Vec::from_iter(earlier), &Profile::default(), others);
        self.untagged.par_extend(hidden.par_iter().flat_map_iter(|post| {
            // A soft-max between a tag and a row of zeros is a logistic regression.
            let example = |(tag, features)| {
                let is_right = post.tags.iter().any(|given| tag_key(given, true) == tag_key(tag, true));
                let rows = [(features, 0.0, is_right), (UntaggedFeatures::default(), 0.0, !is_right)];
                Example::new(rows.into_iter(), weight, 0)
            };
            let untagged = Post { tags: Vec::new(), ..post.clone() };
            let mut candidates = Vec::from_iter(scorer.candidates("", &untagged));
            candidates.sort_unstable_by_key(|&(tag, _)| tag);
            candidates.into_iter().filter_map(example)
        }));
    }

    /// Adds one reader's week. All the weeks of a reader must have the same `fold`.
    pub fn add_stream_case(&mut self, fold: usize, case: StreamCase) {
        self.stream.push((fold, case));
    }

    /// The weight of each feature in each table, as `weights.json` holds them.
    pub fn fit(&self) -> BTreeMap<&'static str, BTreeMap<&'static str, f32>> {
        let (content, untagged) = (self.fit_content(), fit_linear(&self.untagged, UNTAGGED_PRIOR, f32::MIN));
        let daily = stream::fit(&Vec::from_iter(self.stream.iter().map(|(_, case)| case)), &content);
        BTreeMap::from([weights_by_name(&content), weights_by_name(&daily), weights_by_name(&untagged)])
    }

    /// The nDCG@10 of each stream case, in the order added, by words and with the sentence model. With `leaves_out`, each
    /// is scored with daily weights that were fitted without its fold.
    pub fn stream_scores(&self, leaves_out: bool) -> Vec<[f64; 2]> {
        let (content, mut fitted) = (self.fit_content(), BTreeMap::new());
        let score = |(fold, case): &(usize, StreamCase)| {
            let left_out = leaves_out.then_some(*fold);
            let others =
                self.stream.iter().filter(|(other, _)| Some(*other) != left_out).map(|(_, case)| case);
            let daily =
                fitted.entry(left_out).or_insert_with(|| stream::fit(&Vec::from_iter(others), &content));
            [false, true].map(|has_model| case.ndcg(&content, daily, has_model))
        };
        self.stream.iter().map(score).collect()
    }

    /// Most readers have no sentence model, so the words are fitted first and alone. Meaning is then fitted beside their
    /// sum, and scaled so that the words keep their weights.
    fn fit_content(&self) -> ContentFeatures {
        let words = self.fit_rows(|row| row.without(Evidence::Meaning));
        let both = self.fit_rows(|row| WordsAndMeaning::measure((row, row.dot(&words))));
        let scale = both.words.max(LEAST_WORDS_WEIGHT).recip();
        ContentFeatures {
            discriminant: scale * both.discriminant,
            closeness_lately: scale * both.closeness_lately,
            closeness: scale * both.closeness,
            ..words
        }
    }

    /// No weight may be negative: a similarity that counted against a link would be a quirk of these readers.
    fn fit_rows<F: Features>(&self, inputs: impl Fn(ContentFeatures) -> F) -> F {
        // The present weights only served to pick the hardest wrong links, so their logit is subtracted again.
        let change = |row: ContentFeatures| (inputs(row), -row.fitted_logit());
        fit_linear(
            &Vec::from_iter(self.content.iter().map(|example| example.remapped(change))),
            CONTENT_PRIOR,
            0.0,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cube, Posts, Settings};

    #[test]
    fn the_file_has_a_weight_for_every_feature_and_no_others() {
        let file: BTreeMap<&str, BTreeMap<&str, f32>> =
            serde_json::from_str(include_str!("../model/weights.json")).unwrap();
        let names = |tables: BTreeMap<_, BTreeMap<_, _>>| {
            Vec::from_iter(
                tables.into_iter().map(|(table, weights)| (table, Vec::from_iter(weights.into_keys()))),
            )
        };
        assert_eq!(names(file), names(WeightFitter::default().fit()), "run the example fit_weights");
    }

    #[test]
    fn readers_who_keep_to_their_words_give_weight_to_words_and_none_to_absent_features() {
        let post = |user: usize, number: usize| Post {
            link: format!("id-{user}-{number}"),
            title: ["ferns", "trams", "bread", "chess", "kites", "opera"][user].into(),
            ..Post::default()
        };
        let mut posts = Posts::default();
        (0..6 * 200).for_each(|at| posts.add("stranger", "", post(at % 6, at / 6)));
        let index = Index::new(Cube::build(&posts, &Settings::default(), 0).unwrap());
        let reader = |user| {
            let history = Vec::from_iter((200..220).map(|number| post(user, number)));
            let next = (0..200).map(|number| index.cube().link(&post(user, number).link, "").unwrap());
            (Profile::of_posts(index.cube(), history.iter().map(|post| ("", post)), 0), next.collect())
        };
        let mut fitter = WeightFitter::default();
        fitter.add_readers(&index, &Vec::from_iter((0..6).map(reader)), 1.0);
        let weights = fitter.fit_content();
        assert!(weights.words_odds > 0.1 && weights.grams_odds > 0.1);
        assert_eq!([weights.tags_odds, weights.site, weights.closeness], [0.0; 3]);
    }
}
