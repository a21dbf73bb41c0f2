//! Duplicates, the library's page, and the old bookmark in a daily list. What `check` would have found is written into the store directly, so
//! that bookmarks can have any host.

use serde_json::Value;
use tagcube_store::{CheckResult, LinkState, LinkStatus, PageSummary, People, Policy, Store};

use super::{links, links_of, next_day, reader};
use crate::sandbox::Sandbox;
use crate::web::client::Served;
use crate::web::keys::Key;

const RAKU: &str = "https://old.example/raku";
const KNOTS: &str = "https://old.example/knots";
const TAXES: &str = "https://old.example/taxes";
const GONE: &str = "https://old.example/gone";

fn checked(link: &str, state: LinkState, final_url: Option<&str>) -> CheckResult {
    let status =
        LinkStatus { state, checked_at: 10, final_url: final_url.map(Into::into), ..Default::default() };
    CheckResult { link: link.into(), status, contents: Some((PageSummary::default(), String::new())) }
}

fn record(sandbox: &Sandbox, results: &[CheckResult]) {
    let mut store = Store::open(&sandbox.path("tagcube-data/store.db")).unwrap();
    let me =
        People::new(&store.snapshot().unwrap(), &[], Policy::default()).unwrap().find("me").unwrap().clone();
    assert_eq!(store.record_checks(&me, results).unwrap(), results.len());
}

fn import(sandbox: &Sandbox, rows: &str) {
    sandbox.write("old.csv", format!("link,title,time\n{rows}"));
    sandbox.ok("import old.csv");
}

/// The usual reader, with four bookmarks of March 2014. The oldest goes with none of their lists, and one is dead.
fn reader_with_old_bookmarks() -> Sandbox {
    let sandbox = reader(60);
    import(
        &sandbox,
        &format!(
            "{RAKU},A kiln for raku porcelain,2014-03-09\n{KNOTS},Sailing knots,2014-03-08\n\
             {TAXES},Forms for freelancers,2014-03-01\n{GONE},Kiln glaze clay firing porcelain,2014-03-10\n"
        ),
    );
    let alive = [RAKU, KNOTS, TAXES].map(|link| checked(link, LinkState::Ok, None));
    record(&sandbox, &Vec::from_iter(alive.into_iter().chain([checked(GONE, LinkState::Dead, None)])));
    sandbox
}

fn let_a_day_pass(sandbox: &Sandbox) {
    next_day(sandbox);
    let store = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    store.execute("UPDATE resurfaced SET day = date(day, '-1 day'), time = time - 86400", []).unwrap();
}

fn old(links: Vec<String>) -> Vec<String> {
    links.into_iter().filter(|link| link.contains("old.example")).collect()
}

#[test]
fn an_old_bookmark_comes_only_when_asked_for_and_then_stays_all_day() {
    let sandbox = reader_with_old_bookmarks();
    let new = links(&sandbox, "today");
    assert_eq!((new.len(), old(new.clone()).len()), (10, 0));

    let rows = sandbox.rows("today --resurface on");
    assert_eq!(links_of(&rows[..10]), new);
    let last = &rows[10];
    assert_eq!((&last["rank"], rows.len()), (&Value::from(11), 11));
    assert!(last["why"].as_str().unwrap().starts_with("you saved this in March 2014"), "{last}");
    assert_eq!(links(&sandbox, "today"), links_of(&rows));
    assert_eq!(links(&sandbox, "today -n 2"), [&new[0], &new[1], last["link"].as_str().unwrap()]);
    assert!(sandbox.ok("today --format atom").out.contains(last["link"].as_str().unwrap()));
    assert_eq!(old(links(&sandbox, "today --more")), [""; 0]);

    assert_eq!(old(links(&sandbox, "today --resurface off")), [""; 0]);
}

#[test]
fn living_bookmarks_that_go_with_the_list_come_first_and_none_comes_twice() {
    let sandbox = reader_with_old_bookmarks();
    let mut days = vec![old(links(&sandbox, "today --resurface on"))];
    for _ in 0..3 {
        let_a_day_pass(&sandbox);
        days.push(old(links(&sandbox, "today")));
    }
    days[..2].sort();
    assert_eq!(days, [vec![KNOTS], vec![RAKU], vec![TAXES], vec![]]);
}

#[test]
fn recent_unchecked_and_muted_bookmarks_do_not_come() {
    let sandbox = reader(60);
    let yesterday = jiff::Timestamp::now().as_second() - super::DAY;
    import(&sandbox, &format!("{RAKU},A kiln,{yesterday}\n{KNOTS},A kiln,2014-03-08\n"));
    record(&sandbox, &[checked(RAKU, LinkState::Ok, None)]);
    let ran = sandbox.ok("today --resurface on");
    assert!(ran.err.contains("tagcube check") && !ran.out.contains("old.example"), "{}", ran.err);

    record(&sandbox, &[checked(KNOTS, LinkState::Moved, Some(TAXES))]);
    assert_eq!(old(links(&sandbox, "today")), [KNOTS]);
    sandbox.ok("mute site old.example");
    assert_eq!(old(links(&sandbox, "today")), [""; 0]);
}

