//! The states that links get, and when they are checked.

use std::time::Duration;

use serde_json::json;

use super::*;
use crate::crawl::mock::redirect;

#[test]
fn each_kind_of_answer_gets_its_state() {
    let mock = Mock::start(|hit| match hit.route() {
        "/robots.txt" => reply(200, &[("Content-Type", "text/plain")], "User-agent: *\nDisallow: /closed"),
        "/old" => reply(301, &[("Location", "/new")], ""),
        "/slash" => reply(301, &[("Location", "/slash/")], ""),
        "/2009/lost" => redirect("/"),
        "/members" => redirect("/login?next=/members"),
        "/mail" => redirect("/unsubscribe?u=1"),
        "/loop" => redirect("/loop"),
        "/wall" => html("<title>Just a moment...</title>"),
        "/parked" => html("<title>kilns.example</title><p>This domain is for sale."),
        path => path[1..].parse().map_or_else(|_| article(hit), status),
    });
    let expected = [
        ("/fine", "ok", "Kiln /fine"),
        ("/fine#part", "ok", "Kiln /fine"),
        ("/slash", "ok", "Kiln /slash/"),
        ("/old#part", "moved", "Kiln /new"),
        ("/404", "dead", ""),
        ("/410", "dead", ""),
        ("/2009/lost", "dead", ""),
        ("/parked", "dead", ""),
        ("/403", "forbidden", ""),
        ("/wall", "forbidden", ""),
        ("/members", "forbidden", ""),
        ("/closed", "forbidden", ""),
        ("/logout", "skipped", ""),
        ("/mail", "skipped", ""),
        ("/loop", "unreachable", ""),
        ("/429", "unreachable", ""),
        ("/500", "unreachable", ""),
    ];
    let sandbox = library(&expected.map(|(path, ..)| format!("{}{path}", mock.url)));
    assert_eq!(reported(&sandbox, "state"), ["unchecked"; 17]);
    assert!(mock.hits().is_empty());

    let summary = "Checked 17 bookmarks: 3 ok, 1 moved, 4 dead, 3 unreachable, 4 forbidden, 2 skipped.";
    assert_eq!(sandbox.ok("check").err.lines().next(), Some(summary));
    assert_eq!(reported(&sandbox, "state"), expected.map(|(_, state, _)| state));
    assert_eq!(reported(&sandbox, "title"), expected.map(|(.., title)| title));
    let never = ["/closed", "/logout", "/unsubscribe", "/login"];
    assert!(!mock.hits().iter().any(|hit| never.contains(&hit.route())), "{:?}", mock.paths());
    assert_eq!(mock.paths()[..3], ["/robots.txt", "/fine", "/slash"]);
    mock.assert_spaced(Duration::from_millis(5));

    let mut moved = sandbox.rows("check --report --state moved");
    assert!(moved[0]["checked"].take().as_str().unwrap().ends_with('Z'));
    let (link, moved_to) = (format!("{}/old#part", mock.url), format!("{}/new#part", mock.url));
    let archive = format!("https://web.archive.org/web/20200913122637/{link}");
    let row = json!({"link": link, "title": "Kiln /new", "state": "moved", "checked": null, "moved_to": moved_to, "archive": archive});
    assert_eq!(moved, [row]);
    assert!(
        sandbox
            .ok("check --report --format csv")
            .out
            .starts_with("link,title,state,checked,moved_to,archive\n")
    );
    assert!(mock.during(|| sandbox.ok("check")).is_empty());
}

#[test]
fn a_page_that_dies_keeps_its_title_and_can_come_back() {
    let mock = site(|hit| if hit.attempt == 1 { status(404) } else { article(hit) });
    let sandbox = library(&links(&mock, "/a /b"));
    for (days, state) in [(0, "ok"), (89, "ok"), (1, "dead"), (6, "dead"), (1, "ok")] {
        let_days_pass(&sandbox, days);
        sandbox.ok("check");
        assert_eq!(reported(&sandbox, "state"), [state; 2], "after {days} more days");
        assert_eq!(reported(&sandbox, "title"), ["Kiln /a", "Kiln /b"]);
    }
    assert!(mock.during(|| sandbox.ok("check --state ok")).contains(&"/b".into()));
}

#[test]
fn a_link_that_starts_to_redirect_to_a_notice_keeps_its_title() {
    let mock =
        site(|hit| if hit.path == "/a" && hit.attempt > 0 { redirect("/notice") } else { article(hit) });
    let sandbox = library(&links(&mock, "/a"));
    for _ in 0..3 {
        sandbox.ok("check --state unchecked");
        sandbox.ok("check --state ok");
        assert_eq!(reported(&sandbox, "title"), ["Kiln /a"]);
    }
    assert!(mock.paths().contains(&"/notice".into()));
}

#[test]
fn living_pages_behind_unusual_redirects_are_not_dead_and_the_reasons_are_named() {
    let mock = site(|hit| match &*hit.path {
        "/account/settings" | "/?ref=launch" => redirect("/"),
        "/tea" => Reply::Raw(b"HTTP/1.1 301 X\r\nLocation: /th\xe9\r\nContent-Length: 0\r\n\r\n".into()),
        "/" | "/th%E9" => article(hit),
        _ => status(404),
    });
    let sandbox = library(
        &[links(&mock, "/account/settings /?ref=launch /tea"), vec!["http://nas.lan/".into()]].concat(),
    );
    let notes = sandbox.ok("check").err;
    assert_eq!(reported(&sandbox, "state"), ["forbidden", "ok", "moved", "forbidden"]);
    assert!(notes.contains("1 forbidden: its host has a private address. To allow such a host"), "{notes}");
}

#[test]
fn what_a_person_wrote_is_never_replaced() {
    let (mock, sandbox) = (site(article), library(&["place:sort=8".into()]));
    sandbox.write("own.csv", format!("url,title,tags\n{}/a,My own words,clay\n", mock.url));
    sandbox.ok("import own.csv");
    let before = sandbox.ok("export --to jsonl --include-private").out;
    sandbox.ok("check");
    assert_eq!(sandbox.rows("check --report --state ok")[0]["title"], "My own words");
    assert_eq!(sandbox.ok("export --to jsonl --include-private").out, before);
}

#[test]
fn a_host_that_asks_for_a_long_wait_is_left_for_later_and_holds_up_no_other() {
    let (busy, other) = (site(|_| reply(429, &[("Retry-After", "3600")], "")), site(article));
    let sandbox = library(&[links(&busy, "/a /b /c"), links(&other, "/d")].concat());
    assert!(sandbox.ok("check").err.contains("2 bookmarks: 1 ok, 1 unreachable, 2 left for later."));
    assert_eq!(reported(&sandbox, "state"), ["unreachable", "unchecked", "unchecked", "ok"]);
    assert!(busy.during(|| sandbox.ok("check")).is_empty());
}

#[test]
fn a_check_that_runs_out_of_time_is_continued_by_the_next() {
    let slow = Mock::start(|hit| match hit.route() {
        "/robots.txt" => reply(200, &[], "User-agent: *\nCrawl-delay: 60"),
        _ => article(hit),
    });
    let quick = site(article);
    let sandbox = library(&[links(&slow, "/a"), links(&quick, "/b /c")].concat());
    assert!(sandbox.ok("check --max-time 50s").err.contains("2 ok, 1 left for later"));
    assert!(sandbox.ok("check --max-time 20s").err.contains("1 left for later"));
    assert_eq!(slow.paths(), ["/robots.txt"]);
    assert_eq!(quick.paths(), ["/robots.txt", "/b", "/c"]);
}
