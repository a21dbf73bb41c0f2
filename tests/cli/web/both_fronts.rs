//! The command line and the server give the same rows for the same question.

use serde_json::{Value, json};

use super::client::Served;
use super::keys::Key;
use super::privacy::club_with_secrets;
use super::{add, club};
use crate::sandbox::Sandbox;

/// What a command prints as JSON. `_` stands for a space within an argument.
#[track_caller]
fn printed(sandbox: &Sandbox, command: &str) -> Value {
    let args = command.split(' ').map(|arg| arg.replace('_', " "));
    let output = sandbox.command("--format json").args(args).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_agree(sandbox: &Sandbox, server: &Served, questions: &[(&str, &str)]) {
    for (path, command) in questions {
        let expected = printed(sandbox, command);
        assert_ne!(expected, json!([]), "{command}");
        assert_eq!(server.ok(&format!("/api/{path}")).json(), expected, "{path}");
    }
}

#[test]
fn on_public_posts() {
    let sandbox = club();
    add(
        &sandbox,
        "user,link,tags\ndee,http://sails.example/,\"wind botany,rope\"\nabe,http://x.example/,rope\n",
    );
    let server = Served::start(&sandbox, "");
    let questions = [
        ("recommend?user=ann@local", "recommend ann"),
        (
            "recommend?user=ann&ranker=hyper:by=tags&n=2&since=99.5y",
            "recommend ann --ranker hyper:by=tags -n 2 --since 99.5y",
        ),
        ("recommend?tags=botany,wind", "recommend --tags botany --tags wind"),
        ("recommend?tags=botany+%23wind", "recommend --tags botany_#wind"),
        ("recommend?tags=wind+botany&ranker=uth", "recommend --tags wind_botany --ranker uth"),
        ("similar?kind=user&name=ann&space=tag&tfidf", "similar user ann --space tag --tfidf"),
        (
            "similar?kind=link&name=http://ferns.example/&to=user&raw=true",
            "similar link http://ferns.example/ --to user --raw",
        ),
        ("similar?kind=tag&name=plants&min_users=2&to=link", "similar tag plants --min-users 2 --to link"),
        ("similar?kind=tag&name=plants&for=bob", "similar tag plants --for bob"),
        ("suggest-tags?user=ann&link=http://moss.example/", "suggest-tags ann http://moss.example/"),
        (
            "suggest-tags?user=cy&link=http://new.example/&title=wind&n=2",
            "suggest-tags cy http://new.example/ --title wind -n 2",
        ),
        ("stats", "stats"),
    ];
    assert_agree(&sandbox, &server, &questions);
    assert_eq!(printed(&sandbox, questions[3].1), printed(&sandbox, questions[2].1), "two tags");
    assert_eq!(printed(&sandbox, questions[4].1)[0]["link"], "http://sails.example/", "one tag");

    let exported: Value = serde_json::from_str(&sandbox.ok("export --to jsonl --user cy").out).unwrap();
    assert_eq!(server.ok("/api/posts?user=cy").json(), json!([exported]));
}

#[test]
fn on_private_posts_for_the_holder_of_their_key() {
    let sandbox = club_with_secrets();
    let server = Served::start(&sandbox, "").with(&Key::new(&sandbox, "hermitsecret").bearer);
    let questions = [
        ("recommend?user=hermitsecret", "recommend hermitsecret"),
        ("similar?kind=user&name=hermitsecret", "similar user hermitsecret"),
        ("similar?kind=tag&name=wind&for=hermitsecret", "similar tag wind --for hermitsecret"),
        (
            "suggest-tags?user=hermitsecret&link=http://a.example/",
            "suggest-tags hermitsecret http://a.example/",
        ),
    ];
    assert_agree(&sandbox, &server, &questions);
}

#[test]
fn on_links_that_are_plain_ids() {
    let sandbox = Sandbox::new();
    sandbox.write("films/a.csv", "user,item,tag\nann,7,noir\nbob,42,western\ncy,42,western\ncy,8,epic\n");
    sandbox.write("songs/a.csv", "user,item,tag\ndee,42,blues\neve,9,jazz\n");
    sandbox.ok("import films songs --public");
    let server = Served::start(&sandbox, "");
    for (user, link, tag) in [("ann", "42", "western"), ("eve", "42", "blues"), ("ann", "42@songs", "blues")]
    {
        let command = format!("suggest-tags {user} {link} --ranker link");
        assert_agree(
            &sandbox,
            &server,
            &[(&format!("suggest-tags?user={user}&link={link}&ranker=link"), &command)],
        );
        assert_eq!(printed(&sandbox, &command)[0]["tag"], tag, "{command}");
    }
    let export = "item,tag\n42,western\n";
    sandbox.write("mine.csv", export);
    let posted = server.post("/api/recommend?ranker=uhu&n=1", "text/csv", export.as_bytes()).json();
    assert_eq!(posted, printed(&sandbox, "recommend --like mine.csv --ranker uhu -n 1"));
    assert_eq!(posted[0]["why"], "saved by cy, who shares 1 of your links");
}
