//! Points, comments and discussions, wherever a link is shown.

use serde_json::{Value, json};

use super::client::Served;
use crate::data::files_holding;
use crate::inbox::{HOUR, link, links_of, posts, reader};
use crate::sandbox::Sandbox;

const TALK: &str = "https://talk.example/item?id=7&x=\"<b>";

/// The reader's only fresh links: one with a story, one with negative points and a script as its discussion, and one
/// with nothing.
fn with_stories() -> Sandbox {
    let sandbox = reader(0);
    import_stories(&sandbox, 1200);
    sandbox
}

fn import_stories(sandbox: &Sandbox, points: i32) {
    let talk = TALK.replace('"', "\"\"");
    let facts = [format!("{points},1,\"{talk}\""), "-2,,javascript:alert(1)".into(), ",,".into()];
    let rows = posts(|n| format!("poster{n}"), "kiln", 0..3, HOUR);
    let rows: String = rows.lines().zip(facts).map(|(post, facts)| format!("{post},{facts}\n")).collect();
    sandbox.write("stories.csv", format!("user,link,title,time,points,comments,discussion\n{rows}"));
    sandbox.ok("import stories.csv --source news");
}

fn facts_of(rows: &[Value], number: usize) -> Value {
    let row = rows.iter().find(|row| row["link"] == link("kiln", number)).unwrap();
    ["points", "comments", "discussion"].map(|field| row.get(field).unwrap().clone()).into()
}

#[test]
fn rows_and_the_terminal_have_them() {
    let sandbox = with_stories();
    let expected = [json!([1200, 1, TALK]), json!([-2, null, null]), json!([null, null, null])];
    let rows = sandbox.rows("recommend --about kiln");
    assert_eq!([0, 1, 2].map(|number| facts_of(&rows, number)), expected);
    assert_eq!(facts_of(&sandbox.rows("today"), 0), expected[0]);
    assert!(sandbox.ok("recommend --about kiln --format csv").out.contains(",-2,,\n"));
    for command in ["today", "recommend --about kiln", "search kiln"] {
        assert!(
            sandbox.ok(command).out.contains(&format!(" 1,200 points, 1 comment: {TALK}\n")),
            "{command}"
        );
    }
}

#[test]
fn pages_and_feeds_link_to_the_discussion_and_show_new_points_with_the_same_index() {
    let sandbox = with_stories();
    let server = Served::start(&sandbox, "");
    let bearer = server.bearer();
    let server = server.with(&bearer);
    let link_page = format!("/link?name={}", link("kiln", 0));
    for path in ["/today", "/user/me", "/search?q=kiln", "/posts/poster0", &link_page] {
        let page = server.ok(path);
        assert_eq!(page.attributes("a.story", "href"), [TALK], "{path}");
        assert_eq!(page.texts("a.story"), ["1,200 points, 1 comment"], "{path}");
        assert!(!page.body.contains("javascript:"), "{path}");
    }
    let feed = server.ok("/feed");
    let escaped = "https://talk.example/item?id=7&x=%22%3Cb%3E";
    assert_eq!(feed.attributes("link[rel=replies]", "href"), [escaped]);
    assert_eq!(feed.attributes("content a", "href"), [escaped]);

    let index =
        || std::fs::metadata(sandbox.path("tagcube-data/index/public.cube")).unwrap().modified().unwrap();
    let before = index();
    import_stories(&sandbox, 1300);
    sandbox.ok("index");
    assert_eq!(facts_of(server.ok("/api/today").json().as_array().unwrap(), 0)[0], 1300);
    assert_eq!(index(), before);
}

