//! The results of a search.

use std::collections::HashMap;

use askama::Template;
use tagcube_query::{Found, FoundLink, Match, Question, Search, TagRow, UnknownFilter};

use super::items::{Anchor, LinkItem, MAX_TAGS, Pager, page_number};
use crate::address;
use crate::context::{Context, Reply};
use crate::wording::{clipped, counted, day};

const NAMES_SHOWN: usize = 12;

#[derive(Template)]
#[template(path = "pages/search.html")]
struct SearchPage<'a> {
    query: &'a str,
    people: Vec<Anchor>,
    tags: Vec<Anchor>,
    /// For the tags and for the people, a note if only some are shown.
    notes: [&'a str; 2],
    results: SearchResults,
}

/// The links that a search found, which the library's page shows too.
#[derive(Template)]
#[template(path = "pages/search_results.html")]
pub struct SearchResults {
    has_query: bool,
    total: usize,
    /// A message for each filter that names an unknown tag, site or user.
    unknown: Vec<String>,
    links: Vec<(LinkItem, Match, Option<String>)>,
    pager: Pager,
}

pub fn page(context @ Context { view, params, .. }: &Context) -> Reply {
    let search = Search { page: page_number(context)?, ..params.parse_with(&[("q", " "), ("n", "30")])? };
    let (query, found) = (search.q.trim(), search.answer(view)?);
    let tag = |row: &TagRow| Anchor::tag(row.tag).detailed(counted(row.users, "person"));
    let page = SearchPage {
        query,
        people: found.users.iter().take(NAMES_SHOWN).map(Anchor::counted_user).collect(),
        notes: [found.tags.len(), found.users.len()]
            .map(|count| if count > NAMES_SHOWN { "the best matches; type more for others" } else { "" }),
        tags: found.tags.iter().take(NAMES_SHOWN).map(tag).collect(),
        results: SearchResults::new(context, query, found, &HashMap::new()),
    };
    context.page(if query.is_empty() { "Search" } else { query }, &page)
}

impl SearchResults {
    /// `archives` has the Wayback Machine's address for each link that is known to be dead.
    pub fn new(
        Context { view, location, .. }: &Context,
        query: &str,
        found: Found,
        archives: &HashMap<&str, String>,
    ) -> Self {
        let item = |(row, why): (&FoundLink, Match)| {
            let tag_anchor = |tag: &String| match view.viewer().name().filter(|_| why.own) {
                Some(name) => Anchor::own_tag(name, tag),
                None if view.has_tag(tag) => Anchor::tag(tag),
                // The search index can be newer than the cube, in which case a new tag has no page yet.
                None => Anchor { href: None, ..Anchor::tag(tag) },
            };
            let tags = row.tags.iter().take(MAX_TAGS).map(tag_anchor).collect();
            let (day, link) =
                (row.time.map(|time| day(time.0)), LinkItem::new(view, &row.link, &row.title, row.id));
            let archive = archives.get(&*row.link).and_then(|archive| address::external(archive));
            (LinkItem { tags, day, is_private: why.private, savers: row.users, ..link }, why, archive)
        };
        Self {
            has_query: !query.is_empty(),
            total: found.total,
            unknown: found.unknown.iter().map(UnknownFilter::message).collect(),
            links: found.links.rows.iter().zip(found.matches).map(item).collect(),
            pager: Pager::new(&found.links, location),
        }
    }
}
