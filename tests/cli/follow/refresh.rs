//! How `run` visits followed feeds.

use std::time::Duration;

use super::*;
use crate::crawl::mock::{Reply, redirect, reply};
use crate::crawl::{assert_says, wait_until};
use crate::web::client::Served;

#[test]
fn a_feed_is_asked_only_when_due_and_only_whether_it_has_changed() {
    let date = "Tue, 01 Dec 2026 10:00:00 GMT";
    let mock = Mock::start(move |hit| match (&*hit.path, hit.attempt) {
        ("/feed", 0) => reply(200, &[("ETag", "\"1\""), ("Last-Modified", date)], one_entry("Stews")),
        ("/feed", 1) => reply(304, &[("ETag", "\"2\"")], ""),
        ("/feed", _) => status(304),
        _ => status(404),
    });
    let sandbox = follower();
    let followed = sandbox.rows(&format!("follow {}/feed", mock.url));
    assert!(mock.during(|| sandbox.ok("run")).is_empty());
    (0..3).for_each(|_| assert_says(&run_when_due(&sandbox), &["Followed feeds: 1 read."]));
    let hits = mock.hits();
    let sent = hits[2..].iter().map(|hit| [hit.header("if-none-match"), hit.header("if-modified-since")]);
    assert_eq!(Vec::from_iter(sent), ["\"1\"", "\"2\"", "\"2\""].map(|etag| [Some(etag), Some(date)]));
    assert_eq!(sandbox.rows("follow"), followed);
}

#[test]
fn a_permanent_redirect_is_remembered_and_a_temporary_one_is_not() {
    let mock = Mock::start(|hit| match (&*hit.path, hit.attempt) {
        ("/old", 0) => reply(301, &[("Location", "/new")], ""),
        ("/new", _) => redirect("/mirror"),
        ("/mirror", _) => reply(308, &[("Location", "/mirror/2")], ""),
        ("/mirror/2", _) => ok(one_entry("Stews")),
        _ => status(404),
    });
    let sandbox = follower();
    sandbox.ok(&format!("follow {}/old", mock.url));
    assert_eq!(mock.during(|| run_when_due(&sandbox)), ["/new", "/mirror", "/mirror/2"]);
    assert_eq!(column(&sandbox.rows("follow"), "feed"), [format!("{}/new", mock.url)]);
}

#[test]
fn a_failing_feed_is_shown_as_such_and_does_not_fail_the_run() {
    let mock = Mock::start(|hit| match (&*hit.path, hit.attempt) {
        ("/robots.txt", _) => ok("User-agent: *\nDisallow: /closed"),
        ("/page", _) => ok("<html><p>Hello"),
        ("/picture", _) => ok(b"GIF89a"),
        ("/paid", _) => status(401),
        ("/busy", 0 | 1) => status(500),
        ("/busy" | "/fine", _) => ok(one_entry("Stews")),
        _ => status(404),
    });
    let (silent, sandbox) = (Mock::start(|_| Reply::Raw(Vec::new())), follower());
    let paths = ["gone", "page", "picture", "closed", "paid", "busy", "fine"]
        .map(|path| format!("{}/{path}", mock.url));
    let ran = sandbox.ok(&format!("follow {} {1}/a {1}/b", paths.join(" "), silent.url));
    assert_says(&ran.err, &["HTTP 404", "names no feed", "robots.txt forbids", "did not answer"]);
    let mut expected = [
        "dead",
        "no feed",
        "no feed",
        "forbidden",
        "forbidden",
        "unreachable",
        "ok",
        "unreachable",
        "unreachable",
    ];
    assert_eq!(states(&sandbox), expected);
    assert_eq!(silent.paths(), ["/robots.txt"]);

    assert_says(&run_when_due(&sandbox), &["1 read, 8 failed"]);
    store(&sandbox).execute("UPDATE follows SET failures = 13", []).unwrap();
    run_when_due(&sandbox);
    (expected[5], expected[7], expected[8]) = ("ok", "dead", "dead");
    assert_eq!(states(&sandbox), expected);
    assert!(!mock.paths().contains(&"/closed".into()));
}

