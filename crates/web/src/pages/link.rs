//! A link: its tags, who saved it, and links like it.

use askama::Template;
use tagcube_query::{AboutLink, Kind, LinkRef, NotedPost, Question, StoredPost, View};

use super::items::{Anchor, LinkItem, PAGE_LENGTH, Pager, cloud, page_number, tag_anchors};
use super::person::own_tags;
use crate::address;
use crate::problem::Problem;
use crate::visit::{Reply, Visit};
use crate::wording::{clipped, counted, day};

const CLOUD_TAGS: usize = 30;
const SIMILAR_SHOWN: usize = 7;
/// In characters. This is the one page where a note can be read whole.
const LONGEST_NOTE: usize = 4000;

struct Saver {
    user: Anchor,
    day: String,
    tags: Vec<Anchor>,
    note: String,
    is_private: bool,
}

#[derive(Template)]
#[template(path = "pages/link.html")]
struct LinkPage<'a> {
    link: LinkItem,
    address: &'a str,
    first_saved: Option<String>,
    cloud: Vec<Anchor>,
    savers: Vec<Saver>,
    pager: Pager,
    by_tags: Vec<LinkItem>,
    by_people: Vec<LinkItem>,
}

pub fn page(visit @ Visit { view, params, .. }: &Visit) -> Result<Reply, Problem> {
    let question =
        AboutLink { name: params.required("name")?.into(), n: PAGE_LENGTH, page: page_number(visit)? };
    let about = question.answer(view)?;
    let id = about.link.id;
    let saver = |NotedPost { post, note }: &NotedPost| Saver {
        note: note.clone(),
        is_private: false,
        user: Anchor::user(post.user),
        day: post.time.map(|time| day(time.0)).unwrap_or_default(),
        tags: tag_anchors(post.tags.iter().copied()),
    };
    let page = LinkPage {
        link: LinkItem::of(view, id),
        address: about.link.link,
        first_saved: view.link_times(id).min().map(day),
        cloud: cloud(
            about.tags.iter().take(CLOUD_TAGS).map(|row| (Anchor::tag(row.tag), row.users)),
            "person",
        ),
        savers: private_post(view, id)?.into_iter().chain(about.posts.rows.iter().map(saver)).collect(),
        pager: Pager::new(&about.posts, &address::link(&view.link_name(id))),
        by_tags: LinkItem::of_rows(view, &view.similar_links(id, Kind::Tag, SIMILAR_SHOWN)?),
        by_people: LinkItem::of_rows(view, &view.similar_links(id, Kind::User, SIMILAR_SHOWN)?),
    };
    Ok(Reply::page(&page.link.label, &page))
}

/// That of whoever is signed in.
fn private_post(view: &View, link: LinkRef) -> Result<Option<Saver>, Problem> {
    let saver = |post: StoredPost| Saver {
        user: Anchor::user(&post.user),
        day: post.time.map(|time| day(time.0)).unwrap_or_default(),
        tags: own_tags(&post.user, &post.tags),
        note: post.note,
        is_private: true,
    };
    Ok(view.private_post(link)?.map(saver))
}
