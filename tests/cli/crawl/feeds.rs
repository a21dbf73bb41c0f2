//! RSS, Atom and JSON feeds as users.

use serde_json::json;

use super::mock::{Mock, ok, reply, status};
use super::*;

/// `link title tags time` of each post in a feed that was saved from `https://blog.example/`.
fn read(feed: impl AsRef<[u8]>) -> Vec<Value> {
    let sandbox = crawling("feed", "https://blog.example/feed", "delay = '5s'");
    sandbox.write("page", feed);
    sandbox
        .rows("scrape --try page")
        .iter()
        .map(|row| json!([row["link"], row["title"], row["tags"], row["time"]]))
        .collect()
}

pub fn rss(links: &[&str]) -> String {
    let items: String = links.iter().map(|link| format!("<item><link>{link}</link></item>")).collect();
    format!("<rss><channel>{items}</channel></rss>")
}

pub fn following(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    configure(
        &sandbox,
        &format!("[[source]]\nname = 's'\nkind = 'feed'\ndelay = '5ms'\nrefresh_after = '0s'\n{keys}"),
    );
    sandbox
}

#[test]
fn each_format_gives_the_link_that_leaves_the_site_or_else_the_entry() {
    let expected = [
        json!(["https://kilns.example/wood", "Wood & salt", "pottery", "2024-03-05T11:00:00Z"]),
        json!(["https://blog.example/own", "My own", "", null]),
    ];
    let atom = |first, second| {
        format!(
            "<feed xmlns='http://www.w3.org/2005/Atom'><link href='https://blog.example/'/><entry>
             <link rel='{first}' href='https://www.blog.example/1'/><link rel='{second}' href='https://kilns.example/wood'/>
             <title type='html'>&lt;b>Wood&lt;/b> &amp;amp; salt</title><category term='pottery'/>
             <published>2024-03-05T12:00:00+01:00</published></entry>
             <entry><link rel='related' href=''/><link href='/own'/><title>My own</title></entry></feed>"
        )
    };
    let rss = |date| {
        format!(
            "<rss version='2.0'><channel><link>https://blog.example/</link><item><link>https://kilns.example/wood</link>
             <title><![CDATA[Wood & salt]]></title><category>pottery</category><pubDate>{date}</pubDate></item>
             <item><title>No link</title></item><item><guid>https://blog.example/own</guid><title>My own</title></item>
             </channel></rss>"
        )
    };
    let json = json!({"items": [
        {"url": "https://blog.example/1", "external_url": "https://kilns.example/wood", "title": "Wood & salt",
         "tags": ["pottery"], "date_published": "2024-03-05T11:00:00Z"},
        7,
        {"url": "https://blog.example/own", "title": "My own"},
    ]});
    let dates = [
        "Tue, 05 Mar 2024 11:00:00 GMT",
        "5 Mar 2024 06:00 EST",
        "Tue, 05 Mar 24 12:00:00 +0100",
        "Mon, 05 Mar 2024 11:00:00 +0000",
    ];
    for feed in [atom("alternate", "related"), atom("related", "alternate"), json.to_string()]
        .into_iter()
        .chain(dates.map(rss))
    {
        assert_eq!(read(&feed), expected, "{feed}");
    }
}

#[test]
fn a_page_leads_to_its_feed_which_is_then_asked_only_whether_it_has_changed() {
    let mock = Mock::start(|hit| match (&*hit.path, hit.header("if-none-match")) {
        ("/", _) => ok("<!doctype html><link rel=alternate type=application/rss+xml href=posts.xml><p>Hello"),
        ("/posts.xml", None) => reply(200, &[("ETag", "\"1\"")], rss(&["https://kilns.example/"])),
        ("/posts.xml", Some("\"1\"")) => status(304),
        _ => status(404),
    });
    let sandbox = following(&format!("users = ['{}']", mock.url));
    assert_eq!(mock.during(|| sandbox.ok("run")), ["/robots.txt", "/", "/posts.xml"]);
    assert_eq!(mock.during(|| sandbox.ok("run")), ["/posts.xml"]);
    assert!(mock.hits()[3].header("if-none-match").is_some());
    assert_eq!(stored_links(&sandbox), [format!("{} https://kilns.example/", &mock.url[7..])]);
}