#[test]
fn a_page_is_searched_again_when_its_feed_goes_but_a_feed_is_never_swapped_for_another() {
    let names = |feed: &str| ok(format!("<html><link rel=alternate type=application/rss+xml href={feed}>"));
    let mock = Mock::start(move |hit| match (&*hit.path, hit.attempt) {
        ("/", 0) => names("/first"),
        ("/", _) => names("/second"),
        ("/paid", 1) => names("/free"),
        ("/first", 0) | ("/second" | "/paid" | "/free", _) => ok(one_entry("Stews")),
        _ => status(404),
    });
    let sandbox = follower();
    sandbox.ok(&format!("follow {0} {0}/paid", mock.url));
    run_when_due(&sandbox);
    assert_eq!(states(&sandbox), ["ok", "no feed"]);
    run_when_due(&sandbox);
    assert_eq!(states(&sandbox), ["ok", "ok"]);
    assert_eq!(
        column(&sandbox.rows("follow"), "feed"),
        ["second", "paid"].map(|path| format!("{}/{path}", mock.url))
    );
}

#[test]
fn requests_to_a_host_are_spaced_and_a_long_wait_is_left_for_a_later_run() {
    let mock = Mock::start(|hit| match &*hit.path {
        "/robots.txt" => status(404),
        "/4" => reply(429, &[("Retry-After", "7200")], ""),
        _ => ok(one_entry("Stews")),
    });
    let sandbox = Sandbox::new();
    sandbox.write("pipeline.toml", "contact = 'mailto:ops@example.org'\n[pages]\ndelay = '40ms'");
    sandbox.write("feeds.txt", (1..=6).map(|n| format!("{}/{n}\n", mock.url)).collect::<String>());
    sandbox.ok("follow feeds.txt");
    assert_says(&run_when_due(&sandbox), &["0 read, 6 left for later"]);
    assert_eq!(mock.paths(), ["/robots.txt", "/1", "/2", "/3", "/4"]);
    assert_eq!(states(&sandbox), ["ok", "ok", "ok", "unreachable", "new", "new"]);
    mock.assert_spaced(Duration::from_millis(40));
    assert!(mock.hits().iter().all(|hit| hit.header("user-agent").unwrap().contains("ops@example.org")));
}

#[test]
fn one_request_serves_everyone_who_follows_a_feed() {
    let (sandbox, mock) = (follower(), feeds_everywhere());
    crate::inbox::publish(&sandbox, "ann,https://a.example/,A,2026-01-01");
    sandbox.ok(&format!("follow {}/feed", mock.url));
    sandbox.ok(&format!("follow {}/feed --user ann", mock.url));
    assert_eq!(mock.during(|| run_when_due(&sandbox)), ["/feed"]);
}

#[test]
fn only_the_newest_entries_of_a_feed_are_kept() {
    let mock = Mock::start(|hit| {
        let first = 100 * hit.attempt as i64;
        let entry = |n: i64| (format!("https://news.example/{n}"), format!("News {n}"), 300 - n);
        ok(rss("News", &Vec::from_iter((first..first + 80).map(entry))))
    });
    let sandbox = follower();
    sandbox.ok(&format!("follow {}/feed", mock.url));
    assert_says(&run_when_due(&sandbox), &["1 with new entries"]);
    let sql = "SELECT count(*), min(title), max(title) FROM feed_entries";
    let kept: (i64, String, String) = store(&sandbox).query_row(sql, [], |row| row.try_into()).unwrap();
    assert_eq!(kept, (50, "News 130".into(), "News 179".into()));
}

#[test]
fn the_service_visits_feeds_that_are_due() {
    let (sandbox, mock) = (follower(), feeds_everywhere());
    sandbox.ok(&format!("follow {}/feed", mock.url));
    store(&sandbox).execute("UPDATE follows SET due_at = 1", []).unwrap();
    let server = Served::start(&sandbox, "--crawl");
    wait_until(|| mock.paths() == ["/robots.txt", "/feed", "/feed"]);
    assert_eq!(server.terminate(), Some(0));
}
