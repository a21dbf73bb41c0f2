//! `follow --suggest`, and suggestions on the pages. Every catalogue is a file or a mock.

use serde_json::json;

use super::*;
use crate::crawl::{assert_says, wait_until};
use crate::sandbox::fixture;
use crate::web::client::Served;
use crate::web::keys::Key;

/// A folder with the cook's bookmarks and these catalogues.
fn cook(catalogues: &[&str]) -> Sandbox {
    let sandbox = reader("", catalogues);
    sandbox.write("cook.csv", std::fs::read(fixture("catalogues/cook.csv")).unwrap());
    sandbox.ok("import cook.csv");
    sandbox
}

/// A folder with these rows of `link,title,time`, and copies of the made-up catalogues.
fn reader(rows: &str, catalogues: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    configure(&sandbox, &format!("[follow]\ncatalogues = {catalogues:?}"));
    for name in ["topics.opml", "news.json"] {
        sandbox.write(name, std::fs::read(fixture(&format!("catalogues/{name}"))).unwrap());
    }
    if !rows.is_empty() {
        sandbox.write("own.csv", format!("link,title,time\n{rows}"));
        sandbox.ok("import own.csv");
    }
    sandbox
}

const BOTH: &[&str] = &["topics.opml", "news.json"];

fn suggested(sandbox: &Sandbox, field: &str) -> Vec<String> {
    column(&sandbox.rows("follow --suggest -n 50"), field)
}

/// The titles of the suggestions that are not sites the person saves from.
fn from_catalogues(sandbox: &Sandbox) -> Vec<String> {
    let mut rows = sandbox.rows("follow --suggest -n 50");
    rows.retain(|row| !row["why"].as_str().unwrap().contains(" from "));
    let mut titles = column(&rows, "title");
    titles.sort();
    titles
}

fn catalogue_server() -> Mock {
    let opml = std::fs::read(fixture("catalogues/topics.opml")).unwrap();
    Mock::start(move |hit| if hit.path == "/topics.opml" { ok(&opml) } else { status(404) })
}

#[test]
fn the_cook_is_offered_food_blogs_and_the_sites_she_saves_from() {
    let sandbox = cook(BOTH);
    // Not the channel on YouTube, which forbids robots, nor the French blog, nor Apple for her apple crumble.
    assert_eq!(from_catalogues(&sandbox), ["Crumb & Crust", "The Tin Spoon"]);
    let rows = sandbox.rows("follow --suggest -n 3");
    let first = json!({"rank": 1, "feed": "https://pantry.example/feed/", "title": "Pantry Notes",
        "why": "you saved 5 links from pantry.example"});
    assert_eq!((rows.len(), &rows[0]), (3, &first));
    assert!(rows[1]["why"].as_str().unwrap().ends_with("links about Food"));
    assert_eq!(rows[2]["why"], "you saved 4 links from dinner.example");
    assert!(sandbox.ok("follow --suggest --format csv").out.starts_with("rank,feed,title,why"));
}

#[test]
fn a_catalogue_without_folders_is_matched_by_its_descriptions() {
    let sandbox = cook(&["flat.opml"]);
    let feed = |name, about| {
        format!("<outline text='{name}' description='{about}' xmlUrl='https://{name}.example/'/>")
    };
    sandbox.write(
        "flat.opml",
        format!("<opml>{}{}</opml>", feed("chips", "Linux news"), feed("spoon", "Weeknight cooking")),
    );
    assert_eq!(from_catalogues(&sandbox), ["spoon"]);
}

#[test]
fn sites_rank_by_how_much_and_how_lately_and_platforms_are_left_out() {
    let saved = |site: &str, links, year| {
        (0..links).map(|n| format!("https://{site}/{n},,{year}-06-01\n")).collect::<String>()
    };
    let rows = [
        saved("old.example", 6, 2016),
        saved("some.example", 2, 2024),
        saved("www.many.example", 4, 2024),
        saved("once.example", 1, 2024),
        saved("medium.com/@ann", 3, 2024),
        saved("github.com/ann", 9, 2024),
        saved("www.youtube.com", 9, 2024),
        saved("docs.tool.example", 9, 2024),
        saved("192.168.1.9", 9, 2024),
    ];
    let expected = ["www.many.example/", "medium.com/feed/@ann", "some.example/", "old.example/"];
    assert_eq!(
        suggested(&reader(&rows.concat(), &[]), "feed"),
        expected.map(|site| format!("https://{site}"))
    );
}

