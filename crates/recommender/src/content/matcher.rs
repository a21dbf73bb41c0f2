//! Matching links to one person: which fit what they save, how well, and why.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::history::{OwnPost, history};
use super::index::{Content, LinkTerms, NEWEST_SCORED, has_text};
use super::interests::{self, Interest};
use super::reactions::Reactions;
use super::reasons::{Comparison, asked_for};
use super::sentences::{Meaning, filled_in};
use super::signals::{MEANING_WEIGHTS, Signals, measure, starting_logit, text_logit};
use super::story::Headline;
use super::taste::{Fit, Taste};
use super::terms::{Block, Category, Terms, Text};
use super::topic::name_of;
use crate::cube::{Kind, LinkId};
use crate::feedback::Feedback;
use crate::list::Shortlist;
use crate::profile::Profile;

/// Links found among the older ones for the whole person, and for each interest by so many of its words.
const LINKS_FOUND: usize = 500;
/// A few posts have few words to search by, so each brings no more than this, unless the list is long.
const LINKS_FOUND_A_POST: usize = 50;
const LINKS_FOUND_EACH: usize = 40;
const INTEREST_WORDS: usize = 12;
/// Of the links about a topic that was asked for, so many of the newest.
const TOPIC_LINKS_SCORED: usize = 5000;
/// The best links that are kept, and the further ones for each interest.
const MATCHES_KEPT: usize = 500;
const MATCHES_KEPT_EACH: usize = 30;
/// A link that shares no word and no site with a history is kept from these standard scores on.
const LEAST_LIFT: f32 = 0.5;
const LEAST_MEANING: f32 = 1.0;

/// A link that has something to do with a person.
pub(crate) struct Match {
    pub link: LinkId,
    pub signals: Signals,
    /// What the sentence model adds to its logit.
    pub meaning: f32,
}

