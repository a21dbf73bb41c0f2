//! Finds the links about a typed topic, and names a person's interests.

use itertools::Itertools;
use tagcube_text::is_unspaced;

use super::history::OwnPost;
use super::index::Content;
use super::interests::Interest;
use super::reasons::{is_fragment, phrase};
use super::terms::{Text, topical_hashes, word_hash};
use super::words::lowercase_start;
use crate::cube::LinkId;
use crate::list::reason::clipped;
use crate::sparse::{Id, distinct};

/// At most this many of the newest links with a typed word are examined.
const LINKS_READ: usize = 20_000;
const WORDS_READ: usize = 12;
/// An interest is named after a tag or folder that is among this many of its heaviest words.
const NAMING_WORDS: usize = 4;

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

/// An interest's name: the person's own tag or folder for it, or else its heaviest word.
pub(super) fn name_of(interest: &Interest, history: &[OwnPost]) -> Option<String> {
    let keys = interest.keys(NAMING_WORDS);
    let label = |&(hash, _): &(u32, f64)| {
        let post = history.iter().find(|post| post.labels().contains(&hash))?;
        let mut labels = post.text.tags.iter().chain(&post.text.folders).map(|label| lowercase_start(label));
        labels.find(|label| word_hash(label) == hash).map(|label| clipped(&label).into_owned())
    };
    keys.iter().find_map(label).or_else(|| {
        let &(hash, _) = keys.first()?;
        let mut posts =
            history.iter().filter(|post| post.terms.topical_words().any(|word| word.hash == hash));
        let (first, second) = (posts.next()?, posts.next()?);
        let alone = phrase(hash, &first.text, &Text::default())?;
        // In unspaced text that is a pair of characters, and the word is the run that two titles share.
        let word =
            if alone.starts_with(is_unspaced) { phrase(hash, &first.text, &second.text)? } else { alone };
        Some(word).filter(|word| !is_fragment(word))
    })
}
