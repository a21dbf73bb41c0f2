//! The built-in list of general subjects and their keywords, in `subjects.txt`.
//!
//! Titles are too short to show by their words alone that soup and curry belong together, or that a raspberry cake
//! and a Raspberry Pi do not. The list supplies that knowledge without a model, and gives interests familiar names.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::words::{is_vague, start_of, word_hash, words};

/// A general subject, such as cooking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Subject(u8);

/// A group of subjects, such as computing. A word seldom has two senses within one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field(u8);

/// A word or a pair of words that shows a text to be about a subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Keyword(u16);

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// One of the subject's own names.
    Name,
    /// A narrower topic, such as `sourdough`.
    Topic,
    /// A word that would read badly as a topic, such as `roasted`.
    Hint,
}

#[derive(Default)]
struct Lexicon {
    /// Each subject's first name and its field.
    subjects: Vec<(&'static str, Field)>,
    keywords: Vec<(String, Subject, Role)>,
    by_hash: HashMap<u32, Keyword>,
    fields: u8,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    for line in include_str!("subjects.txt").lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with('[') {
            lexicon.fields += 1;
            continue;
        }
        let (names, keywords) = line.split_once(':').unwrap_or(("", line));
        for (at, name) in names.split(", ").filter(|name| !name.is_empty()).enumerate() {
            lexicon.subjects.extend((at == 0).then_some((name, Field(lexicon.fields - 1))));
            lexicon.add(name, Role::Name);
        }
        for keyword in keywords.split_whitespace() {
            let role = if keyword.starts_with('~') { Role::Hint } else { Role::Topic };
            lexicon.add(&keyword.trim_start_matches('~').replace('_', " "), role);
        }
    }
    lexicon
});

impl Lexicon {
    /// Adds a keyword of the last subject.
    fn add(&mut self, keyword: &str, role: Role) {
        let number = Keyword(self.keywords.len() as u16);
        self.by_hash.entry(phrase_hash(keyword)).or_insert(number);
        self.keywords.push((keyword.into(), Subject(self.subjects.len() as u8 - 1), role));
    }
}

fn pair_hash(first: u32, second: u32) -> u32 {
    first.rotate_left(13).wrapping_mul(0x9e37_79b1) ^ second
}

fn phrase_hash(phrase: &str) -> u32 {
    words(phrase).map(word_hash).reduce(pair_hash).unwrap_or(0)
}

impl Keyword {
    /// The keyword that ends at a word, given the hashes of that word and of the one before it. A pair is preferred. A
    /// vague word counts only in a tag, because "The art of war" is about neither.
    #[inline]
    pub fn ending_at(word: u32, previous: Option<u32>, is_in_tag: bool) -> Option<Self> {
        let by_hash = &LEXICON.by_hash;
        let alone = || by_hash.get(&word).filter(|_| is_in_tag || !is_vague(word));
        previous.and_then(|previous| by_hash.get(&pair_hash(previous, word))).or_else(alone).copied()
    }

    /// The keyword that a whole phrase in lower case spells.
    pub fn spelled(phrase: &str) -> Option<Self> {
        LEXICON.by_hash.get(&phrase_hash(phrase)).copied()
    }

    fn entry(self) -> &'static (String, Subject, Role) {
        &LEXICON.keywords[usize::from(self.0)]
    }

    pub fn text(self) -> &'static str {
        &self.entry().0
    }

    pub fn subject(self) -> Subject {
        self.entry().1
    }

    /// Whether it is a name of its subject as a whole.
    pub fn names_subject(self) -> bool {
        self.entry().2 == Role::Name
    }

    /// Whether it names a narrower topic within its subject.
    pub fn is_topic(self) -> bool {
        self.entry().2 == Role::Topic
    }
}

impl Subject {
    /// The subject that most of the keywords belong to. The earliest wins a tie.
    pub fn of(keywords: &[Keyword]) -> Option<Self> {
        let subjects = keywords.iter().map(|keyword| keyword.subject());
        subjects
            .clone()
            .rev()
            .max_by_key(|&subject| subjects.clone().filter(|&other| other == subject).count())
    }

    pub fn name(self) -> &'static str {
        LEXICON.subjects[usize::from(self.0)].0
    }

    pub fn field(self) -> Field {
        LEXICON.subjects[usize::from(self.0)].1
    }

    pub fn number(self) -> u8 {
        self.0
    }
}

impl Field {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..LEXICON.fields).map(Self)
    }

    pub fn number(self) -> u8 {
        self.0
    }
}

/// The built-in subject that has this name, such as `cooking` for "Recipes". A subject is known by its first name.
pub fn subject_named(name: &str) -> Option<&'static str> {
    Keyword::spelled(name).filter(|keyword| keyword.names_subject()).map(|keyword| keyword.subject().name())
}

/// The built-in subjects that a title and its tags show signs of. A subject is repeated for each of its keywords there.
pub fn subjects_in(title: &str, tags: &[&str]) -> Vec<&'static str> {
    let mut keywords = Vec::new();
    for (text, is_tag) in tags.iter().map(|tag| (*tag, true)).chain([(title, false)]) {
        let mut previous = None;
        for hash in words(start_of(text)).map(word_hash) {
            let keyword = Keyword::ending_at(hash, previous.replace(hash), is_tag);
            keywords.extend(keyword.filter(|keyword| !keywords.contains(keyword)));
        }
    }
    keywords.into_iter().map(|keyword| keyword.subject().name()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_keyword_has_one_or_two_words_and_one_subject() {
        for (text, subject, role) in &LEXICON.keywords {
            assert!(*role == Role::Name || (1..=2).contains(&words(text).count()), "{text}");
            assert_eq!(Keyword::spelled(text).unwrap().subject(), *subject, "{text}");
        }
    }

    #[test]
    fn subjects_are_found_by_name_and_once_for_each_keyword() {
        assert_eq!(["Recipes", "soup"].map(subject_named), [Some("cooking"), None]);
        assert_eq!(
            subjects_in("The art of Soup: lentil soups", &["History"]),
            ["history", "cooking", "cooking"]
        );
    }

    #[test]
    fn a_pair_of_words_has_its_own_sense() {
        let subject = |first: &str, second: &str| {
            Keyword::ending_at(word_hash(second), Some(word_hash(first)), false)
                .map(|keyword| keyword.subject().name())
        };
        assert_eq!(subject("raspberry", "pi"), Some("electronics"));
        assert_eq!(subject("raspberry", "cakes"), Some("baking"));
        assert_eq!(subject("dinner", "network"), None);
        assert_eq!(subject("the", "art"), None);
    }
}
