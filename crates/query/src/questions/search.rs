//! Search: finds links by the words in their posts, and people and tags by parts of their names.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tagcube_posts::{Post, clipped, tag_key};
use tagcube_recommender::{AnyId, Kind};
use tagcube_search::{Filter, Query};
use tagcube_store::{ME, Person, Snapshot};

use crate::error::Error;
use crate::params::{Length, PageNumber};
use crate::rows::{LinkRef, Paged, TagRow, Time, UserRow};
use crate::search::excerpt::Excerpt;
use crate::search::finder::{Finder, SearchResult};
use crate::search::names::NameIndex;
use crate::view::{Question, View};

/// How many of a link's most common tags are shown for another person's post, in addition to the tags that match.
const COMMON_TAGS: usize = 5;
/// Maximum length in bytes of an excerpt from a title, address, note or page. `LONGEST_TAG` is the same for a tag.
const LONGEST_EXCERPT: usize = 300;
const LONGEST_TAG: usize = 90;
/// How many filters that match nothing are reported. Each costs a search through the names for similar ones.
const UNKNOWN_REPORTED: usize = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pub q: String,
    #[serde(default)]
    pub n: Length,
    #[serde(default)]
    pub page: PageNumber,
}

#[derive(Serialize)]
pub struct Found<'a> {
    /// Matching users, ordered by the quality of the match and then by popularity. Only the first page has users and
    /// tags.
    pub users: Vec<UserRow<'a>>,
    pub tags: Vec<TagRow<'a>>,
    pub links: Paged<FoundLink>,
    /// One for each of `links`, in the same order.
    pub matches: Vec<Match>,
    /// How many links there are on all pages.
    pub total: usize,
    pub unknown: Vec<UnknownFilter>,
}

/// A `tag:`, `site:` or `user:` filter that matches none of the posts that were searched.
#[derive(Serialize)]
pub struct UnknownFilter {
    pub filter: &'static str,
    pub name: String,
    /// Similar public names, the closest first.
    pub nearest: Vec<String>,
}

impl UnknownFilter {
    fn new(view: &View, filter: Filter, name: &str) -> Self {
        let nearest = match filter {
            Filter::Tag => view.nearest_names(Kind::Tag, name),
            Filter::User if name != ME => view.nearest_names(Kind::User, name),
            _ => Vec::new(),
        };
        Self { filter: filter.name(), name: name.into(), nearest }
    }

    /// One or two sentences for the person who searched, with names in backticks.
    pub fn message(&self) -> String {
        let quoted = |name: &String| format!("`{}`", clipped(name, 60));
        let problem = match self.filter {
            "user" if self.name == ME => "None of the posts that were searched is yours.".into(),
            filter => format!("There is no {filter} {} here.", quoted(&self.name)),
        };
        match self.nearest.is_empty() {
            true => problem,
            false => format!("{problem} Did you mean {}?", self.nearest.iter().map(quoted).join(" or ")),
        }
    }
}

#[derive(Default, Serialize)]
pub struct FoundLink {
    pub rank: usize,
    pub link: String,
    pub title: String,
    pub tags: Vec<String>,
    /// The number of people who have saved the link publicly.
    pub users: usize,
    pub time: Option<Time>,
    /// The part of the page that matches, if the link is the viewer's own and `check` has read its page.
    pub passage: Option<String>,
    /// `None` if the link is not in the index.
    #[serde(skip)]
    pub id: Option<LinkRef>,
}

/// Why a link was found.
#[derive(Serialize)]
pub struct Match {
    /// Whether the result is one of the viewer's own posts, in which case the row has that post's title and tags.
    pub own: bool,
    pub private: bool,
    pub by_meaning: bool,
    pub title: Excerpt,
    pub link: Excerpt,
    pub tags: Vec<Excerpt>,
    /// The post's note, if it matches or is the viewer's own.
    pub note: Option<Excerpt>,
    /// The folders of the viewer's own post, if they match.
    pub folder: Option<Excerpt>,
    pub passage: Option<Excerpt>,
}

impl Question for Search {
    type Answer<'a> = Found<'a>;

    fn answer<'a>(&self, view: &'a View) -> Result<Found<'a>, Error> {
        self.answer_for(view, view.viewer.name().map(|_| view.own_person(None)).transpose()?)
    }
}

