//! How a catalogue's topic is recognised in a bookmark or a typed interest: by the recommender's subjects where it has
//! them, and otherwise by words of its own.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use tagcube_posts::clipped;
use tagcube_recommender::{subject_named, subjects_in};
use tagcube_sites::{Subscription, Topic};
use tagcube_text::language_code;

use super::reader::{Reader, Terms, main_subject, terms_of};

/// A line of `other_topics.txt`.
struct OtherTopic {
    names: Vec<&'static str>,
    subjects: Vec<&'static str>,
    words: Vec<&'static str>,
}

static OTHER_TOPICS: LazyLock<Vec<OtherTopic>> = LazyLock::new(|| {
    let topic = |line: &'static str| {
        let (names, rest) = line.split_once(": ")?;
        let (subjects, words) = rest.split_once(';')?;
        Some(OtherTopic {
            names: names.split(", ").collect(),
            subjects: subjects.split(", ").filter(|name| !name.is_empty()).collect(),
            words: words.split_whitespace().collect(),
        })
    };
    include_str!("other_topics.txt").lines().filter(|line| !line.starts_with('#')).filter_map(topic).collect()
});

/// The signs of a topic.
pub struct Keywords {
    /// The topic's name in every language, and its synonyms. A tag, a folder or an interest may be exactly one of these.
    pub names: Vec<Terms>,
    /// The recommender's subject that the topic is named after, if there is one.
    pub namesake: Option<&'static str>,
    /// All the recommender's subjects that the topic covers.
    pub subjects: Vec<&'static str>,
    /// What else a title about the topic may contain. All the terms of one of these must be present.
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
        // Of `USA | Chicago` or `Healthcare | USA`, the rarer part says what the topic is about.
        let parts = topic.name.split(" | ").enumerate();
        let (place, own_name) =
            parts.min_by_key(|(place, part)| (part_counts[part], usize::MAX - place)).unwrap_or_default();
        let main_part = |name: &str| terms_of(name.split(" | ").nth(place).unwrap_or(name));
        let known = OTHER_TOPICS
            .iter()
            .find(|known| known.names.iter().any(|name| name.eq_ignore_ascii_case(own_name)));
        let namesake = subject_named(own_name);
        let covered = known.iter().flat_map(|known| &known.subjects).filter_map(|name| subject_named(name));
        let subjects = Vec::from_iter(namesake.into_iter().chain(covered));
        let mut in_titles: Vec<Terms> = match known {
            Some(known) => known.words.iter().map(|word| terms_of(word)).collect(),
            None if namesake.is_some() => Vec::new(),
            // The name is a keyword, such as "Coffee", and so has no other meaning.
            None if !subjects_in(own_name, &[]).is_empty() => vec![terms_of(own_name)],
            None => {
                // The words that its feeds share and that no other topic's have. A small topic has too few to compare.
                let least = if topic.feeds.len() > 5 { 2 } else { 1 };
                let own = described
                    .iter()
                    .filter(|(word, feeds)| **feeds >= least && topic_counts[word.as_str()] == 1);
                own.map(|(word, _)| Terms::from([word.clone()])).chain([terms_of(own_name)]).collect()
            }
        };
        let is_readers = |tag: &str| language_code(tag).is_some_and(|code| reader.languages.contains(code));
        let is_translated =
            |tag: &str, name: &str| !tag.starts_with("en") && name != topic.name && is_readers(tag);
        let translated = topic.translations.iter().filter(|(tag, name)| is_translated(tag, name));
        in_titles.extend(translated.map(|(_, name)| main_part(name)));
        let mut names =
            Vec::from_iter(topic.translations.values().chain([&topic.name]).map(|name| main_part(name)));
        names.extend(known.iter().flat_map(|known| &known.names).map(|name| terms_of(name)));
        for list in [&mut names, &mut in_titles] {
            list.retain(|terms| !terms.is_empty());
            list.sort();
            list.dedup();
        }
        Keywords { names, namesake, subjects, in_titles }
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

/// The subject that a feed's title and description suggest, for a feed that its catalogue puts in no topic.
pub fn likely_topic(feed: &Subscription) -> Option<&'static str> {
    main_subject(&subjects_in(&format!("{}. {}", feed.title, clipped(&feed.description, 200)), &[]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_topics_name_subjects_that_exist_and_have_no_stop_words() {
        assert!(OTHER_TOPICS.len() > 20);
        for OtherTopic { subjects, words, .. } in OTHER_TOPICS.iter() {
            subjects.iter().for_each(|name| assert!(subject_named(name).is_some(), "{name}"));
            // A phrase that lost a word would match far more than was meant.
            words.iter().for_each(|word| assert_eq!(terms_of(word).len(), word.split('_').count(), "{word}"));
        }
    }
}
