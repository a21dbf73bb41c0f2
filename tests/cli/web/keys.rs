//! Keys: making, using and revoking them. Everything private here has `secret` in it.

use super::client::{Answer, Served};
use super::privacy::club_with_secrets;
use super::{add, club};
use crate::sandbox::Sandbox;

/// A row of `tagcube key`, with its addresses cut to their paths.
pub struct Key {
    pub bearer: String,
    pub key: String,
    pub address: String,
    pub feed: String,
}

impl Key {
    pub fn new(sandbox: &Sandbox, user: &str) -> Self {
        let row = sandbox.rows(&format!("key {user}")).remove(0);
        let [key, address, feed] = ["key", "address", "feed"].map(|field| {
            let text = row[field].as_str().unwrap();
            text[text.rfind('/').unwrap_or(0)..].to_owned()
        });
        Self { bearer: format!("Authorization: Bearer {key}"), key, address, feed }
    }
}

fn with(server: &Served, header: &str, path: &str) -> Answer {
    server.get_with(path, &format!("Host: localhost\r\n{header}"))
}

#[test]
fn a_key_has_the_address_of_the_running_server_or_none() {
    let sandbox = club();
    let feed =
        || sandbox.rows("key ann")[0]["feed"].as_str().unwrap().split_once("/feed?").unwrap().0.to_owned();
    assert_eq!(feed(), "");
    let server = Served::start(&sandbox, "--public-url https://example.org/a/long/folder/");
    assert_eq!(feed(), "https://example.org/a/long/folder");
    assert!(
        sandbox.ok("recommend ann --format atom").out.contains("https://example.org/a/long/folder/user/ann")
    );
    drop(server);
    let server = Served::start(&sandbox, "");
    assert_eq!(feed(), format!("http://127.0.0.1:{}", server.port()));
    drop(server);
    assert_eq!(feed(), "", "the server was killed");
    assert!(sandbox.ok("key ann").err.contains("No server is running"));
}

#[test]
fn a_key_is_printed_once_and_only_its_hash_is_kept() {
    let sandbox = club_with_secrets();
    let csv = sandbox.ok("key bob --public-url https://links.example --format csv").out;
    let fields: Vec<&str> = csv.split([',', '\n']).collect();
    assert_eq!(fields[..5], ["user", "key", "address", "feed", "bob"]);
    assert_eq!(fields[6], format!("https://links.example/sign-in?key={}", fields[5]));
    let feed_key = fields[7].strip_prefix("https://links.example/feed?key=").unwrap();
    assert!(fields[5].len() >= 32 && fields[5] != feed_key);
    let store =
        String::from_utf8_lossy(&std::fs::read(sandbox.path("tagcube-data/store.db")).unwrap()).into_owned();
    assert!(store.contains("bobsecret") && !store.contains(fields[5]) && !store.contains(feed_key));
    assert!(sandbox.ok("key").out.starts_with("user     me\n"));
    assert!(sandbox.exits(1, "key bobb").err.contains("no user"));
    assert!(club().exits(1, "key").err.contains("no account of yours"));
}

#[test]
fn another_site_s_page_cannot_post() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "--public-url https://links.example");
    for (header, status) in [
        ("Sec-Fetch-Site: cross-site", 403),
        ("Sec-Fetch-Site: same-site\r\nOrigin: http://localhost", 403),
        ("Origin: http://localhost:9000", 403),
        ("Origin: null", 403),
        ("Origin: https://links.example", 303),
        ("Sec-Fetch-Site: same-origin\r\nOrigin: null", 303),
    ] {
        let answer = server.send(&format!("POST /sign-out HTTP/1.1\r\nHost: localhost\r\n{header}"), b"");
        assert_eq!(answer.status, status, "{header}");
    }
    assert_eq!(server.get("/sign-out").status, 405);
}

#[test]
fn the_feed_address_reads_that_feed_and_opens_nothing_else() {
    let sandbox = club_with_secrets();
    let (key, server) = (Key::new(&sandbox, ""), Served::start(&sandbox, ""));
    // Only the private post of moss leads to bob.
    let feed = server.ok(&format!("{}&ranker=uhu", key.feed));
    assert!(
        feed.body.contains("saved by bob")
            && feed.body.contains(&key.feed)
            && !feed.head.contains("set-cookie")
    );
    assert_eq!(feed.header("cache-control"), "no-store");
    assert!(!server.ok("/feed/me?ranker=uhu").body.contains("saved by bob"));

    let feed_key = key.feed.strip_prefix("/feed?key=").unwrap();
    assert_eq!(with(&server, &format!("Authorization: Bearer {feed_key}"), "/api/posts?user=me").status, 401);
    assert_eq!(server.get(&format!("/sign-in?key={feed_key}")).status, 401);
    assert_eq!(server.get(&format!("/feed?key={}", key.key)).status, 401);
    assert!(!server.ok(&format!("/posts/me?key={feed_key}")).body.contains("secret"));
}

