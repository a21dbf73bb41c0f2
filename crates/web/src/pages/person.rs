//! A person: their recommendations, tags, nearest people and posts.

use askama::Template;
use tagcube_query::{Kind, Paged, StoredPost, User, View};

use super::items::{Anchor, LinkItem, MOST_TAGS, PAGE_LENGTH, Pager, cloud, page_number, similar_people};
use super::recommendations::{Recipient, Recommendations};
use crate::address;
use crate::problem::Problem;
use crate::visit::{Reply, Visit};
use crate::wording::{counted, day, grouped, short};

const CLOUD_TAGS: usize = 45;
const PEOPLE_SHOWN: usize = 6;
const LATEST_POSTS: usize = 5;

/// What stands above and beside both of a person's pages.
struct PersonSummary<'a> {
    name: &'a str,
    posts: usize,
    private: usize,
    tags: usize,
    cloud: Vec<Anchor>,
    by_links: Vec<Anchor>,
    by_tags: Vec<Anchor>,
    overview: String,
    all_posts: String,
}

#[derive(Template)]
#[template(path = "pages/person.html")]
struct PersonPage<'a> {
    person: PersonSummary<'a>,
    picks: Recommendations<'a>,
    latest: Vec<LinkItem>,
}

pub fn overview(visit @ Visit { view, params, .. }: &Visit) -> Result<Reply, Problem> {
    let user = view.user(params.required("name")?)?;
    let posts = view.posts(&user)?;
    let page = PersonPage {
        picks: Recommendations::new(visit, Recipient::User(&user.name), &user)?,
        person: PersonSummary::new(view, &user, &posts)?,
        latest: posts.iter().take(LATEST_POSTS).map(|post| item(view, post)).collect(),
    };
    Ok(Reply::Page { title: user.name.to_string(), body: page.to_string(), feed: page.picks.feed })
}

#[derive(Template)]
#[template(path = "pages/posts.html")]
struct PostsPage<'a> {
    person: PersonSummary<'a>,
    tag: Option<&'a str>,
    /// The tag's page, as this person means it.
    meaning: Option<String>,
    found: usize,
    links: Vec<LinkItem>,
    pager: Pager,
}

pub fn posts(visit @ Visit { view, params, .. }: &Visit) -> Result<Reply, Problem> {
    let (user, tag) = (view.user(params.required("name")?)?, params.get("tag"));
    let mut posts = view.posts(&user)?;
    let person = PersonSummary::new(view, &user, &posts)?;
    view.keep_tagged(&mut posts, tag);
    let shown = Paged::cut(posts.iter(), PAGE_LENGTH, page_number(visit)?, |post| item(view, post));
    let page = PostsPage {
        person,
        tag,
        meaning: tag
            .filter(|tag| view.has_tag(tag))
            .map(|tag| address::with(address::tag(tag), "for", &user.name)),
        found: posts.len(),
        pager: Pager::new(&shown, &posts_address(&user.name, tag.unwrap_or_default())),
        links: shown.rows,
    };
    Ok(Reply::page(&format!("{}’s posts", user.name), &page))
}

impl<'a> PersonSummary<'a> {
    fn new(view: &View, user: &'a User, posts: &[StoredPost]) -> Result<Self, Problem> {
        let (name, tags) = (&*user.name, view.tags_by_use(posts));
        Ok(Self {
            name,
            posts: posts.len(),
            private: posts.iter().filter(|post| post.private).count(),
            tags: tags.len(),
            cloud: cloud(tags.iter().take(CLOUD_TAGS).map(|&(tag, uses)| (own_tag(name, tag), uses)), "post"),
            by_links: similar_people(view, user, Kind::Link, PEOPLE_SHOWN)?,
            by_tags: similar_people(view, user, Kind::Tag, PEOPLE_SHOWN)?,
            overview: address::user(name),
            all_posts: posts_address(name, ""),
        })
    }
}

fn item(view: &View, post: &StoredPost) -> LinkItem {
    LinkItem {
        remark: post.note.clone(),
        tags: own_tags(&post.user, &post.tags),
        day: post.time.map(|time| day(time.0)),
        is_private: post.private,
        ..LinkItem::new(view, &post.link, &post.title, view.indexed_link(post))
    }
}

/// They lead to the person's posts, since a tag that is on private posts alone has no page.
pub(super) fn own_tags(name: &str, tags: &[String]) -> Vec<Anchor> {
    tags.iter().take(MOST_TAGS).map(|tag| own_tag(name, tag)).collect()
}

fn own_tag(name: &str, tag: &str) -> Anchor {
    Anchor::new(tag, posts_address(name, tag))
}

fn posts_address(name: &str, tag: &str) -> String {
    address::with(address::named("posts", name), "tag", tag)
}
