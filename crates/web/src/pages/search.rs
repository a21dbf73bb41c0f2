//! The results of a search.

use askama::Template;
use tagcube_recommender::Kind;

use super::Page;
use super::items::{Anchor, LinkItem};
use crate::server::{Problem, Reply, Visit};
use crate::wording::{clipped, counted};

const LINKS_SHOWN: usize = 30;
const NAMES_SHOWN: usize = 12;

#[derive(Template)]
#[template(path = "pages/search.html")]
struct Results<'a> {
    query: &'a str,
    people: Vec<Anchor>,
    tags: Vec<Anchor>,
    links: Vec<LinkItem>,
}

pub fn page(visit: &Visit) -> Result<Reply, Problem> {
    let cube = visit.cube();
    let query = visit.params.get("q").unwrap_or_default().trim();
    let found = visit.edition.catalogue().search(query, visit.params.length(LINKS_SHOWN)?);
    let tag = |&tag| Anchor::tag(cube, tag).detailed(counted(cube.popularity(Kind::Tag, tag), "person"));
    let results = Results {
        query,
        people: found.users.iter().take(NAMES_SHOWN).map(|&user| Anchor::counted_user(cube, user)).collect(),
        tags: found.tags.iter().take(NAMES_SHOWN).map(tag).collect(),
        links: found.links.iter().map(|&link| LinkItem::of(visit, link)).collect(),
    };
    Ok(Page::new(if query.is_empty() { "Search" } else { query }, &results).into())
}
