//! Each kind of site, served from the made-up answers in fixtures/sites.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::mock::{Mock, Reply, ok, redirect, reply, status};
use super::*;
use crate::sandbox::Ran;

fn text(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("sites/{name}"))).unwrap()
}

fn file(name: &str) -> Reply {
    ok(text(name))
}

/// The link, title, note, tags and time of each stored post, sorted by link.
fn fields(sandbox: &Sandbox) -> Value {
    let mut posts = stored(sandbox);
    posts.sort_by_key(|post| post["link"].to_string());
    posts
        .iter()
        .map(|post| json!([post["link"], post["title"], post["note"], post["tags"], post["time"]]))
        .collect()
}

fn hatena(total: &'static str) -> Mock {
    Mock::start(move |hit| match hit.path.as_str() {
        "/hotentry/all.rss" | "/hotentry/it.rss" | "/q/%E8%8C%B6?target=tag&mode=rss&sort=recent" => {
            file("hatena/hotentry.rss")
        }
        "/entry/json/?url=https%3A%2F%2Ftea.example%2F%3Fa%3D1%26b%3D2" => file("hatena/entry.json"),
        "/entry/json/?url=https%3A%2F%2Fquiet.example%2F" => ok(r#"{"count": 4, "eid": "7"}"#),
        path if path.starts_with("/entry/json/") => ok("null"),
        "/hanako/bookmark.rss" => ok(text("hatena/user_1.rss").replace("(3)", total)),
        // Past the end it repeats its last page.
        path if path.starts_with("/hanako/bookmark.rss?page=") => file("hatena/user_2.rss"),
        _ => status(404),
    })
}

#[test]
fn hatena_finds_people_in_two_steps_and_pages_until_a_page_repeats() {
    let mock = hatena("(3)");
    let sandbox = crawling("hatena", &mock.url, "");
    sandbox.ok("run");
    let expected = json!([
        ["https://bread.example/", "Bread", "", [], "2024-03-01T00:00:00Z"],
        ["https://maps.example/", "Maps", "", ["地図"], "2023-01-01T00:00:00Z"],
        [
            "https://tea.example/?a=1&b=2",
            "茶 & 湯",
            "あとで読む",
            ["茶", "green tea"],
            "2024-03-02T00:30:00Z"
        ],
    ]);
    assert_eq!(fields(&sandbox), expected);
    assert_eq!(
        stories(&sandbox),
        ["https://tea.example/?a=1&b=2 71 - https://b.hatena.ne.jp/entry/s/tea.example/?a=1&b=2"]
    );
    assert_eq!(profile(&sandbox, "hanako").header.complete, Some(true));
    // Each of the three links is asked about once, though two feeds list it.
    assert_eq!(mock.paths().iter().filter(|path| path.starts_with("/entry/")).count(), 3);
    assert_eq!(mock.paths().iter().filter(|path| path.starts_with("/hanako/")).count(), 3);
}

#[test]
fn hatena_is_incomplete_when_it_shows_fewer_posts_than_it_counts() {
    let sandbox = crawling("hatena", &hatena("(46,216)").url, "");
    assert_eq!(sandbox.rows("harvest --tags 茶")[0]["new_names"], 2);
    sandbox.ok("scrape");
    assert_eq!(profile(&sandbox, "hanako").header.complete, Some(false));
    assert_says(&sandbox.exits(1, "scrape a.b").err, &["cannot be a user's name"]);
}

#[test]
fn bibsonomy_logs_in_pages_and_keeps_only_public_bookmarks() {
    let mock = Mock::start(|hit| match (hit.path.as_str(), hit.header("authorization")) {
        ("/robots.txt", _) => status(404),
        (_, login) if login != Some("Basic bWU6a2V5") => reply(401, &[], "<bibsonomy stat='fail'/>"),
        ("/api/users/ada/posts?resourcetype=bookmark&start=4&end=1004", _) => file("bibsonomy/posts_2.xml"),
        _ => file("bibsonomy/posts_1.xml"),
    });
    let sandbox = crawling("bibsonomy", &mock.url, "users = ['ada']");
    let run = |key| {
        Ran::from(
            sandbox
                .command("run")
                .env("BIBSONOMY_USER", "me")
                .env("BIBSONOMY_API_KEY", key)
                .output()
                .unwrap(),
        )
    };
    assert_says(&run("").err, &["HTTP 401", "Set BIBSONOMY_USER and BIBSONOMY_API_KEY"]);
    assert_eq!(mock.hits().len(), 2);

    assert_eq!(run("key").code, Some(0));
    let expected = json!([
        [
            "https://graphs.example/?a=1&b=2",
            "Graphs & trees",
            "Für später",
            ["graph", "Bäume"],
            "2024-04-19T07:33:16Z"
        ],
        ["https://older.example/", "Older", "", ["misc"], "2020-01-01T09:00:00Z"],
    ]);
    assert_eq!(fields(&sandbox), expected);
}

#[test]
fn pinboard_is_partial_so_posts_that_leave_its_feed_stay() {
    let mock = Mock::start(|hit| match (hit.path.as_str(), hit.attempt) {
        ("/rss/u:pat/?count=400", 1) => ok(text("pinboard/user.rss").replace("bread.example", "new.example")),
        ("/rss/recent/" | "/rss/t:tea/" | "/rss/u:pat/?count=400", _) => file("pinboard/user.rss"),
        _ => status(404),
    });
    let sandbox = crawling("pinboard", &mock.url, "reread_after = '0s'");
    assert_eq!(sandbox.rows("harvest --tags tea")[0]["new_names"], 1);
    sandbox.ok("run");
    let expected = json!([
        ["https://bread.example/", "Bread", "", [], "2024-02-01T10:00:00Z"],
        [
            "https://tea.example/?a=1&b=2",
            "Tea & cake",
            "Brew at <80 °C",
            ["tea", "how-to"],
            "2024-02-29T21:49:46Z"
        ],
    ]);
    assert_eq!(fields(&sandbox), expected);
    sandbox.ok("run");
    assert_eq!(stored(&sandbox).len(), 3);
    assert_eq!(profile(&sandbox, "pat").header.complete, Some(false));
}

#[test]
fn shaarli_gives_the_same_posts_in_permalink_mode_and_at_its_other_addresses() {
    let expected = json!([
        ["https://bread.example/", "Bread", "", [], null],
        [
            "https://tea.example/?a=1&b=2",
            "Tea & <cake>",
            "one & two\nsee this",
            ["Tea", "green tea"],
            "2024-07-01T10:00:00Z"
        ],
    ]);
    for (path, feed) in [
        ("/links/feed/atom?nb=all", "shaarli/feed.xml"),
        ("/links/feed/atom?nb=all", "shaarli/permalinks.xml"),
        ("/links/?do=atom&nb=all", "shaarli/feed.xml"),
        ("/links/index.php/feed/atom?nb=all", "shaarli/feed.xml"),
    ] {
        let mock = Mock::start(move |hit| if hit.path == path { file(feed) } else { status(404) });
        let sandbox = crawling("shaarli", &format!("{}/links", mock.url), "");
        sandbox.ok("run");
        assert_eq!(fields(&sandbox), expected, "{feed}");
        assert_eq!(stored(&sandbox)[0]["user"], format!("{}/links", &mock.url["http://".len()..]));
    }
}

#[test]
fn a_shaarli_directory_lists_instances_that_may_be_walled_or_opt_out() {
    let open =
        Mock::start(|hit| if hit.path == "/robots.txt" { status(404) } else { file("shaarli/feed.xml") });
    let opted_out = Mock::start(|_| ok("User-agent: *\nDisallow: /"));
    let walled =
        Mock::start(
            |hit| if hit.path.contains("feed") { redirect("/login") } else { ok("<html>Log in</html>") },
        );
    let opml = text("shaarli/directory.opml")
        .replace("https://a.example", &open.url)
        .replace("https://b.example", &opted_out.url)
        .replace("https://c.example", &walled.url);
    let served = opml.clone();
    let directory = Mock::start(move |_| ok(&served));

    let sandbox = crawling("shaarli", &format!("{}/all.opml", directory.url), "");
    assert_says(&sandbox.exits(1, "run").err, &["1 profile read, 1 forbidden, 1 failed", "login wall"]);
    assert_eq!(stored(&sandbox).len(), 2);
    assert_eq!(opted_out.paths(), ["/robots.txt"]);

    let local = Sandbox::new();
    local.write("all.opml", opml);
    configure(&local, "[[source]]\nname = 's'\nkind = 'shaarli'\ndelay = '5ms'\ndirectory = 'all.opml'");
    local.exits(1, "run");
    assert_eq!(stored(&local).len(), 2);
}

#[test]
fn linkding_is_never_asked_for_someone_who_is_not_on_its_list() {
    let has_left = Arc::new(AtomicBool::new(false));
    let left = has_left.clone();
    let mock = Mock::start(move |hit| match hit.path.as_str() {
        "/robots.txt" => ok("User-agent: *\nDisallow: /"),
        "/bookmarks/shared" if left.load(Ordering::Relaxed) => {
            ok(text("linkding/shared.html").replace("lin", ""))
        }
        "/bookmarks/shared" => file("linkding/shared.html"),
        "/api/bookmarks/shared/?user=lin&limit=100&offset=1" => file("linkding/page_2.json"),
        // Everybody's posts, as it answers for any name.
        _ => file("linkding/page_1.json"),
    });
    assert_says(
        &crawling("linkding", &mock.url, "").exits(1, "run").err,
        &["robots.txt forbids", "own_site"],
    );

    let sandbox =
        crawling("linkding", &mock.url, "own_site = true\nusers = ['nobody']\nrefresh_after = '0s'");
    sandbox.ok("run");
    let expected = json!([
        ["https://bread.example/", "", "", [], "2024-01-01T09:00:00Z"],
        [
            "https://tea.example/?a=1&b=2",
            "Tea & cake",
            "How to brew\n\n**80 °C**",
            ["C++", "tea"],
            "2024-01-02T09:00:00Z"
        ],
    ]);
    assert_eq!(fields(&sandbox), expected);
    assert!(!mock.paths().iter().any(|path| path.contains("nobody")));

    has_left.store(true, Ordering::Relaxed);
    assert!(!mock.during(|| sandbox.exits(1, "run")).iter().any(|path| path.contains("/api/")));
    assert!(profile(&sandbox, "lin").header.gone);
}

#[test]
fn a_login_wall_before_linkdings_list_makes_nobody_gone() {
    let mock = Mock::start(|_| ok("<html>Log in</html>"));
    let sandbox = crawling("linkding", &mock.url, "users = ['lin']");
    assert_says(&sandbox.exits(1, "scrape").err, &["no list of users"]);
    assert_eq!(sandbox.rows("status")[0]["gone"], 0);
}

#[test]
fn selectors_can_be_tried_on_a_saved_page_and_then_crawl_the_site() {
    let mock =
        Mock::start(
            |hit| if hit.path.starts_with("/pe") { file("html/other_layout.html") } else { status(404) },
        );
    let keys = "listings = ['/people']\nprofile = '/people/{user}'\n[source.html]\nuser = 'nav .member'\nlist = 'main'\n\
                post = 'article'\nlink = 'a.go'\ntitle = 'h2'\nnote = 'blockquote'\ntag = '.tags li'\ntime = 'time'";
    let sandbox = crawling("html", &mock.url, keys);
    sandbox.write("saved.html", text("html/other_layout.html"));
    assert_eq!(sandbox.rows("harvest --try saved.html"), [json!({"user": "kim", "link": null})]);
    assert_eq!(sandbox.rows("scrape --try saved.html")[0]["tags"], "tea, green tea");
    assert!(mock.hits().is_empty() && !sandbox.path("tagcube-data").exists());

    sandbox.ok("run");
    let post =
        json!(["https://tea.example/", "Tea", "one\ntwo", ["tea", "green tea"], "2024-05-06T00:00:00Z"]);
    assert_eq!(fields(&sandbox), json!([post]));
}

#[test]
fn selectors_read_points_comments_and_the_discussion() {
    let post = |link: &str, meta: &str| {
        format!("<li class=post><h4 class=desc><a href='{link}'>T</a></h4>{meta}</li>")
    };
    let posts = [
        post("https://a.example/", "<b>1,204 points</b> <a class=talk href='/s/1'>7 comments, 2 new</a>"),
        post("https://b.example/", "<b>score: -3</b> <a class=talk href='javascript:talk()'>discuss</a>"),
        post("https://c.example/", ""),
    ];
    let mock = Mock::start(move |hit| match hit.route() {
        "/kim" => ok(format!("<html><body><ol class=posts>{}</ol></body></html>", posts.concat())),
        _ => status(404),
    });
    let keys = "listings = []\nusers = ['kim']\n[source.html]\npoints = 'b'\ncomments = '.talk'\ndiscussion = '.talk'";
    let sandbox = crawling("html", &mock.url, keys);
    sandbox.ok("run");
    let first = format!("https://a.example/ 1204 7 {}/s/1", mock.url.trim_end_matches('/'));
    assert_eq!(stories(&sandbox), [&first, "https://b.example/ -3 - -"]);
}
