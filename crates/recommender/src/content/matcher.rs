//! Matching links to one person: which fit what they save, how well, and why.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::history::{OwnPost, history};
use super::index::{Content, LinkTerms, NEWEST_SCORED, has_text};
use super::interests::{self, Interest};
use super::reactions::Reactions;
use super::reasons::{Comparison, asked_for};
use super::sentences::Meaning;
use super::story::Headline;
use super::taste::Taste;
use super::terms::{Terms, Text};
use super::topic::name_of;
use crate::cube::{Kind, LinkId};
use crate::feedback::Feedback;
use crate::list::Shortlist;
use crate::profile::Profile;
use crate::sparse::distinct;

/// How many older links are retrieved for the whole history.
const LINKS_FOUND: usize = 500;
/// A short history has few words to search by, so at most this many links are retrieved per post, unless the list
/// is long. Each interest retrieves `LINKS_FOUND_PER_INTEREST` more, by its `INTEREST_WORDS` heaviest words.
const LINKS_FOUND_PER_POST: usize = 50;
const LINKS_FOUND_PER_INTEREST: usize = 40;
const INTEREST_WORDS: usize = 12;
/// When a topic is requested, this many of its newest links are scored.
const TOPIC_LINKS_SCORED: usize = 5000;

pub(crate) struct Matcher<'a> {
    content: &'a Content,
    profile: &'a Profile,
    history: Vec<OwnPost<'a>>,
    pub taste: Taste,
    pub reactions: Reactions,
    meaning: Option<Meaning>,
    interests: OnceCell<Vec<Interest>>,
    /// The terms of links that will be needed again and are too old for the shared cache.
    kept_terms: RefCell<HashMap<LinkId, Box<Terms>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(content: &'a Content, profile: &'a Profile, feedback: Option<&Feedback>) -> Self {
        let Content { cube, index, sentences, .. } = content;
        let history = history(cube, &index.crowd, profile);
        let taste = Taste::new(&history, &index.crowd, index.crowd.size as f32 / cube.len(Kind::Link) as f32);
        let meaning =
            sentences.as_ref().map(|sentences| Meaning::new(sentences, &history, profile.is_stored));
        let reactions =
            feedback.map(|feedback| Reactions::new(content, &taste, feedback)).unwrap_or_default();
        let (interests, kept_terms) = Default::default();
        Self { content, profile, history, taste, reactions, meaning, interests, kept_terms }
    }

    /// What the person's saves and dismissals add to a link's logit.
    pub fn feedback_logit(&self, link: LinkId) -> f32 {
        match self.reactions.is_empty() {
            true => 0.0,
            false => self.with_terms(link, |terms| self.reactions.logit(terms, &self.taste)),
        }
    }

    /// The sum of a link's cosines with the person's recent saves.
    pub fn likeness_to_saves(&self, link: LinkId) -> f32 {
        self.with_terms(link, |terms| self.reactions.likeness_to_saves(terms, &self.taste))
    }

    pub fn with_terms<T>(&self, link: LinkId, read: impl FnOnce(&Terms) -> T) -> T {
        let terms = self.take_terms(link);
        let result = read(&terms);
        self.keep_terms(link, terms);
        result
    }

    pub fn take_terms(&self, link: LinkId) -> LinkTerms<'a> {
        self.kept_terms.borrow_mut().remove(&link).map_or_else(|| self.content.terms(link), Cow::Owned)
    }

    pub fn keep_terms(&self, link: LinkId, terms: LinkTerms) {
        if let Cow::Owned(terms) = terms {
            self.kept_terms.borrow_mut().insert(link, terms);
        }
    }

    /// The sentence model's standard score of each link that it can read.
    pub fn meanings(&self, links: &[LinkId]) -> Vec<Option<f32>> {
        let Some((meaning, sentences)) = self.meaning.as_ref().zip(self.content.sentences.as_ref()) else {
            return vec![None; links.len()];
        };
        let vectors = self.content.vectors(links);
        meaning.scores(sentences, &vectors.iter().map(Option::as_deref).collect::<Vec<_>>())
    }

    /// The links that the list allows and that may fit: the newest, and older ones found by the person's words.
    pub fn retrieve(&self, list: &Shortlist) -> Vec<LinkId> {
        let mut links = match list.scope.topic() {
            Some((_, links)) => links[..links.len().min(TOPIC_LINKS_SCORED)].to_vec(),
            None => self.newest_and_found(list),
        };
        self.content.warm(&links);
        links.retain(|&link| list.allows(link) && has_text(&self.content.cube, link));
        links
    }

    /// The newest links, followed by the older retrieved links in order of id. Both orders match how their data
    /// lies in memory.
    fn newest_and_found(&self, list: &Shortlist) -> Vec<LinkId> {
        let postings = &self.content.index.postings;
        let in_scope = postings.newest.partition_point(|&link| list.scope.includes(link));
        let mut older = Vec::new();
        if in_scope > NEWEST_SCORED {
            // The person's own links will be the best matches and cannot be recommended, so that many more are
            // retrieved.
            let own = self.history.iter().filter(|post| post.is_in_crowd).count();
            let n =
                (LINKS_FOUND_PER_POST * self.history.len()).max(list.n.saturating_mul(5)).min(LINKS_FOUND);
            older = postings.search(&self.taste.keys, NEWEST_SCORED..in_scope, n + own);
            for interest in self.interests() {
                let n = LINKS_FOUND_PER_INTEREST + (interest.share * own as f32) as usize;
                older.extend(postings.search(&interest.keys(INTEREST_WORDS), NEWEST_SCORED..in_scope, n));
            }
        }
        let older = distinct(older);
        [&postings.newest[..in_scope.min(NEWEST_SCORED)], &older].concat()
    }

    /// The person's interests. Typed interests are in the profile's order.
    pub fn interests(&self) -> &[Interest] {
        self.interests.get_or_init(|| match self.profile.typed.is_empty() {
            true => {
                let mut interests = interests::grouped(&self.history, &self.taste);
                self.reactions.lower_shares(&mut interests, &self.taste);
                interests
            }
            false => interests::each_alone(&self.history, &self.taste),
        })
    }

    /// The position in [`Self::interests`] of the interest that a link belongs to.
    pub fn interest_of(&self, terms: &Terms) -> Option<usize> {
        interests::nearest(self.interests(), terms, &self.taste)
    }

    pub fn is_on_main_topic(&self, link: LinkId) -> bool {
        self.with_terms(link, |terms| terms.topical_words().any(|word| self.taste.is_main_topic(word)))
    }

    /// The name of the interest that a link is in, or else of something that it and the person's posts are about.
    pub fn topic(&self, link: LinkId) -> Option<String> {
        let interest = self
            .with_terms(link, |terms| name_of(&self.interests()[self.interest_of(terms)?], &self.history));
        interest.or_else(|| self.compare(link, |comparison| Some(comparison.best_topic()?.name)))
    }

    /// The titles that the person has saved.
    pub fn headlines(&self) -> impl Iterator<Item = Headline> {
        self.history.iter().map(|post| Headline::new(&post.terms))
    }

    /// The reason by topic alone, if there is one.
    pub fn topic_reason(&self, link: LinkId) -> Option<String> {
        self.compare(link, |comparison| comparison.by_topic())
    }

    /// Whether a link's words or site have anything to do with the person.
    pub fn is_related(&self, link: LinkId) -> bool {
        self.with_terms(link, |terms| self.taste.fit(terms).is_related(None))
    }

    /// The reason for a link that was chosen by content, in a list that may be about a topic.
    pub fn reason(&self, link: LinkId, asked: Option<&str>) -> String {
        match asked.filter(|_| !self.is_related(link)) {
            Some(topic) => asked_for(topic),
            None => self.compare(link, |comparison| comparison.reason()),
        }
    }

    fn compare<T>(&self, link: LinkId, word: impl FnOnce(&Comparison) -> T) -> T {
        let vector = self.content.vectors(&[link]).pop().flatten();
        let cosines = self
            .meaning
            .as_ref()
            .zip(vector.as_deref())
            .map(|(meaning, vector)| meaning.cosines(vector).collect());
        let (text, terms) = (Text::of_link(&self.content.cube, link, |_| true), self.take_terms(link));
        word(&Comparison {
            history: &self.history,
            taste: &self.taste,
            text,
            terms: &terms,
            cosines: cosines.unwrap_or_default(),
        })
    }
}