#[test]
fn an_old_bookmark_is_in_no_public_list_and_goes_with_forget() {
    let sandbox = reader_with_old_bookmarks();
    super::publish(&sandbox, "me,https://public.example/kiln,A kiln,2020-01-01\n");
    assert_eq!(old(links(&sandbox, "today --resurface on")).len(), 1);
    for command in ["today --all", "today --all --include-private"] {
        assert!(!sandbox.ok(&format!("{command} --format json")).out.contains("you saved this"), "{command}");
    }
    sandbox.ok("forget me");
    let store = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    assert_eq!(store.query_row("SELECT count(*) FROM resurfaced", [], |row| row.get(0)), Ok(0));
}

#[test]
fn duplicates_are_found_by_spelling_and_after_a_check_by_redirect() {
    let sandbox = Sandbox::new();
    let (tracked, short) = ("http://www.old.example/raku/?utm_source=mail", "https://short.example/x");
    import(
        &sandbox,
        &format!(
            "{RAKU},Raku,2014-03-09\n{tracked},,2015-01-01\n{KNOTS},Knots,2016-01-01\n{short},,2017-01-01\n"
        ),
    );
    let table = sandbox.ok("duplicates --format csv").out;
    let expected = format!(
        "group,link,title,time\n1,{tracked},,2015-01-01T00:00:00Z\n1,{RAKU},Raku,2014-03-09T00:00:00Z\n"
    );
    assert_eq!(table.replace('\r', ""), expected);

    record(&sandbox, &[checked(short, LinkState::Moved, Some(KNOTS))]);
    let rows = sandbox.rows("duplicates");
    assert_eq!(links_of(&rows), [short, KNOTS, tracked, RAKU]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["group"].as_u64().unwrap())), [1, 1, 2, 2]);
}

#[test]
fn only_the_owner_s_key_gets_their_duplicates() {
    let sandbox = reader_with_old_bookmarks();
    import(&sandbox, &format!("{RAKU}#glazes,Raku,2015-01-01\n"));
    let (mine, other) = (Key::new(&sandbox, "me"), Key::new(&sandbox, "stranger1"));
    let server = Served::start(&sandbox, "");
    let ask = |key: &Key| server.get_with("/api/duplicates", &format!("Host: localhost\r\n{}", key.bearer));
    let count = |key| ask(key).json().as_array().unwrap().len();
    assert_eq!([count(&mine), count(&other)], [2, 0]);
    assert_eq!(server.get("/api/duplicates").status, 401);
}

#[test]
fn the_page_lists_dead_moved_duplicated_and_untitled_bookmarks() {
    let sandbox = reader_with_old_bookmarks();
    let (twin, bare) = (format!("{RAKU}#glazes"), "https://old.example/bare");
    import(&sandbox, &format!("{twin},<b>Raku</b>,2015-01-01\n{bare},,2013-01-01\n"));
    let mut gone = checked(GONE, LinkState::Dead, None);
    gone.status.reason = "the server answered HTTP 404".into();
    record(&sandbox, &[gone, checked(TAXES, LinkState::Moved, Some("https://new.example/taxes"))]);
    let server = Served::start(&sandbox, "");
    assert_eq!(server.get("/library").status, 401);
    let server = server.with(&Key::new(&sandbox, "me").bearer);
    let listed = |query: &str| server.ok(&format!("/library?{query}")).attributes("#list a", "href");

    assert_eq!(
        server.ok("/library").texts(".topics a"),
        ["all 36", "dead 1", "moved 1", "duplicates 1", "untitled 1"]
    );
    assert_eq!(listed("show=dead"), [GONE, &format!("https://web.archive.org/web/20140310000000/{GONE}")]);
    assert_eq!(listed("show=moved"), [TAXES, "https://new.example/taxes"]);
    assert_eq!(
        server.ok("/library?show=duplicates").texts("#list .title"),
        ["<b>Raku</b>", "A kiln for raku porcelain"]
    );
    assert_eq!(listed("show=untitled"), [bare]);
    // Strangers have many links about sailing, and only the person's own may be found.
    assert_eq!(server.ok("/library?q=%22sailing").texts("#list .title").len(), 11);
    assert!(listed("q=porcelain+site:old.example").iter().any(|link| link.contains("web.archive.org")));
    assert_eq!(server.get("/library?show=nothing").status, 400);
}

#[test]
fn the_page_turns_the_old_bookmark_on_and_off() {
    let sandbox = reader_with_old_bookmarks();
    let server = Served::start(&sandbox, "").with(&Key::new(&sandbox, "me").bearer);
    let count = || old(server.ok("/today").attributes(".title", "href")).len();
    assert_eq!(count(), 0);
    for (choice, expected) in [("on", 1), ("off", 0)] {
        assert_eq!(server.submit("/library", &format!("resurface={choice}"), "").status, 303);
        assert_eq!(count(), expected);
        assert_eq!(server.ok("/api/today").json().as_array().unwrap().len(), 10 + expected);
    }
}
