//! recommend, similar and suggest-tags as a user meets them: output, advice and exit status.

use std::io::Read;
use std::process::Stdio;

use serde_json::Value;

use super::reference_store;
use crate::sandbox::Sandbox;

fn column<'a>(rows: &'a [Value], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str().unwrap()).collect()
}

fn store_of(table: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", table);
    sandbox.ok("import posts.csv");
    sandbox
}

#[test]
fn an_empty_store_says_how_to_fill_it_and_creates_nothing() {
    let sandbox = Sandbox::new();
    for command in ["index", "recommend", "similar tag a", "suggest-tags a b", "evaluate"] {
        assert!(sandbox.exits(1, command).err.contains("tagcube import FILE"), "{command}");
    }
    assert!(!sandbox.path("tagcube-data").exists());
}

#[test]
fn unknown_names_get_the_nearest_ones() {
    let sandbox = reference_store();
    for (code, command, said) in [
        (1, "recommend lonr", "loner"),
        (1, "recommend", "no account of yours"),
        (1, "recommend --tags toraed", "toread"),
        (1, "similar tag solitud", "solitude"),
        (1, "similar link http://loner.exampel/", "http://loner.example/"),
        (2, "recommend u03 --ranker hypre", "hyper"),
        (2, "recommend u03 --ranker uth:nrom=true", "norm"),
        (2, "suggest-tags u03 x --ranker folkrnak", "folkrank"),
        (2, "evaluate --task tags --ranker uthu", "unknown ranker"),
        (2, "similar user u03 --to link --space link", "must be tag"),
        (2, "similar user u03 --for u04", "relate a tag"),
        (2, "similar tag toread --format atom", "only `recommend`"),
        (2, "recommend u03 --sets", "evolve"),
        (2, "recommend --tags ,", "needs a tag"),
        (2, "recommend u03 -n 0", "whole number"),
    ] {
        let ran = sandbox.exits(code, command);
        assert!(ran.err.contains(said) && ran.out.is_empty(), "{command}: {ran:?}");
    }
}

#[test]
fn all_is_each_user_s_own_list_in_order() {
    let sandbox = reference_store();
    let all = sandbox.rows("recommend --all -n 3");
    assert_eq!(all.len(), 25 * 3);
    assert!(column(&all, "user").is_sorted());
    let own: Vec<Value> = all.iter().filter(|row| row["user"] == "u17").cloned().collect();
    assert_eq!(own, sandbox.rows("recommend u17 -n 3"));
    let csv = sandbox.ok("recommend --all -n 3 --format csv").out;
    assert!(
        csv.starts_with("user,rank,link,title,score,why,time,points,comments,discussion\nloner,1,")
            && csv.lines().count() == 76
    );

    let all = sandbox.rows("similar tag --all -n 2 --min-users 2");
    let own: Vec<Value> = all.iter().filter(|row| row["of"] == "t1a").cloned().collect();
    assert_eq!(own, sandbox.rows("similar tag T1A -n 2 --min-users 2"));
}

#[test]
fn min_users_leaves_out_what_few_have() {
    let sandbox = store_of("user,link,tags\nann,1,a b mine\nbob,1,a b\n");
    assert_eq!(column(&sandbox.rows("similar tag a"), "name"), ["b", "mine"]);
    assert_eq!(column(&sandbox.rows("similar tag --all --min-users 2"), "name"), ["b", "a"]);
}

const SMALL: &str = "user,link,title,tags,time
ann,http://a.example/,A,fern,2006-01-01
bob,http://a.example/,A,fern,2006-01-01
bob,http://b.example/,B,fern,2006-01-01
cy,http://c.example/,C,tram,2006-01-01
di,http://c.example/,C,tram,2006-01-01
";

#[test]
fn a_visitor_needs_no_account_and_leaves_no_trace() {
    let sandbox = store_of(SMALL);
    let export = "<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF=\"http://z.example/\">My fern diary</A>\
                  <DT><A HREF=\"http://y.example/\">Bank</A></DL>";
    sandbox.write("mine.html", export);
    let ran = sandbox.ok("recommend --like mine.html -n 1");
    assert!(ran.out.contains("http://a.example/") && ran.out.contains("fern"), "{ran:?}");
    assert!(ran.err.contains("Matched 1 of 2 posts") && ran.err.contains("harvest --near"), "{ran:?}");
    assert_eq!(column(&sandbox.rows("recommend --tags TRAM -n 1"), "link"), ["http://c.example/"]);
    assert!(!sandbox.ok("export --to jsonl --include-private").out.contains("z.example"));
}

#[test]
fn since_keeps_what_someone_saved_lately() {
    let yesterday = jiff::Timestamp::now().as_second() - 86_400;
    let sandbox = store_of(&format!(
        "{SMALL}ed,http://c.example/,C,tram,{yesterday}\ned,http://f.example/,F,fern,2099-01-01\n"
    ));
    assert_eq!(column(&sandbox.rows("recommend ann --since 7d"), "link"), ["http://c.example/"]);
    let ran = sandbox.ok("recommend ann --since 1h --format json");
    assert!(ran.out == "[]\n" && ran.err.contains("No post is within --since"), "{ran:?}");
}

