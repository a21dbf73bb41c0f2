//! `init`, the config's errors, the demo, and crawl.db's version.

use super::site::Site;
use super::*;

#[test]
fn the_demo_runs_in_an_empty_folder_and_init_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.ok("init --demo");
    let ran = sandbox.ok("run");
    assert_says(&ran.err, &["60 profiles read", "Try next"]);
    assert_says(&ran.out, &["Links for", ".example/"]);
    assert!(sandbox.rows("harvest --tags bread --near alice")[0]["requests"].as_u64().unwrap() > 1);

    sandbox.write("pipeline.toml", "# mine");
    assert_says(&sandbox.exits(1, "init --kind hatena").err, &["already exists"]);
    assert_eq!(sandbox.read("pipeline.toml"), "# mine");
}

#[test]
fn a_live_crawl_does_not_start_without_a_contact_or_a_source() {
    let mock = Site::of(&[("alice", 1)]).serve();
    let sandbox = Sandbox::new();
    assert_says(&sandbox.exits(2, "run").err, &["tagcube init"]);
    sandbox.write("pipeline.toml", source("s", "html", &mock.url, ""));
    assert_says(&sandbox.exits(2, "run").err, &["contact"]);
    assert!(mock.hits().is_empty());
}

#[test]
fn a_wrong_source_is_refused_with_what_to_change() {
    for (keys, advice) in [
        ("kind = 'html'", "needs `url`"),
        ("kind = 'shaarli'", "needs instances"),
        ("kind = 'shaarli'\nusers = ['alice']", "not an address"),
        ("kind = 'reddit'", "line 4"),
        ("kind = 'pinboard'\ndealy = '5s'", "line 5"),
        ("kind = 'pinboard'\ndelay = '500ms'", "below 1s"),
        ("kind = 'pinboard'\nown_site = true", "your own server"),
        ("kind = 'pinboard'\nmax_pages = 0", "line 5"),
        ("kind = 'html'\nurl = 'a.example'", "not an address"),
        ("kind = 'html'\nurl = 'https://me:secret@a.example'", "environment variables"),
        ("kind = 'html'\nurl = 'https://a.example'\nprofile = '/u'", "{user}"),
        ("kind = 'html'\nurl = 'https://a.example'\n[source.html]\npost = 'li..'", "not a CSS selector"),
        ("kind = 'pinboard'\n[[source]]\nname = 'S'\nkind = 'hatena'", "another source"),
        ("kind = 'pinboard'\n[[source]]\nname = '../x'\nkind = 'hatena'", "a folder name"),
    ] {
        let sandbox = Sandbox::new();
        configure(&sandbox, &format!("[[source]]\nname = 's'\n{keys}"));
        assert_says(&sandbox.exits(2, "status").err, &[advice]);
    }
}

#[test]
fn from_cron_all_is_silent_when_all_is_well() {
    let mock = Site::of(&[("alice", 3), ("bob", 1)]).serve();
    let sandbox = crawling("html", &mock.url, "users = ['left']");
    for _ in 0..2 {
        let ran = sandbox.ok("run --quiet");
        assert_eq!(ran.out + &ran.err, "");
    }
}

#[test]
fn a_user_must_be_placed_when_there_are_several_sources() {
    let (a, b) = (Site::of(&[("alice", 1)]).serve(), Site::of(&[("alice", 1)]).serve());
    let sandbox = Sandbox::new();
    configure(&sandbox, &(source("a", "html", &a.url, "") + &source("b", "html", &b.url, "")));
    assert_says(&sandbox.exits(2, "scrape alice").err, &["alice@a or alice@b"]);
    sandbox.ok("scrape alice@b");
    assert_eq!((a.hits().len(), b.hits().len()), (0, 2));
}

/// The fixture was left by version 0.1.0 and must never be replaced. Its source replayed the demo, with
/// `max_pages = 1`, until 12 requests were spent; then `alice` was forgotten; and a second source was told
/// to stay away for centuries.
fn with_state_of_version_1() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("init --demo");
    sandbox.write("tagcube-data/crawl.db", std::fs::read(fixture("sites/v1/crawl.db")).unwrap());
    sandbox
}

#[test]
fn a_crawl_db_of_version_1_opens_whole() {
    let sandbox = with_state_of_version_1();
    let config = sandbox.read("pipeline.toml").replace("\"7d\"", "\"900y\"").replace("\"30d\"", "\"900y\"");
    sandbox.write("pipeline.toml", config + &source("busy", "html", "http://127.0.0.1", ""));
    let rows = sandbox.rows("status");
    let counts = ["names", "read", "unread"].map(|column| &rows[0][column]);
    assert_eq!(counts, [59, 6, 53]);
    assert_eq!(
        [&rows[1]["state"], &rows[1]["cause"], &rows[1]["answers"]],
        ["waiting", "Retry-After", "429: 1"]
    );

    // The saved pages are taken up, and who was forgotten stays so.
    assert_eq!(
        sandbox.rows("scrape dmitri --source demo")[0]["requests"],
        3,
        "robots.txt, and the last two of three pages"
    );
    sandbox.exits(1, "scrape alice --source demo");
}

#[test]
fn a_newer_crawl_db_is_refused() {
    let sandbox = with_state_of_version_1();
    let db = rusqlite::Connection::open(sandbox.path("tagcube-data/crawl.db")).unwrap();
    db.pragma_update(None, "user_version", 99).unwrap();
    for command in ["run", "status"] {
        assert_says(&sandbox.exits(1, command).err, &["newer tagcube", "Upgrade"]);
    }
}
