//! What each page shows.

use super::client::Served;
use super::{add, club};
use crate::sandbox::Sandbox;

/// The titles that a ranker chose, without the popular ones that fill the list.
const PICKED: &str = "#list > ol:first-of-type .title";

#[test]
fn the_home_page_lists_what_is_popular_and_recent() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    assert_eq!(server.ok("/").texts(".title")[0], "Ferns of the north");
    assert_eq!(server.ok("/popular").texts(".savers"), ["2", "1", "1", "1", "1"]);
    let by_date = ["Box kites", "Trams at night", "Moss up close", "Ferns of the north", "Narrow gauge"];
    assert_eq!(server.ok("/recent").texts(".title"), by_date);
}

#[test]
fn search_finds_people_tags_and_titles() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    let found = server.ok("/search?q=BO");
    assert_eq!(found.texts(".names a"), ["botany", "bob"]);
    assert_eq!(server.ok("/search?q=kite").texts(".title"), ["Box kites"]);
    assert_eq!(server.ok("/search?q=north+ferns").texts(".title"), ["Ferns of the north"]);
    assert!(server.ok("/search?q=zebra").body.contains("Try fewer"));
}

#[test]
fn the_slider_moves_from_shared_links_to_shared_tags() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    assert_eq!(server.ok("/user/ann?tag_weight=0").texts(PICKED), ["Moss up close"]);
    let by_tags = server.ok("/user/ann?tag_weight=1");
    assert_eq!(by_tags.texts(PICKED), ["Trams at night"]);
    assert_eq!(by_tags.texts("#picks p"), ["saved by cy, who shares your use of trains"]);
    assert_eq!(by_tags.attributes("link[rel=alternate]", "href"), ["/feed/ann?tag_weight=1"]);
    assert_eq!(by_tags.texts("aside .names a"), ["bob", "cy"]);
    assert_eq!(by_tags.texts(".cloud a"), ["plants", "shade", "trains"]);
}

#[test]
fn posts_come_newest_first_in_pages_and_by_tag() {
    let sandbox = Sandbox::new();
    let row = |at: i64| {
        format!("ann,http://{at}.example/,{at},{},{}\n", ["Even", "odd"][at as usize % 2], 1_200_000_000 + at)
    };
    add(&sandbox, &format!("user,link,title,tags,time\n{}", (1..=103).map(row).collect::<String>()));
    let server = Served::start(&sandbox, "");
    let first = server.ok("/posts/ann?tag=even");
    assert_eq!(first.texts(".title")[..2], ["102", "100"]);
    assert_eq!(server.ok(&first.attributes("a[rel=next]", "href")[0]).texts(".title"), ["2"]);
}

#[test]
fn a_tag_and_a_link_show_their_neighbours() {
    let sandbox = club();
    add(&sandbox, "user,link,tags\ndee,http://ferns.example/,botany\n");
    let server = Served::start(&sandbox, "");
    let tag = server.ok("/tag/BOTANY");
    assert_eq!(tag.texts(".title"), ["Ferns of the north", "Moss up close"]);
    assert_eq!(tag.texts(".names li"), ["bob 2 links", "dee 1 link"]);
    assert_eq!(server.ok("/tag/plants").texts(".related a.tag"), ["botany", "shade"]);
    assert_eq!(server.ok("/tag/trains?for=cy").texts("form + .related a.tag"), ["tcp/ip"]);

    let link = server.ok("/link?name=https://ferns.example/");
    assert_eq!(link.texts(".saves li > a"), ["bob", "ann", "dee"]);
    assert_eq!(link.attributes(".cloud a", "title"), ["2 people", "1 person", "1 person"]);
    assert_eq!(link.texts(".title")[0], "Moss up close");
}

#[test]
fn a_newcomer_gets_links_from_tags_or_an_export_and_nothing_is_stored() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    let before = sandbox.ok("export --to jsonl --include-private").out;
    let typed = server.ok("/recommend?tags=%23wind+zebra&ranker=uth");
    assert_eq!(typed.texts(PICKED), ["Box kites"]);
    assert!(typed.body.contains("Nobody here uses zebra"));

    let form = "--x\r\nContent-Disposition: form-data; name=\"export\"; filename=\"mine.html\"\r\n\r\n\
        <!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><DT><A HREF=\"http://moss.example/\">Moss</A></DL>\r\n--x--\r\n";
    let uploaded = server.post("/recommend?ranker=uhu", "multipart/form-data; boundary=x", form.as_bytes());
    let uploaded = server.follow(&uploaded);
    assert_eq!(uploaded.texts(PICKED), ["Ferns of the north"]);
    assert!(uploaded.body.contains("Of 1 bookmark in mine.html, 1 matched: 1 by link"));
    assert_eq!(sandbox.ok("export --to jsonl --include-private").out, before);
}

#[test]
fn an_unknown_name_gets_the_nearest_ones() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    for (path, nearest) in
        [("/user/anne", "/user/ann"), ("/tag/trainz", "/tag/trains"), ("/feed/bobb", "/user/bob")]
    {
        let answer = server.get(path);
        assert_eq!((answer.status, answer.attributes(".related a", "href")[0].as_str()), (404, nearest));
    }
    let lost = server.get("/no/such/page");
    assert_eq!((lost.status, lost.texts("h1")), (404, vec!["Not found".into()]));
}

#[test]
fn the_same_id_in_two_data_sets_has_two_pages() {
    let sandbox = Sandbox::new();
    sandbox.write("films/a.csv", "user,item,title\nann,42,A film\n");
    sandbox.write("songs/a.csv", "user,item,title\nbob,42,A song\n");
    sandbox.ok("import films songs --public");
    let server = Served::start(&sandbox, "");
    let pages = server.ok("/popular").attributes(".savers", "href");
    let headings: Vec<String> = pages.iter().flat_map(|page| server.ok(page).texts("h1 bdi")).collect();
    assert_eq!(headings, ["A film", "A song"]);
}

#[test]
fn the_status_page_shows_the_crawl() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pipeline.toml",
        "[[source]]\nname = \"club\"\nkind = \"html\"\nurl = \"http://127.0.0.1:1\"\n",
    );
    let server = Served::start(&sandbox, "");
    assert_eq!(server.ok("/status").texts(".source b"), ["club"]);
    assert_eq!(server.ok("/api/status").json()[0]["state"], "new");
}

#[test]
fn a_taken_port_is_named_with_a_way_out() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    let ran = sandbox.exits(1, &format!("serve --listen {}", server.port()));
    assert!(ran.err.contains(&server.port().to_string()) && ran.err.contains("--listen"), "{}", ran.err);
}

#[test]
fn search_finds_a_link_by_any_spelling_or_fragment() {
    let sandbox = club();
    add(
        &sandbox,
        "user,link,title\nann,http://bücher.example/é#one,One\nbob,http://bücher.example/é#two,Two\n",
    );
    let server = Served::start(&sandbox, "");
    for (typed, titles) in [
        ("https://www.moss.example", &["Moss up close"][..]),
        ("www.moss.example/%23top", &["Moss up close"]),
        ("https://xn--bcher-kva.example/%25C3%25A9/", &["One", "Two"]),
        ("http://bücher.example/é%23two", &["Two", "One"]),
    ] {
        let typed = typed.replace('ü', "%C3%BC").replace('é', "%C3%A9");
        assert_eq!(server.ok(&format!("/search?q={typed}")).texts(".title"), titles, "{typed}");
    }
}
