//! Pages of a list neither repeat nor skip anything, and a list that ends says why.

use std::collections::HashSet;

use serde_json::Value;

use super::add;
use super::client::{Answer, Served};
use super::keys::Key;
use crate::sandbox::Sandbox;

const WORDS: [&str; 7] = ["glaze", "wheel", "clay", "slip", "raku", "bisque", "porcelain"];

/// Links about kilns, ten of them with each time. ann has saved the first four.
fn potters(links: usize) -> Sandbox {
    let row = |user: &str, at: usize| {
        let (word, time) = (WORDS[at % 7], 1_600_000_000 + at / 10 * 3600);
        format!("{user},http://site{at}.example/,Kiln {word} part{at} x{at} y{at},\"kilns,{word}\",{time}\n")
    };
    let rows = (0..links).map(|at| row(&format!("u{}", at % 13), at)).chain((0..4).map(|at| row("ann", at)));
    let sandbox = Sandbox::new();
    add(&sandbox, &format!("user,link,title,tags,time\n{}", String::from_iter(rows)));
    sandbox
}

fn signed_in(sandbox: &Sandbox) -> Served {
    Served::start(sandbox, "").with(&Key::new(sandbox, "ann").bearer)
}

fn turn(server: &Served, page: &Answer, rel: &str) -> Option<Answer> {
    let address = page.attributes(&format!("[rel={rel}]"), "href").pop()?;
    Some(server.ok(address.split('#').next().unwrap()))
}

/// This page and all later ones.
fn pages(server: &Served, first: Answer) -> Vec<Answer> {
    std::iter::successors(Some(first), |page| turn(server, page, "next")).collect()
}

fn titles(pages: &[Answer]) -> Vec<String> {
    pages.iter().flat_map(|page| page.texts("#list .title")).collect()
}

#[test]
fn pages_of_any_length_make_the_same_list() {
    let sandbox = potters(70);
    let server = Served::start(&sandbox, "");
    let upload = b"link,title\nhttp://mine.example/,Raku kiln\n";
    for (path, field) in [
        ("recommend?user=ann", ""),
        ("recommend?user=ann&ranker=uthu", ""),
        ("recommend?tags=kilns,raku", ""),
        ("recommend?about=kiln", "upload"),
        ("search?q=kiln", "/links"),
        ("popular?", ""),
        ("recent?", ""),
        ("posts?user=u1", ""),
        ("tag?name=kilns", "/best_links"),
    ] {
        let rows = |query: &str| -> Vec<Value> {
            let path = format!("/api/{path}&{query}");
            let json = match field {
                "upload" => server.post(&path, "text/csv", upload).json(),
                _ => server.ok(&path).json().pointer(field).unwrap().clone(),
            };
            json.as_array().unwrap().iter().map(|row| row["link"].clone()).collect()
        };
        let whole = rows("n=200");
        let paged = (1..=whole.len() / 9 + 1).flat_map(|page| rows(&format!("n=9&page={page}")));
        assert!(whole.len() > 5 && paged.eq(whole), "{path}");
    }
    for command in
        ["recommend --tags kilns", "similar tag kilns", "similar link site1.example", "search kiln"]
    {
        assert_eq!(sandbox.rows(&format!("{command} -n 3")), sandbox.rows(&format!("{command} -n 60"))[..3]);
    }
}

#[test]
fn recent_reaches_every_link_once_while_posts_arrive() {
    let sandbox = potters(1030);
    let server = Served::start(&sandbox, "");
    let (first, newest) = (server.ok("/recent"), server.ok("/api/recent?n=1").json());
    let new = (0..5).map(|at| format!("new,http://new{at}.example/,New {at},1700000000\n"));
    add(&sandbox, &format!("user,link,title,time\n{}", String::from_iter(new)));
    server.wait_for("/user/new", 200);

    let all = pages(&server, first);
    let seen = titles(&all);
    assert_eq!([seen.len(), HashSet::<&String>::from_iter(&seen).len()], [1030; 2]);
    assert!(all.last().unwrap().body.contains("the oldest links"));
    assert_eq!(titles(&[turn(&server, &all[2], "prev").unwrap()]), titles(&all[1..2]));
    let newer =
        server.ok(&format!("/api/recent?newer_than={}", newest[0]["cursor"].as_str().unwrap())).json();
    assert_eq!(Vec::from_iter(newer.as_array().unwrap().iter().map(|row| &row["user"])), ["new"; 5]);
    assert_eq!(server.get("/api/recent?older_than=yesterday").status, 400);

    let last = server.ok("/user/ann?n=200&page=5");
    assert!(last.body.contains("end after 1,000 links") && turn(&server, &last, "next").is_none());
}

#[test]
fn every_dismissal_can_be_reached() {
    let sandbox = potters(10);
    let links = Vec::from_iter((0..130).map(|at| format!("http://gone.example/{at}")));
    sandbox.ok(&format!("dismiss --user ann {}", links.join(" ")));
    let server = signed_in(&sandbox);
    let all = pages(&server, server.ok("/mutes"));
    assert_eq!(
        HashSet::<String>::from_iter(all.iter().flat_map(|page| page.texts("#dismissed bdi"))).len(),
        130
    );
}

#[test]
fn a_day_says_why_it_is_short_or_empty() {
    let sandbox = potters(70);
    let drawn = sandbox.rows("today ann -n 3");
    let server = signed_in(&sandbox);
    let page = server.ok("/today");
    assert_eq!(page.texts(".title").len(), 3);
    assert!(!page.body.contains("well enough") && !page.body.contains("follow more sites"));

    for row in &drawn {
        sandbox.ok(&format!("dismiss --user ann {}", row["link"].as_str().unwrap()));
    }
    assert!(server.ok("/today").texts("#more")[0].contains("dismissed or muted all"));
    assert!(sandbox.ok("today ann").err.contains("dismissed or muted all"));
    assert!(!sandbox.rows("today ann --more").is_empty());

    let few = potters(6);
    assert!(signed_in(&few).ok("/today").body.contains("few new links fit you well enough"));
}

#[test]
fn a_feed_link_gives_the_links_of_its_page_or_is_not_offered() {
    let sandbox = potters(70);
    let (key, server) = (Key::new(&sandbox, "ann"), Served::start(&sandbox, ""));
    let as_ann = |path: &str| server.get_with(path, &format!("Host: localhost\r\n{}", key.bearer));
    let entries = |feed: &str| server.ok(feed).texts("entry > title");
    for path in ["/user/u1", "/user/u1?n=40&ranker=uth", "/recommend?tags=raku&about=kiln"] {
        let page = as_ann(path);
        let (shown, feed) =
            (page.texts("#list ol:first-of-type .title"), &page.attributes("a[type$=xml]", "href")[0]);
        assert!(!shown.is_empty() && entries(feed).starts_with(&shown), "{path}");
    }

    let own = as_ann("/user/ann");
    assert!(own.texts("[type$=xml]:not([rel=icon])").is_empty());
    assert!(entries(&format!("{}&ranker=blend", key.feed)).starts_with(&own.texts("#list .title")));
    for page in [own, as_ann("/today")] {
        assert!(page.attributes("a", "href").contains(&"/your-feed".into()));
    }
    assert!(as_ann("/your-feed").texts("code").contains(&"tagcube key ann".into()));
}
