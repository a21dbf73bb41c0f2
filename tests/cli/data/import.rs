//! `import` of people's files: its report, whose the posts are, and how files meet the store.

use std::fs::File;

use serde_json::json;

use super::{brief, exported, sandbox_with};
use crate::sandbox::{Ran, Sandbox};

#[test]
fn each_file_gets_a_row_and_a_second_import_changes_nothing() {
    let files = ["firefox.html", "pinboard.xml", "club.csv"];
    let sandbox = sandbox_with(&files);
    let command = format!("import {}", files.join(" "));
    let row = |file, format, user, records, added, unchanged, skipped| {
        json!({"file": file, "format": format, "user": user, "records": records, "added": added,
               "updated": 0, "unchanged": unchanged, "skipped": skipped})
    };
    let first = [
        row("firefox.html", "netscape-html", "me", 4, 3, 0, 1),
        row("pinboard.xml", "pinboard-xml", "nadia", 2, 2, 0, 0),
        row("club.csv", "table", "2 users", 5, 5, 0, 0),
    ];
    assert_eq!(sandbox.rows(&command), first);
    assert_eq!(sandbox.rows(&command)[0], row("firefox.html", "netscape-html", "me", 4, 0, 3, 1));
    assert_eq!(exported(&sandbox, "--include-private").len(), 10);
}

#[test]
fn a_broken_file_changes_nothing_and_the_others_go_in() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<posts user='a'>\n<post href='http://a.example/'/>\n<post href='http://cut");
    sandbox.write("in/deeper/b.csv", "user,link,shared\nb,http://b.example/,yes\n");
    sandbox.write("in/c.json", "Service unavailable");
    sandbox.write("in/README.md", "My exports");
    sandbox.write("in/._b.csv", "\0\0\0\0");
    let ran = sandbox.exits(1, "import in missing.html --quiet");
    let errors: Vec<&str> = ran.err.lines().collect();
    assert_eq!(errors.len(), 3, "{}", ran.err);
    for (error, start) in errors.iter().zip(["in/a.xml: line 3: ", "in/c.json: line 1: ", "missing.html: "]) {
        assert!(error.starts_with(&format!("error: {start}")), "{error}");
    }
    assert_eq!(brief(&sandbox, "--include-private"), ["b@local http://b.example/ "]);
}

#[test]
fn a_message_names_the_flag_that_settles_it() {
    let cases: [(&[u8], &str); 3] = [
        (b"url,time\nhttp://a.example/,03/04/2006\n", "--date-order dmy"),
        (b"url,title\nhttp://a.example/,caf\xe9\n", "--encoding windows-1252"),
        (b"ada,http://a.example/,looms\n", "--columns user=1,link=2,tag=3"),
    ];
    for (file, flag) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("a.csv", file);
        assert!(sandbox.exits(1, "import a.csv").err.contains(flag), "{flag}");
        assert_eq!(sandbox.rows(&format!("import a.csv {flag}"))[0]["added"], 1);
    }
    Sandbox::new().exits(2, "import a.csv --columns colour=1");
    Sandbox::new().exits(2, "import a.csv --encoding klingon");
}