#[test]
fn typed_interests_bring_topics_and_single_feeds() {
    let sandbox = reader("", BOTH);
    assert!(suggested(&sandbox, "title").is_empty());
    sandbox.ok("interests add coffee,glazes");
    assert_eq!(from_catalogues(&sandbox), ["Mud Room", "beans.example"]);
    assert_eq!(suggested(&sandbox, "why"), ["your interest in coffee", "your interest in glazes"]);
}

#[test]
fn only_feeds_in_the_persons_languages_are_offered() {
    let titles = [
        "Wie der Kaffee mit der Handmühle besser wird",
        "Warum ist der Kaffee aus dem Filter nicht bitter",
        "Ein Besuch in der Rösterei: Kaffee und Kuchen für die ganze Familie",
    ];
    let rows: String =
        titles.iter().zip(1..).map(|(title, n)| format!("https://site{n}.example/,{title},\n")).collect();
    assert_eq!(suggested(&reader(&rows, BOTH), "feed"), ["https://bohne.example/rss"]);
}

#[test]
fn what_is_followed_or_muted_is_left_out() {
    let blog = Mock::start(|hit| if hit.path == "/feed" { ok(one_entry("Stews")) } else { status(404) });
    let sandbox = cook(&["topics.opml", "more.opml"]);
    let feed = format!("{}/feed", blog.url);
    sandbox.write(
        "more.opml",
        format!("<opml><outline text='Food'><outline text='Old name' xmlUrl='{feed}'/></outline></opml>"),
    );
    assert!(suggested(&sandbox, "feed").contains(&feed));
    sandbox.ok(&format!("follow {feed}"));
    sandbox.ok("mute site stove.example,spoon.example");
    assert_eq!(from_catalogues(&sandbox), ["Crumb & Crust"]);
    assert!(!suggested(&sandbox, "title").contains(&"stove.example".into()));
    sandbox.ok("mute tag food");
    assert!(from_catalogues(&sandbox).is_empty());
}

#[test]
fn a_dropped_interest_brings_neither_its_topic_nor_its_sites() {
    let sandbox = cook(BOTH);
    let has = |title: &str| suggested(&sandbox, "title").contains(&title.into());
    assert!(has("loaf.example"));
    sandbox.ok("interests drop baking");
    assert!(!has("loaf.example") && has("wok.example") && has("The Tin Spoon"));
    sandbox.ok("interests drop cooking");
    assert_eq!(suggested(&sandbox, "title"), [""; 0]);
}

#[test]
fn a_catalogue_is_fetched_whole_and_once_and_one_that_fails_is_only_a_warning() {
    let server = catalogue_server();
    let [good, gone] = ["topics.opml", "gone.opml"].map(|name| format!("{}/{name}", server.url));
    let sandbox = cook(&[&good, &gone, "missing.opml"]);
    let first = server
        .during(|| assert_says(&sandbox.ok("follow --suggest").err, &["gone.opml", "404", "missing.opml"]));
    assert_eq!(first, ["/robots.txt", "/topics.opml", "/gone.opml"]);
    let again = server.during(|| assert_eq!(from_catalogues(&sandbox), ["Crumb & Crust", "The Tin Spoon"]));
    assert_eq!(again, ["/gone.opml"]);
}

