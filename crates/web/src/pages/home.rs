//! The home page, and the long lists of popular and recent links behind it.

use askama::Template;
use tagcube_recommender::{Cube, Id, Kind};

use super::Page;
use super::items::{Anchor, LinkItem, Pager, cloud};
use crate::server::{Problem, Reply, Visit};
use crate::wording::counted;

const LINKS_SHOWN: usize = 8;
const TAGS_SHOWN: usize = 60;
const PEOPLE_SHOWN: usize = 12;

#[derive(Template)]
#[template(path = "pages/home.html")]
struct Home<'a> {
    cube: &'a Cube,
    /// Tags to suggest to a newcomer.
    example: String,
    popular: Vec<LinkItem>,
    recent: Vec<LinkItem>,
    tags: Vec<Anchor>,
    people: Vec<Anchor>,
}

pub fn page(visit: &Visit) -> Result<Reply, Problem> {
    let (cube, edition) = (visit.cube(), &visit.edition);
    let common_tags = || edition.common_tags.iter().copied();
    let example: Vec<String> =
        common_tags().skip(2).step_by(4).take(3).map(|tag| Anchor::tag(cube, tag).text).collect();
    let tags =
        common_tags().take(TAGS_SHOWN).map(|tag| (Anchor::tag(cube, tag), cube.popularity(Kind::Tag, tag)));
    let home = Home {
        cube,
        example: example.join(", "),
        popular: popular_items(visit, first(cube.by_popularity())),
        recent: recent_items(visit, first(&edition.recent)),
        tags: cloud(tags, "person"),
        people: edition
            .active_users
            .iter()
            .take(PEOPLE_SHOWN)
            .map(|&user| Anchor::counted_user(cube, user))
            .collect(),
    };
    Ok(Page::new("", &home).into())
}

#[derive(Template)]
#[template(path = "pages/links.html")]
struct Links {
    heading: &'static str,
    about: &'static str,
    links: Vec<LinkItem>,
    pager: Pager,
}

pub fn popular(visit: &Visit) -> Result<Reply, Problem> {
    let (links, pager) = Pager::cut(visit, visit.cube().by_popularity(), "/popular")?;
    let about = "The links that most people have saved.";
    Ok(Page::new("Popular", &Links { heading: "Popular", about, links: popular_items(visit, links), pager })
        .into())
}

pub fn recent(visit: &Visit) -> Result<Reply, Problem> {
    let (posts, pager) = Pager::cut(visit, &visit.edition.recent, "/recent")?;
    let about = if posts.is_empty() { "No post here has a date." } else { "The links that were saved last." };
    Ok(Page::new("Recent", &Links { heading: "Recent", about, links: recent_items(visit, posts), pager })
        .into())
}

fn first<T>(all: &[T]) -> &[T] {
    &all[..all.len().min(LINKS_SHOWN)]
}

fn popular_items(visit: &Visit, links: &[Id]) -> Vec<LinkItem> {
    links.iter().map(|&link| LinkItem::of(visit, link)).collect()
}

fn recent_items(visit: &Visit, posts: &[(Id, Id)]) -> Vec<LinkItem> {
    let posts = posts.iter().filter_map(|&(user, link)| visit.cube().post(user, link));
    posts.map(|post| LinkItem::of_post(visit, &post)).collect()
}
