//! The features of a tag for an untagged post, and the score that follows from them.

use std::sync::LazyLock;

use crate::model::{Features, features, fitted_weights};

/// A person with this many tagged posts counts as half a newcomer.
const NEWCOMER_POSTS: f32 = 10.0;

/// What the features of one tag are computed from. The default means that nothing speaks for the tag.
#[derive(Clone, Copy, Default)]
pub(crate) struct TagShares {
    /// The tag's share among the person's posts: all of them, those with similar words, those on the same site, and
    /// those saved around the same time.
    pub on_all: f32,
    pub on_alike: f32,
    pub on_site: f32,
    pub on_nearby: f32,
    /// For each word of the post, the tag has a share among the person's posts with that word. These are the highest
    /// such share and the sum of their squares.
    pub on_best_word: f32,
    pub on_all_words: f32,
    /// If the post's words mention the tag: how often the person gives the tag in that case.
    pub when_named: Option<f32>,
    /// The score that `blend` gives the tag for a newcomer.
    pub from_others: f32,
    /// The share of the link's other savers who gave it the tag.
    pub on_link: f32,
    /// How many tagged posts the person has.
    pub tagged_posts: usize,
}

features! {
    /// The inputs of a logistic regression, whose weights are fitted on real people's posts.
    UntaggedFeatures from tag: TagShares {
        constant: Raw = 1.0;
        is_own: Raw = tag.is_own();
        on_all: Root = tag.on_all;
        on_alike: Root = tag.on_alike;
        on_site: Root = tag.on_site;
        on_nearby: Root = tag.on_nearby;
        on_best_word: Raw = tag.on_best_word;
        on_all_words: Root = tag.on_all_words.min(1.0);
        is_named: Raw = f32::from(tag.when_named.is_some());
        when_named: Raw = tag.when_named.unwrap_or(0.0);
        from_others: Root = tag.from_others;
        from_others_own: Root = tag.from_others * tag.is_own();
        from_others_newcomer: Raw = tag.from_others.sqrt() * tag.is_newcomer();
        on_link: Root = tag.on_link;
        on_link_own: Root = tag.on_link * tag.is_own();
        on_link_newcomer: Raw = tag.on_link.sqrt() * tag.is_newcomer();
    }
}

impl TagShares {
    fn is_own(&self) -> f32 {
        f32::from(self.on_all > 0.0)
    }

    fn is_newcomer(&self) -> f32 {
        (1.0 + self.tagged_posts as f32 / NEWCOMER_POSTS).recip()
    }
}

impl UntaggedFeatures {
    /// A score from 0 to 1, before calibration.
    pub fn score(&self) -> f64 {
        static WEIGHTS: LazyLock<UntaggedFeatures> = LazyLock::new(fitted_weights);
        (1.0 + f64::from(-self.dot(&WEIGHTS)).exp()).recip()
    }
}
