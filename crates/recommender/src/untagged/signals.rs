//! What speaks for a tag on an untagged post, and the score that follows from it.

/// Nothing is known of a tag that has the default.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    /// Its share among the person's posts: all, those worded alike, those on the site, and those of the same days.
    pub on_all: f64,
    pub on_alike: f64,
    pub on_site: f64,
    pub on_nearby: f64,
    /// Its share among their posts that have a word of this one: the highest, and the sum of the squares.
    pub on_best_word: f64,
    pub on_all_words: f64,
    /// If it is one of their tags and among the post's words: how often they then give it.
    pub when_named: Option<f64>,
    /// What `blend` gives it for a newcomer, and the share of the link's other savers who gave it.
    pub from_others: f64,
    pub on_link: f64,
}

/// Each signal with its weight in a logistic regression. `benches/untagged.py fit` prints the weights, from real
/// people's posts without the latest, on which docs/results.md measures them.
pub const SIGNALS: [(&str, f64); 16] = [
    ("constant", -4.04),
    ("is own", -1.29),
    ("on all", 2.63),
    ("on alike", 0.82),
    ("on site", 1.64),
    ("on nearby", 2.57),
    ("on best word", 0.81),
    ("on all words", 0.67),
    ("is named", 1.13),
    ("when named", 0.59),
    ("from others", 2.85),
    ("from others, and own", 2.02),
    ("from others, for a newcomer", 2.37),
    ("on link", 0.94),
    ("on link, and own", 1.57),
    ("on link, for a newcomer", 0.76),
];

/// With this many tagged posts, someone is half a newcomer.
const NEWCOMER_POSTS: f64 = 10.0;

pub(super) type Signals = [f64; SIGNALS.len()];

impl Evidence {
    /// In the order of [`SIGNALS`]. The roots let small shares count.
    pub fn signals(&self, tagged_posts: usize) -> Signals {
        let (is_own, is_newcomer) =
            (f64::from(self.on_all > 0.0), (1.0 + tagged_posts as f64 / NEWCOMER_POSTS).recip());
        let (from_others, on_link) = (self.from_others.sqrt(), self.on_link.sqrt());
        [
            1.0,
            is_own,
            self.on_all.sqrt(),
            self.on_alike.sqrt(),
            self.on_site.sqrt(),
            self.on_nearby.sqrt(),
            self.on_best_word,
            self.on_all_words.min(1.0).sqrt(),
            f64::from(self.when_named.is_some()),
            self.when_named.unwrap_or(0.0),
            from_others,
            from_others * is_own,
            from_others * is_newcomer,
            on_link,
            on_link * is_own,
            on_link * is_newcomer,
        ]
    }
}

pub(super) fn score(signals: &Signals) -> f64 {
    let logit: f64 = signals.iter().zip(SIGNALS).map(|(signal, (_, weight))| signal * weight).sum();
    (1.0 + (-logit).exp()).recip()
}
