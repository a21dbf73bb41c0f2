//! Telling when two titles are one story, as when many sites report the same news or copy one article.

use super::terms::Terms;

/// Two titles must share this many topical words, and this share of those in the longer one.
const FEWEST_SHARED: usize = 3;
const LEAST_SHARE: f32 = 0.6;

/// A title is a copy of another, such as on a mirror site, if they share at least five words and this share of the
/// shorter title.
const COPY_SHARE: f32 = 0.75;

pub(crate) struct Headline {
    words: Vec<u32>,
    /// A bit for each word. Most pairs of titles share too few bits to need a closer look.
    bits: u128,
    numbers: u32,
    /// A hash of all its words and numbers, if it has more than one.
    whole: Option<u32>,
    /// The site of a link that has no title or known words, such as a shortened link. Two such links on one site
    /// look the same to a reader.
    wordless_site: Option<u32>,
}

impl Headline {
    pub fn new(terms: &Terms) -> Self {
        let words: Vec<u32> =
            terms.title_words().iter().filter(|word| word.is_topical).map(|word| word.hash).collect();
        let bits = words.iter().fold(0, |bits, hash| bits | 1 << (hash % 128));
        let is_wordless =
            terms.title_words().is_empty() && terms.topical_words().all(|word| word.frequency <= 1);
        let wordless_site = terms.site().filter(|_| is_wordless);
        let all = terms.title_words();
        let whole = (all.len() + usize::from(terms.numbers != 0) > 1)
            .then(|| all.iter().fold(terms.numbers, |sum, word| sum.rotate_left(5) ^ word.hash));
        Self { words, bits, numbers: terms.numbers, whole, wordless_site }
    }

    /// Whether the title has too few words to be matched with any story.
    pub fn is_too_short(&self) -> bool {
        self.words.len() < FEWEST_SHARED && self.wordless_site.is_none()
    }

    /// Titles with different numbers in them are parts of a series, or different releases, and share nothing.
    #[inline]
    fn shared(&self, other: &Self) -> usize {
        let is_series = self.numbers != other.numbers && self.numbers.min(other.numbers) > 0;
        let bits = self.bits & other.bits;
        // This tests for fewer than two set bits without counting them, which is slow on the baseline processor
        // that the program is compiled for.
        match is_series || bits & bits.wrapping_sub(1) == 0 {
            true => 0,
            false => self.words.iter().filter(|word| other.words.contains(word)).count(),
        }
    }

    #[inline]
    fn shares_most_words(&self, other: &Self) -> bool {
        let (shared, longer) = (self.shared(other), self.words.len().max(other.words.len()));
        shared >= FEWEST_SHARED && shared as f32 >= LEAST_SHARE * longer as f32
    }

    #[inline]
    pub fn is_same_story(&self, other: &Self) -> bool {
        self.shares_most_words(other)
            || (self.wordless_site.is_some() && self.wordless_site == other.wordless_site)
    }

    /// Whether someone who has seen one title would take the other for the same again.
    #[inline]
    pub fn repeats(&self, other: &Self) -> bool {
        (self.whole.is_some() && self.whole == other.whole)
            || self.shares_most_words(other)
            || self.is_copy(other)
    }

    #[inline]
    pub fn is_copy(&self, other: &Self) -> bool {
        let (shared, shorter) = (self.shared(other), self.words.len().min(other.words.len()));
        let is_same = shared >= FEWEST_SHARED && self.words == other.words;
        is_same || (shared > FEWEST_SHARED + 1 && shared as f32 >= COPY_SHARE * shorter as f32)
    }
}
