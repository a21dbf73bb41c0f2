//! A status that tells the truth, on every front.

use super::mock::{Mock, ok, reply, status};
use super::site::Site;
use super::*;
use crate::web::client::Served;

/// The summary of the first source, once all fronts agree on it and on whether all is well.
#[track_caller]
fn summary(sandbox: &Sandbox, state: &str, is_healthy: bool) -> String {
    let (server, row) = (Served::start(sandbox, ""), sandbox.rows("status").remove(0));
    let summary = row["summary"].as_str().unwrap().to_owned();
    assert_eq!((&row["state"], &row["healthy"]), (&state.into(), &is_healthy.into()), "{summary}");
    let served = server.ok("/api/status").json();
    for field in ["state", "summary", "advice", "healthy", "last_success", "last_new"] {
        assert_eq!(served[0][field], row[field], "{field}");
    }
    assert_eq!(server.ok("/status").texts(".source p")[0], summary);
    assert_says(&sandbox.ok("status").out.to_lowercase(), &[summary.to_lowercase().trim_end_matches('.')]);
    assert_eq!(
        sandbox.exits(i32::from(!is_healthy), "status --check --quiet").out.contains(&summary),
        !is_healthy
    );
    assert_eq!(server.get("/healthz").status, if is_healthy { 200 } else { 503 });
    let metric = format!("\ntagcube_healthy{{part=\"source\",name=\"s\"}} {}\n", u8::from(is_healthy));
    assert_says(&server.ok("/metrics").body, &[&metric]);
    for path in ["/status", "/api/status", "/healthz", "/metrics"] {
        assert!(["alice", "127.0.0.1"].iter().all(|name| !server.get(path).body.contains(name)), "{path}");
    }
    summary
}

#[test]
fn most_users_failing_is_not_up_to_date_and_a_few_is() {
    let site = Site::of(&[("alice", 1), ("bob", 1), ("cy", 1), ("dee", 1), ("eve", 1)]);
    let mock = site.serve_except(|hit| match hit.route() {
        "/alice" => Some(status(403)),
        "/bob" | "/cy" | "/dee" => (hit.attempt == 0).then(|| ok("<p>Please log in</p>")),
        _ => None,
    });
    let sandbox = crawling("html", &mock.url, "");
    summary(&sandbox, "new", false);
    sandbox.exits(1, "run");
    let said = summary(&sandbox, "failing", false);
    assert_eq!(
        said,
        "Failing: 4 of 5 profiles could not be read, mostly because the pages are not laid out as expected."
    );
    sandbox.exits(1, "run");
    sandbox.exits(1, "run");
    assert_eq!(summary(&sandbox, "up to date", true), "Up to date, except for 1 profile that failed.");
}

#[test]
fn a_source_that_nothing_runs_for_has_stopped_and_success_is_told_from_news() {
    let (site, three_days) = (Site::of(&[("alice", 1)]), 3 * 86_400_000_000_i64);
    let mock = site.serve();
    let sandbox = crawling("html", &mock.url, "refresh_after = '1ms'");
    sandbox.ok("run");
    let sql = "UPDATE outcomes SET tried_at = tried_at - AGO, succeeded_at = succeeded_at - AGO, gave_at = gave_at - AGO";
    change_crawl_db(&sandbox, &sql.replace("AGO", &three_days.to_string()));
    assert_eq!(summary(&sandbox, "stopped", false), "Stopped: nothing has run for 3 days.");

    let times = || {
        ["last_success", "last_new"]
            .map(|field| sandbox.rows("status")[0][field].as_str().unwrap().to_owned())
    };
    let before = times();
    sandbox.ok("run");
    assert!(times()[0] > before[0] && times()[1] == before[1]);
    site.save("alice", [2]);
    sandbox.ok("run");
    assert!(times()[1] > before[1]);
}

