//! Who sees a private post. Everything private here has `secret` in it.

use super::client::Served;
use super::{add, club};
use crate::sandbox::Sandbox;

/// `me` has a public post and two private ones, bob has a private one, and one person has nothing else.
fn club_with_secrets() -> Sandbox {
    let sandbox = club();
    add(
        &sandbox,
        "user,link,title,note,tags,private
me,http://kites.example/,Box kites,,\"wind,for:secretfriend\",no
me,http://mysecret.example/,mysecret title,mysecret note,mysecrettag,yes
me,http://moss.example/,mysecret moss,,mysecrettag,yes
bob,http://bobsecret.example/,bobsecret title,bobsecret note,bobsecrettag,yes
hermitsecret,http://ferns.example/,hermitsecret ferns,,botany,yes
",
    );
    sandbox
}

const STARTS: [&str; 13] = [
    "/",
    "/search?q=ecre",
    "/api/search?q=ecre",
    "/api/stats",
    "/api/recent",
    "/api/posts?user=me",
    "/api/posts?user=bob",
    "/api/link?name=http://ferns.example/",
    "/api/tag?name=botany",
    "/api/recommend?user=me",
    "/api/similar?kind=user&name=me&to=tag",
    "/api/suggest-tags?user=me&link=http://moss.example/",
    "/tag/botany?for=me",
];

/// What `me` is recommended only because of the private post of moss.
const THROUGH_MOSS: &str = "/api/recommend?user=me&ranker=uhu&n=1";

fn pages_with(server: &Served, word: &str) -> Vec<String> {
    let pages = server.everything(&STARTS).into_iter();
    pages.filter(|(_, page)| page.body.contains(word)).map(|(path, _)| path).collect()
}

#[test]
fn on_loopback_only_my_own_pages_show_my_private_posts() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "");
    for word in ["bobsecret", "hermitsecret", "secretfriend"] {
        assert_eq!(pages_with(&server, word), [""; 0]);
    }
    let mine = pages_with(&server, "mysecret");
    assert!(mine.contains(&"/user/me".into()));
    for path in mine {
        assert!(
            path == "/user/me" || path == "/api/posts?user=me" || path.starts_with("/posts/me"),
            "{path}"
        );
    }
    assert_eq!(server.ok("/posts/me").texts(".private").len(), 2);
    assert_eq!(server.ok(THROUGH_MOSS).json()[0]["why"], "saved by bob, who shares 1 of your links");
}

#[test]
fn a_server_that_others_can_reach_shows_and_uses_no_private_post() {
    let sandbox = club_with_secrets();
    for args in ["--listen 0.0.0.0:0", "--public-url https://links.example"] {
        let server = Served::start(&sandbox, args);
        assert_eq!(pages_with(&server, "secret"), [""; 0], "{args}");
        assert_eq!(pages_with(&server, "private post"), [""; 0], "{args}");
        assert_eq!(server.ok(THROUGH_MOSS).json()[0]["score"], 0.0, "{args}");
    }
}

#[test]
fn a_request_through_a_proxy_is_not_mine() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "");
    for header in
        ["X-Forwarded-For: 192.0.2.1", "Forwarded: for=192.0.2.1", "Via: 1.1 proxy", "X-Real-IP: 192.0.2.1"]
    {
        let answer = server.get_with("/user/me", &format!("Host: 127.0.0.1\r\n{header}"));
        assert!(answer.status == 200 && !answer.body.contains("secret"), "{header}");
    }
}

#[test]
fn someone_with_only_private_posts_is_as_unknown_as_nobody() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "");
    for page in ["/user/", "/posts/", "/feed/", "/api/recommend?user=", "/api/posts?user=", "/tag/wind?for="]
    {
        for source in ["", "@local"] {
            let [real, absent] = ["hermitsecret", "hermitsecrez"].map(|name| {
                let answer = server.get(&format!("{page}{name}{source}"));
                (answer.status, answer.body.replace(name, "NAME"))
            });
            assert_eq!(real, absent, "{page}");
        }
    }
}

#[test]
fn a_foreign_host_is_refused_on_loopback() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "");
    for path in ["/", "/user/me", "/api/posts?user=me", "/feed/me"] {
        let answer = server.get_with(path, "Host: rebound.example");
        assert!(answer.status == 403 && !answer.body.contains("kites"), "{path}");
    }
}

#[test]
fn include_private_is_for_loopback_alone() {
    let sandbox = club_with_secrets();
    for args in ["--listen 0.0.0.0:0", "--listen 0 --public-url https://links.example"] {
        assert!(sandbox.exits(2, &format!("serve --include-private {args}")).err.contains("no login"));
    }
    let server = Served::start(&sandbox, "--include-private");
    assert!(server.ok("/user/bob").body.contains("bobsecret"));
    assert_eq!(server.get_with("/user/bob", "Host: localhost\r\nX-Forwarded-For: 192.0.2.1").status, 403);
}

#[test]
fn statistics_and_a_folder_of_feeds_hold_nothing_private() {
    let sandbox = club_with_secrets();
    let ran = sandbox.ok("stats --html stats.html");
    assert!(!ran.out.contains("secret") && !sandbox.read("stats.html").contains("secret"));
    assert!(ran.err.contains("4 private posts") && ran.err.contains("--include-private"), "{}", ran.err);
    sandbox.ok("recommend --all --ranker uhu --format atom -o feeds");
    assert!(!sandbox.path("feeds/hermitsecret.xml").exists());
    assert!(!sandbox.read("feeds/me.xml").contains("<entry>"));
}