#[test]
fn a_permanent_redirect_is_remembered_even_if_both_addresses_fail_for_a_while() {
    let mock = Mock::start(|hit| match (&*hit.path, hit.attempt) {
        ("/old", 0) => reply(301, &[("Location", "/new")], ""),
        ("/new", 2) => ok("<html>Back soon</html>"),
        ("/new", 3) => status(404),
        ("/new", _) => ok(rss(&["https://kilns.example/"])),
        _ => status(404),
    });
    let sandbox = following(&format!("users = ['{}/old']", mock.url));
    sandbox.ok("run");
    assert_eq!(mock.during(|| sandbox.ok("run")), ["/new"]);
    assert_eq!(mock.during(|| sandbox.run("run")), ["/new", "/old"]);
    assert_eq!(stored(&sandbox).len(), 1);
    assert_eq!(mock.during(|| sandbox.run("run")), ["/new", "/old"]);
    assert_eq!(mock.during(|| sandbox.ok("run")), ["/new"]);
    assert_eq!(stored(&sandbox).len(), 1);
}

#[test]
fn the_etag_of_a_304_is_sent_next() {
    let mock = Mock::start(|hit| match (&*hit.path, hit.attempt) {
        ("/feed", 0) => reply(200, &[("ETag", "\"1\"")], rss(&["https://kilns.example/"])),
        ("/feed", 1) => reply(304, &[("ETag", "\"2\"")], ""),
        ("/feed", _) => status(304),
        _ => status(404),
    });
    let sandbox = following(&format!("users = ['{}/feed']", mock.url));
    (0..4).for_each(|_| drop(sandbox.ok("run")));
    let hits = mock.hits();
    let sent = Vec::from_iter(hits[1..].iter().map(|hit| hit.header("if-none-match")));
    assert_eq!(sent, [None, Some("\"1\""), Some("\"2\""), Some("\"2\"")]);
}

#[test]
fn the_feeds_of_an_opml_file_are_users() {
    let mock = Mock::start(|hit| ok(rss(&[&format!("https://links.example{}", hit.route())])));
    let sandbox = following("directory = 'feeds.opml'");
    let outlines =
        ["a", "b?list=2&amp;token=s3cret"].map(|path| format!("<outline xmlUrl='{}/{path}'/>", mock.url));
    sandbox.write(
        "feeds.opml",
        format!("<opml><body><outline text='Folder'>{}</outline></body></opml>", outlines.concat()),
    );
    sandbox.ok("run");
    let users: std::collections::HashSet<String> =
        stored(&sandbox).iter().map(|post| post["user"].to_string()).collect();
    assert_eq!((users.len(), stored(&sandbox).len()), (2, 2));
    assert!(
        users.iter().all(|user| user.contains(&mock.url[7..]) && !user.contains(['/', '?'])),
        "{users:?}"
    );
}

#[test]
fn a_page_that_names_no_feed_or_only_another_page_fails_with_the_cause() {
    let mock = Mock::start(|hit| match &*hit.path {
        "/loop" => ok("<html><link rel=alternate type=application/atom+xml href=/loop></html>"),
        _ => ok("<html><p>Hello</html>"),
    });
    assert_says(
        &following(&format!("users = ['{}/plain']", mock.url)).exits(1, "run").err,
        &["names no feed"],
    );
    following(&format!("users = ['{}/loop']", mock.url)).exits(1, "run");
    assert!(mock.paths().len() <= 5);
}

#[test]
fn an_aggregators_points_and_discussion_reach_the_store() {
    let feed = "<rss><channel><item><title>Ash glazes</title><link>https://club.example/post/1</link>
        <enclosure url='https://glaze.example/ash' type='text/html'/><description><![CDATA[submitted by ann to pottery<br>
        12 points | <a href='https://club.example/post/1'>3 comments</a>]]></description></item></channel></rss>";
    let mock = Mock::start(move |hit| if hit.path == "/feed" { ok(feed) } else { status(404) });
    let sandbox = following(&format!("users = ['{}/feed']", mock.url));
    sandbox.ok("run");
    assert_eq!(stories(&sandbox), ["https://glaze.example/ash 12 3 https://club.example/post/1"]);
}
