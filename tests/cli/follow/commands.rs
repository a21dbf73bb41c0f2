//! `follow`, `unfollow`, and OPML in and out.

use super::*;
use crate::crawl::assert_says;

#[test]
fn a_feed_is_found_through_its_page_or_at_a_usual_address() {
    let mock = Mock::start(|hit| match &*hit.path {
        "/named" => ok("<!doctype html><link rel=alternate type=application/rss+xml href=/posts.rss>"),
        "/" | "/blog" | "/2024/stew.html" => ok("<!doctype html><p>Hello"),
        "/posts.rss" | "/direct" | "/blog/index.xml" | "/atom.xml" => ok(one_entry("Stews &amp; soups")),
        // Many sites answer any address with a page.
        "/feed" => ok("<html><p>Not found"),
        _ => status(404),
    });
    for (typed, feed) in [
        ("/direct", "/direct"),
        ("/named", "/posts.rss"),
        ("", "/atom.xml"),
        ("/blog", "/blog/index.xml"),
        ("/2024/stew.html", "/atom.xml"),
    ] {
        let sandbox = follower();
        let rows = sandbox.rows(&format!("follow {}{typed}", mock.url));
        assert_eq!(rows, sandbox.rows("follow"));
        let found = ["feed", "title", "state"].map(|field| column(&rows, field).concat());
        assert_eq!(found, [&format!("{}{feed}", mock.url), "Stews & soups", "ok"]);
        assert!(rows[0]["last_new"].is_string());
        assert!(sandbox.ok("follow --format csv").out.starts_with("feed,title,state,last_new\n"));

        sandbox.ok(&format!("unfollow {}{typed}", mock.url));
        assert!(sandbox.rows("follow").is_empty());
    }
}

#[test]
fn a_feed_is_followed_once_by_whichever_address() {
    let mock = Mock::start(|hit| match hit.route() {
        "/" => ok("<html><link rel=alternate type=application/rss+xml href=/feed>"),
        "/feed" => ok(one_entry("Stews")),
        _ => status(404),
    });
    let (sandbox, url) = (follower(), &mock.url);
    sandbox.ok(&format!("follow {url}/feed"));
    let again = sandbox.ok(&format!("follow {url} {url}/feed/"));
    assert_says(&again.err, &["Added 0 follows; 1 already followed"]);
    sandbox.ok(&format!("follow {url}/feed?author=1 {url}/feed?author=2"));
    let feeds = ["", "?author=1", "?author=2"].map(|query| format!("{url}/feed{query}"));
    assert_eq!(column(&sandbox.rows("follow"), "feed"), feeds);
    assert_says(
        &sandbox.ok(&format!("unfollow {url}/feed?author=1 {url}/other")).err,
        &["1 feed", "was not followed"],
    );
    assert_eq!(sandbox.rows("follow").len(), 2);
    sandbox.ok(&format!("unfollow {url}"));
    assert_eq!(column(&sandbox.rows("follow"), "feed"), feeds[2..]);
}

#[test]
fn a_corrected_address_replaces_one_that_does_not_work() {
    let mock = Mock::start(|hit| if hit.path == "/feed/" { ok(one_entry("Stews")) } else { status(404) });
    let (sandbox, right) = (follower(), format!("{}/feed/", mock.url));
    for (typed, state) in [("/feed", "dead"), ("/feed/", "ok"), ("/feed", "ok")] {
        sandbox.ok(&format!("follow {}{typed}", mock.url));
        assert_eq!(states(&sandbox), [state]);
    }
    assert_eq!(column(&sandbox.rows("follow"), "feed"), [right]);
}

#[test]
fn opml_goes_in_and_comes_out() {
    let mock = Mock::start(|hit| match hit.route() {
        "/a" => ok(one_entry("\"Stews\" &amp; soups")),
        _ => status(404),
    });
    let (sandbox, url) = (follower(), &mock.url);
    let opml = format!(
        "<?xml version='1.0'?><opml version='1.0'><body><outline text='Food'>
         <outline text='Old name' xmlUrl='{url}/a?x=1&amp;y=2'/><outline text='Gone &lt;b>' xmlurl='{url}/b'/>
         <outline text='Twice' xmlUrl='{url}/b'/><outline text='Odd' xmlUrl='javascript:x()'/></outline></body></opml>"
    );
    sandbox.write("feeds.opml", opml);
    assert_says(&sandbox.exits(1, "import feeds.opml").err, &["tagcube follow"]);
    assert_says(&sandbox.ok("follow feeds.opml").err, &["Added 2 follows", "left out 1 feed"]);
    let rows = sandbox.rows("follow");
    assert_eq!(column(&rows, "title"), ["\"Stews\" & soups", "Gone <b>"]);
    assert_eq!(column(&rows, "feed"), [format!("{url}/a?x=1&y=2"), format!("{url}/b")]);

    let other = follower();
    other.write("copy", sandbox.ok("export --to opml").out);
    let copied = other.rows("follow copy");
    for field in ["feed", "title", "state"] {
        assert_eq!(column(&copied, field), column(&rows, field));
    }
    assert!(mock.during(|| other.ok("follow copy")).is_empty());
}

#[test]
fn a_mistake_adds_nothing() {
    let (sandbox, mock) = (follower(), feeds_everywhere());
    let outlines: String = (0..5001).map(|n| format!("<outline xmlUrl='{}/{n}'/>", mock.url)).collect();
    sandbox.write("many.opml", format!("<opml><body>{outlines}</body></opml>"));
    sandbox.write("cut.opml", "<opml><body><outline xmlUrl=");
    sandbox.write("links.csv", "url,title\nhttps://a.example/,A\n");
    sandbox.write("large.opml", " ".repeat(9 << 20));
    for (argument, message) in [
        ("cooking", "is not the address"),
        ("missing.opml", "cannot read missing.opml"),
        ("missing.json", "cannot read missing.json"),
        ("../missing", "cannot read ../missing"),
        ("cut.opml", "not a list of feeds"),
        ("links.csv", "line 1 is not an address"),
        ("large.opml", "limit of 8 MiB"),
        ("many.opml", "at most 5000 feeds"),
    ] {
        assert_says(&sandbox.exits(2, &format!("follow {} {argument}", mock.url)).err, &[message]);
    }
    sandbox.exits(1, &format!("follow {} --user nobody", mock.url));
    assert!(sandbox.rows("follow").is_empty() && mock.hits().is_empty());
}

#[test]
fn follows_are_in_a_backup() {
    let (sandbox, mock) = (follower(), feeds_everywhere());
    let followed = sandbox.rows(&format!("follow {}", mock.url));
    sandbox.ok("backup backup.zip");
    sandbox.ok("restore backup.zip --data elsewhere");
    assert_eq!(sandbox.rows("follow --data elsewhere"), followed);
}
