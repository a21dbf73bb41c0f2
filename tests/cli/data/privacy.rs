//! A planted private link and tag are in no command's output for anyone else.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use super::{brief, files_holding};
use crate::sandbox::Sandbox;

/// In the private link, title, note, folder and tags, and in the name of someone who has only private posts.
const MARK: &str = "zebra";

/// Every way to ask that is not about the owner alone. `mallory` is the one most like her.
const QUERIES: [&str; 25] = [
    "search topic0 -n 500",
    "search zebr --format json",
    "similar tag topic0 --used-by mallory -n 500",
    "recommend mallory -n 500",
    "recommend --all -n 500 --format json",
    "recommend --all --ranker uth -n 500",
    "recommend --all --ranker popular -n 500 --format csv",
    "recommend mallory --ranker hyper:by=tags,evolve=swap --sets",
    "recommend mallory --format atom",
    "recommend --tags topic0,topic1 -n 500",
    "recommend --like visitor.csv -n 500",
    "similar user mallory -n 500",
    "similar user --all --to tag -n 500",
    "similar user --all --to link -n 500",
    "similar link --all -n 500",
    "similar tag --all -n 500",
    "similar tag topic0 --for mallory -n 500",
    "suggest-tags mallory http://open.example/0 -n 500",
    "suggest-tags --batch batch.csv -n 500",
    "stats --format json",
    "evaluate --split last:20% --format json",
    "evaluate --task tags --format json",
    "export --to xml",
    "export --to html --user alice",
    "export --to csv",
];

/// Those that write files, or whose output differs from store to store.
const OTHERS: [&str; 13] = [
    "duplicates --user alice",
    "today mallory",
    "today --all --format json",
    "today --all --format atom -o out/inboxes",
    "index",
    "status",
    "stats --html out/stats.html",
    "evaluate --split last:20% --html out/evaluate.html --save-split out/split",
    "recommend --all --format atom -o out/feeds",
    "export --to jsonl -o out/posts.jsonl",
    "export --to jsonl --pseudonymise",
    "export --to parquet -o posts.parquet",
    "import posts.parquet --data out/copy",
];

/// The commands that read no post, or that their own tests cover because they need a server.
const ELSEWHERE: [&str; 23] = [
    "backup",
    "restore",
    "dismiss",
    "mute",
    "interests",
    "follow",
    "unfollow",
    "check",
    "open",
    "start",
    "autostart",
    "init",
    "run",
    "harvest",
    "scrape",
    "sync",
    "save",
    "serve",
    "key",
    "forget",
    "completions",
    "man",
    "help",
];

fn community(with_secrets: bool) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut table = String::from("user,link,tags,time\n");
    for (person, name) in ["alice", "mallory", "bob", "cat", "dan", "eve"].into_iter().enumerate() {
        for link in person..person + 12 {
            let time = 1_600_000_000 + 86_400 * ((link * 7 + person) % 19);
            writeln!(table, "{name},http://open.example/{link},\"topic{},all\",{time}", link % 4).unwrap();
        }
    }
    sandbox.write("open.csv", table);
    sandbox.write("visitor.csv", "link,tag\nhttp://open.example/0,topic0\n");
    sandbox.write("batch.csv", "user,link\ncat,http://open.example/15\nmallory,http://open.example/0\n");
    sandbox.write("out/.keep", "");
    sandbox.ok("import open.csv");
    if with_secrets {
        sandbox.write(
            "secret.csv",
            "user,link,title,note,folder,tags,time,private,site\n\
             alice,http://zebra.example/,zebra,zebra,zebra,\"zebra,topic0\",1700000000,yes,\n\
             alice,http://open.example/16,zebra,zebra,zebra,\"zebra,topic1\",1700000000,yes,\n\
             alice,http://open.example/0,,,,\".zebra,for:zebra,sys:hidden:zebra,hidden:zebra,sent:zebra,sys:relevantfor:zebra\",,no,pinboard\n\
             zebra-keeper,http://open.example/0,zebra,,,\"zebra,topic0\",1500000000,yes,\n",
        );
        sandbox.ok("import secret.csv");
    }
    sandbox
}

#[test]
fn private_posts_show_in_and_change_no_output_for_others() {
    let (secret, plain) = (community(true), community(false));
    // An index that has them must not be picked up afterwards.
    assert!(secret.ok("recommend mallory -n 500 --include-private").out.contains("zebra.example"));

    for command in QUERIES.iter().chain(&OTHERS) {
        let ran = secret.ok(command);
        assert!(!format!("{}{}", ran.out, ran.err).contains(MARK), "{command}\n{ran:?}");
        if QUERIES.contains(command) && !command.starts_with("export") && !command.ends_with("atom") {
            assert_eq!(ran.out, plain.ok(command).out, "{command}");
        }
    }
    assert_eq!(files_holding(&secret.path("out"), MARK), [""; 0].map(std::path::PathBuf::from));

    // Nor does the correction of a near miss give them away.
    for command in [
        "similar tag zebr",
        "similar link http://zebr.example/",
        "recommend --tags zebr",
        "recommend zebr-keeper",
        "similar user zebr-keeper",
        "similar tag topic0 --for zebr-keeper",
        "suggest-tags zebr-keeper http://open.example/0",
        "export --to csv --user zebr-keeper",
        "forget zebr-keeper",
    ] {
        let ran = secret.run(command);
        assert!(!format!("{}{}", ran.out, ran.err).contains(MARK), "{command}\n{ran:?}");
    }
}

