//! The endpoints for what otherwise only the pages show.

use serde_json::{Value, json};
use tagcube_posts::format_time;
use tagcube_recommender::{Cube, Id, Kind, Saved};

use super::USUAL_LENGTH;
use crate::query::leaders::{best_links, counted_tags, experts, links_with, newest_posts};
use crate::query::member::{Member, Stored};
use crate::server::{Problem, Reply, Visit};

pub fn search(visit: &Visit) -> Result<Reply, Problem> {
    let (cube, params) = (visit.cube(), &visit.params);
    params.only(&["q", "n"])?;
    let found = visit.edition.catalogue().search(params.required("q")?.trim(), params.length(USUAL_LENGTH)?);
    Reply::json(&json!({
        "users": array(found.users, |user| user_row(cube, user, cube.links_of(user).len())),
        "tags": array(found.tags, |tag| tag_row(cube, tag, cube.popularity(Kind::Tag, tag))),
        "links": array(found.links, |link| link_row(cube, link, cube.savers(link).len())),
    }))
}

pub fn popular(visit: &Visit) -> Result<Reply, Problem> {
    let cube = visit.cube();
    visit.params.only(&["n", "page"])?;
    Reply::json(&array(paged(visit, cube.by_popularity())?, |&link| {
        link_row(cube, link, cube.savers(link).len())
    }))
}

pub fn recent(visit: &Visit) -> Result<Reply, Problem> {
    let cube = visit.cube();
    visit.params.only(&["n", "page"])?;
    let posts = paged(visit, &visit.edition.recent)?.iter().filter_map(|&(user, link)| cube.post(user, link));
    Reply::json(&array(posts, |post| post_row(cube, &post)))
}

/// With the fields of `export --to jsonl`.
pub fn posts(visit: &Visit) -> Result<Reply, Problem> {
    let params = &visit.params;
    params.only(&["user", "tag", "n", "page"])?;
    let member = Member::find(visit, params.required("user")?)?;
    let row = |Stored { source, post }: &Stored| {
        json!({
            "source": source, "user": member.name, "link": post.link, "title": post.title, "note": post.note,
            "tags": post.tags, "time": time(post.time), "private": post.private,
        })
    };
    Reply::json(&array(paged(visit, &member.posts(params.get("tag"))?)?, row))
}

pub fn tag(visit: &Visit) -> Result<Reply, Problem> {
    let (cube, params) = (visit.cube(), &visit.params);
    params.only(&["name", "n"])?;
    let (tag, n) = (visit.find(Kind::Tag, params.required("name")?)?, params.length(USUAL_LENGTH)?);
    let mut answer = tag_row(cube, tag, cube.popularity(Kind::Tag, tag));
    answer["links"] = links_with(cube, tag).into();
    answer["best_links"] = array(best_links(cube, tag, n), |(link, users)| link_row(cube, link, users));
    answer["best_users"] = array(experts(cube, tag, n), |(user, links)| user_row(cube, user, links));
    Reply::json(&answer)
}

pub fn link(visit: &Visit) -> Result<Reply, Problem> {
    let (cube, params) = (visit.cube(), &visit.params);
    params.only(&["name", "n", "page"])?;
    let (link, n) = (visit.find(Kind::Link, params.required("name")?)?, params.length(USUAL_LENGTH)?);
    let mut answer = link_row(cube, link, cube.savers(link).len());
    answer["tags"] = array(counted_tags(cube, link, n), |(tag, users)| tag_row(cube, tag, users));
    answer["posts"] = array(paged(visit, &newest_posts(cube, link))?, |post| post_row(cube, post));
    Reply::json(&answer)
}

/// The part of a list that `n` and `page` ask for.
fn paged<'a, T>(visit: &Visit, all: &'a [T]) -> Result<&'a [T], Problem> {
    let (n, page) = (visit.params.length(USUAL_LENGTH)?, visit.params.page()?);
    Ok(all.chunks(n).nth(page - 1).unwrap_or_default())
}

fn array<T>(items: impl IntoIterator<Item = T>, row: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(row).collect()
}

fn user_row(cube: &Cube, user: Id, links: usize) -> Value {
    json!({ "user": cube.name(Kind::User, user), "links": links })
}

fn tag_row(cube: &Cube, tag: Id, users: usize) -> Value {
    json!({ "tag": cube.name(Kind::Tag, tag), "users": users })
}

fn link_row(cube: &Cube, link: Id, users: usize) -> Value {
    json!({ "link": cube.name(Kind::Link, link), "title": cube.title(link), "users": users })
}

fn post_row(cube: &Cube, post: &Saved) -> Value {
    json!({
        "user": cube.name(Kind::User, post.user),
        "link": cube.name(Kind::Link, post.link),
        "title": cube.title(post.link),
        "tags": array(post.tags, |&tag| cube.name(Kind::Tag, tag).into()),
        "time": time(post.time),
    })
}

fn time(time: Option<i64>) -> Option<String> {
    time.map(|time| format_time(time).to_string())
}
