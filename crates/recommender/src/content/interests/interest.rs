//! One interest, and the test for whether a link belongs to it.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::content::history::OwnPost;
use crate::content::quotes::label;
use crate::content::senses::{Context, Senses};
use crate::content::sentences::Embedding;
use crate::content::subjects::{Keyword, Subject};
use crate::content::terms::{Terms, topical_hashes};
use crate::content::words::lowercase_start;
use crate::sparse::best;

/// A core word is in this many of an interest's posts, and in this share of them.
const CORE_POSTS: usize = 3;
const CORE_SHARE: f32 = 0.1;
/// A title without the marker belongs to an interest if it has this many core words, or this cosine with its centre.
const CORE_WORDS_NEEDED: usize = 2;
const LEAST_COSINE: f32 = 0.5;
/// A typed phrase is one short text and not the mean of many titles, so its cosines with titles are lower.
const LEAST_TYPED_COSINE: f32 = 0.42;
const EXAMPLES: usize = 3;

/// What shows that a text is about an interest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::content) enum Marker {
    Keyword(Keyword),
    /// The hashes of a phrase's words, all of which must be there.
    Words(Vec<u32>),
    Subject(Subject),
}

impl Marker {
    /// The marker for the name of an interest, such as a tag or a typed phrase.
    pub fn named(name: &str) -> Self {
        match Keyword::spelled(&lowercase_start(name)) {
            Some(keyword) if keyword.names_subject() => Self::Subject(keyword.subject()),
            Some(keyword) => Self::Keyword(keyword),
            None => Self::words(name),
        }
    }

    fn words(phrase: &str) -> Self {
        let mut words = Vec::new();
        topical_hashes(phrase, |hash| words.push(hash));
        Self::Words(words)
    }

    fn subject(&self) -> Option<Subject> {
        match *self {
            Self::Keyword(keyword) => Some(keyword.subject()),
            Self::Words(_) => None,
            Self::Subject(subject) => Some(subject),
        }
    }

    pub fn is_in(&self, terms: &Terms) -> bool {
        match self {
            Self::Keyword(keyword) => terms.keywords.contains(keyword),
            Self::Words(words) => !words.is_empty() && words.iter().all(|&word| terms.has_word(word)),
            Self::Subject(subject) => {
                let is_name = |keyword: &Keyword| keyword.names_subject() && keyword.subject() == *subject;
                terms.subject == Some(*subject) || terms.keywords.iter().any(is_name)
            }
        }
    }
}

pub(crate) struct Interest {
    pub name: String,
    /// The interest's share of the history, with recent posts counting more.
    pub share: f32,
    pub is_typed: bool,
    /// The positions of its posts in the history.
    pub(in crate::content) posts: Vec<usize>,
    marker: Marker,
    /// The words of its name.
    phrase: Marker,
    /// The keywords that its posts have.
    keywords: HashSet<Keyword>,
    /// Its most frequent specific words, each with the number of its posts that have it.
    words: Vec<(u32, f64)>,
    core_words: usize,
    context: Context,
}

/// One of a person's interests, as it is shown to them.
#[derive(Clone, Debug, PartialEq)]
pub struct InterestSummary {
    /// The name, which is also the topic of its links in a daily list.
    pub name: String,
    /// Its share of a list, from 0 to 1.
    pub share: f32,
    /// How many of the person's latest posts belong to it.
    pub posts: usize,
    /// The titles of a few of those posts.
    pub examples: Vec<String>,
    /// Whether the person added it by typing.
    pub is_typed: bool,
}

impl Interest {
    /// How many of its words are kept, to search for older links with.
    const WORDS_KEPT: usize = 12;

    /// An interest that consists of these posts.
    pub(super) fn new(name: String, marker: Marker, posts: Vec<usize>, history: &[OwnPost]) -> Self {
        let members = posts.iter().map(|&at| &history[at]);
        let mut counts = HashMap::<u32, f64>::default();
        for post in members.clone() {
            let words =
                post.terms.specific_words().chain(post.terms.topical_words().filter(|_| post.is_typed()));
            words.for_each(|word| *counts.entry(word.hash).or_default() += 1.0);
        }
        let words = best(counts, Self::WORDS_KEPT);
        let least = (CORE_SHARE * posts.len() as f32).max(CORE_POSTS as f32);
        Self {
            phrase: Marker::words(&name),
            keywords: members.clone().flat_map(|post| &post.terms.keywords).copied().collect(),
            name,
            share: members.clone().map(|post| post.weights[0]).sum(),
            is_typed: members.clone().any(OwnPost::is_typed),
            marker,
            core_words: words.partition_point(|&(_, count)| count >= least.into()),
            words,
            context: Context::new(members),
            posts,
        }
    }

