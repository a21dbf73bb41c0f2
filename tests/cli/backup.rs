//! `backup` and `restore`. `accounts/kills.rs` kills them, and `checks/full_disk.py` gives them no room.

use std::fs;

use crate::crawl::mock::Mock;
use crate::crawl::site::Site;
use crate::crawl::{assert_says, change_crawl_db, crawling, stored_links};
use crate::data::files_holding;
use crate::sandbox::{Sandbox, fixture};
use crate::web::client::Served;

fn community() -> (Sandbox, Site, Mock) {
    let site = Site::of(&[("alice", 3), ("zebra", 2)]);
    let mock = site.serve();
    let sandbox = crawling("html", &mock.url, "");
    sandbox.write("mine.csv", "link,title,tags\nhttp://mine.example/,Link to tea,tea\n");
    for command in ["import mine.csv", "run"] {
        sandbox.ok(command);
    }
    (sandbox, site, mock)
}

/// Every row of both databases, but for what tells one file from its copy.
fn rows(sandbox: &Sandbox, data: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for file in ["store.db", "crawl.db"] {
        let db = rusqlite::Connection::open(sandbox.path(&format!("{data}/{file}"))).unwrap();
        let mut tables = db
            .prepare(
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'profile_files' ORDER BY 1",
            )
            .unwrap();
        for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
            let mut select = db.prepare(&format!("SELECT * FROM {table}")).unwrap();
            let columns = select.column_count();
            let text = |row: &rusqlite::Row| {
                Ok(format!("{table} {:?}", Vec::from_iter((0..columns).map(|at| row.get_ref_unwrap(at)))))
            };
            rows.extend(select.query_map([], text).unwrap().map(Result::unwrap));
        }
    }
    rows
}

#[test]
fn everything_comes_back_in_an_empty_folder() {
    let (sandbox, _, mock) = community();
    let account = "\n[[account]]\nname = 'home'\nkind = 'linkding'\nurl = 'http://127.0.0.1:1'\ntoken_env = 'NO_TOKEN'\nsave_here = true";
    sandbox.write("pipeline.toml", sandbox.read("pipeline.toml") + account);
    for command in
        ["today -n 2", "dismiss http://x.example/", "mute tag cake", "save http://saved.example/", "key"]
    {
        sandbox.ok(command);
    }
    let server = Served::start(&sandbox, "");
    sandbox.ok("backup all.zip");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.path("all.zip").metadata().unwrap()) & 0o777,
        0o600
    );
    assert_says(&sandbox.exits(75, "restore all.zip").err, &["stop the server"]);
    drop(server);

    sandbox.ok("restore all.zip --data new");
    let before = rows(&sandbox, "tagcube-data");
    for table in ["shown", "dismissals", "mutes", "saves", "keys", "hosts", "progress"] {
        assert!(before.iter().any(|row| row.starts_with(table)), "{table}");
    }
    assert_eq!(rows(&sandbox, "new"), before);
    assert_eq!(sandbox.read("new/profiles/s/alice.xml"), sandbox.read("tagcube-data/profiles/s/alice.xml"));
    assert_eq!(sandbox.ok("today --data new").out, sandbox.ok("today").out);
    assert_says(&sandbox.ok("import --data new").err, &["2 profiles had not changed"]);
    assert!(mock.during(|| sandbox.ok("scrape --data new")).is_empty());
}

#[test]
fn what_it_replaces_is_kept_and_forget_reaches_that_too() {
    let (sandbox, site, _mock) = community();
    sandbox.ok("backup old.zip");
    let old = site.links();
    site.save("alice", [4]);
    for command in ["scrape alice", "run", "restore old.zip"] {
        sandbox.ok(command);
    }
    assert_eq!(stored_links(&sandbox), old);
    assert!(sandbox.rows("search links.example/alice/4").is_empty());
    let kept = sandbox.path("tagcube-data/replaced").read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(sandbox.ok(&format!("export --to csv --data {}", kept.display())).out.contains("alice/4"));
    sandbox.ok("forget zebra");
    assert!(files_holding(&sandbox.path("tagcube-data"), "zebra").is_empty());
}

#[test]
fn whoever_was_forgotten_since_stays_out_whichever_file_is_damaged() {
    for damaged in ["none", "store.db", "crawl.db"] {
        let (sandbox, _, mock) = community();
        sandbox.write("late.csv", "user,link\nokapi,http://okapi.example/\n");
        for command in ["today", "backup old.zip", "import late.csv --public", "forget zebra", "forget okapi"]
        {
            sandbox.ok(command);
        }
        sandbox.write(&format!("tagcube-data/{damaged}"), "not a database any more");
        assert_says(&sandbox.ok("restore old.zip").err, &["1 account, forgotten since"]);
        assert!(files_holding(&sandbox.path("tagcube-data"), "zebra").is_empty(), "{damaged}");
        assert!(mock.during(|| sandbox.ok("run")).iter().all(|path| !path.contains("zebra")));
        assert_eq!(stored_links(&sandbox).len(), 3);
        if damaged != "store.db" {
            assert_eq!(sandbox.rows("import late.csv --public")[0]["skipped"], 1);
        }
    }
}

