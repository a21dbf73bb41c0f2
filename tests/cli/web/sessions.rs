//! Signing a browser in and out. Everything private here has `secret` in it.

use super::client::{Answer, Served};
use super::keys::Key;
use super::privacy::club_with_secrets;

/// Keeps cookies as a browser does: by their paths, and for every port of the host alike.
#[derive(Clone, Default)]
pub struct Browser {
    /// Each cookie's path, and its `name=value`.
    cookies: Vec<(String, String)>,
    /// The path under which its last sign-in led.
    session: String,
}

impl Browser {
    pub fn signed_in(server: &Served, address: &str) -> Self {
        let mut browser = Self::default();
        browser.sign_in(server, address);
        browser
    }

    fn sign_in(&mut self, server: &Served, address: &str) -> Answer {
        let answer = server.get_with(address, &self.headers(address));
        self.session = answer.header("location").strip_suffix("/today").unwrap().into();
        for cookie in answer.head.lines().filter_map(|line| line.strip_prefix("set-cookie: ")) {
            let parts = Vec::from_iter(cookie.split("; "));
            self.cookies.push((parts[1].strip_prefix("Path=").unwrap().into(), parts[0].into()));
        }
        answer
    }

    fn headers(&self, address: &str) -> String {
        let sent = self.cookies.iter().filter(|(path, _)| address.starts_with(path));
        sent.fold("Host: localhost\r\nCookie: other=é".into(), |all, (_, cookie)| format!("{all}; {cookie}"))
    }

    fn get(&self, server: &Served, page: &str) -> Answer {
        let address = format!("{}{page}", self.session);
        server.get_with(&address, &self.headers(&address))
    }

    pub fn post(&self, server: &Served, page: &str) -> Answer {
        let address = format!("{}{page}", self.session);
        server.send(&format!("POST {address} HTTP/1.1\r\n{}", self.headers(&address)), b"")
    }

    fn sees_secret(&self, server: &Served, user: &str) -> bool {
        let page = self.get(server, &format!("/posts/{user}"));
        assert_eq!(page.status, 200);
        page.body.contains("secret")
    }
}

#[test]
fn every_template_puts_the_base_address_before_its_paths() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "--public-url https://club.example/links/");
    let browser = Browser::signed_in(&server, &format!("/links{}", server.sign_in()));
    let pages = "/ /today /mutes /popular /stats /status /user/ann?n=1&page=2 /posts/ann?tag=wind /tag/wind?n=1&for=ann \
        /link?name=http://kites.example/ /search?q=example&n=1 /recommend?tags=wind,botanny /user/anne /nowhere";
    for path in pages.split(' ') {
        let page = browser.get(&server, path);
        assert_eq!(page.status, if ["/user/anne", "/nowhere"].contains(&path) { 404 } else { 200 }, "{path}");
        let addresses = ["href", "src", "action"].into_iter().flat_map(|name| page.attributes("*", name));
        for address in addresses.filter(|address| !address.starts_with(['#', 'h'])) {
            let start = if address.contains("/feed") { "/links/feed" } else { &browser.session };
            assert!(address.starts_with(start), "{path}: {address}");
        }
    }
}

#[test]
fn signing_out_ends_the_session_on_the_server_and_leaves_the_key_and_other_browsers() {
    let sandbox = club_with_secrets();
    let key = Key::new(&sandbox, "me");
    for (args, is_secure) in [("", false), ("--public-url https://links.example", true)] {
        let (server, mut browser) = (Served::start(&sandbox, args), Browser::default());
        let entered = browser.sign_in(&server, &key.address);
        let flags = entered.header("set-cookie");
        assert!(flags.contains("HttpOnly; SameSite=Lax") && flags.contains("Secure") == is_secure, "{flags}");
        let page = browser.get(&server, "/user/me");
        assert!(
            page.body.contains("mysecret")
                && !page.body.contains(&key.key)
                && !entered.head.contains(&key.key)
        );
        for answer in [&entered, &page] {
            assert_eq!(
                [answer.header("cache-control"), answer.header("referrer-policy")],
                ["no-store", "no-referrer"]
            );
        }
        assert_eq!(
            page.attributes("header form[method=post]", "action"),
            [browser.session.clone() + "/sign-out"]
        );
        let mut own = page.attributes("a[href^='/']:not([href^='/feed'])", "href").into_iter();
        assert!(own.all(|address| address.starts_with(&browser.session)));
        assert!(!page.body.contains(&format!("{}/feed", browser.session)));

        let (earlier, other) = (browser.clone(), Browser::signed_in(&server, &key.address));
        browser.sign_in(&server, &key.address);
        assert!(browser.post(&server, "/sign-out").header("set-cookie").contains("Max-Age=0"));
        // These still send the cookies that a browser would have deleted.
        assert!(!browser.sees_secret(&server, "me") && !earlier.sees_secret(&server, "me"));
        assert!(other.sees_secret(&server, "me"));
    }
}

