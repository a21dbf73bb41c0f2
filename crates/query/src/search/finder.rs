//! Runs one search. Results are the viewer's own matching posts, then public matches, then links with a similar
//! meaning.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use tagcube_posts::Post;
use tagcube_recommender::sentence_of;
use tagcube_search::{Filter, Hit, Hits, PostIndex, Query, link_id, page_parts};
use tagcube_store::{AccountId, ME, Person, Snapshot};
use tagcube_text::fold;

use super::vectors::{EncodedLink, LinkVectors};
use crate::error::Error;
use crate::text_model::TextModel;
use crate::view::View;

/// Maximum number of results found by meaning alone. Further ones are mostly noise.
const MAX_BY_MEANING: usize = 20;

/// A link that was found, with the post that matched.
pub struct SearchResult {
    pub source: String,
    /// For another person's link that was found by meaning, only the post's link is set.
    pub post: Post,
    pub is_own: bool,
    pub is_by_meaning: bool,
    /// How many people have saved the link in public, at least. The cube may not have all of their posts yet.
    pub savers: usize,
    /// What was searched of the page, if the post is the viewer's own and its page has been read.
    pub page: Vec<String>,
}

pub struct Finder<'a> {
    pub view: &'a View,
    pub snapshot: &'a Snapshot<'a>,
    pub public: Arc<PostIndex>,
    /// The person whose private posts are also searched.
    pub owner: Option<Person>,
    pub query: &'a Query,
}

/// The matches among the owner's posts, and the public matches for all other links.
struct Matched {
    own: Hits,
    public: Hits,
}

impl Matched {
    fn has(&self, link: u64) -> bool {
        self.own.get(link).or(self.public.get(link)).is_some()
    }

    fn len(&self) -> usize {
        self.own.len() + self.public.len()
    }
}

/// All results of a search. Posts are loaded only for the page that is read.
pub struct SearchResults<'a> {
    finder: Finder<'a>,
    own_index: Option<Arc<PostIndex>>,
    matched: Matched,
    by_meaning: Vec<EncodedLink>,
}

impl<'a> Finder<'a> {
    pub fn find(self) -> Result<SearchResults<'a>, Error> {
        let own_indexes = &self.view.dataset.caches.own_post_indexes;
        let open = |owner: &Person| {
            let make = || self.view.folder().own_index(self.snapshot, owner);
            own_indexes.get_or_make(self.snapshot.own_revision(owner)?, make)
        };
        let own_index = self.owner.as_ref().map(open).transpose()?;
        let search = |query: &Query| self.matched(own_index.as_deref(), query);
        let (mut matched, mut by_meaning) = (search(self.query)?, self.by_meaning()?);
        let is_filtered = self.query.has_filters() && !by_meaning.is_empty();
        let (allowed, mut seen) =
            (is_filtered.then(|| search(&self.query.filters())).transpose()?, HashSet::new());
        by_meaning.retain(|near| {
            let id = link_id(&near.link, &near.source);
            !matched.has(id) && allowed.as_ref().is_none_or(|allowed| allowed.has(id)) && seen.insert(id)
        });
        for query in &self.query.excluded {
            let excluded = search(query)?;
            // The owner's post is shown with only its own text, so other people's words do not exclude it.
            matched.own.remove(&excluded.own);
            matched.public.remove(&excluded.own);
            matched.public.remove(&excluded.public);
            by_meaning.retain(|near| !excluded.has(link_id(&near.link, &near.source)));
        }
        by_meaning.truncate(MAX_BY_MEANING);
        Ok(SearchResults { finder: self, own_index, matched, by_meaning })
    }

    fn matched(&self, own_index: Option<&PostIndex>, query: &Query) -> Result<Matched, Error> {
        let accounts = self.accounts(query)?;
        let own = own_index.map_or(Ok(Hits::default()), |own| own.search(query, &accounts))?;
        let mut public = self.public.search(query, &accounts)?;
        public.remove(&own);
        Ok(Matched { own, public })
    }

    /// The accounts named by the `user:` filters. A name with no exact match is matched again ignoring case and
    /// accents.
    fn accounts(&self, query: &Query) -> Result<Vec<AccountId>, Error> {
        let mut accounts = Vec::new();
        for typed in &query.users {
            let (exact, wanted) = (self.accounts_called(typed)?, fold(typed));
            let alike = exact.is_empty().then(|| self.view.user_names().filter(|name| fold(name) == wanted));
            for name in alike.into_iter().flatten() {
                accounts.extend(self.accounts_called(name)?);
            }
            accounts.extend(exact);
        }
        Ok(accounts)
    }

    fn accounts_called(&self, typed: &str) -> Result<Vec<AccountId>, Error> {
        let people = self.view.folder().settings.people_near(self.snapshot, typed)?;
        let me =
            (typed == ME).then(|| self.owner.clone().or_else(|| self.view.own_person(None).ok())).flatten();
        let named = me.as_ref().map_or_else(|| people.all_called(typed, self.owner.as_ref()), |me| vec![me]);
        Ok(named.into_iter().flat_map(|person| &person.accounts).map(|account| account.id).collect())
    }

    /// The links closest in meaning to the query, the closest first. The owner's links win ties.
    fn by_meaning(&self) -> Result<Vec<EncodedLink>, Error> {
        let Some(model) = self.view.dataset.model.as_deref().filter(|_| self.query.is_loose()) else {
            return Ok(Vec::new());
        };
        let Some(Some(typed)) = model.encode(&[self.query.text()]).and_then(|mut one| one.pop()) else {
            return Ok(Vec::new());
        };
        let vectors = [self.own_vectors(model)?, Some(self.public_vectors(model)?)];
        let near = vectors.iter().flatten().flat_map(|vectors| vectors.near(&typed));
        Ok(near.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(link, _)| link.clone()).collect())
    }

    fn public_vectors(&self, model: &TextModel) -> Result<Arc<LinkVectors>, Error> {
        let (dataset, cube) = (&self.view.dataset, self.view.cube());
        let links = dataset.index.newest_links().iter().map(|&link| EncodedLink {
            link: cube.name(link).into(),
            source: cube.source_of(link).unwrap_or_default().into(),
            account: None,
        });
        let make = || Ok(LinkVectors::new(model, links.zip(dataset.index.sentences())));
        dataset.caches.link_vectors.get_or_make(String::new(), make)
    }

    fn own_vectors(&self, model: &TextModel) -> Result<Option<Arc<LinkVectors>>, Error> {
        let Some(owner) = &self.owner else { return Ok(None) };
        let make = || {
            let mut posts = Vec::new();
            for account in &owner.accounts {
                posts.extend(self.snapshot.own_posts(account.id)?.into_iter().map(|post| (account, post)));
            }
            posts.sort_by_key(|(_, post)| Reverse(post.time));
            let links = posts.into_iter().map(|(account, Post { link, title, .. })| {
                let sentence = sentence_of(&link, &title);
                (EncodedLink { link, source: account.source.clone(), account: Some(account.id) }, sentence)
            });
            Ok(LinkVectors::new(model, links))
        };
        self.view
            .dataset
            .caches
            .own_link_vectors
            .get_or_make(self.snapshot.own_revision(owner)?, make)
            .map(Some)
    }
}

