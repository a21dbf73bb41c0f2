//! A person's pages: their recommendations, tags, most similar people and posts.

use askama::Template;
use tagcube_query::{Kind, Paged, StoredPost, User, View};

use super::items::{Anchor, LinkItem, PAGE_LENGTH, Pager, cloud, page_number, similar_people};
use super::recommendations::{Recipient, Recommendations};
use crate::address;
use crate::context::{Context, Reply};
use crate::problem::Problem;
use crate::wording::{counted, grouped, short};

const CLOUD_TAGS: usize = 45;
const PEOPLE_SHOWN: usize = 6;
const LATEST_POSTS: usize = 5;

/// The header and the sidebar, which both of a person's pages show.
struct PersonSummary<'a> {
    name: &'a str,
    posts: usize,
    private: usize,
    tags: usize,
    cloud: Vec<Anchor>,
    by_links: Vec<Anchor>,
    by_tags: Vec<Anchor>,
}

#[derive(Template)]
#[template(path = "pages/person.html")]
struct PersonPage<'a> {
    person: PersonSummary<'a>,
    picks: Recommendations<'a>,
    latest: Vec<LinkItem>,
}

pub fn overview(context @ Context { view, params, .. }: &Context) -> Reply {
    let user = view.user(params.required("name")?)?;
    let posts = view.posts(&user)?;
    let page = PersonPage {
        picks: Recommendations::new(context, Recipient::User(&user.name), &user)?,
        person: PersonSummary::new(view, &user, &posts)?,
        latest: posts.iter().take(LATEST_POSTS).map(|post| LinkItem::of_stored_post(view, post)).collect(),
    };
    context.page_with_feed(&user.name, &page, page.picks.feed.as_deref())
}

#[derive(Template)]
#[template(path = "pages/posts.html")]
struct PostsPage<'a> {
    person: PersonSummary<'a>,
    tag: Option<&'a str>,
    /// The address of the tag's page, showing how this person uses the tag.
    tag_page: Option<String>,
    found: usize,
    links: Vec<LinkItem>,
    pager: Pager,
}

pub fn posts(context @ Context { view, params, .. }: &Context) -> Reply {
    let (user, tag) = (view.user(params.required("name")?)?, params.get("tag"));
    let mut posts = view.posts(&user)?;
    let person = PersonSummary::new(view, &user, &posts)?;
    view.keep_tagged(&mut posts, tag);
    let shown = Paged::new(posts.iter(), PAGE_LENGTH, page_number(context)?);
    let pager = Pager::new(&shown, &context.location);
    let links = shown.map(|post| LinkItem::of_stored_post(view, post)).rows;
    let public_tag = tag.filter(|tag| view.has_tag(tag));
    let tag_page = public_tag.map(|tag| address::with(address::tag(tag), "for", &user.name));
    let page = PostsPage { person, tag, tag_page, found: posts.len(), pager, links };
    context.page(&format!("{}’s posts", user.name), &page)
}

impl<'a> PersonSummary<'a> {
    fn new(view: &View, user: &'a User, posts: &[StoredPost]) -> Result<Self, Problem> {
        let (name, tags) = (&*user.name, view.tags_by_use(posts));
        let most_used = tags.iter().take(CLOUD_TAGS).map(|&(tag, uses)| (Anchor::own_tag(name, tag), uses));
        Ok(Self {
            name,
            posts: posts.len(),
            private: posts.iter().filter(|post| post.private).count(),
            tags: tags.len(),
            cloud: cloud(most_used, "post"),
            by_links: similar_people(view, user, Kind::Link, PEOPLE_SHOWN)?,
            by_tags: similar_people(view, user, Kind::Tag, PEOPLE_SHOWN)?,
        })
    }
}
