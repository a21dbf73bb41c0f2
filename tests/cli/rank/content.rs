//! Ranking by content through the binary: private exports, and the sentence model of fixtures/sentence-model.

use std::fmt::Write as _;

use crate::sandbox::{Sandbox, fixture};

/// No word of `me`'s three titles is in any public one.
fn community(model: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let words =
        "pottery ceramics stoneware boat yacht regatta bread oven loaf comet galaxy orbit violin piano fugue";
    let mut table = String::from("user,link,title,private\n");
    for (at, word) in words.split(' ').enumerate() {
        writeln!(table, "stranger{},https://{}.example/,On {word},no", at % 2, 1000 + at).unwrap();
    }
    for (at, word) in ["kiln", "glaze", "clay"].into_iter().enumerate() {
        writeln!(table, "me,https://{}.example/,Zebra {word},yes", 2000 + at).unwrap();
    }
    sandbox.write("posts.csv", table);
    sandbox.write("pipeline.toml", format!("[text]\nmodel = '{model}'"));
    for file in ["config.json", "tokenizer.json", "model.onnx"] {
        sandbox.write(&format!("tiny/{file}"), std::fs::read(fixture("sentence-model").join(file)).unwrap());
    }
    sandbox.ok("import posts.csv");
    sandbox
}

fn titles(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let mut titles: Vec<String> =
        sandbox.rows(command).iter().map(|row| row["title"].as_str().unwrap().into()).collect();
    titles.sort();
    titles
}

fn vectors(sandbox: &Sandbox) -> u32 {
    let db = rusqlite::Connection::open(sandbox.path("tagcube-data/vectors.db")).unwrap();
    db.query_row("SELECT count(*) FROM vectors", [], |row| row.get(0)).unwrap()
}

const POTS: [&str; 3] = ["On ceramics", "On pottery", "On stoneware"];

#[test]
fn a_model_ranks_by_meaning_and_only_the_owner_sees_a_private_title_in_a_reason() {
    let sandbox = community("tiny");
    assert_eq!(titles(&sandbox, "recommend -n 3"), POTS);
    assert!(sandbox.ok("recommend -n 3").out.contains("close in meaning to your “Zebra "));
    for command in ["recommend --all", "recommend stranger0", "similar link --all"] {
        assert!(!sandbox.ok(command).out.contains("Zebra"), "{command}");
    }
    let similar = sandbox.rows("similar link https://1003.example/ -n 2");
    assert!(similar.iter().map(|row| &row["name"]).eq(["https://1004.example/", "https://1005.example/"]));
}

#[test]
fn a_search_finds_by_meaning_after_words_and_within_its_filters() {
    let sandbox = community("tiny");
    assert_eq!(sandbox.rows("search pottery")[0]["title"], "On pottery");
    assert_eq!(titles(&sandbox, "search pottery"), POTS);
    assert_eq!(titles(&sandbox, "search porcelain site:1002.example"), ["On stoneware"]);
    assert_eq!(titles(&sandbox, "search \"pottery\""), ["On pottery"]);
    assert!(titles(&sandbox, "search pottery --mine").iter().any(|title| title.starts_with("Zebra")));
}

#[test]
fn index_deletes_the_vectors_of_another_model() {
    let sandbox = community("tiny");
    sandbox.ok("index");
    let db = rusqlite::Connection::open(sandbox.path("tagcube-data/vectors.db")).unwrap();
    db.execute("INSERT INTO vectors SELECT text_hash, 'earlier', vector FROM vectors", []).unwrap();
    sandbox.ok("index");
    assert_eq!(vectors(&sandbox), 18);
}

#[test]
fn vectors_are_kept_once_for_each_stored_title_and_go_with_forget() {
    let sandbox = community("tiny");
    sandbox.ok("index");
    assert_eq!(vectors(&sandbox), 18);
    sandbox.write("visitor.csv", "link,title\nhttps://3000.example/,My porcelain\n");
    assert_eq!(titles(&sandbox, "recommend --like visitor.csv -n 3"), POTS);
    assert_eq!(titles(&sandbox, "recommend --tags pottery -n 3"), POTS);
    assert_eq!(vectors(&sandbox), 18, "nothing is kept of a visitor");
    sandbox.ok("recommend");
    assert_eq!(vectors(&sandbox), 18);

    // With the folders moved and the index gone, the same vectors serve.
    std::fs::remove_dir_all(sandbox.path("tagcube-data/index")).unwrap();
    std::fs::rename(sandbox.path("tiny"), sandbox.path("moved")).unwrap();
    sandbox.write("pipeline.toml", "[text]\nmodel = 'moved'");
    let before = std::fs::read(sandbox.path("tagcube-data/vectors.db")).unwrap();
    sandbox.ok("index");
    assert_eq!(titles(&sandbox, "recommend -n 3"), POTS);
    assert_eq!(std::fs::read(sandbox.path("tagcube-data/vectors.db")).unwrap(), before);

    sandbox.write("pipeline.toml", "");
    sandbox.ok("forget me");
    sandbox.ok("forget stranger1");
    assert_eq!(vectors(&sandbox), 8);
}

#[test]
fn without_its_model_it_says_so_and_ranks_by_words() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for model in ["minilm", "./missing", "tiny"] {
        let sandbox = community(model);
        sandbox.write("tiny/model.onnx", "not a network");
        for args in ["index", "recommend --tags boat -n 1"] {
            let mut command = sandbox.command(args);
            command.env("HF_HUB_CACHE", sandbox.path("hub")).env("HF_ENDPOINT", format!("http://{closed}"));
            let ran = crate::sandbox::Ran::from(command.output().unwrap());
            assert_eq!(
                (ran.code, ran.err.matches("ranking by words alone").count()),
                (Some(0), 1),
                "{model} {ran:?}"
            );
            assert!(args == "index" || ran.out.contains("On boat"), "{ran:?}");
        }
    }
}

#[test]
fn max_time_stops_the_encoding_of_titles_and_index_finishes_it_with_progress() {
    let sandbox = community("tiny");
    let config = sandbox.read("pipeline.toml");
    std::fs::remove_file(sandbox.path("pipeline.toml")).unwrap();
    sandbox.ok("init --demo");
    sandbox.write("pipeline.toml", sandbox.read("pipeline.toml") + "\n" + &config);
    let posts: String = (0..600).map(|at| format!("zed,http://z.example/{at},kiln {at}\n")).collect();
    sandbox.write("many.csv", format!("user,link,title\n{posts}"));
    sandbox.ok("import many.csv --public");
    let vectors = || {
        let db = rusqlite::Connection::open(sandbox.path("tagcube-data/vectors.db")).unwrap();
        db.query_row("SELECT count(*) FROM vectors", [], |row| row.get::<_, u32>(0)).unwrap_or(0)
    };
    assert!(sandbox.ok("run --max-time 0s").err.contains("Not all titles are encoded yet"));
    assert_eq!(vectors(), 0);
    assert!(sandbox.ok("index").err.contains("Encoding titles: "));
    assert!(vectors() >= 600);
    assert!(!sandbox.ok("run --max-time 0s").err.contains("Encoding titles"));
}
