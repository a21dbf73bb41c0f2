//! The results of a search.

use askama::Template;
use tagcube_query::{FoundLink, Match, Question, Search, TagRow};

use super::items::{Anchor, LinkItem, MOST_TAGS, Pager, page_number};
use super::person::own_tags;
use crate::address;
use crate::problem::Problem;
use crate::visit::{Reply, Visit};
use crate::wording::{clipped, counted, day};

const NAMES_SHOWN: usize = 12;

#[derive(Template)]
#[template(path = "pages/search.html")]
struct SearchPage<'a> {
    query: &'a str,
    people: Vec<Anchor>,
    tags: Vec<Anchor>,
    total: usize,
    links: Vec<(LinkItem, Match)>,
    pager: Pager,
}

pub fn page(visit @ Visit { view, params, .. }: &Visit) -> Result<Reply, Problem> {
    let search = Search { page: page_number(visit)?, ..params.parse_with(&[("q", " "), ("n", "30")])? };
    let (query, found) = (search.q.trim(), search.answer(view)?);
    let item = |(row, why): (&FoundLink, Match)| {
        let tags = match view.viewer().name().filter(|_| why.own) {
            Some(name) => own_tags(name, &row.tags),
            // The search index can be ahead of the cube, which then has no page for a new tag.
            None => (row.tags.iter().take(MOST_TAGS))
                .map(|tag| Anchor {
                    href: Anchor::tag(tag).href.filter(|_| view.has_tag(tag)),
                    ..Anchor::tag(tag)
                })
                .collect(),
        };
        let (day, is_private) = (row.time.map(|time| day(time.0)), why.private);
        (
            LinkItem {
                tags,
                day,
                is_private,
                savers: row.users,
                ..LinkItem::new(view, &row.link, &row.title, row.id)
            },
            why,
        )
    };
    let tag = |row: &TagRow| Anchor::tag(row.tag).detailed(counted(row.users, "person"));
    let first =
        address::with(address::with("/search".into(), "q", query), "n", params.get("n").unwrap_or_default());
    let page = SearchPage {
        query,
        people: found.users.iter().take(NAMES_SHOWN).map(Anchor::counted_user).collect(),
        tags: found.tags.iter().take(NAMES_SHOWN).map(tag).collect(),
        total: found.total,
        links: found.links.rows.iter().zip(found.matches).map(item).collect(),
        pager: Pager::new(&found.links, &first),
    };
    Ok(Reply::page(if query.is_empty() { "Search" } else { query }, &page))
}
