//! The content index of a cube, with caches of its links' terms.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::crowd::{Crowd, LEVELS};
use super::history::text_of;
use super::postings::Postings;
use super::sentences::{Embedding, SentenceModel, Sentences};
use super::term_matrix::TermMatrix;
use super::terms::{Terms, Text};
use crate::cube::{Cube, LinkId, TagId};
use crate::profile::ProfilePost;
use crate::sparse::Id;
use crate::storage::{Array, stored};

/// This many of the newest links are scored for every person. Older links must be retrieved by a word or a site.
pub(super) const NEWEST_SCORED: usize = 4000;
/// Terms are cached after their first use, at about a kilobyte per link, for this many of the newest links and
/// roughly this many of the most saved. Storing all terms in the index would triple its size.
const NEWEST_CACHED: usize = 30_000;
const POPULAR_CACHED: usize = 15_000;
/// How many links are checked to find out whether a word is in use.
const LINKS_CHECKED: usize = 200;

/// The part that is stored in the index.
#[derive(Clone)]
pub(crate) struct ContentIndex {
    pub(super) crowd: Crowd,
    pub postings: Postings,
    /// The terms of the first [`NEWEST_SCORED`] links.
    pub(super) newest_terms: TermMatrix,
    /// The logarithm of the number of savers of each of those links.
    pub(super) newest_log_savers: Array<f32>,
}

stored!(ContentIndex { crowd, postings, newest_terms, newest_log_savers });

impl ContentIndex {
    /// `None` if no link has a title or an address, as in most research data. Their tags are then all there is,
    /// and the collaborative features read those.
    pub fn new(cube: &Cube) -> Option<Self> {
        cube.links().any(|link| has_text(cube, link)).then(|| Self::of_any(cube))
    }

    /// The index of any cube, even an empty one.
    pub fn of_any(cube: &Cube) -> Self {
        let crowd = Crowd::new(cube);
        let postings = Postings::new(cube, &crowd.site_names);
        let newest = newest_scored(&postings);
        let newest_log_savers = newest.iter().map(|&link| (cube.savers(link).len() as f32).ln()).collect();
        Self { newest_terms: TermMatrix::new(cube, &crowd, newest), newest_log_savers, postings, crowd }
    }
}

fn newest_scored(postings: &Postings) -> &[LinkId] {
    &postings.newest[..postings.newest.len().min(NEWEST_SCORED)]
}

pub(crate) fn has_text(cube: &Cube, link: LinkId) -> bool {
    cube.host_of(link).is_some() || !cube.title(link).is_empty()
}

/// A link's terms, cached or freshly read. The box keeps it at two machine words, which matters
/// because a query moves thousands of them.
pub(crate) type LinkTerms<'a> = Cow<'a, Box<Terms>>;

/// A cube's content, ready for queries from many threads.
pub(crate) struct Content {
    pub(super) cube: Cube,
    pub(super) index: ContentIndex,
    /// Empty without a sentence model.
    pub(super) sentences: OnceLock<Sentences>,
    pub(super) idf: [f32; LEVELS],
    /// The cache for the newest links, indexed by their position in date order.
    newest: Vec<OnceLock<Box<Terms>>>,
    /// The cache for links with at least `popular_from` savers, indexed by id modulo its length. The first link to
    /// use a slot keeps it.
    popular: Vec<OnceLock<(LinkId, Box<Terms>)>>,
    popular_from: usize,
}

impl Content {
    /// The content by words alone, until [`Self::use_model`] is called.
    pub fn new(cube: &Cube, index: &ContentIndex) -> Self {
        Self {
            cube: cube.clone(),
            index: index.clone(),
            sentences: OnceLock::new(),
            idf: index.crowd.idf(),
            newest: vec![OnceLock::new(); index.postings.newest.len().min(NEWEST_CACHED)],
            popular: vec![OnceLock::new(); index.postings.newest.len().clamp(1, 2 * POPULAR_CACHED)],
            popular_from: cube.by_popularity().get(POPULAR_CACHED).map_or(1, |&link| cube.savers(link).len())
                + 1,
        }
    }

