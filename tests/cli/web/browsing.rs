//! No page is a dead end.

use std::fmt::Write as _;

use tagcube_posts::Post;
use tagcube_store::Store;

use super::client::Served;
use super::{add, club};
use crate::sandbox::Sandbox;

#[rustfmt::skip]
const AWKWARD: [&str; 24] = [
    "a", "b", "a,b", ",", "\"q\"", "\"x,y", "two words", " padded ", "c++", "c#", "#hash", "50%", "%2F", "tcp/ip", "back\\slash",
    "..", "a?b=c&d", "a;b", "ann@local", "me", "tag:x", "line\nbreak", "日本語", "\u{202e}rtl",
];

#[test]
fn every_link_on_every_page_of_a_store_with_awkward_names_leads_somewhere() {
    let sandbox = Sandbox::new();
    let mut store = Store::open(&sandbox.path("tagcube-data/store.db")).unwrap();
    for (at, name) in AWKWARD.into_iter().enumerate() {
        let next = AWKWARD[(at + 1) % AWKWARD.len()];
        let post = |link: String, private| Post {
            link,
            title: name.into(),
            tags: vec![name.into(), if private { format!("{name} of mine") } else { next.into() }],
            time: Some(1_200_000_000),
            private,
            ..Post::default()
        };
        let links = [format!("http://a.example/{name}"), format!("http://a.example/{next}"), name.into()];
        let posts =
            links.into_iter().zip([false, name == "me", false]).map(|(link, private)| post(link, private));
        store.add("local", name, posts.collect()).unwrap();
    }
    store.add("other", "a", vec![Post { link: "a".into(), ..Post::default() }]).unwrap();
    let server = Served::start(&sandbox, "");
    let bearer = server.bearer();
    let pages = server.with(&bearer).everything(&["/", "/search?q=a&n=9", "/search?q=user:me"]);

    let shown = |kind: &str| {
        let is_of_kind = |path: &str| path.starts_with(kind) && !path.contains("for=");
        Vec::from_iter(pages.iter().filter(|(path, _)| is_of_kind(path)).map(|(_, page)| page))
    };
    for tag in AWKWARD.map(str::trim) {
        assert!(shown("/tag").iter().any(|page| page.texts("h1 bdi") == [tag]), "{tag}");
        let about = format!("For someone who likes {tag}.").replace(' ', "");
        assert!(
            shown("/recommend").iter().any(|page| page.texts("h1 + p")[0].replace(' ', "") == about),
            "{tag}"
        );
    }
}

#[test]
fn a_link_s_page_has_each_note_and_every_tag() {
    let sandbox = club();
    add(
        &sandbox,
        "user,link,note,tags,private\neve,https://www.moss.example,\"Damp,\nand green\",\"a,b,c,d,e,f,g\",no\nme,http://moss.example/,For my wall,h,yes\n",
    );
    let server = Served::start(&sandbox, "");
    let path = "/link?name=http://moss.example/";
    assert_eq!(server.ok(path).texts(".note"), ["Damp,\nand green"]);
    assert_eq!(server.ok(path).texts(".saves .tag"), ["botany", "a", "b", "c", "d", "e", "f", "g"]);
    assert_eq!(server.ok(&format!("/api{path}")).json()["posts"][1]["note"], "Damp,\nand green");
    let bearer = server.bearer();
    assert_eq!(server.with(&bearer).ok(path).texts(".note"), ["For my wall", "Damp,\nand green"]);
}

#[test]
fn a_tag_s_pages_hold_each_of_its_links_once() {
    let sandbox = Sandbox::new();
    add(
        &sandbox,
        &(0..45).fold("user,link,tags\n".to_owned(), |table, at| {
            table + &format!("ann,http://a.example/{at},moss\n")
        }),
    );
    let server = Served::start(&sandbox, "");
    let (mut next, mut links) = (vec!["/tag/moss".to_owned()], Vec::new());
    while let Some(path) = next.pop() {
        let page = server.ok(&path);
        links.extend(page.texts(".title"));
        next = page.attributes("[rel=next]", "href");
    }
    let all = links.len();
    links.sort();
    links.dedup();
    assert_eq!((all, links.len()), (45, 45));
}

#[test]
fn two_people_see_their_own_sense_of_a_tag() {
    let (sandbox, mut table) = (Sandbox::new(), "user,link,tags\n".to_owned());
    for at in 0..4 {
        writeln!(table, "ann,http://coffee.example/{at},java\ncy,http://coffee.example/{at},coffee").unwrap();
        writeln!(table, "bob,http://code.example/{at},\"java,jvm\"\ncy,http://code.example/{at},code")
            .unwrap();
        // All three share more links than those.
        (0..2).for_each(|more| {
            ["ann", "bob", "cy"]
                .iter()
                .for_each(|user| writeln!(table, "{user},http://news.example/{at}/{more},news").unwrap())
        });
    }
    add(&sandbox, &(table + "dee,http://news.example/0/0,news\neve,http://code.example/0,java\n"));
    let server = Served::start(&sandbox, "");
    let meant = |user| {
        let page = server.ok(&format!("/tag/java?for={user}"));
        (page.texts("form + .related a.tag").join(" "), page.texts("form + .related .quiet").remove(0))
    };
    assert_eq!(meant("ann"), ("coffee".into(), "Based on 4 links of theirs.".into()));
    assert_eq!(meant("bob").0, "jvm code");
    assert!(meant("dee").0.is_empty() && meant("dee").1.starts_with("This person has no link"));
    assert!(meant("eve").1.contains("only 1 link"));
    assert_eq!(sandbox.rows("similar tag java --used-by ann")[0]["name"], "coffee");
}

#[test]
fn a_tag_that_several_people_use_is_related_to_those_of_one() {
    let sandbox = club();
    let page = Served::start(&sandbox, "").ok("/tag/trains");
    assert_eq!(page.texts("#related .tag"), ["tcp/ip"]);
}

#[test]
fn the_line_of_growth_stops_at_a_month_with_nothing_new() {
    let sandbox = Sandbox::new();
    let months = ["01", "02", "06", "07", "08", "12"]
        .map(|month| format!("ann,http://a.example/{month},2006-{month}-01\n"));
    add(&sandbox, &format!("user,link,time\n{}", months.concat()));
    let lines = Served::start(&sandbox, "").ok("/stats").attributes("svg[role=img] polyline", "points");
    assert_eq!(Vec::from_iter(lines.iter().map(|points| points.split_whitespace().count())), [2, 3]);
}