    /// The words by which older links are retrieved, heaviest first.
    pub(in crate::content) fn keys(&self) -> &[(u32, f64)] {
        &self.words
    }

    /// Whether a text has the interest's marker, in the sense that the person means.
    pub(super) fn is_named_in(&self, terms: &Terms, vector: Option<&Embedding>, senses: &Senses) -> bool {
        match self.marker {
            _ if self.is_typed && self.marker.is_in(terms) => true,
            // A typed name may be too vague to be a keyword, as "space" is. It still counts unless it has another sense.
            Marker::Subject(subject) if self.is_typed => {
                self.phrase.is_in(terms)
                    && terms.field().is_none_or(|field| field == subject.field())
                    && Senses::keyword_agrees(&self.context, vector)
            }
            _ if !self.marker.is_in(terms) => false,
            Marker::Words(_) => senses.agree(&self.context, terms, vector),
            Marker::Keyword(_) => Senses::keyword_agrees(&self.context, vector),
            Marker::Subject(_) => {
                let is_familiar = terms.keywords.iter().any(|keyword| self.keywords.contains(keyword));
                (is_familiar || senses.is_subject_clear(terms))
                    && Senses::keyword_agrees(&self.context, vector)
            }
        }
    }

    /// How much a text resembles the interest's posts. `None` if too little for it to belong there.
    pub(super) fn resemblance(
        &self,
        terms: &Terms,
        vector: Option<&Embedding>,
        senses: &Senses,
    ) -> Option<f32> {
        // Its keywords show that it is about something else, however many words it shares.
        if self.marker.subject().zip(terms.subject).is_some_and(|(own, other)| own != other) {
            return None;
        }
        let cosine = self.context.cosine(vector);
        let least = if self.is_typed { LEAST_TYPED_COSINE } else { LEAST_COSINE };
        let shared = self.words[..self.core_words].iter().filter(|&&(word, _)| terms.has_word(word)).count();
        let by_words = shared >= CORE_WORDS_NEEDED && senses.agree(&self.context, terms, vector);
        (by_words || cosine >= Some(least)).then(|| cosine.unwrap_or(shared as f32))
    }

    pub(in crate::content) fn summary(&self, history: &[OwnPost]) -> InterestSummary {
        let posts = self.posts.iter().map(|&at| &history[at]).filter(|post| !post.is_typed());
        // A post with a title that names the interest makes the clearest example.
        let examples = posts
            .clone()
            .sorted_by_key(|post| (post.terms.title_words().is_empty(), !self.marker.is_in(&post.terms)))
            .map(|post| label(&post.text).trim_start_matches('“').trim_end_matches('”').to_owned());
        InterestSummary {
            name: self.name.clone(),
            share: self.share,
            posts: posts.count(),
            examples: examples.unique().take(EXAMPLES).collect(),
            is_typed: self.is_typed,
        }
    }
}

/// The position of the interest that a text belongs to. Among those that it names, a typed one comes first, and then
/// the narrowest. If it names none, it belongs to the one that it resembles most, if any.
pub(in crate::content) fn interest_of(
    interests: &[Interest],
    terms: &Terms,
    vector: Option<&Embedding>,
    senses: &Senses,
) -> Option<usize> {
    let all = || interests.iter().enumerate();
    let named = all().filter(|(_, interest)| interest.is_named_in(terms, vector, senses));
    let breadth = |one: &Interest| (!one.is_typed, matches!(one.marker, Marker::Subject(_)), one.posts.len());
    named.min_by_key(|(_, interest)| breadth(interest)).map(|(at, _)| at).or_else(|| {
        let resembled = all().filter_map(|(at, one)| Some((at, one.resemblance(terms, vector, senses)?)));
        resembled.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    })
}