#[test]
fn a_site_that_goes_away_is_not_hidden_by_profiles_that_were_read_before() {
    for (code, wait, exit, state, words) in
        [(503, "86400", 75, "waiting", "Waiting until 2"), (403, "0", 1, "failing", "refuses access")]
    {
        let site = Site::of(&[("alice", 1)]);
        let mock = site
            .serve_except(move |hit| (hit.attempt > 0).then(|| reply(code, &[("Retry-After", wait)], "")));
        let sandbox = crawling("html", &mock.url, "");
        sandbox.ok("run");
        summary(&sandbox, "up to date", true);
        sandbox.exits(exit, "run");
        assert_says(&summary(&sandbox, state, false), &[words]);
    }
}

#[test]
fn a_source_that_lost_most_posts_is_failing_until_they_return_or_that_is_checked() {
    for do_they_return in [true, false] {
        let site = Site::of(&[("alice", 2), ("bob", 2), ("cy", 1)]);
        let mock = site.serve();
        let sandbox = crawling("html", &mock.url, "refresh_after = '1ms'\nreread_after = '1ms'");
        sandbox.ok("run");
        ["alice", "bob"].iter().for_each(|user| site.edit(user, Vec::clear));
        sandbox.exits(1, "run");
        sandbox.ok("run");
        assert_says(&summary(&sandbox, "failing", false), &["most of its posts were withdrawn"]);
        site.save("bob", do_they_return.then_some(1));
        sandbox.ok(if do_they_return { "run" } else { "scrape --full" });
        sandbox.ok("status --check");
    }
}

#[test]
fn profiles_that_were_scraped_and_not_imported_are_not_up_to_date() {
    let site = Site::of(&[("alice", 1), ("bob", 1)]);
    let mock = site.serve();
    let sandbox = crawling("html", &mock.url, "");
    sandbox.ok("harvest");
    sandbox.ok("scrape bob");
    assert_says(
        &summary(&sandbox, "queued", true),
        &["Partly crawled, with 1 profile still to import", "1 due"],
    );
    sandbox.ok("scrape");
    assert_eq!(summary(&sandbox, "queued", true), "Crawled, with 2 profiles still to import.");
    sandbox.ok("run");
    site.save("bob", [2]);
    sandbox.ok("scrape bob");
    assert_eq!(summary(&sandbox, "queued", true), "Crawled, with 1 profile still to import.");
    assert_says(&sandbox.ok("status --check").out, &["`tagcube import`", "Index: queued"]);
    sandbox.ok("import");
    summary(&sandbox, "up to date", true);
}

/// Moves the start of the present run of failed requests into the past.
fn fail_since(sandbox: &Sandbox, minutes: i64) {
    change_crawl_db(
        sandbox,
        &format!("UPDATE failed_requests SET first_at = last_at - {minutes} * 60000000"),
    );
}

#[test]
fn a_source_whose_every_request_has_failed_for_ten_minutes_is_failing_until_one_succeeds() {
    let site = Site::of(&[("alice", 1)]);
    let mock = site
        .serve_except(|hit| (hit.route() == "/alice" && [1, 2].contains(&hit.attempt)).then(|| status(503)));
    let sandbox = crawling("html", &mock.url, "");
    sandbox.ok("run");
    // The budget ends while the gate is still retrying, so no job has failed.
    sandbox.ok("scrape alice --max-requests 2");
    fail_since(&sandbox, 9);
    sandbox.ok("status --check");
    fail_since(&sandbox, 10);
    assert_eq!(
        summary(&sandbox, "failing", false),
        "Failing: every request has failed for 10 minutes, because the site answers with a server error (HTTP 5xx)."
    );
    sandbox.ok("run");
    sandbox.ok("status --check");
}

#[test]
fn one_broken_profile_or_one_dead_feed_is_no_outage() {
    let site = Site::of(&[("alice", 1), ("bob", 1), ("cy", 1)]);
    let mock = site.serve_except(|hit| (hit.route() == "/cy").then(|| status(500)));
    let feed = || Mock::start(|_| ok("<rss><item><link>https://a.example/</link></item></rss>")).url;
    let dead = Mock::start(|_| super::mock::Reply::Raw(Vec::new())).url;
    let feeds = crawling("feed", &dead, &format!("users = ['{}', '{}', '{dead}']", feed(), feed()));
    for (sandbox, user) in [(crawling("html", &mock.url, ""), "cy"), (feeds, &dead)] {
        sandbox.exits(1, "run");
        sandbox.exits(1, &format!("scrape {user}"));
        fail_since(&sandbox, 60);
        sandbox.ok("status --check");
    }
}