#[test]
fn revoking_ends_every_key_of_one_person_on_a_running_server() {
    let sandbox = club_with_secrets();
    let [first, second, bobs] = ["me", "me", "bob"].map(|user| Key::new(&sandbox, user));
    let server = Served::start(&sandbox, "");
    for header in [&first.bearer, &second.bearer, &server.bearer()] {
        assert!(with(&server, header, "/posts/me").body.contains("mysecret"), "{header}");
    }
    assert!(sandbox.ok("key --revoke").err.contains("2 keys"));
    for header in [&first.bearer, &second.bearer, &server.bearer()] {
        let answer = with(&server, header, "/api/posts?user=me");
        assert_eq!((answer.status, answer.header("www-authenticate")), (401, "Bearer"));
    }
    assert_eq!([&first.address, &first.feed].map(|path| server.get(path).status), [401, 401]);
    assert!(with(&server, &bobs.bearer, "/posts/bob").body.contains("bobsecret"));
}

#[test]
fn the_key_of_someone_forgotten_is_not_the_next_person_s() {
    let sandbox = club();
    add(&sandbox, "user,link,private\nzed,http://a.example/,yes\nann,http://b.example/,no\n");
    let (key, server) = (Key::new(&sandbox, "zed"), Served::start(&sandbox, ""));
    sandbox.ok("forget zed");
    add(&sandbox, "user,link,private\nzoe,http://secret.example/,yes\nabe,http://b.example/,no\n");
    server.wait_for("/user/abe", 200);
    assert_eq!(with(&server, &key.bearer, "/api/posts?user=zoe").status, 401);
}

#[test]
fn the_printed_address_lasts_as_long_as_its_server() {
    let sandbox = club_with_secrets();
    let earlier = Served::start(&sandbox, "").bearer();
    let server = Served::start(&sandbox, "");
    assert_eq!(with(&server, &earlier, "/").status, 401);
    assert!(with(&server, &server.bearer(), "/user/me").body.contains("mysecret"));
}

#[test]
fn include_private_answers_to_my_key_alone_and_on_loopback_alone() {
    let sandbox = club_with_secrets();
    for args in ["--listen 0.0.0.0:0", "--listen 0 --public-url https://links.example"] {
        assert!(sandbox.exits(2, &format!("serve --include-private {args}")).err.contains("loopback"));
    }
    let [mine, anns] = ["me", "ann"].map(|user| Key::new(&sandbox, user));
    let server = Served::start(&sandbox, "--include-private");
    for header in [&mine.bearer, &server.bearer()] {
        assert!(with(&server, header, "/user/bob").body.contains("bobsecret"));
    }
    for path in ["/", "/user/bob", "/user/hermitsecrez", "/api/stats", "/feed/ann", &anns.feed] {
        for answer in [server.get(path), with(&server, &anns.bearer, path)] {
            assert!(matches!(answer.status, 401 | 403) && !answer.body.contains("secret"), "{path}");
        }
    }
}

#[test]
fn under_a_folder_every_address_and_the_cookie_stay_inside_it() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "--public-url https://club.example/links/");
    let signed_in = server.get(&format!("/links{}", server.sign_in()));
    let session = signed_in.header("location").strip_suffix("/today").unwrap();
    assert!(session.starts_with("/links/session/"));
    assert!(signed_in.header("set-cookie").contains(&format!("; Path={session};")));
    let bearer = server.bearer();
    let server = server.with(&bearer);
    for (path, page) in server.everything(&["/links", "/links/search?q=kites"]) {
        for address in ["href", "src", "action"].into_iter().flat_map(|name| page.attributes("*", name)) {
            // The bookmarklet opens the address that it starts with.
            let address = address.trim_start_matches("javascript:void(open(\"");
            let is_own = address.starts_with('/') || address.contains("club.example");
            assert!(
                !is_own || address.trim_start_matches("https://club.example").starts_with("/links/"),
                "{path}: {address}"
            );
        }
    }
    assert_eq!(
        server.ok("/popular").body,
        server.ok("/links/popular").body,
        "a proxy may take the folder off"
    );
}
