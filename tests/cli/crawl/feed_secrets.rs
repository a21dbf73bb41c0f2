//! A feed's path or query may be a secret, and neither its name nor its links may show it.

use std::collections::HashSet;

use tagcube_gate::{Recorder, Request, Response};

use super::feeds::{following, rss};
use super::mock::{Mock, ok, status};
use super::*;
use crate::web::client::Served;

/// The user who has the post with this link.
fn user_of(sandbox: &Sandbox, link: &str) -> String {
    let post = stored(sandbox).into_iter().find(|post| post["link"] == link);
    post.unwrap_or_else(|| panic!("nobody has {link}"))["user"].as_str().unwrap().into()
}

#[track_caller]
fn assert_hidden_from_others(sandbox: &Sandbox, secrets: &[&str]) {
    let server = Served::start(sandbox, "");
    let pages =
        ["/", "/status", "/api/status", "/healthz", "/metrics", "/search?q=firing", "/api/search?q=firing"];
    let mut texts = Vec::from(pages.map(|path| server.get(path).body));
    texts.extend(
        ["export --to jsonl", "status --format json", "status --check"]
            .map(|command| sandbox.run(command).out),
    );
    for text in texts {
        assert!(secrets.iter().all(|secret| !text.contains(secret)), "{text}");
    }
}