#[test]
fn scrape_full_is_carried_out_by_a_running_service() {
    let site = Site::of(&[("alice", 2), ("bob", 2)]);
    let mock = site.serve();
    let sandbox = crawling("html", &mock.url, "");
    sandbox.ok("run");
    let requests = mock.hits().len();
    let _service = Served::start(&sandbox, "--crawl");
    wait_until(|| mock.hits().len() > requests);
    for (user, command, posts_left) in [("bob", "scrape bob --full", 3), ("alice", "scrape --full", 2)] {
        site.edit(user, |posts| posts.truncate(1));
        assert_says(&sandbox.ok(command).err, &["already running, and will read"]);
        wait_until(|| stored_links(&sandbox).len() == posts_left);
    }
}

#[test]
fn the_service_judges_the_sources_that_it_started_with() {
    let mock = Site::of(&[("alice", 1)]).serve();
    let sandbox = crawling("html", &mock.url, "");
    sandbox.ok("run");
    let server = Served::start(&sandbox, "--crawl");
    sandbox.write("pipeline.toml", "half an edit");
    assert_eq!(server.ok("/healthz").json()[0]["source"], "s");
}

#[test]
fn an_account_is_told_to_its_owner_alone() {
    let (sandbox, manager) = (Sandbox::new(), Mock::start(|_| status(401)));
    let account = format!(
        "[[account]]\nname = 'home'\nkind = 'linkding'\nurl = '{}'\ntoken_env = 'A_TOKEN'",
        manager.url
    );
    sandbox.write("pipeline.toml", account);
    assert!(!sandbox.command("sync").env("A_TOKEN", "wrong").output().unwrap().status.success());
    assert_says(
        &sandbox.exits(1, "status --check").out,
        &["failing", "token is missing or refused", "token_env"],
    );

    let server = Served::start(&sandbox, "");
    for (path, code) in [("/status", 200), ("/api/status", 200), ("/healthz", 503), ("/metrics", 200)] {
        let answer = server.get(path);
        assert_eq!(answer.status, code, "{path}");
        assert!(
            ["linkding", "token", "part=\"account"].iter().all(|word| !answer.body.contains(word)),
            "{path}"
        );
    }
    let bearer = server.bearer();
    let mine = server.with(&bearer);
    assert_eq!(
        (mine.get("/healthz").status, &mine.ok("/api/status").json()[0]["state"]),
        (503, &"failing".into())
    );
    assert_says(&mine.ok("/metrics").body, &[r#"tagcube_healthy{part="account",name="home"} 0"#]);
}

#[test]
fn an_index_that_cannot_be_written_is_failing_until_a_run_writes_it() {
    let mock = Site::of(&[("alice", 1)]).serve();
    let sandbox = crawling("html", &mock.url, "");
    let obstacle = sandbox.write("tagcube-data/index", "");
    sandbox.exits(1, "run");
    assert_says(&sandbox.exits(1, "status --check").out, &["Index: failing"]);
    std::fs::remove_file(obstacle).unwrap();
    sandbox.ok("run");
    assert_says(&sandbox.ok("status --check").out, &["Index: up to date"]);
    sandbox.write("new.csv", "user,link\nann,http://a.example/\nbob,http://a.example/\n");
    sandbox.ok("import new.csv");
    assert_says(&sandbox.ok("status --check").out, &["Index: queued. Behind by 2 posts"]);
}

#[test]
fn a_crawl_of_version_1_knows_when_it_last_succeeded() {
    let sandbox = crawling("pinboard", "http://127.0.0.1:1", "");
    let kept = rusqlite::Connection::open(
        sandbox.write("v1.db", std::fs::read(fixture("sites/v1/pinboard/crawl.db")).unwrap()),
    );
    let sql = "SELECT strftime('%FT%TZ', max(visited_at) / 1000000, 'unixepoch') FROM progress";
    let last_visit: String = kept.unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    add_pinboard_of_version_1(&sandbox);
    assert_eq!(sandbox.rows("status")[0]["last_success"], last_visit);
}
