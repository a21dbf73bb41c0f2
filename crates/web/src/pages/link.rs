//! A link: its tags, who saved it, and links like it.

use askama::Template;
use tagcube_recommender::{Id, KernelOptions, Kind, Saved};

use super::Page;
use super::items::{Anchor, LinkItem, Pager, TAGS_SHOWN, cloud};
use crate::address;
use crate::query::leaders::{counted_tags, newest_posts};
use crate::server::{Problem, Reply, Visit};
use crate::wording::{clipped, counted, day};

const CLOUD_TAGS: usize = 30;
const SIMILAR_SHOWN: usize = 7;

struct Saver {
    user: Anchor,
    day: String,
    tags: Vec<Anchor>,
}

#[derive(Template)]
#[template(path = "pages/link.html")]
struct Link<'a> {
    link: LinkItem,
    address: &'a str,
    first_saved: Option<String>,
    cloud: Vec<Anchor>,
    savers: Vec<Saver>,
    pager: Pager,
    by_tags: Vec<LinkItem>,
    by_people: Vec<LinkItem>,
}

pub fn page(visit: &Visit) -> Result<Reply, Problem> {
    let cube = visit.cube();
    let link = visit.find(Kind::Link, visit.params.required("name")?)?;
    let posts = newest_posts(cube, link);
    let (shown, pager) = Pager::cut(visit, &posts, &address::link(&visit.edition.link_name(link)))?;
    let saver = |post: &Saved| Saver {
        user: Anchor::user(cube, post.user),
        day: post.time.map(day).unwrap_or_default(),
        tags: post.tags.iter().take(TAGS_SHOWN).map(|&tag| Anchor::tag(cube, tag)).collect(),
    };
    let tags =
        counted_tags(cube, link, CLOUD_TAGS).into_iter().map(|(tag, users)| (Anchor::tag(cube, tag), users));
    let page = Link {
        link: LinkItem::of(visit, link),
        address: cube.name(Kind::Link, link),
        first_saved: posts.iter().filter_map(|post| post.time).min().map(day),
        cloud: cloud(tags, "person"),
        savers: shown.iter().map(saver).collect(),
        pager,
        by_tags: similar(visit, link, Kind::Tag)?,
        by_people: similar(visit, link, Kind::User)?,
    };
    Ok(Page::new(&page.link.label, &page).into())
}

/// Links that only one person saved reach a high cosine too easily, so they come in only where there are no others.
fn similar(visit: &Visit, link: Id, space: Kind) -> Result<Vec<LinkItem>, Problem> {
    let nearest = |min_users| {
        let options = KernelOptions { space: Some(space), min_users, ..KernelOptions::default() };
        visit.edition.kernel(Kind::Link, options).map(|kernel| kernel.nearest(link, SIMILAR_SHOWN))
    };
    let mut found = nearest(2)?;
    if found.is_empty() {
        found = nearest(1)?;
    }
    Ok(found.iter().map(|near| LinkItem::of(visit, near.id)).collect())
}
