//! The features of a link's content for one person. Their weights are fitted on real readers' histories.

use std::sync::LazyLock;

use crate::content::{Block, Category, CategoryFit, Fit, MeaningFit};
use crate::model::{Features, features, fitted_weights};

/// What the content features are computed from.
pub(crate) struct ContentInput<'a> {
    /// How the link's terms compare with the person's posts.
    pub fit: &'a Fit,
    /// How the title compares in meaning. It is 0 without a sentence model.
    pub meaning: MeaningFit,
}

features! {
    /// `odds` is a naive Bayes log odds, and `lift` is Fisher's discriminant. See `content::taste`.
    ContentFeatures from link: ContentInput {
        words_odds: Raw = link.fit.block(Block::Words).odds;
        words_lift: Raw = link.fit.block(Block::Words).lift();
        words_lift_lately: Raw = link.fit.block(Block::Words).lift_lately();
        grams_odds: Raw = link.fit.block(Block::Grams).odds;
        grams_lift: Raw = link.fit.block(Block::Grams).lift();
        grams_lift_lately: Raw = link.fit.block(Block::Grams).lift_lately();
        tag_words_odds: Raw, Tags = link.fit.block(Block::TagWords).odds;
        tag_words_lift: Raw, Tags = link.fit.block(Block::TagWords).lift();
        tags_odds: Raw, Tags = link.fit.block(Block::Tags).odds;
        tags_lift: Raw, Tags = link.fit.block(Block::Tags).lift();
        site: Raw = sparse_log_ratio(link.fit.category(Category::Site));
        section: Raw = sparse_log_ratio(link.fit.category(Category::Section));
        domain: Raw = sparse_log_ratio(link.fit.category(Category::Domain));
        domain_lately: Raw = link.fit.category(Category::Domain).lift_lately.ln_1p();
        suffix: Raw = dense_log_ratio(link.fit.category(Category::Suffix), 2.0);
        page_kind: Raw = dense_log_ratio(link.fit.category(Category::PageKind), 20.0);
        script: Raw = dense_log_ratio(link.fit.category(Category::Script), 2.0);
        /// A link's own tags say more than its general subject does.
        subject: Raw = if link.has_tags() { 0.0 } else { subject_log_ratio(link.fit.category(Category::Subject)) };
        /// The same for every link. It lets the network weigh the other features by the length of the history.
        history: Raw = link.fit.posts.ln_1p();
        /// Meaning adds nothing once a link's tags have said what it is about.
        discriminant: Raw, Meaning = if link.has_tags() { 0.0 } else { link.meaning.discriminant };
        closeness: Raw, Meaning = if link.has_tags() { 0.0 } else { link.meaning.closeness };
        closeness_lately: Raw, Meaning = if link.has_tags() { 0.0 } else { link.meaning.lately };
    }
}

impl ContentFeatures {
    pub fn weights() -> &'static Self {
        static WEIGHTS: LazyLock<ContentFeatures> = LazyLock::new(fitted_weights);
        &WEIGHTS
    }

    /// Whether the link has tags, in which case its meaning is not used.
    pub fn has_tags(&self) -> bool {
        self.tags_odds != 0.0
    }

    /// Roughly the log of how much more likely the person is to save this link than a typical one.
    pub fn fitted_logit(&self) -> f32 {
        self.dot(Self::weights())
    }
}

impl ContentInput<'_> {
    fn has_tags(&self) -> bool {
        self.fit.block(Block::Tags).odds != 0.0
    }
}

/// The log of observed over expected posts, for a category with many values such as the site. The prior count is
/// small, because most sites are in a history once or never.
fn sparse_log_ratio(CategoryFit { count, expected, .. }: CategoryFit) -> f32 {
    ((count + 0.1) / (expected + 0.1)).ln()
}

/// The same ratio for a category with few values. The prior is a number of typical posts, so a script or country that the
/// person has never saved counts against a link, however rare it is.
fn dense_log_ratio(CategoryFit { count, expected, usual, .. }: CategoryFit, prior_posts: f32) -> f32 {
    let prior = prior_posts * usual;
    if usual > 0.0 { ((count + prior) / (expected + prior)).ln() } else { 0.0 }
}

/// The same ratio for a subject. The prior is one post, so a subject says little in a short history.
fn subject_log_ratio(CategoryFit { count, expected, .. }: CategoryFit) -> f32 {
    ((count + 1.0) / (expected + 1.0)).ln()
}