impl Search {
    /// Searches the public posts and those of `owner`, which come first. Get `owner` from [`View::own_person`].
    pub fn answer_for<'a>(&self, view: &'a View, owner: Option<Person>) -> Result<Found<'a>, Error> {
        let query = Query::parse(&self.q)?;
        let as_address =
            Query::address_with_spaces(&self.q).map(|address| self.find(view, &address, owner.clone()));
        as_address
            .transpose()?
            .filter(|found| found.total > 0)
            .map_or_else(|| self.find(view, &query, owner), Ok)
    }

    fn find<'a>(&self, view: &'a View, query: &Query, owner: Option<Person>) -> Result<Found<'a>, Error> {
        let (public, cube, mut unknown) = (view.dataset.post_index()?, view.cube(), Vec::new());
        let search = |snapshot: &Snapshot| {
            let results = Finder { view, snapshot, public, owner, query }.find()?;
            let page = Paged::new(0..results.len(), self.n, self.page);
            let filters = results.unknown_filters()?.into_iter().take(UNKNOWN_REPORTED);
            unknown.extend(filters.map(|(filter, name)| UnknownFilter::new(view, filter, name)));
            Ok((results.len(), results.read(&page.rows)?, page))
        };
        let nothing = || (0, Vec::new(), Paged::new(0..0, self.n, self.page));
        let found = if query.is_empty() { None } else { view.folder().read(search)? };
        let (total, results, Paged { rows: places, number, last }) = found.unwrap_or_else(nothing);
        let (rows, matches) =
            results.into_iter().zip(places).map(|(found, place)| row(view, query, place + 1, found)).unzip();
        let names = (number == 1 && !query.has_filters() && query.excluded.is_empty())
            .then(|| view.dataset.caches.names.get_or_init(|| NameIndex::new(cube)));
        let named =
            |kind| names.into_iter().flat_map(move |names| names.search(cube, kind, &query.text(), self.n.0));
        let users = named(Kind::User).filter_map(AnyId::user).map(|user| view.user_row(user)).collect();
        let tags = named(Kind::Tag).filter_map(AnyId::tag).map(|tag| view.tag_row(tag)).collect();
        Ok(Found { users, tags, links: Paged { rows, number, last }, matches, total, unknown })
    }
}

/// Builds the row for a result. Another person's post is shown with the link's most common title and tags, but keeps
/// its own title and tags where they are the reason for the match.
fn row(view: &View, query: &Query, rank: usize, result: SearchResult) -> (FoundLink, Match) {
    let (SearchResult { source, post, is_own, is_by_meaning, savers, page }, cube) = (result, view.cube());
    let (id, excerpt) =
        (cube.link(&post.link, &source), |text: &str| Excerpt::new(query, text, LONGEST_EXCERPT));
    let users = id.map_or(0, |id| cube.savers(id).len()).max(savers);
    let Post { link, title, tags, time, note, private, folder, .. } = post;
    let passage = Excerpt::passage(query, &page, LONGEST_EXCERPT);
    let mut row = FoundLink {
        rank,
        link,
        title,
        tags,
        users,
        time: time.map(Time),
        passage: passage.as_ref().map(Excerpt::text),
        id: id.map(LinkRef),
    };
    if let Some(id) = id.filter(|_| !is_own) {
        let title = cube.title(id);
        if !title.is_empty() && query.matches_in(title).len() >= query.matches_in(&row.title).len() {
            row.title = title.into();
        }
        let leading: Vec<&str> = view.link_tags(LinkRef(id), COMMON_TAGS).collect();
        let is_leading = |tag: &str| leading.iter().any(|known| cube.tag(known) == cube.tag(tag));
        let all = row
            .tags
            .iter()
            .map(String::as_str)
            .chain(view.link_tags(LinkRef(id), cube.tags_on(id).ids.len()));
        let matching =
            all.filter(|tag| query.matches_tag(tag) && !is_leading(tag)).unique_by(|tag| tag_key(tag, true));
        row.tags = leading.iter().copied().chain(matching.take(COMMON_TAGS)).map(String::from).collect();
        (row.link, row.time) = (cube.name(id).into(), cube.last_saved(id).map(Time).max(row.time));
    }
    let why = Match {
        own: is_own,
        private,
        by_meaning: is_by_meaning,
        title: excerpt(&row.title),
        link: excerpt(&row.link),
        tags: row.tags.iter().map(|tag| Excerpt::new(query, tag, LONGEST_TAG)).collect(),
        note: Some(excerpt(note.trim()))
            .filter(|shown| shown.has_match() || (is_own && !note.trim().is_empty())),
        folder: Some(excerpt(&folder.join(" / "))).filter(|shown| is_own && shown.has_match()),
        passage,
    };
    (row, why)
}
