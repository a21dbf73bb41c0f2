//! Matching links to one person: which fit what they save, how well, and why.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;
use rayon::prelude::*;

use super::history::{OwnPost, encode, history};
use super::index::{Content, LinkTerms, NEWEST_SCORED, has_text};
use super::interests::{Interest, InterestSummary, Marker, interest_of, interests};
use super::meaning::{Meaning, MeaningFit};
use super::reactions::Reactions;
use super::reasons::Comparison;
use super::senses::Senses;
use super::sentences::Embedding;
use super::story::Headline;
use super::taste::{Fit, Taste};
use super::term_matrix::Estimates;
use super::terms::{Terms, Text};
use super::title::sentence_of;
use crate::cube::{Kind, LinkId};
use crate::follows::FollowedEntry;
use crate::list::{Item, Scope, Shortlist};
use crate::profile::Profile;
use crate::sparse::distinct;

/// When a topic is requested, this many of its newest links are scored.
const TOPIC_LINKS_SCORED: usize = 5000;
/// The smallest batches of fits and of reasons that are worth computing on another thread.
const FITS_PER_TASK: usize = 256;
const REASONS_PER_TASK: usize = 16;

/// How many older links are retrieved.
#[derive(Clone, Copy)]
pub(crate) struct Retrieval {
    /// For the whole history, and at most this many for each of its posts.
    pub in_all: usize,
    pub per_post: usize,
    /// How many more are retrieved for each interest.
    pub per_interest: usize,
    /// How many entries of the inverted index each search reads.
    pub entries: usize,
}

