//! The rules of the gate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::mock::{Mock, Reply, ok, redirect, reply, status};
use super::site::{Site, page};
use super::*;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn with_robots(site: &Site, robots: &'static str) -> Mock {
    site.serve_except(move |hit| (hit.path == "/robots.txt").then(|| ok(robots)))
}

#[test]
fn requests_are_spaced_and_say_who_sends_them() {
    let mock = Site::of(&[("alice", 3)]).serve();
    crawling("html", &mock.url, "delay = '60ms'").ok("run");
    assert_eq!(mock.paths(), ["/robots.txt", "/popular/", "/recent/", &page("alice", 1), &page("alice", 2)]);
    mock.assert_spaced(millis(60));
    for hit in mock.hits() {
        let agent = concat!("tagcube/", env!("CARGO_PKG_VERSION"), " (+mailto:ops@example.org)");
        assert_eq!(hit.header("user-agent"), Some(agent));
    }
}

#[test]
fn a_longer_crawl_delay_wins_from_the_first_page_on() {
    let mock = with_robots(&Site::of(&[("alice", 1)]), "User-agent: *\nCrawl-delay: 0.15");
    crawling("html", &mock.url, "").ok("run");
    assert_eq!(mock.hits().len(), 4);
    mock.assert_spaced(millis(150));
}

#[test]
fn an_absurd_crawl_delay_is_a_request_to_stay_away() {
    let mock = with_robots(&Site::of(&[("alice", 1)]), "User-agent: *\nCrawl-delay: 1000000000");
    assert_says(&crawling("html", &mock.url, "").exits(75, "run").err, &["Crawl-delay"]);
    assert_eq!(mock.paths(), ["/robots.txt"]);
}

#[test]
fn our_own_group_of_robots_txt_is_obeyed() {
    let robots = "User-agent: *\nDisallow: /\n\nUser-agent: TagCube\nDisallow: /b*?\n";
    let mock = with_robots(&Site::of(&[("alice", 1), ("bob", 1)]), robots);
    assert_says(&crawling("html", &mock.url, "").ok("run").err, &["bob@s", "robots.txt forbids"]);
    assert_eq!(mock.paths(), ["/robots.txt", "/popular/", "/recent/", &page("alice", 1)]);
}

#[test]
fn robots_txt_may_name_us_as_the_servers_log_does() {
    let robots = "User-agent: tagcube/0.1.0 (+mailto:ops@example.org)\nDisallow: /bob";
    let mock = with_robots(&Site::of(&[("alice", 1), ("bob", 1)]), robots);
    crawling("html", &mock.url, "").ok("run");
    assert_eq!(mock.paths()[3..], [page("alice", 1)]);
}

#[test]
fn a_site_that_forbids_everything_is_crawled_only_by_its_owner() {
    let mock = with_robots(&Site::of(&[("alice", 1)]), "User-agent: *\nDisallow: /");
    assert_says(&crawling("html", &mock.url, "").exits(1, "run").err, &["own_site"]);
    assert_eq!(mock.paths(), ["/robots.txt"]);
    let own = mock.during(|| crawling("html", &mock.url, "own_site = true").ok("run"));
    assert_eq!(own, ["/popular/", "/recent/", &page("alice", 1)]);
}

#[test]
fn nothing_else_is_fetched_while_robots_txt_fails() {
    for (code, exit) in [(Some(500), 75), (Some(503), 75), (Some(429), 75), (None, 1)] {
        let broken = move |_: &_| code.map_or(Reply::Raw(Vec::new()), status);
        let mock = Mock::start(broken);
        crawling("html", &mock.url, "users = ['alice']\nmax_backoff = '100ms'").exits(exit, "run");
        assert!(mock.hits().len() >= 4 && mock.paths().iter().all(|path| path == "/robots.txt"), "{code:?}");
    }
}

#[test]
fn robots_txt_is_followed_through_five_redirects_and_no_more() {
    for (hops, exit) in [(5, 0), (6, 1)] {
        let mock = Site::of(&[("alice", 1), ("bob", 1)]).serve_except(move |hit| {
            let hop = hit.path.strip_prefix("/robots.txt")?.len();
            Some(if hop < hops {
                redirect(&format!("{}x", hit.path))
            } else {
                ok("User-agent: *\nDisallow: /bob")
            })
        });
        crawling("html", &mock.url, "").exits(exit, "run");
        assert_eq!(mock.paths().contains(&page("alice", 1)), exit == 0);
        assert!(!mock.paths().contains(&page("bob", 1)));
        mock.assert_spaced(DELAY);
    }
}

