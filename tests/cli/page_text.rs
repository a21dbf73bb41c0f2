//! What is done with the pages that `check` has read: titles, search and suggested feeds. The pages are put into the
//! store directly, so that bookmarks can have any host.

use std::path::PathBuf;

use serde_json::Value;
use tagcube_store::{CheckResult, LinkState, LinkStatus, PageSummary, People, Policy, Store};

use crate::inbox::{DAY, HOUR, about, links, posts, publish, stranger};
use crate::sandbox::Sandbox;
use crate::web::client::Served;
use crate::web::keys::Key;

const KILN: &str = "https://clay.example/1";
const BOAT: &str = "https://boats.example/2";
const RAKU: &str = "https://raku.example/3";

fn page(link: &str, title: &str, text: &str) -> CheckResult {
    let summary = PageSummary { read_at: 10, title: title.into(), ..PageSummary::default() };
    let status = LinkStatus { state: LinkState::Ok, checked_at: 10, ..LinkStatus::default() };
    CheckResult { link: link.into(), status, contents: Some((summary, text.into())) }
}

fn record(sandbox: &Sandbox, user: &str, pages: &[CheckResult]) {
    let mut store = Store::open(&sandbox.path("tagcube-data/store.db")).unwrap();
    let snapshot = store.snapshot().unwrap();
    let person = People::new(&snapshot, &[], Policy::default()).unwrap().find(user).unwrap().clone();
    drop(snapshot);
    assert_eq!(store.record_checks(&person, pages).unwrap(), pages.len());
}

fn import(sandbox: &Sandbox, table: &str, flags: &str) {
    sandbox.write("posts.csv", table);
    sandbox.ok(&format!("import posts.csv {flags}"));
}

/// `me` has three bookmarks, imported with `flags`, and Bob has one of them in public. Only their pages say `secret`.
fn library(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let mine = format!("{KILN},,,\n{BOAT},My dinghy,,Hobbies/Sailing\n{RAKU},{RAKU},ash,\n");
    import(&sandbox, &format!("link,title,tags,folder\n{mine}"), flags);
    import(&sandbox, &format!("user,link,title\nbob,{KILN},\n"), "--public");
    let filler = "Nothing happens for a long time. ".repeat(30);
    let pages = [
        page(KILN, "Secret wood kilns", &format!("{filler}\nThe ash melts into a glaze.\n{filler}")),
        page(
            BOAT,
            "Secret boat plans",
            "Ash, ash and more ash makes a good oar. Обжиг не нужен. 木の船を作る。",
        ),
        page(RAKU, "Secret raku", "A glaze melts quickly, and the pot goes into sawdust."),
    ];
    record(&sandbox, "me", &pages);
    sandbox
}

fn search(sandbox: &Sandbox, query: &str) -> Vec<Value> {
    let output = sandbox.command("search --mine --format json").arg(query).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn found(sandbox: &Sandbox, query: &str) -> Vec<String> {
    crate::inbox::links_of(&search(sandbox, query))
}

/// The files of every person's own index.
fn index_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries =
        |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    entries(sandbox.path("tagcube-data/index/own")).flat_map(entries).collect()
}

/// Whether an index file holds this part of a link. Links are stored whole, in the same segment as their words.
fn is_indexed(sandbox: &Sandbox, link: &str) -> bool {
    let has_link = |file: &PathBuf| String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(link);
    index_files(sandbox).iter().any(has_link)
}

#[test]
fn an_untitled_bookmark_is_shown_with_its_page_s_title() {
    let sandbox = library("");
    for (link, title) in [(KILN, "Secret wood kilns"), (BOAT, "My dinghy"), (RAKU, "Secret raku")] {
        assert_eq!(search(&sandbox, link)[0]["title"], title);
    }
    import(&sandbox, &format!("link,title\n{KILN},Anagama\n"), "");
    assert_eq!(search(&sandbox, KILN)[0]["title"], "Anagama");
}