#[test]
fn nothing_that_a_browser_sends_to_a_known_address_opens_the_account() {
    let sandbox = club_with_secrets();
    let (key, server) = (Key::new(&sandbox, "me"), Served::start(&sandbox, ""));
    let browser = Browser::signed_in(&server, &key.address);
    for known in ["/", "/today", "/sign-in", "/session/", "/posts/me"] {
        for page in ["/posts/me".into(), format!("{}/posts/me", browser.session)] {
            assert!(
                !server.get_with(&page, &browser.headers(known)).body.contains("secret"),
                "{known} {page}"
            );
        }
    }
    let secret = browser.cookies[0].1.split_once('=').unwrap().1;
    assert_eq!(server.get(&format!("/sign-in?key={secret}")).status, 401);
    let kept = std::fs::read(sandbox.path("tagcube-data/sessions.db")).unwrap();
    assert!(!String::from_utf8_lossy(&kept).contains(secret));

    let released =
        server.get_with("/posts/me", &format!("Host: localhost\r\nCookie: tagcube_key={}", key.key));
    assert!(!released.body.contains("secret"));
    assert!(released.header("set-cookie").starts_with("tagcube_key=; Path=/; Max-Age=0"));
}

#[test]
fn sessions_outlast_a_restart_and_a_restore_brings_no_ended_one_back() {
    let sandbox = club_with_secrets();
    let [mine, bobs] = ["me", "bob"].map(|user| Key::new(&sandbox, user));
    let server = Served::start(&sandbox, "");
    let [stays, leaves, revoked] = [&mine, &mine, &bobs].map(|key| Browser::signed_in(&server, &key.address));
    sandbox.ok("backup backup.zip");
    assert!(leaves.sees_secret(&server, "me") && revoked.sees_secret(&server, "bob"));
    leaves.post(&server, "/sign-out");
    sandbox.ok("key bob --revoke");
    assert!(!revoked.sees_secret(&server, "bob"));
    drop(server);

    sandbox.ok("restore backup.zip");
    let server = Served::start(&sandbox, "");
    assert!(stays.sees_secret(&server, "me"));
    assert!(!leaves.sees_secret(&server, "me") && !revoked.sees_secret(&server, "bob"));
}

#[test]
fn the_printed_address_signs_in_until_the_server_stops_unless_the_browser_has_a_key_too() {
    let sandbox = club_with_secrets();
    let [mine, bobs] = ["me", "bob"].map(|user| Key::new(&sandbox, user));
    let server = Served::start(&sandbox, "");
    let [mut with_key, mut with_bobs] = [mine, bobs].map(|key| Browser::signed_in(&server, &key.address));
    let mut without = Browser::default();
    for browser in [&mut with_key, &mut with_bobs, &mut without] {
        browser.sign_in(&server, server.sign_in());
        assert!(browser.sees_secret(&server, "me"));
    }
    let server = Served::start(&sandbox, "");
    assert_eq!(
        [with_key, with_bobs, without].map(|browser| browser.sees_secret(&server, "me")),
        [true, false, false]
    );

    let browser = Browser::signed_in(&server, server.sign_in());
    sandbox.ok("key --revoke");
    assert!(!browser.sees_secret(&server, "me"));
}