pub(crate) struct Matcher<'a> {
    content: &'a Content,
    profile: &'a Profile,
    followed: &'a [FollowedEntry],
    history: Vec<OwnPost<'a>>,
    /// The interests that the person has dropped.
    dropped: Vec<Marker>,
    pub taste: Taste,
    pub reactions: Reactions,
    meaning: Option<Meaning>,
    senses: OnceCell<Senses>,
    interests: OnceCell<Vec<Interest>>,
    /// The terms of links that will be needed again and are too old for the shared cache.
    kept_terms: RefCell<HashMap<Item, Box<Terms>>>,
    vectors: RefCell<HashMap<Item, Option<Embedding>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(content: &'a Content, profile: &'a Profile, scope: &'a Scope) -> Self {
        let (Content { cube, index, sentences, .. }, feedback) = (content, scope.feedback.as_deref());
        let added = feedback.map_or(&[][..], |feedback| &feedback.added_interests);
        let dropped = feedback.iter().flat_map(|feedback| &feedback.dropped_interests);
        let dropped = Vec::from_iter(dropped.map(|name| Marker::named(name)));
        let is_kept = |terms: &Terms| !dropped.iter().any(|marker| marker.is_in(terms));
        let mut history = history(cube, &index.crowd, profile, added, is_kept);
        let meaning = (sentences.get())
            .and_then(|sentences| Meaning::new(encode(&mut history, sentences, profile.is_stored)));
        let taste =
            Taste::new(&history, &index.crowd, index.crowd.size as f32 / cube.len(Kind::Link).max(1) as f32);
        let reactions =
            feedback.map(|feedback| Reactions::new(content, &taste, feedback)).unwrap_or_default();
        let (senses, interests, kept_terms, vectors) = Default::default();
        let followed = &scope.followed;
        Self {
            content,
            profile,
            followed,
            history,
            dropped,
            taste,
            reactions,
            meaning,
            senses,
            interests,
            kept_terms,
            vectors,
        }
    }

    /// What the person's saves and dismissals add to a link's logit.
    pub fn feedback_logit(&self, item: Item) -> f32 {
        match self.reactions.is_empty() {
            true => 0.0,
            false => self.with_terms(item, |terms| self.reactions.logit(terms, &self.taste)),
        }
    }

    /// The sum of a link's cosines with the person's recent saves.
    pub fn likeness_to_saves(&self, item: Item) -> f32 {
        self.with_terms(item, |terms| self.reactions.likeness_to_saves(terms, &self.taste))
    }

    fn text(&self, item: Item) -> Text<'a> {
        match item {
            Item::Link(link) => Text::of_link(&self.content.cube, link, |_| true),
            Item::Followed(at) => {
                Text { link: &self.followed[at].link, title: &self.followed[at].title, ..Text::default() }
            }
        }
    }

    pub fn with_terms<T>(&self, item: Item, read: impl FnOnce(&Terms) -> T) -> T {
        let terms = self.take_terms(item);
        let result = read(&terms);
        self.keep_terms(item, terms);
        result
    }

    pub fn take_terms(&self, item: Item) -> LinkTerms<'a> {
        match (self.kept_terms.borrow_mut().remove(&item), item) {
            (Some(terms), _) => Cow::Owned(terms),
            (None, Item::Link(link)) => self.content.terms(link),
            (None, entry) => Cow::Owned(Box::new(self.content.index.crowd.terms(&self.text(entry), None))),
        }
    }

    pub fn keep_terms(&self, item: Item, terms: LinkTerms) {
        if let Cow::Owned(terms) = terms {
            self.kept_terms.borrow_mut().insert(item, terms);
        }
    }

    /// The terms of each link, as from [`Self::take_terms`], and how they fit.
    pub fn take_terms_and_fits(&self, items: &[Item]) -> Vec<(LinkTerms<'a>, Fit)> {
        let (terms, taste) = (Vec::from_iter(items.iter().map(|&item| self.take_terms(item))), &self.taste);
        let with_fit = |terms: LinkTerms<'a>| {
            let fit = taste.fit(&terms);
            (terms, fit)
        };
        terms.into_par_iter().with_min_len(FITS_PER_TASK).map(with_fit).collect()
    }

    /// How far the sentence model's scores can be trusted for this person, from 0 without a model to 1.
    pub fn trust_in_meaning(&self) -> f32 {
        self.meaning.as_ref().map_or(0.0, |meaning| meaning.trust)
    }

    /// Fetches the vectors of many links at once, which is far faster than fetching each when it is needed.
    pub fn load_vectors(&self, items: impl Iterator<Item = Item>) {
        let Some(sentences) = self.content.sentences.get().filter(|_| self.meaning.is_some()) else {
            return;
        };
        let mut vectors = self.vectors.borrow_mut();
        let (links, entries): (Vec<Item>, Vec<Item>) =
            items.filter(|item| !vectors.contains_key(item)).partition(|item| item.link().is_some());
        let of_links = self.content.vectors(&Vec::from_iter(links.iter().filter_map(|item| item.link())));
        let texts =
            entries.iter().map(|&entry| self.text(entry)).map(|text| sentence_of(text.link, text.title));
        let of_entries = sentences.of_texts(&Vec::from_iter(texts), self.profile.is_stored);
        vectors.extend(links.into_iter().zip(of_links).chain(entries.into_iter().zip(of_entries)));
    }

    fn vector(&self, item: Item) -> Option<Embedding> {
        self.meaning.as_ref()?;
        if !self.vectors.borrow().contains_key(&item) {
            self.load_vectors([item].into_iter());
        }
        self.vectors.borrow().get(&item)?.clone()
    }

    /// The fit in meaning of each link that the sentence model can read.
    pub fn meanings(&self, items: &[Item]) -> Vec<Option<MeaningFit>> {
        let Some((meaning, sentences)) = self.meaning.as_ref().zip(self.content.sentences.get()) else {
            return vec![None; items.len()];
        };
        self.load_vectors(items.iter().copied());
        meaning.fits(sentences, &Vec::from_iter(items.iter().map(|&item| self.vector(item))))
    }

    /// Whether [`Self::estimates`] knows all that matters. It knows neither of meaning nor of feedback.
    pub fn can_estimate(&self) -> bool {
        self.meaning.is_none() && self.reactions.is_empty()
    }

    /// Quick estimates of `logit` for the links of [`Self::newest`], indexed by their positions there. `logit` must be a
    /// linear score of a fit.
    pub fn estimates(&self, logit: impl Fn(&Fit) -> f32) -> Estimates<'_> {
        self.content.index.newest_terms.estimates(&self.taste, logit)
    }

    /// The logarithm of the number of savers of each of [`Self::newest`].
    pub fn newest_log_savers(&self) -> &[f32] {
        &self.content.index.newest_log_savers
    }

    /// The newest links in scope, which are compared with every person.
    pub fn newest(&self, scope: &Scope) -> &'a [LinkId] {
        &self.content.index.postings.newest[..self.count_in(scope).min(NEWEST_SCORED)]
    }

    fn count_in(&self, scope: &Scope) -> usize {
        self.content.index.postings.newest.partition_point(|&link| scope.includes(link))
    }

    /// The links that the list allows and that may fit. `newest` are some or all of [`Self::newest`], and more links are
    /// found by the person's words.
    pub fn retrieve(&self, list: &Shortlist, newest: &[LinkId], retrieval: Retrieval) -> Vec<LinkId> {
        let mut links = match list.scope.topic() {
            Some((_, links)) => links[..links.len().min(TOPIC_LINKS_SCORED)].to_vec(),
            None => self.with_found(newest, self.count_in(list.scope), retrieval),
        };
        self.content.warm(&links);
        links.retain(|&link| list.allows(link) && has_text(&self.content.cube, link));
        links
    }

    fn with_found(&self, newest: &[LinkId], in_scope: usize, retrieval: Retrieval) -> Vec<LinkId> {
        if newest.len() == in_scope {
            return newest.to_vec();
        }
        let search = |keys: &[(u32, f64)], from: usize, n: usize| {
            // The person's own links would be the best matches, and cannot be recommended.
            let is_new = |link| !self.profile.has_saved(link);
            self.content.index.postings.search_where(keys, from..in_scope, n, retrieval.entries, is_new)
        };
        let n = retrieval.in_all.min(retrieval.per_post * self.history.len().max(1));
        let mut found = search(&self.taste.keys, NEWEST_SCORED, n);
        // A selection of the newest links may have none for a small interest.
        let has_all_newest = newest.len() == NEWEST_SCORED;
        for interest in self.interests() {
            found.extend(search(
                interest.keys(),
                if has_all_newest { NEWEST_SCORED } else { 0 },
                retrieval.per_interest,
            ));
        }
        // Both orders match how the links' data lies in memory.
        if has_all_newest { [newest, &distinct(found)].concat() } else { distinct([newest, &found].concat()) }
    }

    fn senses(&self) -> &Senses {
        self.senses.get_or_init(|| Senses::new(&self.content.index.crowd, &self.history))
    }

    /// Whether the crowd's links are broadly of the kind that the person saves.
    pub fn is_at_home(&self) -> bool {
        self.senses().is_at_home
    }

    /// The person's interests. Typed interests come first, in the order typed.
    pub fn interests(&self) -> &[Interest] {
        self.interests.get_or_init(|| {
            let mut interests = interests(&self.history, &self.content.cube, self.senses());
            self.reactions.lower_shares(&mut interests, self.senses());
            interests
        })
    }

    pub fn interest_summaries(&self) -> Vec<InterestSummary> {
        self.interests().iter().map(|interest| interest.summary(&self.history)).collect()
    }

    /// The position in [`Self::interests`] of the interest that a link belongs to.
    pub fn interest_of(&self, item: Item, terms: &Terms) -> Option<usize> {
        interest_of(self.interests(), terms, self.vector(item).as_ref(), self.senses())
    }

    /// Whether a link belongs to an interest that the person typed.
    pub fn is_asked_for(&self, item: Item, terms: &Terms) -> bool {
        self.history.first().is_some_and(OwnPost::is_typed) && {
            let typed = &self.interests()[..self.interests().partition_point(|interest| interest.is_typed)];
            interest_of(typed, terms, self.vector(item).as_ref(), self.senses()).is_some()
        }
    }

    /// Whether a link is about an interest that the person has dropped, and about none that they typed.
    pub fn is_dropped(&self, item: Item) -> bool {
        let is_dropped = |terms: &Terms| {
            self.dropped.iter().any(|marker| marker.is_in(terms)) && !self.is_asked_for(item, terms)
        };
        !self.dropped.is_empty() && self.with_terms(item, is_dropped)
    }

    /// The name of the interest that a link belongs to.
    pub fn topic(&self, item: Item) -> Option<String> {
        self.with_terms(item, |terms| Some(self.interests()[self.interest_of(item, terms)?].name.clone()))
    }

    /// The titles that the person has saved.
    pub fn headlines(&self) -> impl Iterator<Item = Headline> {
        self.history.iter().map(|post| Headline::new(&post.terms))
    }

    /// The reason by topic or by site, if there is one that the person can check.
    pub fn reason(&self, item: Item) -> Option<String> {
        self.compare(item, |comparison| comparison.reason())
    }

    /// For each link, whether [`Self::reason`] finds one, in a fraction of its time.
    pub fn have_reasons(&self, items: &[Item]) -> Vec<bool> {
        let terms = Vec::from_iter(items.iter().map(|&item| self.take_terms(item)));
        let comparisons =
            Vec::from_iter(items.iter().zip(&terms).map(|(&item, terms)| self.comparison(item, terms)));
        let found =
            comparisons.into_par_iter().with_min_len(REASONS_PER_TASK).map(Comparison::has_reason).collect();
        items.iter().zip(terms).for_each(|(&item, terms)| self.keep_terms(item, terms));
        found
    }

    pub fn loose_reason(&self, item: Item) -> Option<String> {
        self.compare(item, |comparison| comparison.loose_match())
    }

    pub fn topic_reason(&self, item: Item) -> Option<String> {
        self.compare(item, |comparison| comparison.by_topic())
    }

    pub fn site_reason(&self, item: Item) -> Option<String> {
        self.compare(item, |comparison| Some(comparison.by_site()?.0))
    }

    fn compare<T>(&self, item: Item, word: impl FnOnce(Comparison) -> T) -> T {
        self.with_terms(item, |terms| word(self.comparison(item, terms)))
    }

    fn comparison<'c>(&'c self, item: Item, terms: &'c Terms) -> Comparison<'c> {
        Comparison {
            history: &self.history,
            taste: &self.taste,
            senses: self.senses(),
            text: self.text(item),
            terms,
            vector: self.vector(item),
            interest: self.interest_of(item, terms).map(|at| &self.interests()[at]),
            takes_any_example: false,
        }
    }
}
