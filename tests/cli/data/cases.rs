//! The files in fixtures/exports/cases, each of which stands for a way to misread a real export.

use serde_json::Value;

use super::exported;
use crate::sandbox::{Sandbox, fixture};

/// Imports a case, and gives what it said and each post as `user visibility link|title|note|tags|time`.
fn import(name: &str) -> (String, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox.write(name, std::fs::read(fixture("exports/cases").join(name)).unwrap());
    let said = sandbox.ok(&format!("import {name}")).err;
    let line = |post: &Value| {
        let text = |key| post[key].as_str().unwrap_or_default();
        let tags: Vec<&str> = post["tags"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        let visibility = if post["private"] == true { "private" } else { "public" };
        let fields = [
            text("link").trim_start_matches("https://"),
            text("title"),
            text("note"),
            &tags.join("+"),
            text("time"),
        ];
        format!("{} {visibility} {}", text("user"), fields.join("|"))
    };
    let mut posts: Vec<String> = exported(&sandbox, "--include-private").iter().map(line).collect();
    posts.sort();
    (said, posts)
}

#[track_caller]
fn gives(name: &str, posts: &[&str]) {
    let (said, found) = import(name);
    assert_eq!(found, posts, "{name}");
    assert!(!said.contains("warning"), "{name}: {said}");
    let public = posts.iter().filter(|post| post.contains(" public ")).count();
    let count = if public == 1 { "1 post".into() } else { format!("{public} posts") };
    assert!(said.contains(&format!("{count} became public")), "{name}: {said}");
}

#[track_caller]
fn gives_with_warning(name: &str, warning: &str, posts: &[&str]) {
    let (said, found) = import(name);
    assert_eq!(found, posts, "{name}");
    assert!(said.contains(warning), "{name}: {said}");
}

#[test]
fn personal_exports_are_private_and_mine() {
    gives(
        "raindrop-collection.csv",
        &[
            "me private b.example/|B||machine learning|2026-10-12T17:40:26Z",
            "me private clinic.example/a|Clinic|my secret|mental health|2026-10-11T17:40:26Z",
        ],
    );
    gives(
        "wallabag.csv",
        &[
            "me private b.example/|B|||2024-04-26T08:43:22Z",
            "me private clinic.example/a|Clinic||health+me|2024-04-25T08:43:22Z",
        ],
    );
    gives(
        "wallabag.json",
        &[
            "me private a.example/|T||a b|2024-04-25T06:43:22Z",
            "me private secretshare.example/|T||a b|2024-04-25T06:43:22Z",
        ],
    );
    gives(
        "readeck.zip",
        &[
            "me private clinic.example/1|Clinic|d|mental health|2024-04-25T08:43:22Z",
            "me private clinic.example/2|Clinic|d|mental health|2024-04-25T08:43:22Z",
        ],
    );
}

#[test]
fn current_managers_are_read_whole() {
    gives(
        "linkace2.csv",
        &[
            "me private a.example/|T||a+b|2024-04-25T08:43:22Z",
            "me private b.example/|T||a+b|2024-04-25T08:43:22Z",
        ],
    );
    gives("karakeep.json", &["me private a.example/|T||a b|2024-04-25T08:43:22Z"]);
    gives("linkwarden.json", &["me private a.example/|T||x|2025-01-01T00:00:00Z"]);
    gives("floccus.xbel", &["me private a.example/|A\u{a0}B|||"]);
    gives("goodlinks.json", &["me private a.example/|T|s|a b|2024-04-25T08:43:22Z"]);
    gives("linkding.html", &["me private a.example/|T|desc\nmy note|a+b|2024-04-25T08:43:22Z"]);
    gives("readwise.csv", &["me private a.example/|T||a b+it's|2024-04-25T08:43:22Z"]);
    assert_eq!(import("polars.parquet").1.len(), 2);
}

#[test]
fn one_odd_record_refuses_no_file() {
    gives(
        "pocket-line-break.csv",
        &[
            "me private kiln.example/glaze|Glaze chemistry||clay|2019-09-14T17:59:50Z",
            "me private oven.example/cake?s=abc=&utm_source=x|https://oven.example/cake?s=abc=\n&utm_source=x||baking+cooking|2019-09-15T00:39:31Z",
            "me private oven.example/rye|Rye|||2019-09-16T04:59:06Z",
        ],
    );
    gives_with_warning(
        "one-bad-byte.html",
        "not valid text were replaced with U+FFFD (1)",
        &[
            "me private a.example/1|ok|||",
            "me private a.example/2|cut \u{fffd}|||",
            "me private a.example/3|ok|||",
        ],
    );
    gives_with_warning(
        "bare-ampersand.xml",
        "not escaped properly",
        &[
            "kim public a.example/1|T||a+b|2020-01-01T00:00:00Z",
            "kim public a.example/2|salt & pepper \u{a0} 1 < 2||a+b|2020-01-01T00:00:00Z",
            "kim public a.example/3|x \u{fffd} y||a+b|2020-01-01T00:00:00Z",
        ],
    );
    gives_with_warning(
        "half-emoji.json",
        "not escaped properly",
        &[
            "me private a.example/1|||a+b|2020-01-01T00:00:00Z",
            "me private a.example/2|cut \u{fffd}||a+b|2020-01-01T00:00:00Z",
        ],
    );
}

#[test]
fn markup_and_quotes_stay_text() {
    gives(
        "plain-quotes.tsv",
        &[
            "ann public a.example/1|\"Simple\" is not easy|||",
            "bob public a.example/2|\"Why I left, and came back|||",
            "bob public a.example/3|A 5\" disk|||",
        ],
    );
    gives(
        "dt-in-title.html",
        &["me private a.example/1|The <dt> and <dd> elements|||", "me private a.example/2|two|||"],
    );
    gives(
        "dl-in-note.html",
        &["me private a.example/1|one|The <dl> element holds pairs||", "me private a.example/2|two|||"],
    );
    gives("second-note.html", &["me private a.example/1|T|first note\nsecond note|x+y|2017-07-14T02:40:00Z"]);
}