#[test]
fn the_backup_of_another_store_leaves_out_whom_this_one_has_forgotten() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "user,link\nann,http://a.example/\nzebra,http://z.example/\n");
    sandbox.write("b.csv", "user,link\nokapi,http://o.example/\nzebra,http://z.example/\n");
    for command in [
        "import a.csv --data other",
        "backup other.zip --data other",
        "import b.csv",
        "forget zebra",
        "forget okapi",
        "restore other.zip",
        "import b.csv",
    ] {
        sandbox.ok(command);
    }
    assert_eq!(stored_links(&sandbox), ["ann http://a.example/"]);
}

#[test]
fn a_revoked_key_stays_revoked_whichever_file_is_damaged() {
    for damaged in ["store.db", "crawl.db"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.csv", "user,link\nann,http://a.example/\nzebra,http://z.example/\n");
        for command in ["import a.csv", "key ann", "key zebra", "backup old.zip", "key zebra --revoke"] {
            sandbox.ok(command);
        }
        sandbox.write(&format!("tagcube-data/{damaged}"), "not a database any more");
        assert_says(&sandbox.ok("restore old.zip").err, &["1 key, revoked since"]);
        assert_says(&sandbox.ok("key zebra --revoke").err, &["0 keys"]);
        assert_says(&sandbox.ok("key ann --revoke").err, &["1 key"]);
    }
}

#[test]
fn a_revoked_key_stays_revoked_and_a_later_wait_still_holds() {
    let (sandbox, _, mock) = community();
    let keys = ["alice", "zebra"]
        .map(|user| sandbox.rows(&format!("key {user}"))[0]["key"].as_str().unwrap().to_owned());
    sandbox.ok("backup old.zip");
    sandbox.ok("key zebra --revoke");
    change_crawl_db(&sandbox, "UPDATE hosts SET not_before = not_before + 86400000000");
    assert_says(&sandbox.ok("restore old.zip").err, &["1 key, revoked since"]);
    assert!(mock.during(|| sandbox.exits(75, "scrape alice")).is_empty());
    let server = Served::start(&sandbox, "");
    assert_eq!(
        keys.map(|key| server
            .get_with("/mutes", &format!("Host: localhost\r\nAuthorization: Bearer {key}"))
            .status),
        [200, 401]
    );
}

#[test]
fn a_file_that_is_damaged_anywhere_is_refused_or_restores_the_same() {
    let (sandbox, ..) = community();
    sandbox.ok("backup good.zip");
    let (good, before, mut refused) =
        (fs::read(sandbox.path("good.zip")).unwrap(), rows(&sandbox, "tagcube-data"), 0);
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 0x10], &good[at + 1..]].concat();
    let places = (0..good.len()).step_by(good.len() / 20).chain((good.len() - 400..good.len()).step_by(19));
    for bad in
        places.map(flipped).chain([good[..good.len() / 2].to_vec(), Vec::new(), b"user,link\n".to_vec()])
    {
        sandbox.write("bad.zip", bad);
        let ran = sandbox.run("restore bad.zip");
        assert!(
            ran.code == Some(0) || (ran.code == Some(1) && ran.err.contains("nothing is changed")),
            "{ran:?}"
        );
        refused += usize::from(ran.code == Some(1));
        assert_eq!(rows(&sandbox, "tagcube-data"), before);
        assert!(sandbox.path("tagcube-data/profiles/s/zebra.xml").exists());
    }
    assert!(refused >= 20, "{refused}");
}

#[test]
fn a_backup_replaces_a_backup_and_no_other_file() {
    let (sandbox, ..) = community();
    for file in ["mine.csv", "tagcube-data/store.db", "tagcube-data", "-"] {
        sandbox.exits(2, &format!("backup {file}"));
    }
    sandbox.ok("backup a.zip");
    sandbox.ok("backup a.zip");
    assert_says(&sandbox.exits(2, "backup .").err, &["a folder", "tagcube.zip"]);
    assert_says(&sandbox.exits(1, "backup nowhere/a.zip").err, &["nothing is changed"]);
    assert_says(&sandbox.exits(1, "backup b.zip --data empty").err, &["nothing to back up"]);
}

#[test]
fn a_store_of_version_1_is_backed_up_whole() {
    let sandbox = Sandbox::new();
    for data in ["tagcube-data", "untouched"] {
        sandbox.write(&format!("{data}/store.db"), fs::read(fixture("stores/version-1.db")).unwrap());
    }
    sandbox.ok("backup a.zip");
    sandbox.ok("restore a.zip --data new");
    let [new, old] = ["new", "untouched"]
        .map(|data| sandbox.ok(&format!("export --to jsonl --include-private --data {data}")).out);
    assert!(new == old && new.contains("Second note"));
}
