//! Suggests the catalogues' feeds on the topics that a person's bookmarks and typed interests are about.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tagcube_recommender::{subject_named, subjects_in};
use tagcube_sites::{Subscription, Topic};
use tagcube_text::{is_platform, language_code, title_language};

use super::candidate::Candidate;
use super::keywords::{Keywords, keywords_of, terms_of_feed};
use super::reader::{Bookmark, Reader, Terms};
use crate::words::count;

/// A topic is suggested only if it has this many of a person's bookmarks, and this share of them by weight.
const MIN_BOOKMARKS: usize = 3;
const MIN_SHARE: f32 = 0.03;

/// A topic's feeds count as weak from the place where its quotient in [`in_proportion`] falls below this. So the
/// smallest topic has two feeds that are not weak, and one with a fifth of the bookmarks has ten.
const MIN_QUOTIENT: f32 = 0.01;

/// A typed interest counts as much as a topic that has this share of the bookmarks.
const INTEREST_SHARE: f32 = 0.5;

/// Parts of the addresses of podcasts' feeds.
const PODCAST_MARKS: [&str; 8] =
    ["podcast", ".fm/", "acast.", "art19.", "libsyn.", "omnycontent.", "simplecast.", "twit.tv"];

/// Feeds that are suggested for one reason, the best first.
struct Group {
    share: f32,
    feeds: Vec<Candidate>,
}

/// The best first. Topics get places in proportion to their shares.
pub fn from_topics(reader: &Reader, topics: &[Topic]) -> Vec<Candidate> {
    let keywords = keywords_of(topics, reader);
    let ranker = FeedRanker::new(reader);
    let is_muted = |words: &Keywords| {
        reader.mutes_subject(words.namesake) || words.names.iter().any(|name| reader.mutes_terms(name))
    };
    let wanted = || topics.iter().zip(&keywords).filter(|(_, words)| !is_muted(words));
    let mut groups = Vec::new();
    for (interest, terms) in reader.interests.iter().filter(|(_, terms)| !terms.is_empty()) {
        let mentions = |feed: &&Subscription| terms.is_subset(&terms_of_feed(feed));
        let (namesake, subjects) = (subject_named(interest), subjects_in("", &[interest]));
        let named = wanted().filter(|(_, words)| {
            words.names.contains(terms) || (namesake.is_some() && words.namesake == namesake)
        });
        let related = wanted().filter(|(_, words)| {
            words.in_titles.iter().any(|word| word.is_subset(terms))
                || words.subjects.iter().any(|subject| subjects.contains(subject))
        });
        let choices: [Vec<&Subscription>; 3] = [
            named.flat_map(|(topic, _)| &topic.feeds).collect(),
            wanted().flat_map(|(topic, _)| &topic.feeds).filter(mentions).collect(),
            related.flat_map(|(topic, _)| &topic.feeds).collect(),
        ];
        let why = format!("your interest in {interest}");
        let mut feeds = Vec::from_iter(choices.into_iter().flat_map(|feeds| ranker.rank(feeds, &why)));
        keep_first_of_each(&mut feeds);
        groups.push(Group { share: INTEREST_SHARE, feeds });
    }
    let total: f32 = reader.bookmarks.iter().map(|bookmark| bookmark.weight).sum();
    for (place, bookmarks) in bookmarks_by_topic(reader, topics, &keywords) {
        let share = bookmarks.iter().map(|bookmark| bookmark.weight).sum::<f32>() / total;
        if bookmarks.len() >= MIN_BOOKMARKS && share >= MIN_SHARE && !is_muted(&keywords[place]) {
            let Topic { name, feeds, .. } = &topics[place];
            let subject = if name.is_empty() { "similar subjects" } else { name };
            let why = format!("you saved {} about {subject}", count(bookmarks.len(), "link"));
            groups.push(Group { share, feeds: ranker.rank(feeds.iter().collect(), &why) });
        }
    }
    in_proportion(groups)
}

fn keep_first_of_each(feeds: &mut Vec<Candidate>) {
    let mut seen = BTreeSet::new();
    feeds.retain(|feed| seen.insert(feed.feed.clone()));
}

/// Merges the groups by the Sainte-Laguë method, which gives a small group a place early.
fn in_proportion(groups: Vec<Group>) -> Vec<Candidate> {
    let scored = |Group { share, feeds }| {
        feeds.into_iter().zip(0u16..).map(move |(feed, place)| (share / (2.0 * f32::from(place) + 1.0), feed))
    };
    let mut feeds = Vec::from_iter(groups.into_iter().flat_map(|group| scored(group).take(1000)));
    feeds.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    feeds.into_iter().map(|(quotient, feed)| Candidate { is_weak: quotient < MIN_QUOTIENT, ..feed }).collect()
}