#[test]
fn a_file_belongs_to_whom_it_names_else_to_the_flag_else_to_me() {
    for (me, flags, expected) in [
        ("me", "", "me@local"),
        ("ada@pinboard", "", "ada@pinboard"),
        ("me", "--user bob@mail.example", "bob@mail.example@local"),
        ("me", "--user bob --source club", "bob@club"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("pipeline.toml", format!("me = [\"{me}\", \"other\"]"));
        sandbox.write("a.csv", "url,tag\nhttp://a.example/,x\n");
        sandbox.ok(&format!("import a.csv {flags}"));
        assert_eq!(brief(&sandbox, "--include-private"), [format!("{expected} http://a.example/ x")]);
    }
    let sandbox = sandbox_with(&["pinboard.xml"]);
    assert!(sandbox.ok("import pinboard.xml --user bob").err.contains("belong to nadia"));
}

#[test]
fn two_data_sets_do_not_merge() {
    let sandbox = Sandbox::new();
    sandbox.write("films/posts.csv", "user,item,tag\n1,2,x\n");
    sandbox.write("music/posts.csv", "user,item,tag\n1,2,y\n");
    sandbox.ok("import films/posts.csv music");
    assert_eq!(brief(&sandbox, "--include-private"), ["1@films 2 x", "1@music 2 y"]);
}

#[test]
fn a_data_set_named_file_by_file_is_still_one_data_set() {
    let sandbox = Sandbox::new();
    sandbox.write("films/movies.csv", "movieId,title\n3,Heist\n");
    sandbox.write("films/ratings.csv", "userId,movieId,rating\n9,3,4.0\n");
    sandbox.write("films/tags.csv", "userId,movieId,tag\n4,3,slow\n");
    sandbox.ok("import films/movies.csv films/ratings.csv films/tags.csv");
    assert_eq!(brief(&sandbox, "--include-private"), ["4@films 3 slow"]);
}

#[test]
fn standard_input_is_a_file_like_any_other() {
    let sandbox = sandbox_with(&["club.csv"]);
    let input = File::open(sandbox.path("club.csv")).unwrap();
    let ran: Ran = sandbox.command("import - --format csv").stdin(input).output().unwrap().into();
    assert!(ran.out.ends_with("table,2 users,5,5,0,0,0\n"), "{ran:?}");
}

#[test]
fn files_merge_unless_told_to_replace_or_to_be_complete() {
    let sandbox = Sandbox::new();
    sandbox
        .write("old.csv", "url,tag\nhttp://a.example/,old\nhttp://b.example/,old\nhttp://c.example/,old\n");
    sandbox.write("part1.csv", "url,tag\nhttp://a.example/,new\n");
    sandbox.write("part2.csv", "url,tag\nhttp://c.example/,new\n");
    let after = |command: &str| {
        sandbox.ok(command);
        brief(&sandbox, "--include-private")
            .join(", ")
            .replace("me@local http://", "")
            .replace(".example/", "")
    };
    assert_eq!(after("import old.csv part1.csv"), "a old+new, b old, c old");
    assert_eq!(after("import part1.csv --replace"), "a new, b old, c old");
    assert_eq!(after("import part1.csv part2.csv --complete"), "a new, c new");
    assert_eq!(after("import old.csv"), "a new+old, b old, c new+old");
}

#[test]
fn a_complete_dump_may_be_cut_in_the_middle_of_a_user() {
    let sandbox = Sandbox::new();
    let table = |rows: &str| format!("user,item,tag\n{}\n", rows.replace(' ', "\n"));
    sandbox.write("dump/old.csv", table("ann,1,x ann,2,x ann,3,x bob,1,x bob,2,x"));
    sandbox.write("dump/part1.csv", table("ann,1,x"));
    sandbox.write("dump/part2.csv", table("ann,3,x bob,1,x"));
    sandbox.ok("import dump/old.csv");
    sandbox.ok("import dump/part1.csv dump/part2.csv --complete");
    assert_eq!(brief(&sandbox, "--include-private"), ["ann@dump 1 x", "ann@dump 3 x", "bob@dump 1 x"]);
}

#[test]
fn a_browser_export_is_private_and_the_advice_to_share_it_works() {
    let sandbox = sandbox_with(&["firefox.html"]);
    assert!(sandbox.ok("import firefox.html").err.contains("again with --public"));
    assert!(sandbox.ok("export --to csv").err.contains("3 private posts; --include-private"));
    sandbox.ok("import firefox.html --public");
    assert_eq!(exported(&sandbox, "").len(), 3);
}

#[test]
fn replacing_names_the_flag_that_withdraws() {
    let sandbox = sandbox_with(&["club.csv"]);
    assert!(!sandbox.ok("import club.csv --replace").err.contains("--complete"));
    assert!(sandbox.ok("import club.csv --replace").err.contains("--complete withdraws"));
}

#[test]
fn addresses_typed_without_a_scheme_are_not_a_data_set() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", "url,tag\nwww.a.example/page,x\n");
    assert!(sandbox.ok("import in/a.csv").err.contains("links without http://"));
    assert_eq!(brief(&sandbox, "--include-private"), ["me@local www.a.example/page x"]);
}

#[test]
fn every_command_that_reads_a_file_says_what_it_left_out() {
    let sandbox = sandbox_with(&["club.csv"]);
    sandbox.ok("import club.csv");
    sandbox.write("a.csv", "Person,url,time\nann,http://a.example/,2006-04-25\nann,http://b.example/,soon\n");
    sandbox.write("bare.csv", "user,url\n");
    for command in ["import", "recommend --like", "suggest-tags --batch", "evaluate --test"] {
        let said = sandbox.run(&format!("{command} a.csv")).err;
        assert!(
            said.contains("ignored (Person)") && said.contains("kept without one (1)"),
            "{command}: {said}"
        );
        let said = sandbox.run(&format!("{command} bare.csv")).err;
        assert!(said.contains("bare.csv: it holds no bookmark"), "{command}: {said}");
    }
}