#[test]
fn an_export_that_matches_nothing_gets_filler_that_says_so() {
    let sandbox = store_of(SMALL);
    sandbox.write("mine.csv", "link,time\nhttp://z.example/,2006-01-01\n");
    let rows = sandbox.rows("recommend --like mine.csv");
    assert!(rows.len() == 3 && rows.iter().all(|row| row["score"] == 0.0), "{rows:?}");
}

#[test]
fn a_visitor_s_plain_ids_are_the_data_set_s() {
    let sandbox = Sandbox::new();
    sandbox.write("films/all.csv", "user,item\nann,1\nann,2\nbob,3\ncy,3\n");
    sandbox.write("other/mine.csv", "item\n1\n");
    sandbox.ok("import films/all.csv");
    assert_eq!(column(&sandbox.rows("recommend --like other/mine.csv -n 1"), "link"), ["2"]);
}

#[test]
fn a_query_sees_each_import_and_each_change_of_settings() {
    let sandbox = store_of(SMALL);
    let score = || sandbox.rows("recommend ann --ranker uth -n 1")[0]["score"].as_f64().unwrap();
    assert_eq!(score(), 1.0);
    sandbox.write("more.csv", "user,link,tags,time\ned,http://b.example/,FERN,2006-01-03\n");
    sandbox.ok("import more.csv --public");
    assert_eq!(score(), 2.0);
    sandbox.write("pipeline.toml", "[cube]\nhalf_life = \"2d\"\n");
    assert_eq!(score(), 0.5 * (0.5 + 1.0));
    sandbox.write("pipeline.toml", "[cube]\nfold_case = false\n");
    assert_eq!(score(), 1.0);
}

#[test]
fn moved_sets_list_what_was_kept_gained_and_lost() {
    // Only link a ties ann to bob, so her x scores 0 and gives way to his b.
    let sandbox = store_of(&format!("{SMALL}ann,http://x.example/,X,fern,2006-01-01\n"));
    let ran = sandbox.ok("recommend ann --ranker hyper:evolve=swap,rounds=1 --sets --format csv");
    let expected = "user,set,link,title,change\nann,,http://a.example/,A,kept\nann,,http://b.example/,B,gained\nann,,http://x.example/,X,lost\n";
    assert_eq!(ran.out, expected);
    assert!(ran.err.contains("still moving"), "{ran:?}");
    assert!(store_of(SMALL).ok("recommend cy --ranker hyper:evolve=swap,rounds=9").err.contains("settled"));
}

#[test]
fn tags_are_suggested_one_by_one_or_in_a_batch_also_to_newcomers() {
    let sandbox = store_of(SMALL);
    assert_eq!(
        column(&sandbox.rows("suggest-tags cy https://B.example/ --ranker link"), "tag"),
        ["fern", "tram"]
    );
    sandbox.write(
        "batch.csv",
        "user,link\nnobody,http://c.example/\nann,http://new.example/\nann,http://new.example/\n",
    );
    let rows = sandbox.rows("suggest-tags --batch batch.csv -n 1");
    assert_eq!([column(&rows, "user"), column(&rows, "tag")], [["nobody", "ann"], ["tram", "fern"]]);
    let ran = sandbox.ok("suggest-tags anne http://new.example/ --title Tram -n 1");
    assert!(ran.out.contains("tram") && ran.err.contains("ann"), "{ran:?}");
}

#[test]
fn a_stranger_s_text_drives_neither_terminal_nor_spreadsheet() {
    let sandbox = Sandbox::new();
    let line = |user, link, title| {
        serde_json::json!({"user": user, "link": link, "title": title, "tags": ["=x\u{9b}"]}).to_string()
    };
    let lines =
        [line("ann", "http://a.example/", ""), line("bob", "http://b.example/", "=cmd|\u{9b}2J\u{202e}!")];
    sandbox.write("posts.jsonl", lines.join("\n"));
    sandbox.ok("import posts.jsonl");
    for command in ["recommend ann", "similar user ann --to tag", "suggest-tags ann http://b.example/"] {
        assert!(!sandbox.ok(command).out.contains(['\u{9b}', '\u{202e}', '\x1b']), "{command}");
        assert!(sandbox.ok(&format!("{command} --format csv")).out.contains(",'="), "{command}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = reference_store();
    for command in ["recommend --all -n 90 --format json", "completions bash"] {
        let mut child =
            sandbox.command(command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 1]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}: {output:?}");
    }
}

#[test]
fn a_failed_query_leaves_the_output_file_as_it_was() {
    let sandbox = reference_store();
    sandbox.write("out.csv", "earlier");
    sandbox.exits(1, "similar tag unheard-of --format csv -o out.csv");
    assert_eq!(sandbox.read("out.csv"), "earlier");
    sandbox.ok("similar tag t1a --format csv -o out.csv");
    assert!(sandbox.read("out.csv").starts_with("of,rank,name,score,distance\nt1a,1,t1e,"));
}

#[test]
fn a_second_index_run_is_told_to_come_back() {
    let sandbox = reference_store();
    let lock = std::fs::File::create(sandbox.write("tagcube-data/index/public.lock", "")).unwrap();
    lock.lock().unwrap();
    sandbox.exits(75, "index");
    drop(lock);
    assert!(sandbox.ok("index").err.contains("25 users"));
}