#[test]
fn my_public_posts_are_never_shown_under_the_name_of_my_private_account() {
    let sandbox = community(true);
    sandbox.write("pipeline.toml", "me = ['zebra-keeper', 'bob']");
    for command in QUERIES.iter().chain(&OTHERS) {
        assert!(!sandbox.ok(command).out.contains(MARK), "{command}");
    }
    assert!(sandbox.ok("recommend --all --format csv").out.contains("\nbob,"));
    // That copy is a private data folder, which has learned `me` from the config.
    std::fs::remove_dir_all(sandbox.path("out/copy")).unwrap();
    assert!(files_holding(&sandbox.path("out"), MARK).is_empty());
    assert!(!sandbox.path("out/feeds").read_dir().unwrap().any(|file| format!("{file:?}").contains(MARK)));
}

#[test]
fn an_index_is_not_current_for_an_older_store_that_is_put_back() {
    let sandbox = community(false);
    let store = sandbox.path("tagcube-data/store.db");
    let older = std::fs::read(&store).unwrap();
    let import = |private: &str| {
        sandbox.write(
            "new.csv",
            format!("user,link,tags,private\nbob,http://zebra.example/,topic0,{private}\n"),
        );
        sandbox.ok("import new.csv --public");
        sandbox.ok("recommend mallory -n 500").out.contains(MARK)
    };
    assert!(import("no"));
    std::fs::write(&store, older).unwrap();
    assert!(!import("yes"));
}

#[test]
fn a_saved_split_holds_back_what_an_export_does() {
    let sandbox = community(false);
    let table = |user: &str| {
        let row = |n| format!("{user},http://open.example/{n},zebra,{},hatena,no\n", 1_600_000_000 + n);
        format!("user,link,tags,time,site,private\n{}", (20..25).chain(0..3).map(row).collect::<String>())
    };
    sandbox.write("hatena.csv", table("kenji"));
    sandbox.write("test.csv", table("eve") + "eve,http://open.example/3,topic3,1700000000,,no\n");
    sandbox.ok("import hatena.csv --public");
    for split in ["--split last:20%", "--test test.csv"] {
        let command = format!("evaluate {split} --ranker popular --save-split out");
        assert!(sandbox.ok(&command).err.contains("posts from Hatena"));
        assert!(files_holding(&sandbox.path("out"), MARK).is_empty());
        assert!(
            sandbox.read("out/train.csv").contains("alice") && sandbox.read("out/test.csv").contains("eve")
        );
        sandbox.ok(&format!("{command} --include-hatena"));
        assert_eq!(files_holding(&sandbox.path("out"), MARK).len(), 2);
    }
}

#[test]
fn every_command_takes_the_same_accounts_for_mine() {
    let sandbox = Sandbox::new();
    let rows = "local,ann,http://a.example/\nclub,ann,http://b.example/\nclub,bo,http://c.example/\nother,bo,http://d.example/";
    sandbox.write("a.csv", format!("source,user,link\n{rows}\n"));
    sandbox.ok("import a.csv");
    sandbox.write("pipeline.toml", "me = ['ann', 'bo@club']");
    assert_eq!(brief(&sandbox, "--user me"), ["ann@local http://a.example/ ", "bo@club http://c.example/ "]);
    let offered: Vec<_> = sandbox.rows("recommend").iter().map(|row| row["link"].clone()).collect();
    assert_eq!(offered, ["http://b.example/", "http://d.example/"]);

    let source = "[[source]]\nname = 's'\nkind = 'html'\nurl = 'http://127.0.0.1:1'";
    sandbox.write("pipeline.toml", format!("contact = 'mailto:a@b.example'\nme = ['ann', 'bo']\n{source}"));
    for command in ["export --to csv --user me", "harvest --near me", "recommend"] {
        assert!(sandbox.exits(1, command).err.contains("write one of bo@club, bo@other"), "{command}");
    }
}

#[test]
fn that_covers_every_command() {
    let help = Sandbox::new().ok("--help").out;
    let listed = help.lines().take_while(|line| *line != "Options:").filter(|line| line.starts_with("  "));
    let first_word = |line: &'_ str| line.split(' ').next().unwrap().to_owned();
    let commands: BTreeSet<String> =
        listed.map(|line| first_word(&line[2..])).filter(|name| !name.is_empty()).collect();
    let covered: BTreeSet<String> =
        QUERIES.into_iter().chain(OTHERS).chain(ELSEWHERE).map(first_word).collect();
    assert!(commands.contains("import") && commands.is_subset(&covered), "{commands:?}");
}