pub(crate) struct Matcher<'a> {
    content: &'a Content,
    profile: &'a Profile,
    history: Vec<OwnPost<'a>>,
    taste: Taste,
    reactions: Reactions,
    meaning: Option<Meaning>,
    interests: OnceCell<Vec<Interest>>,
    /// Of the links that will be looked at again, and are too old for the content's own cache.
    kept_terms: RefCell<HashMap<LinkId, Box<Terms>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(content: &'a Content, profile: &'a Profile) -> Self {
        let Content { cube, index, sentences, .. } = content;
        let history = history(cube, &index.crowd, profile);
        let taste = Taste::new(&history, &index.crowd, index.crowd.size as f32 / cube.len(Kind::Link) as f32);
        let meaning =
            sentences.as_ref().map(|sentences| Meaning::new(sentences, &history, profile.is_stored));
        Self {
            content,
            profile,
            history,
            taste,
            reactions: Reactions::default(),
            meaning,
            interests: OnceCell::new(),
            kept_terms: RefCell::default(),
        }
    }

    pub fn with_feedback(self, feedback: Option<&Feedback>) -> Self {
        let reactions = feedback.map(|feedback| Reactions::new(self.content, &self.taste, feedback));
        Self { reactions: reactions.unwrap_or_default(), ..self }
    }

    /// What the person's saves and dismissals add to a link's logit.
    pub fn feedback_logit(&self, link: LinkId) -> f32 {
        match self.reactions.is_empty() {
            true => 0.0,
            false => self.with_terms(link, |terms| self.reactions.logit(terms, &self.taste)),
        }
    }

    /// The share of a list that is for links like the latest saves.
    pub fn share_of_saves(&self) -> f32 {
        self.reactions.share_of_saves()
    }

    /// The sum of a link's cosines with those.
    pub fn likeness_to_saves(&self, link: LinkId) -> f32 {
        self.with_terms(link, |terms| self.reactions.likeness_to_saves(terms, &self.taste))
    }

    fn with_terms<T>(&self, link: LinkId, read: impl FnOnce(&Terms) -> T) -> T {
        let terms = self.take_terms(link);
        let result = read(&terms);
        self.keep_terms(link, terms);
        result
    }

    fn take_terms(&self, link: LinkId) -> LinkTerms<'a> {
        self.kept_terms.borrow_mut().remove(&link).map_or_else(|| self.content.terms(link), LinkTerms::Read)
    }

    fn keep_terms(&self, link: LinkId, terms: LinkTerms) {
        if let LinkTerms::Read(terms) = terms {
            self.kept_terms.borrow_mut().insert(link, terms);
        }
    }

    pub fn signals(&self, terms: &Terms) -> Signals {
        measure(&self.taste.fit(terms))
    }

    /// How well a link's title and address fit, whatever its tags.
    pub fn text_logit(&self, link: LinkId) -> f32 {
        self.with_terms(link, |terms| text_logit(&self.signals(terms)))
    }

    /// The sentence model's standard score of each link that it can read.
    pub fn meanings(&self, links: &[LinkId]) -> Vec<Option<f32>> {
        let Some((meaning, sentences)) = self.meaning.as_ref().zip(self.content.sentences.as_ref()) else {
            return vec![None; links.len()];
        };
        let vectors = self.content.vectors(links);
        meaning.scores(sentences, &vectors.iter().map(Option::as_deref).collect::<Vec<_>>())
    }

    /// The few hundred links that fit best among those that the list allows, with some for every interest.
    pub fn matches(&self, list: &Shortlist) -> Vec<Match> {
        let (mut wanted, mut kept) = (vec![MATCHES_KEPT_EACH; self.interests().len()], Vec::new());
        for (rank, (found, terms)) in self.related(list, &self.candidates(list)).enumerate() {
            let interest =
                interests::nearest(self.interests(), &terms, &self.taste).filter(|&at| wanted[at] > 0);
            interest.into_iter().for_each(|at| wanted[at] -= 1);
            if rank < MATCHES_KEPT || interest.is_some() {
                self.keep_terms(found.link, terms);
                kept.push(found);
            }
            if rank >= MATCHES_KEPT && wanted.iter().all(|&left| left == 0) {
                break;
            }
        }
        kept
    }

    /// Those of the links that have something to do with the person, best first by the starting weights.
    fn related(
        &self,
        list: &Shortlist,
        links: &[LinkId],
    ) -> impl Iterator<Item = (Match, LinkTerms<'a>)> + use<'a> {
        let meanings = self.meanings(links);
        let mut found = Vec::with_capacity(links.len());
        let (mut by_words, mut is_related) = (Vec::new(), Vec::new());
        for (&link, &meaning) in links.iter().zip(&meanings) {
            let terms = self.take_terms(link);
            let fit = self.taste.fit(&terms);
            let relates = is_related_by(&fit, meaning) || list.scope.topic().is_some();
            // With a model, all links together tell what a title that it cannot read should score.
            if relates || self.meaning.is_some() {
                let signals = measure(&fit);
                let meaning = MEANING_WEIGHTS[usize::from(fit.block(Block::Tags).odds != 0.0)];
                found.push(Some((Match { link, signals, meaning }, terms)));
                by_words.push(starting_logit(&signals));
                is_related.push(relates);
            }
        }
        let filled_in = self.meaning.as_ref().map(|_| filled_in(&by_words, &meanings));
        let mut order = Vec::new();
        for (at, (found, terms)) in found.iter_mut().flatten().enumerate().filter(|&(at, _)| is_related[at]) {
            found.meaning *= filled_in.as_ref().map_or(0.0, |scores| scores[at]);
            let wishes =
                list.scope.freshness(list.cube, found.link) + self.reactions.logit(terms, &self.taste);
            order.push((by_words[at] + found.meaning + wishes, found.link, at));
        }
        order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        order.into_iter().filter_map(move |(.., at)| found[at].take())
    }

    fn candidates(&self, list: &Shortlist) -> Vec<LinkId> {
        let mut links = match list.scope.topic() {
            Some((_, links)) => links[..links.len().min(TOPIC_LINKS_SCORED)].to_vec(),
            None => self.newest_and_found(list),
        };
        self.content.warm(&links);
        links.retain(|&link| list.allows(link) && has_text(&self.content.cube, link));
        links
    }

    /// The newest first, as their terms lie in memory, and then the older ones ascending, as their texts do.
    fn newest_and_found(&self, list: &Shortlist) -> Vec<LinkId> {
        let postings = &self.content.index.postings;
        let in_scope = postings.newest.partition_point(|&link| list.in_scope(link));
        let mut older = Vec::new();
        if in_scope > NEWEST_SCORED {
            // The person's own links are the best matches of all, and are no use.
            let own = self.history.iter().filter(|post| post.is_in_crowd).count();
            let n =
                (LINKS_FOUND_A_POST * self.history.len()).max(list.len().saturating_mul(5)).min(LINKS_FOUND);
            older = postings.search(self.taste.keys(), NEWEST_SCORED..in_scope, n + own);
            for interest in self.interests() {
                let n = LINKS_FOUND_EACH + (interest.share * own as f32) as usize;
                older.extend(postings.search(&interest.keys(INTEREST_WORDS), NEWEST_SCORED..in_scope, n));
            }
        }
        older.sort_unstable();
        older.dedup();
        [&postings.newest[..in_scope.min(NEWEST_SCORED)], &older].concat()
    }

    /// Typed ones are in the profile's order.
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

    /// Which of [`Self::interests`] a link is in, and its title for telling stories apart.
    pub fn classify(&self, link: LinkId) -> (Option<usize>, Headline) {
        self.with_terms(link, |terms| {
            (interests::nearest(self.interests(), terms, &self.taste), Headline::new(terms))
        })
    }

    pub fn is_on_main_topic(&self, link: LinkId) -> bool {
        self.with_terms(link, |terms| terms.topical_words().any(|word| self.taste.is_main_topic(word)))
    }

    pub fn headline(&self, link: LinkId) -> Headline {
        self.with_terms(link, Headline::new)
    }

    /// The name of the interest that a link is in, or else of something that it and the person's posts are about.
    pub fn topic(&self, link: LinkId) -> Option<String> {
        let interest = self.classify(link).0.and_then(|at| name_of(&self.interests()[at], &self.history));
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
        self.with_terms(link, |terms| is_related_by(&self.taste.fit(terms), None))
    }

    /// The reason for one of [`Self::matches`], in a list that may be about a topic.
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

#[inline]
fn is_related_by(fit: &Fit, meaning: Option<f32>) -> bool {
    fit.shares_topic
        || fit.category(Category::Site).count > 0.0
        || fit.block(Block::Grams).lift() >= LEAST_LIFT
        || meaning >= Some(LEAST_MEANING)
}