#[test]
fn points_count_in_the_popular_links_beside_savers_and_within_their_source() {
    let sandbox = Sandbox::new();
    let import = |source: &str, scale: u32| {
        let points = |number: u32| scale * if number == 13 { 100 } else { 1 + number % 3 };
        let row = |number| format!("poster{number},https://{source}.example/{number},{}\n", points(number));
        sandbox.write("stories.csv", format!("user,link,points\n{}", (0..20).map(row).collect::<String>()));
        sandbox.ok(&format!("import stories.csv --source {source}"));
    };
    let saves =
        |link: &str, savers: u32| (0..savers).map(|n| format!("saver{n},{link}\n")).collect::<String>();
    sandbox.write(
        "saves.csv",
        format!("user,link\n{}{}", saves("https://classic.example/", 40), saves("https://two.example/", 2)),
    );
    sandbox.ok("import saves.csv");
    import("small", 1);
    import("large", 200);

    let rows = Served::start(&sandbox, "").ok("/api/popular?n=4").json();
    let mut links = links_of(rows.as_array().unwrap());
    links[1..3].sort();
    // The small site's best story has fewer points than any on the large site.
    let expected = ["classic.example/", "large.example/13", "small.example/13", "two.example/"];
    assert_eq!(links, expected.map(|link| format!("https://{link}")));
    assert_eq!(rows[0], json!({"link": "https://classic.example/", "title": "", "users": 40}));
    assert!(rows[1]["points"].is_number());
}

#[test]
fn a_private_import_shows_nobody_its_figures() {
    let sandbox = with_stories();
    let row = format!("{},9999,https://secret.example/", link("kiln", 2));
    sandbox.write("theirs.csv", format!("link,points,discussion\n{row}\n"));
    sandbox.ok("import theirs.csv --user kim");
    assert_eq!(facts_of(&sandbox.rows("recommend --about kiln"), 2), json!([null, null, null]));
}

#[test]
fn a_backup_keeps_them_and_they_are_forgotten_with_their_poster() {
    let sandbox = with_stories();
    sandbox.write("other.csv", format!("user,link\nkim,{}\n", link("kiln", 0)));
    sandbox.ok("import other.csv --public");
    sandbox.ok("backup saved.tar");
    sandbox.ok("restore saved.tar --data copy");
    assert_eq!(facts_of(&sandbox.rows("recommend -n 200 --data copy"), 0)[0], 1200);

    sandbox.ok("forget poster0");
    assert_eq!(facts_of(&sandbox.rows("recommend -n 200 --ranker popular"), 0), json!([null, null, null]));
    assert!(files_holding(&sandbox.path("tagcube-data"), "talk.example").is_empty());
}

#[test]
fn an_export_keeps_them_and_publishes_no_private_ones() {
    let sandbox = with_stories();
    let secret =
        format!("user,link,points,discussion\nposter2,{},9,https://secret.example/\n", link("kiln", 2));
    sandbox.write("own.csv", secret);
    sandbox.ok("import own.csv --source news");
    let expected = [json!([1200, 1, TALK]), json!([-2, null, null]), json!([null, null, null])];
    for format in ["xml", "csv", "jsonl", "parquet"] {
        let (file, copy) = (format!("all.{format}"), Sandbox::new());
        sandbox.ok(&format!("export --to {format} -o {file}"));
        copy.write(&file, std::fs::read(sandbox.path(&file)).unwrap());
        assert!(!copy.ok(&format!("import {file}")).err.contains("warning"), "{format}");
        let rows = copy.rows("recommend --tags kiln -n 100");
        assert_eq!([0, 1, 2].map(|number| facts_of(&rows, number)), expected, "{format}");
    }
    assert!(!sandbox.ok("export --to csv --user poster2").out.contains("points"));
    assert!(!sandbox.ok("export --to jsonl --pseudonymise").out.contains("talk.example"));
}

#[test]
fn a_later_table_changes_only_what_it_has_and_says_so() {
    let sandbox = with_stories();
    let rows = format!("poster0,{},1300,talk\nposter1,{},-2,\n", link("kiln", 0), link("kiln", 1));
    sandbox.write("later.csv", format!("user,link,points,discussion\n{rows}"));
    let said = sandbox.ok("import later.csv --source news").err;
    assert!(said.contains("points or comments for 1 post.") && said.contains("not an http"), "{said}");
    assert_eq!(facts_of(&sandbox.rows("recommend --about kiln"), 0), json!([1300, 1, TALK]));
}

#[test]
fn they_do_not_return_with_a_link_that_was_private_for_a_while() {
    let sandbox = with_stories();
    sandbox.write("one.csv", format!("user,link,title\nposter0,{},Kiln\n", link("kiln", 0)));
    sandbox.ok("import one.csv --source news --replace");
    sandbox.ok("import one.csv --source news --public");
    assert_eq!(facts_of(&sandbox.rows("recommend --about kiln"), 0), json!([null, null, null]));
}