    /// Loads the vectors of the newest links, if there is a model. Call it before any query.
    pub fn use_model(&self, model: Option<&Arc<dyn SentenceModel>>) {
        if let Some(model) = model {
            self.sentences.get_or_init(|| {
                Sentences::new(model.clone(), &self.cube, newest_scored(&self.index.postings))
            });
        }
    }

    fn place(&self, link: LinkId) -> usize {
        self.index.postings.places[link].index()
    }

    pub fn terms(&self, link: LinkId) -> LinkTerms<'_> {
        let read = || Box::new(self.terms_with_tags(link, |_| true));
        if let Some(cached) = self.newest.get(self.place(link)) {
            return Cow::Borrowed(cached.get_or_init(read));
        }
        let is_popular = self.cube.savers(link).len() >= self.popular_from;
        match is_popular
            .then(|| self.popular[link.index() % self.popular.len()].get_or_init(|| (link, read())))
        {
            Some((cached, terms)) if *cached == link => Cow::Borrowed(terms),
            _ => Cow::Owned(read()),
        }
    }

    /// Prefetches the data that these links' terms need, so that the cache misses overlap.
    pub fn warm(&self, links: &[LinkId]) {
        let cube = &self.cube;
        let ids =
            links.iter().map(|&link| cube.page_of(link).index() + cube.host_of(link).map_or(0, Id::index));
        std::hint::black_box(ids.sum::<usize>());
        let unread: Vec<LinkId> =
            links.iter().copied().filter(|&link| self.place(link) >= self.newest.len()).collect();
        cube.warm(&unread);
    }

    /// Calls [`Self::use_model`], and computes in the background what every daily list needs: the terms of the newest links,
    /// and the second moment of their vectors. The other cores would be idle during a single query.
    pub fn prepare_for_daily_lists(self: &Arc<Self>, model: Option<&Arc<dyn SentenceModel>>) {
        let [for_terms, for_moment] = [self.clone(), self.clone()];
        rayon::spawn(move || {
            newest_scored(&for_terms.index.postings).iter().for_each(|&link| drop(for_terms.terms(link)))
        });
        self.use_model(model);
        rayon::spawn(move || _ = for_moment.sentences.get().map(Sentences::crowd_moment));
    }

    pub fn terms_with_tags(&self, link: LinkId, keeps: impl Fn(TagId) -> bool) -> Terms {
        self.index.crowd.terms(&Text::of_link(&self.cube, link, keeps), None)
    }

    /// The sentence model's vector of each link, if there is a model and it can read the title.
    pub(super) fn vectors(&self, links: &[LinkId]) -> Vec<Option<Embedding>> {
        let Some(sentences) = self.sentences.get() else { return vec![None; links.len()] };
        let known = |link: LinkId| sentences.newest.get(self.place(link));
        let older: Vec<LinkId> = links.iter().copied().filter(|&link| known(link).is_none()).collect();
        let mut older = sentences.of_links(&self.cube, &older).into_iter();
        let vector = |&link: &LinkId| match known(link) {
            Some(vector) => vector.clone(),
            None => older.next()?,
        };
        links.iter().map(vector).collect()
    }

    /// Whether another link is about a word of this post, or on its site.
    pub fn has_match(&self, post: &ProfilePost) -> bool {
        self.index.crowd.words(&text_of(&self.cube, post)).keys().any(|key| self.has_key(key, post.link))
    }

    /// Whether every word of a typed interest is the topic of some link.
    pub fn has_words(&self, typed: &str) -> bool {
        let terms = Terms::new(&Text { tags: vec![typed], ..Text::default() }, &[], false);
        terms.topical_words().next().is_some()
            && terms.topical_words().all(|word| self.has_key(word.hash, None))
    }

    fn has_key(&self, hash: u32, except: Option<LinkId>) -> bool {
        let links =
            self.index.postings.of(hash).iter().map(|place| self.index.postings.newest[place.index()]);
        let mut others = links.filter(|&link| Some(link) != except).take(LINKS_CHECKED);
        others.any(|link| self.terms(link).keys().any(|key| key == hash))
    }
}
