//! Only its owner learns anything of a follow. Everything private here has `hushed` in it.

use std::path::Path;

use super::*;
use crate::crawl::mock::{redirect, reply};
use crate::inbox::publish;
use crate::web::client::Served;
use crate::web::keys::Key;

/// ann follows a paid feed, which redirects through another server, and a feed that is failing. bob follows nothing.
/// Returns the hosts that were contacted.
fn club_with_a_paid_feed() -> (Sandbox, [String; 3]) {
    let entries = [("https://letter.example/p/hushed-stew?token=hushed", "A hushed stew", 1)];
    let mirror = Mock::start(move |hit| match hit.route() {
        "/robots.txt" => ok("Sitemap: https://letter.example/hushed.xml"),
        _ => reply(200, &[("ETag", "hushed")], rss("The hushed letter", &entries)),
    });
    let to = format!("{}/hushed", mirror.url);
    let letter =
        Mock::start(move |hit| if hit.route() == "/robots.txt" { status(404) } else { redirect(&to) });
    let failing = Mock::start(|hit| status(if hit.route() == "/robots.txt" { 404 } else { 503 }));
    let sandbox = follower();
    publish(&sandbox, "ann,https://a.example/,Stew,2026-01-01\nbob,https://b.example/,Stew pots,2026-01-02");
    sandbox
        .ok(&format!("follow {}/feed?key=hushed {1}/hushed {1}/hushed2 --user ann", letter.url, failing.url));
    (sandbox, [mirror, letter, failing].map(|mock| mock.url.replace("http://", "")))
}

#[track_caller]
fn assert_reveals_nothing(place: &str, text: &str, hosts: &[String]) {
    for private in hosts.iter().map(String::as_str).chain(["hushed", "letter.example"]) {
        assert!(!text.contains(private), "{place} has {private}");
    }
}

fn each_file(folder: &Path, check: &dyn Fn(&str, &str)) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            each_file(&path, check);
        } else {
            check(&path.to_string_lossy(), &String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
        }
    }
}

#[test]
fn a_visitor_and_another_member_learn_nothing() {
    let (sandbox, hosts) = club_with_a_paid_feed();
    assert_reveals_nothing("the log", &run_when_due(&sandbox), &hosts);
    assert!(sandbox.ok("today ann").out.contains("A hushed stew"));
    for command in [
        "status",
        "follow --user bob",
        "export --to opml --user bob",
        "export --to csv --include-private",
        "today bob",
        "today --all",
        "today --all --include-private",
        "search stew",
        "stats",
    ] {
        let ran = sandbox.run(command);
        assert_reveals_nothing(command, &(ran.out + &ran.err), &hosts);
    }

    let (ann, bob) = (Key::new(&sandbox, "ann"), Key::new(&sandbox, "bob"));
    let own = Served::start(&sandbox, "").with(&ann.bearer).ok("/follows");
    assert!(own.body.contains("The hushed letter") && own.header("cache-control") == "no-store");
    let public = [
        "/",
        "/status",
        "/metrics",
        "/api/status",
        "/search?q=stew",
        "/user/ann",
        "/feed/ann",
        "/api/recent",
    ];
    let private = ["/follows", "/follows.opml", "/api/follows", "/today"];
    let (visitor, member) = (Served::start(&sandbox, ""), Served::start(&sandbox, "").with(&bob.bearer));
    for (path, answer) in
        visitor.everything(&public).into_iter().chain(member.everything(&[&public[..], &private].concat()))
    {
        assert_reveals_nothing(&path, &answer.body, &hosts);
    }
    assert_reveals_nothing("/healthz", &visitor.get("/healthz").body, &hosts);
    assert_eq!(private.map(|path| visitor.get(path).status), [401; 4]);
    assert_eq!(visitor.submit("/follows", "unfollow=1", "").status, 401);
    assert_eq!(member.get("/api/follows?user=ann").status, 400);
    assert_eq!(member.get("/link?name=https://letter.example/p/hushed-stew?token=hushed").status, 404);

    // Guessing an id or an address gives the same answer as for one that nobody follows.
    let form = format!("unfollow={}", own.attributes("button[name=unfollow]", "value")[0]);
    assert_eq!(member.submit("/follows", &form, "").header("location"), "/follows?removed=0#done");
    assert_eq!(
        member.submit("/api/unfollow", &format!("http://{}/feed?key=hushed", hosts[1]), "").body,
        "[]\n"
    );
    assert_eq!(sandbox.rows("follow --user ann").len(), 3);
}

#[test]
fn forget_leaves_no_trace_in_any_file() {
    let (sandbox, hosts) = club_with_a_paid_feed();
    let kept = feeds_everywhere();
    sandbox.ok(&format!("follow {} --user bob", kept.url));
    assert!(sandbox.ok("today ann").out.contains("A hushed stew"));
    sandbox.ok("backup backup.zip");
    sandbox.ok("restore backup.zip");
    assert!(
        sandbox.rows("forget ann --dry-run").iter().any(|row| row["what"] == "follows" && row["count"] == 3)
    );
    sandbox.ok("forget ann");
    let check = |path: &str, text: &str| assert_reveals_nothing(path, text, &hosts);
    each_file(&sandbox.path("tagcube-data"), &check);
    sandbox.ok("restore backup.zip");
    each_file(&sandbox.path("tagcube-data"), &check);
    assert_eq!(kept.during(|| run_when_due(&sandbox)), ["/"]);
}
