//! The words by which a catalogue's topic is recognised in a bookmark or a typed interest.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use tagcube_posts::clipped;
use tagcube_sites::{Subscription, Topic};
use tagcube_text::language_code;

use super::reader::{Reader, Terms, terms_of};

/// The names and the keywords of each common topic.
static COMMON_TOPICS: LazyLock<Vec<(Vec<&str>, Vec<Terms>)>> = LazyLock::new(|| {
    let lines = include_str!("topic_words.txt").lines().filter(|line| !line.starts_with('#'));
    let topics = lines.filter_map(|line| line.split_once(": "));
    topics
        .map(|(names, words)| (names.split(", ").collect(), words.split(' ').map(terms_of).collect()))
        .collect()
});

/// A keyword is a set of terms, all of which must be present.
pub struct Keywords {
    /// The topic's name in every language, and its synonyms. A tag, a folder or an interest may be exactly one of these.
    pub names: Vec<Terms>,
    /// What a title about the topic may contain.
    pub in_titles: Vec<Terms>,
}

/// The start of a description says what a feed is about. The rest may mention anything.
pub fn terms_of_feed(feed: &Subscription) -> Terms {
    terms_of(&format!("{} {}", feed.title, clipped(&feed.description, 200)))
}

/// The keywords of each topic.
pub fn keywords_of(topics: &[Topic], reader: &Reader) -> Vec<Keywords> {
    let mut part_counts = HashMap::<&str, usize>::new();
    for part in topics.iter().flat_map(|topic| topic.name.split(" | ")) {
        *part_counts.entry(part).or_default() += 1;
    }
    let described = Vec::from_iter(topics.iter().map(words_of_descriptions));
    let mut topic_counts = HashMap::<&str, usize>::new();
    for word in described.iter().flat_map(BTreeMap::keys) {
        *topic_counts.entry(word).or_default() += 1;
    }
    let keywords = |(topic, described): (&Topic, &BTreeMap<String, usize>)| {
        // Of `USA | Chicago` or `Healthcare | USA`, the rarer part is the subject.
        let parts = topic.name.split(" | ").enumerate();
        let place = parts
            .min_by_key(|(place, part)| (part_counts[part], usize::MAX - place))
            .map_or(0, |(place, _)| place);
        let subject = |name: &str| terms_of(name.split(" | ").nth(place).unwrap_or(name));
        let known = COMMON_TOPICS
            .iter()
            .find(|(names, _)| names.iter().any(|name| name.eq_ignore_ascii_case(&topic.name)));
        let mut in_titles = known.map(|(_, words)| words.clone()).unwrap_or_else(|| {
            // The words that its feeds share and that no other topic's have. A small topic has too few to compare.
            let least = if topic.feeds.len() > 5 { 2 } else { 1 };
            let own =
                described.iter().filter(|(word, feeds)| **feeds >= least && topic_counts[word.as_str()] == 1);
            own.map(|(word, _)| Terms::from([word.clone()])).chain([subject(&topic.name)]).collect()
        });
        let is_readers = |tag: &str| language_code(tag).is_some_and(|code| reader.languages.contains(code));
        let is_translated =
            |tag: &str, name: &str| !tag.starts_with("en") && name != topic.name && is_readers(tag);
        let translated = topic.translations.iter().filter(|(tag, name)| is_translated(tag, name));
        in_titles.extend(translated.map(|(_, name)| subject(name)));
        let mut names =
            Vec::from_iter(topic.translations.values().chain([&topic.name]).map(|name| subject(name)));
        names.extend(known.iter().flat_map(|(names, _)| names).map(|name| terms_of(name)));
        for list in [&mut names, &mut in_titles] {
            list.retain(|terms| !terms.is_empty());
            list.sort();
            list.dedup();
        }
        Keywords { names, in_titles }
    };
    topics.iter().zip(&described).map(keywords).collect()
}

/// For each word, the number of the topic's feeds that have it in their title or description.
fn words_of_descriptions(topic: &Topic) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for word in topic.feeds.iter().flat_map(terms_of_feed) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

/// The common topic that a feed's title and description suggest, for a feed that its catalogue puts in no topic.
pub fn likely_topic(feed: &Subscription) -> Option<&'static str> {
    let terms = terms_of_feed(feed);
    let hits = |words: &[Terms]| words.iter().filter(|word| word.is_subset(&terms)).count();
    let (names, words) = COMMON_TOPICS.iter().rev().max_by_key(|(_, words)| hits(words))?;
    names.first().copied().filter(|_| hits(words) > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A phrase that lost a word would match far more than was meant.
    #[test]
    fn no_keyword_of_a_common_topic_has_a_stop_word() {
        let lines = include_str!("topic_words.txt").lines().filter(|line| !line.starts_with('#'));
        let words = lines.flat_map(|line| line.split_once(": ").unwrap().1.split(' '));
        let shortened = Vec::from_iter(words.filter(|word| terms_of(word).len() != word.split('_').count()));
        assert_eq!(shortened, [""; 0]);
    }
}