impl SearchResults<'_> {
    pub fn len(&self) -> usize {
        self.matched.len() + self.by_meaning.len()
    }

    /// The filters that match no post even on their own. They are judged by the posts that were searched, so someone
    /// who has only private posts is as unknown as someone who does not exist.
    pub fn unknown_filters(&self) -> Result<Vec<(Filter, &str)>, Error> {
        let (query, mut unknown) = (self.finder.query, Vec::new());
        // If something was found, only one of several alternatives can be unknown.
        let is_doubtful = |&(filter, _): &(Filter, &str)| {
            self.matched.len() == 0
                || (filter != Filter::Tag
                    && query.each_filter().filter(|other| other.0 == filter).count() > 1)
        };
        let excluded = query.excluded.iter().flat_map(Query::each_filter);
        for (filter, value) in query.each_filter().filter(is_doubtful).chain(excluded) {
            if self.finder.matched(self.own_index.as_deref(), &Query::of_filter(filter, value))?.len() == 0 {
                unknown.push((filter, value));
            }
        }
        Ok(unknown)
    }

    /// Loads the results at some positions, counted from 0. Each post is read from the store, so it is current.
    pub fn read(&self, places: &[usize]) -> Result<Vec<SearchResult>, Error> {
        let Matched { own, public } = &self.matched;
        let end = places.last().map_or(0, |last| last + 1);
        let (own_hits, public_hits) = (own.best(end), public.best(end.saturating_sub(own.len())));
        let mut results = Vec::new();
        for &place in places {
            results.extend(match (&self.own_index, place.checked_sub(own.len())) {
                (Some(index), None) => self.by_words(index, &own_hits[place], true)?,
                (_, Some(place)) if place < public.len() => {
                    self.by_words(&self.finder.public, &public_hits[place], false)?
                }
                _ => self.by_meaning(&self.by_meaning[place - own.len() - public.len()])?,
            });
        }
        Ok(results)
    }

    fn by_words(&self, index: &PostIndex, hit: &Hit, is_own: bool) -> Result<Option<SearchResult>, Error> {
        let (Finder { view, snapshot, .. }, account, link) =
            (&self.finder, hit.account, index.spelling(hit)?);
        let post = match is_own {
            true => snapshot.own_post(account, &link)?,
            false => snapshot.visible_post(account, &link, view.folder().settings.policy())?,
        };
        let source = snapshot.account(account)?.map(|account| account.source).unwrap_or_default();
        let savers = match view.cube().link(&link, &source) {
            None => self.finder.public.savers(&link, &source)?,
            Some(_) if is_own => 0,
            Some(_) => hit.posts as usize,
        };
        let mut page = Vec::new();
        if let Some(owner) = self.finder.owner.as_ref().filter(|_| is_own)
            && let Some(summary) = snapshot.checked_page(owner, &link)?.and_then(|page| page.summary)
        {
            page = page_parts(snapshot, owner, &link, &summary)?;
        }
        Ok(post.map(|post| SearchResult { source, post, is_own, is_by_meaning: false, savers, page }))
    }

    fn by_meaning(&self, encoded: &EncodedLink) -> Result<Option<SearchResult>, Error> {
        let EncodedLink { link, source, account } = encoded;
        let post = match account {
            Some(account) => self.finder.snapshot.own_post(*account, link)?,
            None => Some(Post { link: link.clone(), ..Post::default() }),
        };
        let (source, is_own) = (source.clone(), account.is_some());
        Ok(post.map(|post| SearchResult {
            source,
            post,
            is_own,
            is_by_meaning: true,
            savers: 0,
            page: Vec::new(),
        }))
    }
}