#[test]
fn only_verifying_contacts_sites_and_it_keeps_those_with_a_living_feed() {
    let site = |robots: &'static str, feed: Option<String>| {
        Mock::start(move |hit| match (&*hit.path, &feed) {
            ("/robots.txt", _) => ok(robots),
            ("/", _) => ok("<html>Hello</html>"),
            ("/rss.xml", Some(feed)) => ok(feed),
            _ => status(404),
        })
    };
    let sites = [
        site("User-agent: *\nDisallow: /", Some(one_entry("Forbidden"))),
        site("", None),
        site("", Some(rss("Abandoned", &[("https://a.example/", "Last post", 30_000)]))),
        site("", Some(one_entry("Stews"))),
        site("", Some(one_entry("Not needed"))),
    ];
    let rows = sites
        .iter()
        .zip((2..7).rev())
        .flat_map(|(site, links)| (0..links).map(|n| format!("{}/{n},,\n", site.url)));
    let sandbox = reader(&rows.collect::<String>(), &[]);
    assert!(sandbox.rows("follow --suggest --verify").is_empty(), "their host is private and not listed");
    configure(&sandbox, "hosts = ['127.0.0.1']\n[follow]\ncatalogues = []");
    assert_eq!(suggested(&sandbox, "feed").len(), 5);
    assert!(sites.iter().all(|site| site.hits().is_empty()));

    let rows = sandbox.rows("follow --suggest --verify -n 1");
    assert_eq!(
        (column(&rows, "feed"), column(&rows, "title")),
        (vec![format!("{}/rss.xml", sites[3].url)], vec!["Stews".into()])
    );
    assert_eq!((sites[0].paths(), sites[4].paths()), (vec!["/robots.txt".to_owned()], vec![]));
    assert!(
        !suggested(&sandbox, "feed").contains(&format!("{}/", sites[0].url)),
        "its robots.txt is now known"
    );
    assert!(sandbox.rows("follow").is_empty());
}

#[test]
fn a_short_day_offers_feeds_without_a_request_and_run_fetches_a_named_catalogue() {
    let (server, blog) = (
        catalogue_server(),
        Mock::start(
            |hit| if hit.path == "/feed" { ok(rss("Empty", &[("", "", 0); 0])) } else { status(404) },
        ),
    );
    let sandbox = cook(&[&format!("{}/topics.opml", server.url)]);
    crate::inbox::publish(&sandbox, "ann,https://a.example/,A,2026-01-01");
    assert_says(&sandbox.ok("today").err, &["https://pantry.example/", "follow --suggest"]);
    assert!(server.hits().is_empty());
    sandbox.ok(&format!("follow {}/feed", blog.url));
    sandbox.ok("run");
    assert_says(&sandbox.ok("today").err, &["The Tin Spoon"]);
    assert_eq!(sandbox.ok("today --quiet").err, "");
}

#[test]
fn the_pages_offer_feeds_to_their_owner_alone_and_one_tap_follows() {
    let (catalogues, proxy) = (catalogue_server(), Mock::start(|_| status(404)));
    let sandbox = cook(&[&format!("{}/topics.opml", catalogues.url)]);
    crate::inbox::publish(&sandbox, "ann,https://a.example/,A,2026-01-01");
    // The feed that is followed is read through a mock that acts as a proxy.
    let env = [
        ("NO_PROXY", "127.0.0.1"),
        ("no_proxy", "127.0.0.1"),
        ("HTTP_PROXY", &*proxy.url),
        ("http_proxy", &*proxy.url),
    ];
    let server = Served::start_with_env(&sandbox, "", &env).with(&Key::new(&sandbox, "me").bearer);
    let names = |path| server.ok(path).texts(".suggested .name");
    wait_until(|| names("/follows").contains(&"Crumb & Crust".into()));
    assert_eq!(names("/today")[..3], names("/follows")[..3]);

    let feed = "http://crumb.example/feed";
    assert!(
        server.ok("/follows").attributes(".suggested button[name=address]", "value").contains(&feed.into())
    );
    assert_eq!(server.submit("/follows", &format!("address={feed}"), "").status, 303);
    assert_eq!(column(&sandbox.rows("follow"), "feed"), [feed]);
    assert!(!names("/follows").contains(&"Crumb & Crust".into()));

    let member = Served::start(&sandbox, "").with(&Key::new(&sandbox, "ann").bearer);
    assert!(["/follows", "/today"].iter().all(|path| member.ok(path).texts(".suggested li").is_empty()));
}

#[test]
fn the_default_catalogues_are_not_fetched_until_someone_asks() {
    let (sandbox, proxy) = (follower(), Mock::start(|_| status(404)));
    crate::inbox::publish(&sandbox, "ann,https://a.example/,A,2026-01-01");
    let env =
        [("NO_PROXY", ""), ("no_proxy", ""), ("HTTPS_PROXY", &*proxy.url), ("https_proxy", &*proxy.url)];
    let server = Served::start_with_env(&sandbox, "", &env).with(&Key::new(&sandbox, "ann").bearer);
    assert_eq!(server.ok("/follows").attributes("button[name=catalogues]", "value"), ["fetch"]);
    assert!(server.ok("/follows").texts("#fetching").is_empty() && proxy.hits().is_empty());
}