#[test]
fn nothing_that_was_fetched_reaches_anyone_else_or_a_stored_post() {
    let sandbox = library("--public");
    for command in [
        "search secret --format json",
        "search secret --include-private --format json",
        "search site:clay.example --format json",
        "export --to csv --include-private",
        "recommend --all --format json",
        "suggest-tags --untagged --min-score 0 --format csv",
    ] {
        let out = sandbox.ok(command).out;
        assert!(!out.to_lowercase().contains("secret"), "{command}: {out}");
    }
    assert!(sandbox.ok("suggest-tags --untagged --min-score 0").out.contains("Secret wood kilns"));
    let (mine, bobs) = (Key::new(&sandbox, "me"), Key::new(&sandbox, "bob"));
    let server = Served::start(&sandbox, "");
    let get = |header: &str, path| server.get_with(path, &format!("Host: localhost\r\n{header}"));
    let answer = get(&mine.bearer, "/api/search?q=sawdust").json();
    assert_eq!(answer["links"][0]["passage"], "A glaze melts quickly, and the pot goes into sawdust.");
    assert_eq!(get(&mine.bearer, "/search?q=sawdust").texts("q mark"), ["sawdust"]);
    for header in [&*bobs.bearer, "Accept: */*"] {
        assert_eq!(get(header, "/api/search?q=melts").json()["total"], 0);
        for path in ["/api/search?q=site:clay.example", "/user?name=me", "/api/posts?user=me"] {
            let answer = get(header, path);
            assert!(answer.status == 200 && !answer.body.contains("Secret"), "{path}");
        }
    }
}

#[test]
fn fetched_titles_choose_and_explain_recommendations() {
    for flags in ["--private", "--public"] {
        let sandbox = Sandbox::new();
        let titled = posts(|_| "me".into(), "sailing", 900..920, 30 * DAY);
        let titles = titled.lines().map(|row| row.split(',').nth(2).unwrap());
        let pages = Vec::from_iter(
            titles.zip(0..).map(|(title, n)| page(&format!("https://s{n}.example/{n}"), title, "")),
        );
        import(
            &sandbox,
            &pages.iter().fold("link,title\n".into(), |rows: String, page| rows + &page.link + ",\n"),
            flags,
        );
        for topic in ["kiln", "sailing", "football", "mortgage", "makeup"] {
            publish(&sandbox, &posts(stranger, topic, 0..40, HOUR));
        }
        assert!(about("sailing", &links(&sandbox, "recommend me -n 5")) < 5);
        record(&sandbox, "me", &pages);
        for command in ["recommend me -n 5", "recommend me -n 5 --include-private", "today -n 3"] {
            let links = links(&sandbox, command);
            assert!(
                !links.is_empty() && about("sailing", &links) == links.len(),
                "{command} {flags}: {links:?}"
            );
        }
        assert!(sandbox.ok("interests").out.to_lowercase().contains("sailing"));
    }
}

#[test]
fn a_page_is_found_by_its_text_and_shown_with_the_passage() {
    let sandbox = library("");
    let passage = search(&sandbox, "\"ash melts\"")[0]["passage"].clone();
    assert!(passage.as_str().unwrap().starts_with("…The ash melts into a glaze. Nothing"), "{passage}");
    for (query, expected) in [
        // A tag counts for more than any number of mentions.
        ("ash", &[RAKU, BOAT, KILN][..]),
        ("\"glaze melts\"", &[RAKU]),
        ("melts into a glaze", &[KILN, RAKU]),
        ("glazes -sawdust", &[KILN]),
        ("dinghy oar", &[BOAT]),
        ("plans", &[BOAT]),
        ("ОБЖИГ", &[BOAT]),
        ("船を", &[BOAT]),
        ("melts tag:ash", &[RAKU]),
        ("porcelain", &[]),
    ] {
        assert_eq!(found(&sandbox, query), expected, "{query}");
    }
    let csv = sandbox.ok("search sawdust --mine --format csv").out;
    assert!(
        csv.starts_with("rank,link,title,tags,users,time,passage\n") && csv.ends_with("into sawdust.\"\n"),
        "{csv}"
    );
    assert!(sandbox.ok("search sawdust --mine").out.contains("“A glaze melts quickly"));
    assert_eq!(search(&sandbox, "dinghy")[0]["passage"], Value::Null);
}

