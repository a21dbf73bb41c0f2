//! The page of follows and its API. Sites with public names are reached through a mock that acts as a proxy.

use super::*;
use crate::crawl::mock::redirect;
use crate::crawl::{assert_says, wait_until};
use crate::web::client::Served;
use crate::web::keys::Key;

/// A server at which the member ann is signed in.
fn served_to_ann(sandbox: &Sandbox, proxy: &Mock) -> Served {
    crate::inbox::publish(sandbox, "ann,https://a.example/,A,2026-01-01");
    let env = [("NO_PROXY", ""), ("no_proxy", ""), ("HTTP_PROXY", &*proxy.url), ("http_proxy", &*proxy.url)];
    Served::start_with_env(sandbox, "", &env).with(&Key::new(sandbox, "ann").bearer)
}

fn states_once_read(server: &Served) -> Vec<String> {
    let states = || column(server.ok("/api/follows").json().as_array().unwrap(), "state");
    wait_until(|| !states().contains(&"new".into()));
    states()
}

#[test]
fn a_member_follows_imports_exports_and_unfollows_with_plain_forms() {
    let proxy = Mock::start(|hit| match &*hit.path {
        "http://stew.example/feed" => ok(one_entry("Stews &amp;lt;script>")),
        _ => status(404),
    });
    let sandbox = follower();
    let server = served_to_ann(&sandbox, &proxy);
    let added = server.submit("/follows", "address=http%3A%2F%2Fstew.example%2Ffeed", "");
    assert_eq!((added.status, added.header("location")), (303, "/follows?added=1&skipped=0#done"));
    let upload = "--b\r\nContent-Disposition: form-data; name=opml; filename=\"feeds.opml\"\r\n\r\n\
        <opml><outline text='Soups &lt;script>' xmlUrl='http://soup.example/feed'/></opml>\r\n--b--\r\n";
    let imported =
        server.submit("/follows/import", upload, "Content-Type: multipart/form-data; boundary=b\r\n");
    assert_eq!(imported.status, 303, "{}", imported.body);
    assert_eq!(states_once_read(&server), ["ok", "dead"]);
    assert_eq!(server.ok("/api/follows").json(), Value::from(sandbox.rows("follow --user ann")));

    let page = server.ok("/follows");
    assert_eq!(page.texts(".follows .title")[0], "Soups <script>");
    assert_eq!(page.texts(".state"), ["dead The server answered HTTP 404.", "Newest entry: 2 hours ago"]);
    assert_eq!(server.ok("/follows.opml").body, sandbox.ok("export --to opml --user ann").out);

    let id = page.attributes("button[name=unfollow]", "value").remove(0);
    assert_eq!(server.submit("/follows", &format!("unfollow={id}"), "").status, 303);
    let removed = server.submit("/api/unfollow", "http://stew.example/feed", "").json();
    assert_eq!(removed[0]["feed"], "http://stew.example/feed");
    assert!(sandbox.rows("follow --user ann").is_empty());
    assert_eq!(server.submit("/follows", "address=cooking", "").status, 400);
}

#[test]
fn a_member_cannot_reach_a_private_address_directly_by_a_list_a_redirect_or_a_page() {
    let (inside, sandbox) = (feeds_everywhere(), follower());
    let target = format!("{}/feed", inside.url);
    configure(&sandbox, "hosts = ['127.0.0.1']");
    let proxy = Mock::start({
        let target = target.clone();
        move |hit| match &*hit.path {
            "http://moved.example/" => redirect(&target),
            "http://page.example/" => {
                ok(format!("<html><link rel=alternate type=application/rss+xml href={target}>"))
            }
            "http://robots.example/robots.txt" => redirect(&target),
            _ => status(404),
        }
    });
    let server = served_to_ann(&sandbox, &proxy);
    for address in [target.clone(), target.replace("127.0.0.1", "localhost")] {
        let refused = server.submit("/follows", &format!("address={address}"), "");
        assert_eq!(refused.status, 400);
        assert_says(&refused.body, &["private address"]);
    }
    let list = format!("{target}\nhttp://moved.example/\nhttp://page.example/\nhttp://robots.example/");
    assert_eq!(server.submit("/api/follows", &list, "").json().as_array().unwrap().len(), 3);
    assert_eq!(states_once_read(&server), ["forbidden"; 3]);
    assert!(inside.hits().is_empty());
}

#[test]
fn the_operator_on_the_web_reaches_only_the_private_hosts_in_the_config() {
    let (listed, other, sandbox) = (feeds_everywhere(), feeds_everywhere(), follower());
    configure(&sandbox, &format!("hosts = ['{}']", listed.url.trim_start_matches("http://")));
    let server = Served::start(&sandbox, "");
    let bearer = server.bearer();
    let server = server.with(&bearer);
    assert_eq!(server.ok("/follows").texts(".follows li").len(), 0);
    assert_eq!(server.submit("/follows", &format!("address={}", other.url), "").status, 400);
    assert_eq!(server.submit("/follows", &format!("address={}", listed.url), "").status, 303);
    assert_eq!(states_once_read(&server), ["ok"]);
    assert!(other.hits().is_empty());
}