#[test]
fn robots_txt_is_kept_for_a_day() {
    let mock = Site::of(&[("alice", 1)]).serve();
    let sandbox = crawling("html", &mock.url, "");
    sandbox.ok("harvest");
    assert_eq!(mock.during(|| sandbox.ok("harvest")), ["/popular/", "/recent/"]);
    let db = rusqlite::Connection::open(sandbox.path("tagcube-data/crawl.db")).unwrap();
    db.execute("UPDATE robots SET fetched_at = fetched_at - 24 * 3600 * 1000000", []).unwrap();
    assert_eq!(mock.during(|| sandbox.ok("harvest")), ["/robots.txt", "/popular/", "/recent/"]);
}

#[test]
fn three_503s_wait_two_four_and_eight_delays_and_successes_halve_that() {
    let site = Site::of(&[("alice", 8)]);
    let mock =
        site.serve_except(|hit| (hit.path == page("alice", 1) && hit.attempt < 3).then(|| status(503)));
    let sandbox = crawling("html", &mock.url, "delay = '40ms'\nusers = ['alice']");
    sandbox.ok("scrape");
    let (gaps, delays) = (mock.gaps(), [1, 2, 4, 8, 4, 2, 1]);
    assert_eq!(gaps.len(), delays.len());
    assert!(gaps.iter().zip(delays).all(|(gap, delays)| *gap >= millis(40) * delays), "{gaps:?}");
    assert_eq!(profile(&sandbox, "alice").posts.len(), 8);
}

#[test]
fn a_user_fails_after_four_faults_and_the_rest_go_on() {
    let site = Site::of(&[("alice", 1), ("bob", 1)]);
    let mock = site.serve_except(|hit| (hit.path == page("alice", 1)).then(|| status(500)));
    assert_says(&crawling("html", &mock.url, "").exits(1, "run --quiet").err, &["alice@s", "HTTP 500"]);
    assert_eq!(mock.paths()[3..], ["alice", "alice", "alice", "alice", "bob"].map(|user| page(user, 1)));
}

#[test]
fn a_site_where_everyone_fails_is_not_asked_for_everyone() {
    let users: Vec<String> = (0..30).map(|number| format!("u{number}")).collect();
    let mock = Mock::start(|_| status(403));
    let ran = crawling("html", &mock.url, &format!("users = {users:?}")).exits(1, "scrape");
    assert_says(&ran.err, &["20 users failed in a row"]);
    assert_eq!(mock.hits().len(), 1 + 20);
}

#[test]
fn backoff_past_the_limit_exits_75_and_the_next_run_waits_and_resumes() {
    let site = Site::of(&[("alice", 4)]);
    // A process that stalls through a wait rightly asks again, so the site stays busy until it has exited.
    let is_busy = Arc::new(AtomicBool::new(true));
    let busy = is_busy.clone();
    let mock = site.serve_except(move |hit| {
        (hit.path == page("alice", 2) && busy.load(Ordering::Relaxed)).then(|| status(503))
    });
    let keys = "delay = '200ms'\nusers = ['alice']";
    let sandbox = crawling("html", &mock.url, &format!("{keys}\nmax_backoff = '500ms'"));
    sandbox.exits(75, "scrape");
    is_busy.store(false, Ordering::Relaxed);
    assert_eq!(profile(&sandbox, "alice").header.complete, Some(false));

    configure(&sandbox, &source("s", "html", &mock.url, keys));
    assert_eq!(mock.during(|| sandbox.ok("scrape")), [page("alice", 2)]);
    assert!(mock.gaps().last() >= Some(&millis(800)), "{:?}", mock.gaps());
    assert_eq!(profile(&sandbox, "alice").header.complete, Some(true));
}

#[test]
fn a_long_retry_after_outlives_the_process_while_other_hosts_finish() {
    let busy = Mock::start(|_| reply(429, &[("Retry-After", "7200")], ""));
    let well = Site::of(&[("alice", 6)]);
    let sandbox = Sandbox::new();
    configure(
        &sandbox,
        &(source("busy", "html", &busy.url, "") + &source("s", "html", &well.serve().url, "")),
    );
    sandbox.exits(75, "run");
    assert_eq!(stored_links(&sandbox), well.links());

    assert_says(&sandbox.exits(75, "harvest --quiet").err, &["left alone until", "Retry-After"]);
    assert_eq!(busy.hits().len(), 1);
    let row = &sandbox.rows("status")[0];
    assert_eq!([&row["state"], &row["cause"], &row["answers"]], ["waiting", "Retry-After", "429: 1"]);
    assert!((7000..=7200).contains(&row["wait_seconds"].as_u64().unwrap()));
}

