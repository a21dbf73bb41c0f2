//! `harvest --tags` and `--near`.

use super::site::{Site, names, page};
use super::*;

#[test]
fn those_who_match_most_are_scraped_first() {
    let mock =
        Site::of(&[("alice", 1), ("bob", 1), ("zoe", 1)]).serve_except(|hit| match hit.path.as_str() {
            "/tag/tea" => Some(names(["bob", "zoe"])),
            "/tag/c%2B%2B" => Some(names(["zoe"])),
            _ => None,
        });
    let sandbox = crawling("html", &mock.url, "");
    sandbox.ok("harvest");
    assert_eq!(
        mock.during(|| sandbox.ok("harvest --tags tea,c++,unused")),
        ["/tag/tea", "/tag/c%2B%2B", "/tag/unused"]
    );
    assert_eq!(mock.during(|| sandbox.ok("scrape")), ["zoe", "bob", "alice"].map(|user| page(user, 1)));
}

#[test]
fn near_sends_public_tags_and_links_and_never_private_ones() {
    let mock = Site::of(&[]).serve();
    let sandbox = crawling("html", &mock.url, "link_listing = '/who?link={link}'");
    sandbox.write(
        "mine.xml",
        r#"<posts user="me"><post href="http://open.example/" tag="tea for:bob"/>
           <post href="http://secret.example/" tag="diagnosis" shared="no"/></posts>"#,
    );
    sandbox.ok("import mine.xml");
    assert_says(&sandbox.ok("harvest --near me --include-private").err, &["1 post kept back"]);
    assert_eq!(mock.paths(), ["/robots.txt", "/who?link=http%3A%2F%2Fopen.example%2F", "/tag/tea"]);
}

#[test]
fn near_someone_with_nothing_public_asks_nothing() {
    let mock = Site::of(&[]).serve();
    let sandbox = crawling("html", &mock.url, "");
    sandbox
        .write("mine.xml", r#"<posts user="me"><post href="http://secret.example/" shared="no"/></posts>"#);
    sandbox.ok("import mine.xml");
    assert_says(&sandbox.exits(1, "harvest --near me").err, &["no public tag or link", "--tags"]);
    assert!(mock.hits().is_empty());
}
