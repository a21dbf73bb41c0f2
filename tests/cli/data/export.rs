//! `export`: what goes out, and what does not.

use std::collections::BTreeSet;

use serde_json::json;

use super::{brief, exported, sandbox_with};
use crate::sandbox::Sandbox;

#[test]
fn json_lines_have_the_documented_fields_newest_first() {
    let sandbox = sandbox_with(&["club.csv"]);
    sandbox.ok("import club.csv");
    let posts = exported(&sandbox, "--user ada");
    let newest = json!({
        "source": "local", "user": "ada", "link": "https://engines.example/notes", "title": "Notes on the engine",
        "note": "", "tags": ["computing"], "time": "2006-05-03T10:00:00Z", "private": false,
    });
    assert_eq!((posts.len(), &posts[0]), (2, &newest));
}

#[test]
fn users_and_sources_select_and_unknown_ones_are_errors() {
    let sandbox = sandbox_with(&["club.csv", "pinboard.xml"]);
    sandbox.write("pipeline.toml", "me = ['ada', 'nadia@board', 'nobody']");
    sandbox.ok("import club.csv");
    sandbox.ok("import pinboard.xml --source board");
    assert_eq!(exported(&sandbox, "--user me").len(), 3);
    assert_eq!(brief(&sandbox, "--source board"), ["nadia@board https://maps.example/tiles maps+geo"]);
    assert!(sandbox.exits(1, "export --to csv --user nadja").err.contains("nadia"));
    assert!(sandbox.exits(1, "export --to csv --source bored").err.contains("board, local"));
    sandbox.exits(2, "export --to csv -o tagcube-data/store.db");
    assert!(Sandbox::new().exits(1, "export --to csv").err.contains("tagcube import"));
}

#[test]
fn no_cell_is_a_formula_whichever_mark_a_spreadsheet_splits_on() {
    let sandbox = Sandbox::new();
    let post = json!({"user": "@me", "link": "http://a.example/", "title": "=1+1", "note": "a;=2", "tags": ["-x", "+y"]});
    sandbox.write("a.jsonl", post.to_string());
    sandbox.ok("import a.jsonl --public");
    let csv = sandbox.ok("export --to csv").out;
    assert_eq!(csv.lines().nth(1), Some("local,'@me,http://a.example/,'=1+1,\"a;=2\",\"'-x,+y\",,false,,"));
}

#[test]
fn hidden_tags_stay_hidden_after_a_round_trip_with_private_posts() {
    let sandbox = sandbox_with(&["pinboard.json"]);
    sandbox.ok("import pinboard.json --public");
    for format in ["xml", "html", "csv", "jsonl", "parquet"] {
        sandbox.ok(&format!("export --to {format} --include-private -o backup"));
        sandbox.ok(&format!("import backup --public --data {format}"));
        assert_eq!(
            brief(&sandbox, &format!("--data {format}")),
            ["me@local https://maps.example/tiles maps+geo"]
        );
        assert!(brief(&sandbox, &format!("--data {format} --include-private"))[1].ends_with("+.work"));
    }
}

#[test]
fn hatenas_posts_go_out_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.xml",
        "<posts user='aki' source='jp' kind='hatena' complete='yes'><post href='http://a.example/'/></posts>",
    );
    sandbox.ok("import a.xml");
    for flags in ["--to xml", "--to jsonl --pseudonymise", "--to jsonl --include-private"] {
        let ran = sandbox.ok(&format!("export {flags}"));
        assert!(
            ran.err.contains("--include-hatena") && !ran.out.contains("aki") && !ran.out.contains("link"),
            "{ran:?}"
        );
    }
    assert_eq!(exported(&sandbox, "--include-hatena").len(), 1);
}

#[test]
fn pseudonyms_keep_the_cubes_shape_and_name_nobody() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csv",
        "source,user,link,title,note,tags,folder\n\
         one,ada,http://secret.example/,Secret,Secret,\"x,via:bob,for:bob\",Secret\n\
         two,ada,https://SECRET.example/?utm_source=z,,,x,\ntwo,ada,http://secret.example/other,,,y,\n",
    );
    sandbox.write("key", "0123456789abcdef\n");
    sandbox.ok("import a.csv");
    sandbox.ok("import a.csv --data twin");

    let text = sandbox.ok("export --to jsonl --pseudonymise").out.to_lowercase();
    assert!(["secret", "\"ada\"", "bob"].iter().all(|word| !text.contains(word)), "{text}");
    let posts = exported(&sandbox, "--pseudonymise");
    let distinct = |key: &str| posts.iter().map(|post| post[key].to_string()).collect::<BTreeSet<_>>().len();
    assert_eq!((posts.len(), distinct("user"), distinct("link"), distinct("tags")), (3, 2, 2, 2));

    assert_eq!(posts, exported(&sandbox, "--pseudonymise"));
    assert_ne!(posts, exported(&sandbox, "--pseudonymise --data twin"));
    let keyed = "--pseudonymise --key-file key";
    assert_eq!(exported(&sandbox, keyed), exported(&sandbox, &format!("{keyed} --data twin")));
}

#[test]
fn no_output_replaces_the_store() {
    let sandbox = sandbox_with(&["club.csv"]);
    sandbox.ok("import club.csv");
    for command in ["stats --html", "recommend --all -o", "recommend émile --format atom -o"] {
        let ran = sandbox.exits(2, &format!("{command} tagcube-data/store.db"));
        assert!(ran.err.contains("is a database"), "{command}: {}", ran.err);
    }
    assert_eq!(brief(&sandbox, "--include-private").len(), 5);
}
