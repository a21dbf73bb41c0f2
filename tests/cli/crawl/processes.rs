//! Crawls that run side by side, are stopped, or are killed.

use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use rand::{RngExt, SeedableRng};

use super::mock::{Mock, Reply, reply};
use super::site::{Site, page, post};
use super::*;
use crate::web::client::Served;

/// A command in the background, which does not outlive its test.
struct Running(Child);

impl Running {
    fn start(sandbox: &Sandbox, args: &str) -> Self {
        Self(sandbox.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    fn exit(mut self) -> Option<i32> {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A site whose first answer for this page never ends.
fn stalling_at(site: &Site, path: String) -> Mock {
    site.serve_except(move |hit| (hit.path == path && hit.attempt == 0).then_some(Reply::Endless))
}

#[test]
fn two_processes_share_a_host_and_take_turns() {
    let mock = Site::of(&[("alice", 100_000)]).serve_except(|_| {
        std::thread::sleep(Duration::from_millis(10));
        None
    });
    let sandbox = crawling("html", &mock.url, "delay = '30ms'\nusers = ['alice']\nmax_pages = 50000");
    let _scraper = Running::start(&sandbox, "scrape");
    wait_until(|| mock.hits().len() > 1);
    // The scraper always has another page to ask for, and still the harvester gets its own.
    for _ in 0..3 {
        assert_eq!(Running::start(&sandbox, "harvest").exit(), Some(0));
    }
    mock.assert_spaced(Duration::from_millis(30));
}

#[test]
fn stages_that_start_together_ask_for_robots_txt_once() {
    let mock = Site::of(&[("alice", 1)]).serve_except(|hit| {
        std::thread::sleep(Duration::from_millis(100));
        (hit.path == "/robots.txt").then(|| reply(200, &[], "User-agent: *\nCrawl-delay: 0.1"))
    });
    let sandbox = crawling("html", &mock.url, "users = ['alice']");
    let stages = ["scrape", "harvest"].map(|stage| Running::start(&sandbox, stage));
    assert_eq!(stages.map(Running::exit), [Some(0); 2]);
    assert_eq!(mock.hits().len(), 4, "{:?}", mock.paths());
    mock.assert_spaced(Duration::from_millis(100));
}

#[test]
fn a_stage_runs_once_and_its_locks_die_with_it() {
    let site = Site::of(&[("alice", 3)]);
    let mock = stalling_at(&site, page("alice", 2));
    let sandbox = crawling("html", &mock.url, "users = ['alice']\ntimeout = '1h'");
    let first = Running::start(&sandbox, "scrape");
    wait_until(|| mock.paths().contains(&page("alice", 2)));
    assert_says(&sandbox.exits(75, "scrape").err, &["already running"]);
    sandbox.exits(75, "run");
    assert_eq!(sandbox.rows("status")[0]["state"], "crawling");

    drop(first);
    assert_says(&sandbox.exits(1, "status --check").out, &["stopped", "was killed"]);
    assert_eq!(mock.during(|| sandbox.ok("scrape")), [page("alice", 2)]);
    sandbox.ok("status --check");
}

#[test]
fn a_request_in_flight_at_a_kill_is_still_followed_by_the_delay() {
    let mock = stalling_at(&Site::of(&[("alice", 1)]), "/robots.txt".into());
    let sandbox = crawling("html", &mock.url, "users = ['alice']\ndelay = '1h'\ntimeout = '1h'");
    let first = Running::start(&sandbox, "scrape");
    wait_until(|| !mock.hits().is_empty());
    drop(first);
    assert!(mock.during(|| sandbox.ok("scrape --max-time 50m")).is_empty());
}

#[cfg(unix)]
#[test]
fn status_tells_a_stuck_crawl() {
    let mock = stalling_at(&Site::of(&[("alice", 1)]), page("alice", 1));
    let sandbox = crawling("html", &mock.url, "users = ['alice']\ntimeout = '1h'");
    let scraper = Running::start(&sandbox, "scrape");
    wait_until(|| mock.hits().len() == 2);
    scraper.signal("STOP");
    let lock = std::fs::File::open(sandbox.path("tagcube-data/locks/scrape")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(600)).unwrap();
    assert_says(&sandbox.ok("status").out, &["stuck", "Stalled", "10 minutes"]);
    sandbox.exits(1, "status --check");
}

#[cfg(unix)]
#[test]
fn a_sync_that_hangs_or_was_killed_is_told_from_one_that_runs() {
    let (sandbox, manager) = (Sandbox::new(), Mock::start(|_| Reply::Endless));
    let account = "[[account]]\nname = 'home'\nkind = 'linkding'\ntoken_env = 'PATH'\nurl = ";
    sandbox.write("pipeline.toml", format!("{account}'{}'", manager.url));
    let (sync, state) = (Running::start(&sandbox, "sync"), || sandbox.run("status --check").out);
    wait_until(|| !manager.paths().is_empty());
    assert_says(&state(), &["syncing"]);
    sync.signal("STOP");
    let lock = std::fs::File::open(sandbox.path("tagcube-data/locks/sync")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(10 * 86_400)).unwrap();
    assert_says(&state(), &["Stalled", "10 days"]);
    drop(sync);
    assert_says(&state(), &["killed or crashed"]);
}

#[test]
fn a_stalled_host_holds_up_no_other() {
    let is_released = Arc::new(AtomicBool::new(false));
    let released = is_released.clone();
    let slow = Site::of(&[("bob", 1)]).serve_except(move |_| {
        wait_until(|| released.load(Ordering::Relaxed));
        None
    });
    let sandbox = Sandbox::new();
    let quick = Site::of(&[("alice", 6)]).serve();
    configure(
        &sandbox,
        &(source("slow", "html", &slow.url, "timeout = '1h'") + &source("s", "html", &quick.url, "")),
    );
    let run = Running::start(&sandbox, "run");
    wait_until(|| sandbox.path(&profile_file("alice")).exists());
    is_released.store(true, Ordering::Relaxed);
    assert_eq!(run.exit(), Some(0));
}

#[cfg(unix)]
#[test]
fn a_signal_stops_a_crawl_cleanly_even_in_mid_request() {
    for signal in ["INT", "TERM"] {
        let mock = stalling_at(&Site::of(&[("alice", 4)]), page("alice", 2));
        let sandbox = crawling("html", &mock.url, "timeout = '1h'");
        let run = Running::start(&sandbox, "run --watch");
        wait_until(|| mock.paths().contains(&page("alice", 2)));
        run.signal(signal);
        assert_eq!(run.exit(), Some(0));
        assert_eq!(stored(&sandbox).len(), 2);
        assert_eq!(mock.during(|| sandbox.ok("scrape")), [page("alice", 2)]);
    }
}

#[test]
fn watch_sleeps_out_a_long_wait_and_keeps_finding_and_importing() {
    let site = Site::of(&[("alice", 1)]);
    let first = Mutex::new(Some(reply(503, &[("Retry-After", "1")], "")));
    let mock = site.serve_except(move |_| first.lock().unwrap().take());
    let sandbox = crawling(
        "html",
        &mock.url,
        "max_backoff = '100ms'\nharvest_every = '200ms'\nrefresh_after = '200ms'",
    );
    let _run = Running::start(&sandbox, "run --watch");
    wait_until(|| sandbox.path(&profile_file("alice")).exists());
    assert!(mock.gaps()[0] >= Duration::from_secs(1));

    site.edit("bob", |posts| posts.push(post("bob", 1)));
    site.edit("alice", |posts| posts.insert(0, post("alice", 2)));
    wait_until(|| {
        std::thread::sleep(Duration::from_millis(200));
        sandbox.run("export --to jsonl").out.lines().count() == 3
    });
}

#[test]
fn killed_at_forty_random_points_a_crawl_still_ends_with_exactly_the_sites_posts() {
    const KILLS: usize = 40;
    let users: Vec<String> = (0..40).map(|number| format!("u{number}")).collect();
    let site = Site::of(
        &users.iter().zip(1..).map(|(user, number)| (user.as_str(), number % 20 + 1)).collect::<Vec<_>>(),
    );
    let needed = (1..=20_usize).map(|posts| 2 * posts.div_ceil(2)).sum::<usize>();
    let mock = site.serve();
    let sandbox = crawling("html", &mock.url, "");

    let mut random = rand_pcg::Pcg64::seed_from_u64(3);
    for _ in 0..KILLS {
        let goal = mock.hits().len() + random.random_range(0..5);
        let mut run = Running::start(&sandbox, "run");
        wait_until(|| mock.hits().len() >= goal || run.0.try_wait().unwrap().is_some());
        std::thread::sleep(Duration::from_micros(random.random_range(0..8000)));
        drop(run);
        for user in users.iter().filter(|user| sandbox.path(&profile_file(user)).exists()) {
            assert!(!profile(&sandbox, user).posts.is_empty());
        }
    }
    sandbox.ok("run");
    assert_eq!(stored_links(&sandbox), site.links());
    assert!(users.iter().all(|user| profile(&sandbox, user).header.complete == Some(true)));
    let repeated = mock.paths().iter().filter(|path| path.starts_with("/u")).count() - needed;
    println!(
        "{KILLS} kills repeated {repeated} of {needed} requests for profiles, and made {} in all",
        mock.hits().len()
    );
    assert!(repeated <= KILLS, "{repeated}");
}

#[test]
fn watch_takes_up_an_interrupted_harvest_as_soon_as_the_site_is_back() {
    let mock = Site::of(&[("alice", 1)]).serve_except(|hit| match (hit.path.as_str(), hit.attempt) {
        ("/robots.txt", 0..4) => Some(reply(500, &[], "")),
        ("/popular/", 0) => Some(reply(429, &[("Retry-After", "1")], "")),
        _ => None,
    });
    let sandbox = crawling("html", &mock.url, "max_backoff = '500ms'\nharvest_every = '1d'");
    let _run = Running::start(&sandbox, "run --watch");
    wait_until(|| sandbox.path(&profile_file("alice")).exists());
}

#[cfg(unix)]
#[test]
fn one_service_crawls_indexes_and_serves_until_it_is_told_to_stop() {
    let site = Site::of(&[("alice", 3), ("bob", 1)]);
    let mock = site.serve();
    let sandbox = crawling("html", &mock.url, "refresh_after = '1s'");
    let service = Served::start(&sandbox, "--crawl");
    service.wait_for("/link?name=http://links.example/alice/3", 200);
    site.save("bob", [2]);
    service.wait_for("/link?name=http://links.example/bob/2", 200);
    service.wait_for("/healthz", 200);
    assert_eq!(service.terminate(), Some(0));
    sandbox.ok("status --check");

    assert_eq!(Served::start(&sandbox, "").terminate(), Some(0));
    sandbox.write("pipeline.toml", source("s", "html", &mock.url, ""));
    assert_says(&sandbox.exits(2, "serve --crawl --listen 127.0.0.1:0").err, &["contact"]);
}