#[test]
fn a_wait_that_outlasts_the_budget_is_named() {
    let mock = Mock::start(|_| reply(503, &[("Retry-After", "1800")], ""));
    let ran = crawling("html", &mock.url, "").ok("scrape alice --max-time 20m");
    assert_says(&ran.err, &["can be asked again in", "Retry-After"]);
}

#[test]
fn a_failure_wins_over_a_wait() {
    let (busy, broken) = (Mock::start(|_| status(503)), Mock::start(|_| status(403)));
    let sandbox = Sandbox::new();
    configure(
        &sandbox,
        &(source("a", "html", &busy.url, "max_backoff = '5ms'") + &source("b", "html", &broken.url, "")),
    );
    sandbox.exits(1, "run");
}

#[test]
fn each_redirect_hop_passes_the_gate() {
    let mock =
        Site::of(&[("moved", 1), ("secret", 1)]).serve_except(|hit| match hit.path.split('?').next()? {
            "/robots.txt" => Some(ok("User-agent: *\nDisallow: /secret")),
            "/alice" => Some(redirect("/moved")),
            "/bob" => Some(redirect("/secret")),
            "/carol" => Some(redirect(&hit.path)),
            _ => None,
        });
    let sandbox = crawling("html", &mock.url, "delay = '30ms'\nusers = ['alice', 'bob', 'carol']");
    assert_says(&sandbox.exits(1, "scrape").err, &["/secret", "carol@s", "lead nowhere"]);
    assert_eq!(mock.paths()[1..4], [&page("alice", 1), "/moved", &page("bob", 1)]);
    assert_eq!(mock.paths()[4..], vec![page("carol", 1); 6]);
    mock.assert_spaced(millis(30));
}

#[test]
fn no_page_leads_to_a_port_that_the_source_does_not_cover() {
    let other = Site::of(&[("x", 1)]).serve();
    let away = format!("{}/x", other.url);
    let mock = Mock::start(move |hit| match hit.path.split('?').next() {
        Some("/alice") => redirect(&away),
        Some("/bob") => ok(site::list(&[site::post("bob", 1)], Some(&away))),
        _ => status(404),
    });
    let users = "users = ['alice', 'bob']";
    assert_says(
        &crawling("html", &mock.url, users).exits(1, "scrape").err,
        &["alice@s", "bob@s", "does not cover"],
    );
    assert!(other.hits().is_empty());
    crawling("html", &mock.url, &format!("{users}\nhosts = ['{}']", other.url)).ok("scrape");
    assert_eq!(other.paths(), ["/robots.txt", "/x", "/x"]);
}

#[test]
fn credentials_reach_their_own_origin_and_no_log_or_recording() {
    let other = Site::of(&[("x", 1)]).serve();
    let away = format!("{}/x", other.url);
    let mock = Mock::start(move |hit| match hit.path.as_str() {
        "/robots.txt" => status(404),
        _ => reply(302, &[("Location", &away), ("Set-Cookie", "session=hunter2")], ""),
    });
    let keys =
        format!("users = ['alice']\nrecord = true\nuser_env = 'U'\nkey_env = 'K'\nhosts = ['{}']", other.url);
    let sandbox = crawling("html", &mock.url, &keys);
    let ran = crate::sandbox::Ran::from(
        sandbox.command("scrape").env("U", "me").env("K", "hunter2").output().unwrap(),
    );

    let encoded = "bWU6aHVudGVyMg==";
    assert_eq!(mock.hits()[1].header("authorization"), Some(format!("Basic {encoded}").as_str()));
    assert_eq!(
        other.hits().iter().map(|hit| hit.header("authorization").is_some()).collect::<Vec<_>>(),
        [false; 2]
    );
    let written = recording::unpacked(&sandbox) + &ran.out + &ran.err;
    assert!(written.contains("GET /alice") && !written.contains("hunter2") && !written.contains(encoded));
}

#[test]
fn a_host_that_never_answers_costs_later_runs_one_try() {
    let mock = Mock::start(|_| Reply::Raw(Vec::new()));
    let sandbox = crawling("html", &mock.url, "");
    let tries = || mock.during(|| sandbox.exits(1, "run")).len();
    assert_eq!([tries(), tries()], [4, 1]);
}
