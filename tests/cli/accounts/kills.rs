//! `kill -9` at seeded moments of sync, save, today, backup and restore loses nothing that was acknowledged.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};

use super::managers::Bookmark;
use super::*;

const KILLS_OF_EACH: usize = 20;

/// What a folder holds: its private links, and those that were shown.
#[derive(Clone, Debug, Default, PartialEq)]
struct Held {
    own: BTreeSet<String>,
    shown: BTreeSet<String>,
}

impl Held {
    /// A command comes first, as it would for a person, and finishes any restore.
    fn of(reader: &Reader, data: &str) -> Self {
        let exported =
            reader.sandbox.ok(&format!("export --to jsonl --include-private --user me --data {data}")).out;
        let link =
            |line: &str| serde_json::from_str::<Value>(line).unwrap()["link"].as_str().unwrap().to_owned();
        let db = rusqlite::Connection::open(reader.sandbox.path(&format!("{data}/store.db"))).unwrap();
        assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
        let mut select = db.prepare("SELECT link FROM shown").unwrap();
        let shown = select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
        Self { own: exported.lines().map(link).collect(), shown }
    }

    fn has_all_of(&self, other: &Self) -> bool {
        self.own.is_superset(&other.own) && self.shown.is_superset(&other.shown)
    }
}

fn reader() -> Reader {
    let (manager, sandbox) = (Manager::start("linkding", 3), Sandbox::new());
    let keys = format!(
        "kind = 'linkding'\nurl = '{}'\ntoken_env = 'HOME_TOKEN'\nsave_here = true",
        manager.mock.url
    );
    sandbox.write("pipeline.toml", format!("[[account]]\nname = 'home'\n{keys}"));
    let posts: String = (0..400).map(|at| format!("u{},https://tea{at}.example/,tea\n", at % 40)).collect();
    sandbox.write("posts.csv", format!("user,link,tags\n{posts}"));
    let reader = Reader { manager, sandbox };
    for command in ["import posts.csv", "sync", "index", "backup all.zip"] {
        reader.exits(0, command);
    }
    reader
}

#[test]
fn a_hundred_kills_lose_nothing_that_was_acknowledged() {
    let (reader, mut random) = (reader(), rand_pcg::Pcg64Mcg::seed_from_u64(2006));
    let (mut held, mut saved) = (Held::of(&reader, "tagcube-data"), BTreeSet::new());
    let mut backed_up = held.clone();
    // How long each command last took when it was left alone, and how often it has been killed.
    let (mut spans, mut kills) = (BTreeMap::<&str, Duration>::new(), BTreeMap::<&str, usize>::new());
    for turn in 100.. {
        let names = ["save", "today", "sync", "backup", "restore"];
        if names.iter().all(|name| kills.get(name) == Some(&KILLS_OF_EACH)) {
            break;
        }
        let name = names[turn % names.len()];
        let args = match name {
            "save" => format!("save {}", link(turn)),
            "today" => "today --more -n 1 --format json".into(),
            "sync" => {
                reader.manager.state().bookmarks.push(Bookmark { link: link(turn), ..Bookmark::default() });
                name.into()
            }
            _ => format!("{name} all.zip"),
        };
        let (started, count) = (Instant::now(), kills.entry(name).or_default());
        let mut child = reader.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let span = spans.get(name).filter(|_| *count < KILLS_OF_EACH && random.random_bool(0.8));
        if let Some(span) = span {
            std::thread::sleep(span.mul_f64(random.random::<f64>()));
            child.kill().unwrap();
        }
        let is_timed = span.is_none();
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(matches!(ran.code, None | Some(0)), "{args}: {ran:?}");
        *count += usize::from(ran.code.is_none());
        spans.extend(is_timed.then(|| (name, started.elapsed())));

        let (now, is_done) = (Held::of(&reader, "tagcube-data"), ran.code.is_some());
        match name {
            "restore" => assert!(now == backed_up || (now == held && !is_done), "{args}"),
            _ => assert!(now.has_all_of(&held), "{args}"),
        }
        if name == "restore" && now != held {
            saved.retain(|link| now.own.contains(link));
        } else if name == "save" && ran.err.contains("Saved") {
            assert!(now.own.contains(&link(turn)));
            saved.insert(link(turn));
        } else if name == "today" && is_done {
            let rows: Vec<Value> = serde_json::from_str(&ran.out).unwrap();
            assert!(rows.iter().all(|row| now.shown.contains(row["link"].as_str().unwrap())));
        } else if name == "sync" && is_done {
            assert!(now.own.contains(&link(turn)));
        } else if name == "backup" {
            reader.exits(0, "restore all.zip --data proof");
            let in_file = Held::of(&reader, "proof");
            assert!(in_file == now || (in_file == backed_up && !is_done));
            backed_up = in_file;
        }
        held = now;
    }
    reader.exits(0, "sync");
    let there = Vec::from_iter(reader.manager.state().bookmarks.iter().map(|bookmark| bookmark.link.clone()));
    assert!(!saved.is_empty() && !held.shown.is_empty());
    assert!(saved.iter().all(|link| there.iter().filter(|known| *known == link).count() == 1));
}
