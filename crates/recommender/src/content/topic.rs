//! Finds the links about a typed topic.

use itertools::Itertools;

use super::index::Content;
use super::terms::{Text, topical_hashes};
use crate::cube::LinkId;
use crate::sparse::{Id, distinct};

/// At most this many of the newest links with a typed word are examined.
const LINKS_READ: usize = 20_000;
const WORDS_READ: usize = 12;

impl Content {
    /// The links that have the most words of a phrase in their titles and tags, in no order.
    pub fn links_about(&self, phrase: &str) -> Vec<LinkId> {
        let mut words = Vec::new();
        topical_hashes(phrase, |hash| words.extend((!words.contains(&hash)).then_some(hash)));
        words.truncate(WORDS_READ);
        let places =
            words.iter().flat_map(|&word| self.index.postings.of(word).iter().take(LINKS_READ / words.len()));
        let links = distinct(places.map(|place| self.index.postings.newest[place.index()]));
        let count = |link| {
            let terms = self.index.crowd.words(&Text::of_link(&self.cube, link, |_| true));
            terms.topical_words().filter(|word| words.contains(&word.hash)).count()
        };
        // One of two words is not enough: "video games" is not about board games.
        let counted =
            links.into_iter().map(|link| (count(link), link)).filter(|&(count, _)| 2 * count > words.len());
        counted.max_set_by_key(|&(count, _)| count).into_iter().map(|(_, link)| link).collect()
    }
}
