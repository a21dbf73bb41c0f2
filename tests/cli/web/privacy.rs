//! Who sees a private post. Everything private here has `secret` in it.

use super::client::Served;
use super::keys::Key;
use super::{add, club};
use crate::sandbox::Sandbox;

/// `me` has a public post and two private ones, bob has a private one, and one person has nothing else.
pub fn club_with_secrets() -> Sandbox {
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
fn my_key_shows_my_private_posts_on_my_own_pages_alone() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "").with(&Key::new(&sandbox, "").bearer);
    for word in ["bobsecret", "hermitsecret", "secretfriend"] {
        assert_eq!(pages_with(&server, word), [""; 0]);
    }
    let mine = pages_with(&server, "mysecret");
    assert!(mine.contains(&"/user/me".into()));
    for path in mine {
        assert!(
            ["/user/me", "/api/posts?user=me", "/posts/me", "/library", "/link?name=http%3A%2F%2Fmoss"]
                .iter()
                .any(|own| path.starts_with(own)),
            "{path}"
        );
    }
    assert_eq!(server.ok("/posts/me").texts(".private").len(), 2);
    assert_eq!(server.ok(THROUGH_MOSS).json()[0]["why"], "saved by bob, who shares 1 of your links");
}

#[test]
fn without_a_key_no_private_post_is_shown_or_used() {
    let sandbox = club_with_secrets();
    for args in ["", "--listen 0.0.0.0:0", "--public-url https://links.example"] {
        let server = Served::start(&sandbox, args);
        assert_eq!(pages_with(&server, "secret"), [""; 0], "{args}");
        assert_eq!(pages_with(&server, "private post"), [""; 0], "{args}");
        assert_eq!(server.ok(THROUGH_MOSS).json()[0]["score"], 0.0, "{args}");
    }
}

#[test]
fn a_member_s_key_shows_their_private_posts_and_not_mine() {
    let sandbox = club_with_secrets();
    let bobs = Key::new(&sandbox, "bob").bearer;
    let server = Served::start(&sandbox, "--public-url https://links.example").with(&bobs);
    assert!(pages_with(&server, "bobsecret").contains(&"/api/posts?user=bob".into()));
    for word in ["mysecret", "hermitsecret", "private post"] {
        assert_eq!(pages_with(&server, word), [""; 0]);
    }
    assert_eq!(server.ok(THROUGH_MOSS).json()[0]["score"], 0.0);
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
fn statistics_and_a_folder_of_feeds_hold_nothing_private() {
    let sandbox = club_with_secrets();
    let ran = sandbox.ok("stats --html stats.html");
    assert!(!ran.out.contains("secret") && !sandbox.read("stats.html").contains("secret"));
    assert!(ran.err.contains("4 private posts") && ran.err.contains("--include-private"), "{}", ran.err);
    sandbox.ok("recommend --all --ranker uhu --format atom -o feeds");
    assert!(!sandbox.path("feeds/hermitsecret.xml").exists());
    assert!(!sandbox.read("feeds/me.xml").contains("<entry>"));
}