#[test]
fn no_name_link_page_or_export_shows_the_path_or_query_of_a_feed() {
    let mock = Mock::start(|hit| {
        let own = format!("http://{}{}", hit.header("host").unwrap(), hit.path);
        match hit.route() {
            "/feeds/s3cret/all" => ok(rss(&["notes/1", "#2", "?page=3", &format!("{own}#4")])),
            "/rss" => ok(format!(
                "<feed xml:base='{own}'><link href='{own}'/><entry><link href='#5'/></entry></feed>"
            )),
            "/s3cret/feed.json" => ok(r#"{"home_page_url": ".", "items": [{"url": "6"}]}"#),
            "/s3cret/atom" => ok("<feed xml:base='sub/'><entry><link href='7'/></entry></feed>"),
            "/blog/feed" => {
                ok("<rss><channel><link>/blog/</link><item><link>8</link></item></channel></rss>")
            }
            "/s3cret/refused" => status(403),
            _ => status(404),
        }
    });
    let paths = [
        "feeds/s3cret/all",
        "rss?feed=s3cret",
        "s3cret/feed.json",
        "s3cret/atom",
        "blog/feed",
        "s3cret/refused",
    ];
    let sandbox = following(&format!("users = {:?}", paths.map(|path| format!("{}/{path}", mock.url))));
    sandbox.exits(1, "run");
    let links: HashSet<String> =
        stored(&sandbox).iter().map(|post| post["link"].as_str().unwrap().into()).collect();
    let expected = ["notes/1", "#2", "?page=3", "#4", "#5", "6", "sub/7", "blog/8"];
    assert_eq!(links, expected.map(|link| format!("{}/{link}", mock.url)).into());
    assert_hidden_from_others(&sandbox, &["s3cret"]);
}

#[test]
fn feeds_on_one_host_have_names_of_their_own_that_last_and_cannot_be_computed_elsewhere() {
    let mock = Mock::start(|hit| match hit.parameter("author") {
        Some(author) => ok(rss(&[&format!("https://blog.example/by-{author}")])),
        None => status(404),
    });
    let config = format!("users = ['{0}/feed?author=1', '{0}/feed?author=2']", mock.url);
    let names = |sandbox: &Sandbox| {
        sandbox.ok("run");
        assert_eq!(stored(sandbox).len(), 2);
        [1, 2].map(|author| user_of(sandbox, &format!("https://blog.example/by-{author}")))
    };
    let sandbox = following(&config);
    let first = names(&sandbox);
    assert_ne!(first[0], first[1]);
    assert_ne!(names(&following(&config))[0], first[0]);
    assert_says(&sandbox.ok(&format!("scrape {}/feed?author=2", mock.url)).err, &[&first[1]]);
    for lost in ["crawl.db", "store.db"] {
        std::fs::remove_file(sandbox.path(&format!("tagcube-data/{lost}"))).unwrap();
        assert_eq!(names(&sandbox), first, "without {lost}");
    }
}

const HOST: &str = "127.0.0.1:18461";

/// The data folder that fixtures/sites/v3/README.md describes, with a config that replays its feeds.
fn folder_of_version_3(me: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let backup = std::fs::File::open(fixture("sites/v3/feeds.zip")).unwrap();
    zip::ZipArchive::new(backup).unwrap().extract(sandbox.path("tagcube-data")).unwrap();
    let paths = [
        "feeds/pathsecret/all",
        "rss?feed=querysecret",
        "feed?author=1",
        "feed?author=2",
        "gone?list=1&token=x",
        "",
    ];
    let users = paths.map(|path| format!("http://{HOST}/{path}"));
    sandbox.write("feeds/old.warc.gz", std::fs::read(fixture("sites/v3/feeds.warc.gz")).unwrap());
    let unread =
        Response::new(200, "<rss><item><title>Post by author 1</title><link>/by-1</link></item></rss>");
    Recorder::to_file(&sandbox.path("feeds/new.warc.gz"))
        .record(&Request::get(users[2].parse().unwrap()), &unread, Default::default())
        .unwrap();
    configure(
        &sandbox,
        &format!("me = ['{me}']\n[[source]]\nname = 's'\nkind = 'feed'\nusers = {users:?}\nreplay = 'feeds'"),
    );
    sandbox
}

fn titles(sandbox: &Sandbox) -> Vec<String> {
    let crawled = stored(sandbox).into_iter().filter(|post| post["source"] == "s");
    let mut titles: Vec<String> = crawled.map(|post| post["title"].as_str().unwrap().into()).collect();
    titles.sort();
    titles
}

#[test]
fn feeds_of_version_3_keep_their_posts_and_mutes_under_names_without_secrets() {
    let sandbox = folder_of_version_3(&format!("{HOST}/feeds/pathsecret/all"));
    let mut expected = vec![
        "Glaze notes",
        "Post by author 2",
        "Raku firing",
        "Salt firing",
        "Second thoughts",
        "Wood firing",
    ];
    assert_eq!(titles(&sandbox), expected);
    assert!(stored(&sandbox).iter().all(|post| !post["user"].as_str().unwrap().contains(['/', '?'])));
    assert_eq!(user_of(&sandbox, "https://kilns.example/raku"), HOST);
    assert_eq!(sandbox.rows("mute --user ann")[0]["name"], user_of(&sandbox, "https://kilns.example/salt"));
    assert_says(&sandbox.ok("today").out, &[&user_of(&sandbox, "https://kilns.example/wood")]);

    assert_hidden_from_others(&sandbox, &["querysecret"]);

    // The feed that shared a name is now read, and the one that was forgotten still is not.
    sandbox.ok("run");
    expected.insert(1, "Post by author 1");
    assert_eq!(titles(&sandbox), expected);
    assert_hidden_from_others(&sandbox, &["querysecret", "pathsecret"]);
    assert_eq!(sandbox.path("tagcube-data/profiles/s").read_dir().unwrap().count(), 5);
}

#[test]
fn feeds_of_version_3_are_renamed_without_a_config_and_after_a_restore_that_keeps_a_forgotten_one_out() {
    let sandbox = folder_of_version_3("me");
    std::fs::remove_file(sandbox.path("pipeline.toml")).unwrap();
    let name = user_of(&sandbox, "https://kilns.example/wood");
    assert!(!name.contains("secret"));
    sandbox.ok(&format!("forget {}", user_of(&sandbox, "https://kilns.example/salt")));
    sandbox.write("old.zip", std::fs::read(fixture("sites/v3/feeds.zip")).unwrap());
    sandbox.ok("restore old.zip");
    assert_eq!(user_of(&sandbox, "https://kilns.example/wood"), name);
    assert_eq!(titles(&sandbox), ["Glaze notes", "Post by author 2", "Raku firing", "Wood firing"]);
}
