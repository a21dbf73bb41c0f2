//! `forget`.

use super::{brief, files_holding};
use crate::sandbox::Sandbox;

#[test]
fn none_of_their_bytes_remain_and_they_do_not_come_back() {
    let sandbox = Sandbox::new();
    let table = |note: &str| -> String {
        let row = |n| {
            format!(
                "zebulon,http://zebra.example/{n},zebra{n},{},{}\nbob,http://b.example/{n},open,,no\n",
                note.repeat(n),
                n % 2
            )
        };
        std::iter::once("user,link,tag,note,private\n".to_owned()).chain((0..300).map(row)).collect()
    };
    // Replacing leaves the first notes behind in free pages.
    for note in ["zebra first note, with overflow pages ", "zebra again "] {
        sandbox.write("a.csv", table(&note.replace(',', "")));
        sandbox.ok("import a.csv --replace");
    }
    let profile =
        "<posts user='zebulon' source='local' complete='no'><post href='http://zebra.example/0'/></posts>";
    sandbox.write("tagcube-data/profiles/local/copied in.xml", profile);
    sandbox.ok("import");
    sandbox.ok("index");
    sandbox.ok("index --include-private");
    let data = sandbox.path("tagcube-data");
    assert!(files_holding(&data, "zebra").len() >= 3);

    // An open reader keeps the write-ahead log from being deleted on exit.
    let reader = rusqlite::Connection::open(data.join("store.db")).unwrap();
    reader.execute_batch("SELECT count(*) FROM accounts").unwrap();
    assert!(sandbox.ok("forget zebulon").err.contains("300 posts"));
    assert_eq!(files_holding(&data, "zebra"), [""; 0].map(std::path::PathBuf::from));

    assert_eq!(sandbox.rows("import a.csv")[0]["skipped"], 300);
    assert_eq!(brief(&sandbox, "--include-private").len(), 300);
    assert!(files_holding(&data, "zebra").is_empty());
    sandbox.ok("forget zebulon");
}

#[test]
fn someone_crawled_loses_their_profile_and_is_not_crawled_again() {
    let sandbox = Sandbox::new();
    sandbox.ok("init --demo");
    sandbox.ok("harvest");
    sandbox.ok("scrape alice");
    let profiles = sandbox.path("tagcube-data/profiles");
    assert_eq!(files_holding(&profiles, "user=\"alice\"").len(), 1);

    assert!(sandbox.ok("forget alice").out.contains(".warc"));
    sandbox.ok("run");
    assert!(files_holding(&profiles, "user=\"alice\"").is_empty());
    sandbox.exits(1, "export --to jsonl --user alice");
    sandbox.ok("export --to jsonl --user bob");
}

#[test]
fn a_mistyped_or_shared_name_erases_nobody() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "source,user,link\none,ada,http://a.example/\ntwo,ada,http://a.example/\n");
    sandbox.ok("import a.csv");
    assert!(sandbox.exits(1, "forget ada").err.contains("ada@one, ada@two"));
    sandbox.exits(1, "forget adda");
    sandbox.ok("forget ada@one");
    assert_eq!(brief(&sandbox, ""), ["ada@two http://a.example/ "]);
}

#[test]
fn a_dry_run_counts_what_would_go_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "user,link,private\nann,http://a.example/,no\nann,http://b.example/,no\nann,http://c.example/,yes\nbob,http://d.example/,no\n");
    for command in ["import a.csv", "key ann", "mute site x.example --user ann", "index"] {
        sandbox.ok(command);
    }
    let before = std::fs::read(sandbox.path("tagcube-data/store.db")).unwrap();
    let expected = "user,what,count\nann@local,public posts,2\nann@local,private posts,1\nann@local,keys,1\nann@local,mutes,1\n";
    assert_eq!(sandbox.ok("forget ann --dry-run --format csv").out, expected);
    assert_eq!(std::fs::read(sandbox.path("tagcube-data/store.db")).unwrap(), before);
    assert!(
        sandbox.path("tagcube-data/index/public.cube").exists()
            && !sandbox.path("tagcube-data/crawl.db").exists()
    );
    sandbox.exits(1, "forget nobody --dry-run");
}

#[test]
fn files_of_the_user_s_own_survive_in_the_folders_that_tagcube_writes_to() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "posts.csv",
        "user,link\nann,http://a.example/\nsitemap,http://a.example/\nbob,http://b.example/\n",
    );
    let mine = ["index/public.html", "site/sitemap.xml"];
    mine.iter().for_each(|name| drop(sandbox.write(name, "mine")));
    sandbox.ok("import posts.csv --data .");
    sandbox.ok("index --data .");
    for command in ["recommend", "today"] {
        let said = sandbox.ok(&format!("{command} --all --format atom -o site --data .")).err;
        assert!(said.contains("sitemap.xml is not a feed") && !said.contains("ann.xml"), "{said}");
    }
    sandbox.ok("forget bob --data .");
    assert_eq!(mine.map(|name| sandbox.read(name)), ["mine"; 2]);
    assert_eq!(sandbox.path("index").read_dir().unwrap().count(), 1);
}