#[test]
fn a_bookmark_is_found_by_its_folder_but_only_by_its_owner() {
    let sandbox = Sandbox::new();
    import(&sandbox, &format!("link,title,folder\n{BOAT},My dinghy,Sailing\n"), "--public");
    assert!(sandbox.ok("search sail --mine").out.contains("in Sailing"));
    assert!(sandbox.rows("search sail").is_empty());
    assert!(index_files(&sandbox).is_empty());
}

#[test]
fn the_index_is_kept_between_searches_and_follows_the_store() {
    let sandbox = library("");
    assert_eq!(found(&sandbox, "oar"), [BOAT]);
    let first = index_files(&sandbox);
    import(&sandbox, "link,title\nhttps://new.example/,Sculling\n", "");
    assert_eq!(found(&sandbox, "sculling"), ["https://new.example/"]);
    assert!(!first.is_empty() && first.iter().all(|file| file.exists()), "the pages were indexed again");

    record(&sandbox, "me", &[page(BOAT, "Paddles", "Spruce is lighter.")]);
    assert_eq!((found(&sandbox, "oar").len(), found(&sandbox, "spruce").len()), (0, 1));
    for file in index_files(&sandbox) {
        std::fs::write(file, "damaged").unwrap();
    }
    assert_eq!(found(&sandbox, "spruce"), [BOAT]);
}

#[test]
fn the_index_loses_a_deleted_bookmark_and_goes_with_its_owner() {
    let sandbox = library("");
    sandbox.ok("index");
    assert!(is_indexed(&sandbox, "boats"));
    import(&sandbox, &format!("link,title\n{KILN},\n"), "--complete");
    assert!(!is_indexed(&sandbox, "boats") && is_indexed(&sandbox, "clay"));
    assert_eq!(found(&sandbox, "ash"), [KILN]);
    sandbox.ok("forget me");
    assert!(!sandbox.path("tagcube-data/index/own").exists());
}

#[test]
fn the_feeds_that_pages_name_are_suggested() {
    let sandbox = Sandbox::new();
    sandbox.write("pipeline.toml", "[follow]\ncatalogues = []");
    let saved = |link: &str, feed: &str| {
        let mut page = page(link, "Stew", "");
        page.contents.as_mut().unwrap().0.feeds.extend((!feed.is_empty()).then(|| feed.into()));
        page
    };
    let mut pages = vec![
        saved("https://stew.example/2020/a", "https://stew.example/soups.xml"),
        saved("https://stew.example/2020/b", "https://feeds.example/stew"),
        saved("https://stew.example/2020/c", "https://feeds.example/stew"),
        saved("https://tin.example/about", "https://tin.example/atom.xml"),
        saved("https://sly.example/2020/a", "http://192.168.0.1/feed"),
    ];
    pages.extend((0..4).map(|n| saved(&format!("https://shop.example/2020/{n}"), "")));
    import(
        &sandbox,
        &pages.iter().fold("link,title\n".into(), |rows: String, page| rows + &page.link + ",\n"),
        "",
    );
    let suggested = || Vec::from_iter(sandbox.rows("follow --suggest").iter().map(|row| row["feed"].clone()));
    assert_eq!(suggested()[..2], ["https://shop.example/", "https://stew.example/"]);
    record(&sandbox, "me", &pages);
    assert_eq!(
        suggested(),
        ["https://feeds.example/stew", "https://shop.example/", "https://tin.example/atom.xml"]
    );
}