/// Gives each bookmark to the topics that it has the most signs of, by their places in `topics`. So an apple crumble
/// with oats is not also about computers.
fn bookmarks_by_topic<'a>(
    reader: &'a Reader,
    topics: &[Topic],
    keywords: &[Keywords],
) -> BTreeMap<usize, Vec<&'a Bookmark>> {
    let (mut by_first_term, mut by_name) = (HashMap::<&str, Vec<_>>::new(), HashMap::<&Terms, Vec<_>>::new());
    let mut by_site = HashMap::<String, BTreeSet<usize>>::new();
    let mut by_subject = HashMap::<&str, BTreeSet<usize>>::new();
    for (place, (topic, words)) in topics.iter().zip(keywords).enumerate() {
        for subject in &words.subjects {
            by_subject.entry(subject).or_default().insert(place);
        }
        for (first, word) in words.in_titles.iter().filter_map(|word| Some((word.first()?, word))) {
            by_first_term.entry(first).or_default().push((place, word));
        }
        words.names.iter().for_each(|name| by_name.entry(name).or_default().push(place));
        for feed in topic.feeds.iter().filter_map(|feed| Candidate::listed(feed, String::new())) {
            by_site.entry(feed.site).or_default().insert(place);
        }
    }
    let mut assigned = BTreeMap::<usize, Vec<_>>::new();
    for bookmark in reader.bookmarks.iter().filter(|bookmark| !reader.mutes_bookmark(bookmark)) {
        let subjects = bookmark.subjects.iter().filter_map(|subject| by_subject.get(subject)).flatten();
        let words = bookmark.terms.iter().filter_map(|term| by_first_term.get(term.as_str())).flatten();
        let words = words.filter(|(_, word)| word.is_subset(&bookmark.terms)).map(|(place, _)| place);
        let labels = bookmark.labels.iter().filter_map(|label| by_name.get(label)).flatten();
        // A site that is listed under several topics, such as a newspaper, is a sign of none.
        let site =
            by_site.get(&bookmark.site).filter(|places| places.len() == 1 && !is_platform(&bookmark.site));
        let mut signs = BTreeMap::<usize, usize>::new();
        for place in subjects.chain(words).chain(labels).chain(site.into_iter().flatten()) {
            *signs.entry(*place).or_default() += 1;
        }
        let most = signs.values().copied().max();
        for (place, _) in signs.into_iter().filter(|(_, count)| Some(*count) == most) {
            assigned.entry(place).or_default().push(bookmark);
        }
    }
    assigned
}

/// Orders the feeds of one topic for one person.
struct FeedRanker<'a> {
    reader: &'a Reader,
    /// For each term, the weight of the bookmarks that have it.
    weights: HashMap<&'a str, f32>,
    saved_sites: HashSet<&'a str>,
}

impl<'a> FeedRanker<'a> {
    fn new(reader: &'a Reader) -> Self {
        let mut weights = HashMap::new();
        for bookmark in &reader.bookmarks {
            bookmark
                .terms
                .iter()
                .for_each(|term| *weights.entry(term.as_str()).or_default() += bookmark.weight);
        }
        let sites = reader.bookmarks.iter().map(|bookmark| bookmark.site.as_str());
        Self {
            reader,
            weights,
            saved_sites: sites
                .collect::<HashSet<_>>()
                .into_iter()
                .filter(|site| !is_platform(site))
                .collect(),
        }
    }

    /// Leaves out feeds that the person cannot read or does not want. Sites that the person has saved from come first,
    /// and then the feeds that are described in the person's own words. Podcasts come last, because the list is for
    /// reading.
    fn rank(&self, feeds: Vec<&Subscription>, why: &str) -> Vec<Candidate> {
        let scored = |feed: &Subscription| {
            let candidate = Candidate::listed(feed, why.into())?;
            let terms = terms_of_feed(feed);
            let is_wanted = self.is_readable(feed)
                && !self.reader.mutes_terms(&terms)
                && !self.reader.follows(&candidate.feed, &feed.title);
            let shared: f32 = terms
                .iter()
                .filter_map(|term| self.weights.get(term.as_str()))
                .map(|weight| weight.ln_1p())
                .sum();
            // The constant keeps a description of one or two words from winning by its brevity.
            let score = shared / (terms.len() as f32 + 5.0);
            // Of bare addresses, a short one is more likely a well-known site's main feed.
            let length = if feed.title.is_empty() { feed.address.len() } else { 0 };
            let is_podcast =
                terms.contains("podcast") || PODCAST_MARKS.iter().any(|mark| feed.address.contains(mark));
            let tier = (is_podcast, !self.saved_sites.contains(candidate.site.as_str()));
            is_wanted.then_some((tier, score, length, candidate))
        };
        let mut feeds = Vec::from_iter(feeds.into_iter().filter_map(scored));
        feeds.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
        feeds.into_iter().map(|(.., feed)| feed).collect()
    }

    fn is_readable(&self, feed: &Subscription) -> bool {
        let language = match feed.language.trim() {
            "" => Some(title_language(&format!("{} {}", feed.title, feed.description)).unwrap_or("en")),
            stated => language_code(stated),
        };
        language.is_some_and(|code| self.reader.languages.contains(code) && !self.reader.mutes_language(code))
    }
}
