//! The site's pages, in the markup of del.icio.us in 2006.

use std::collections::{BTreeMap, BTreeSet};

use quick_xml::escape::escape;
use tagcube_gate::{Response, encode};
use tagcube_posts::{Post, format_time};

use crate::people::Person;

pub const HOME: &str = "http://bookmarks.example";

const PAGE_SIZE: usize = 40;

/// The site is overloaded when this user's first page is first asked for.
const UNLUCKY: &str = "carol";

/// Each address with its answer, in the order of a crawl.
pub fn exchanges(people: &[Person]) -> Vec<(String, Response)> {
    let robots = Response::new(200, "User-agent: *\nDisallow: /search\nCrawl-delay: 10\n");
    let mut exchanges = vec![("/robots.txt".into(), robots.with("Content-Type", "text/plain"))];
    let names: Vec<&str> = people.iter().map(|person| person.name).collect();
    exchanges.push(("/popular/".into(), listing("popular", &names[..40])));
    exchanges.push(("/recent/".into(), listing("recent", &names[30..])));
    for person in people {
        if person.name == UNLUCKY {
            exchanges.push((
                address(person, 1),
                Response::new(503, "Slow down, please.\n").with("Retry-After", "120"),
            ));
        }
        let pages = person.posts.chunks(PAGE_SIZE).zip(1..);
        exchanges
            .extend(pages.map(|(posts, number)| (address(person, number), profile(person, posts, number))));
    }
    exchanges.extend(guides(people));
    exchanges
}

/// The pages that `harvest --tags` asks for.
fn guides(people: &[Person]) -> impl Iterator<Item = (String, Response)> {
    let mut pages: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for person in people {
        for tag in person.posts.iter().flat_map(|post| &post.tags) {
            pages.entry(format!("/tag/{}", encode(&tag.to_lowercase()))).or_default().insert(person.name);
        }
    }
    pages.into_iter().map(|(page, names)| (page, listing("tagged by", &Vec::from_iter(names))))
}

fn address(person: &Person, page: usize) -> String {
    let paging = if page > 1 { format!("&page={page}") } else { String::new() };
    format!("/{}?setcount=100{paging}", person.name)
}

fn page(title: &str, body: &str) -> Response {
    let html = format!(
        "<!DOCTYPE html>\n<html><head><title>{title}</title></head><body>\n{body}\
         <p>Every person and link here is made up.</p>\n</body></html>\n"
    );
    Response::new(200, html).with("Content-Type", "text/html; charset=utf-8")
}

fn listing(title: &str, names: &[&str]) -> Response {
    let links: String =
        names.iter().map(|name| format!("<a class=\"user\" href=\"/{name}\">{name}</a>\n")).collect();
    page(title, &links)
}

fn profile(person: &Person, posts: &[Post], number: usize) -> Response {
    let mut body = format!("<ol class=\"posts\">\n{}</ol>\n", posts.iter().map(entry).collect::<String>());
    if number * PAGE_SIZE < person.posts.len() {
        body += &format!("<a rel=\"next\" href=\"{}\">earlier</a>\n", escape(address(person, number + 1)));
    }
    page(person.name, &body)
}

fn entry(post: &Post) -> String {
    let (link, title) = (escape(&post.link), escape(&post.title));
    let note = if post.note.is_empty() {
        String::new()
    } else {
        format!("<p class=\"notes\">{}</p>", escape(&post.note))
    };
    let tag = |tag: &String| format!("<a class=\"tag\" href=\"/tag/{}\">{}</a> ", encode(tag), escape(tag));
    let tags: String = post.tags.iter().map(tag).collect();
    let time = format_time(post.time.unwrap_or_default()).to_string();
    format!(
        "<li class=\"post\"><h4 class=\"desc\"><a href=\"{link}\">{title}</a></h4>{note}\n\
         <div class=\"meta\">{tags}<span class=\"date\" title=\"{time}\">on {}</span></div></li>\n",
        &time[..10]
    )
}
