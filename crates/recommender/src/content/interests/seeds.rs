//! The names that a cluster of posts could have: tags and folders, built-in subjects and keywords, and other words
//! that a person's titles often have.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use tagcube_text::is_unspaced;

use super::interest::Marker;
use crate::content::history::OwnPost;
use crate::content::quotes::{is_fragment, phrase};
use crate::content::terms::Text;
use crate::content::words::{is_vague, lowercase_start};
use crate::cube::Cube;
use crate::list::reason::clipped;

pub(super) const FEWEST_POSTS: usize = 3;
/// How much each kind of name is preferred to a general subject with as many posts. People recognise their own tags
/// best, and a keyword such as `emacs` says more than its subject.
const TAG_PREFERENCE: f32 = 2.0;
const KEYWORD_PREFERENCE: f32 = 1.6;
const WORD_PREFERENCE: f32 = 0.8;
/// Any other word is more likely to be chance, so it needs this many posts and this share of the history. In a short
/// history `FEWEST_POSTS` will do, with `LARGE_WORD_SHARE`.
const WORD_POSTS: usize = 6;
const WORD_SHARE: f32 = 0.05;
const LARGE_WORD_SHARE: f32 = 0.15;
/// A word is part of a site's name or layout if this share of its posts are on one site, and it is on this share of
/// that site's posts.
const ONE_SITE_SHARE: f32 = 0.75;

/// A possible interest.
pub(super) struct Seed {
    pub name: String,
    pub marker: Marker,
    pub preference: f32,
    /// The positions in the history of the posts that have the marker.
    pub posts: Vec<usize>,
}

/// In an order that depends only on the posts.
pub(super) fn seeds(history: &[OwnPost], cube: &Cube) -> Vec<Seed> {
    let mut named = BTreeMap::<Marker, (String, f32)>::new();
    // A later kind of name replaces an earlier one with the same marker.
    for (marker, name, preference) in
        by_words(history).chain(by_keywords(history)).chain(by_tags(history, cube))
    {
        named.insert(marker, (name, preference));
    }
    let seed = |(marker, (name, preference)): (Marker, (String, f32))| {
        let posts = Vec::from_iter(history.iter().positions(|post| marker.is_in(&post.terms)));
        let is_of_site = matches!(marker, Marker::Words(_)) && belongs_to_site(&posts, history);
        (posts.len() >= FEWEST_POSTS && !is_of_site).then_some(Seed { name, marker, preference, posts })
    };
    named.into_iter().filter_map(seed).collect()
}

/// The items that occur at least `FEWEST_POSTS` times, the most frequent last.
fn frequent<T: Ord + std::hash::Hash>(items: impl Iterator<Item = T>) -> impl Iterator<Item = (usize, T)> {
    let mut counts = HashMap::<T, usize>::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts.into_iter().filter(|&(_, count)| count >= FEWEST_POSTS).map(|(item, count)| (count, item)).sorted()
}

fn by_keywords(history: &[OwnPost]) -> impl Iterator<Item = (Marker, String, f32)> {
    let subjects = frequent(history.iter().filter_map(|post| post.terms.subject));
    let keywords =
        frequent(history.iter().flat_map(|post| &post.terms.keywords).filter(|one| one.is_topic()));
    let keywords =
        keywords.map(|(_, &one)| (Marker::Keyword(one), one.text().to_owned(), KEYWORD_PREFERENCE));
    subjects.map(|(_, subject)| (Marker::Subject(subject), subject.name().to_owned(), 1.0)).chain(keywords)
}

fn by_words(history: &[OwnPost]) -> impl Iterator<Item = (Marker, String, f32)> {
    let words = history.iter().flat_map(|post| post.terms.title_words()).filter(|word| word.is_topical);
    let words = frequent(words.map(|word| word.hash).filter(|&hash| !is_vague(hash)));
    words.filter_map(move |(count, hash)| {
        let share = count as f32 / history.len() as f32;
        if share < if count < WORD_POSTS { LARGE_WORD_SHARE } else { WORD_SHARE } {
            return None;
        }
        let (first, second) = history.iter().filter(|post| post.terms.has_in_title(hash)).next_tuple()?;
        let alone = phrase(hash, &first.text, &Text::default())?;
        // In unspaced text that is a pair of characters, and the word is the run that two titles share.
        let name =
            if alone.starts_with(is_unspaced) { phrase(hash, &first.text, &second.text)? } else { alone };
        let marker = Marker::Words(vec![hash]);
        let is_keyword = !matches!(Marker::named(&name), Marker::Words(_));
        (!is_fragment(&name) && !is_keyword).then_some((marker, name, WORD_PREFERENCE))
    })
}

fn by_tags(history: &[OwnPost], cube: &Cube) -> impl Iterator<Item = (Marker, String, f32)> {
    let labels = history.iter().flat_map(|post| post.text.tags.iter().chain(&post.text.folders));
    frequent(labels.map(|label| lowercase_start(label))).filter_map(move |(_, label)| {
        let marker = Marker::named(&label);
        let names_topic = match &marker {
            // Tags such as `nextweek` say how a post is filed. They are in no title, and nobody else uses them.
            Marker::Words(words) => {
                let is_in_title = |&word: &u32| history.iter().any(|post| post.terms.has_in_title(word));
                let is_shared = cube.tag(&label).is_some_and(|tag| cube.popularity(tag) > 1);
                words.iter().any(|&word| !is_vague(word)) && (is_shared || words.iter().all(is_in_title))
            }
            _ => true,
        };
        names_topic.then(|| (marker, clipped(&label).into_owned(), TAG_PREFERENCE))
    })
}

/// Whether the posts with some word are simply the posts from one site.
fn belongs_to_site(posts: &[usize], history: &[OwnPost]) -> bool {
    let sites = frequent(posts.iter().filter_map(|&at| history[at].terms.site()));
    sites.last().is_some_and(|(count, site)| {
        let on_site = history.iter().filter(|post| post.terms.site() == Some(site));
        count as f32 >= ONE_SITE_SHARE * posts.len().max(on_site.count()) as f32
    })
}
