//! The files in a browser's profile. `checks/browser_profiles.py` has those that the real browsers write.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tagcube_importer::{ReadOptions, read_path};

use crate::support::{assert_refused, brief, gzip, posts, records, try_read, zip};

const PLACES: &str = include_str!("../../../../fixtures/browsers/places.sql");
const BOOKMARKS: [&str; 3] = [
    "- - https://kiln.example/wood pottery+wood firing, slow 1700000000",
    "- - https://glaze.example/ash pottery 1700000060",
    "- - https://tea.example/ - -",
];

/// A database with these statements applied. The connection keeps it locked, as Firefox does.
fn open(folder: &Path, sql: &str) -> (PathBuf, Connection) {
    let path = folder.join("places.sqlite");
    let db = Connection::open(&path).unwrap();
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        .unwrap();
    db.execute_batch(&format!("BEGIN; {sql}; COMMIT")).unwrap();
    (path, db)
}

fn database(sql: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (path, _) = open(folder.path(), sql);
    fs::read(path).unwrap()
}

fn links(path: &Path) -> Vec<String> {
    let mut links = Vec::new();
    read_path(path, &ReadOptions::default(), |record| links.push(record.post.link)).unwrap();
    links
}

fn add(db: &Connection, id: u32) {
    db.execute_batch(&format!(
        "BEGIN; INSERT INTO moz_places (id, url) VALUES ({id}, 'https://new.example/{id}');
         INSERT INTO moz_bookmarks (type, fk, parent) VALUES (1, {id}, 3); COMMIT"
    ))
    .unwrap();
}

#[test]
fn places_gives_the_users_bookmarks_and_no_history_query_or_default() {
    let file = database(PLACES);
    for file in [file.clone(), gzip(&file), zip(&[("profile/places.sqlite", &file)])] {
        assert_eq!(brief(&records(&file)), BOOKMARKS);
    }
    let posts = posts(&file);
    assert_eq!(posts[0].title, "Wood kilns 窯");
    assert_eq!(posts[0].folder, ["toolbar", "Crafts", "Kilns"]);
    // The title of the page as it was last visited belongs to the history.
    assert_eq!(posts[2].title, "");
    assert!(posts.iter().all(|post| post.private));
}

#[test]
fn committed_bookmarks_are_read_from_the_wal_of_a_locked_database() {
    let folder = tempfile::tempdir().unwrap();
    let (path, db) = open(folder.path(), PLACES);
    assert_eq!(links(&path).len(), 3);
    // After a checkpoint the WAL is overwritten from its start, and its older frames remain behind the new ones.
    db.execute_batch("PRAGMA wal_checkpoint(RESTART); DELETE FROM moz_bookmarks WHERE fk = 1").unwrap();
    add(&db, 100);
    let expected = ["https://glaze.example/ash", "https://tea.example/", "https://new.example/100"];
    assert_eq!(links(&path), expected);

    // A small cache makes SQLite write an open transaction to the WAL.
    let wal = folder.path().join("places.sqlite-wal");
    let before = fs::read(&wal).unwrap();
    db.execute_batch(
        "PRAGMA cache_size = 1; BEGIN; DELETE FROM moz_bookmarks;
         INSERT INTO moz_places (url) VALUES (zeroblob(500000))",
    )
    .unwrap();
    assert_ne!(fs::read(&wal).unwrap(), before);
    assert_eq!(links(&path), expected);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_torn_wal_is_read_up_to_its_last_whole_transaction() {
    let (live, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (path, db) = open(live.path(), PLACES);
    add(&db, 100);
    let whole = fs::read(live.path().join("places.sqlite-wal")).unwrap();
    let mut damaged = whole.clone();
    *damaged.last_mut().unwrap() ^= 1;
    fs::copy(path, copy.path().join("places.sqlite")).unwrap();
    for (wal, expected) in [(&whole[..], 4), (&whole[..whole.len() - 1], 3), (&damaged[..], 3)] {
        fs::write(copy.path().join("places.sqlite-wal"), wal).unwrap();
        assert_eq!(links(&copy.path().join("places.sqlite")).len(), expected);
    }
}

#[test]
fn a_crafted_database_is_refused_or_read_without_running_its_sql() {
    let endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS id, i AS url FROM n";
    for sql in [
        "CREATE TABLE moz_cookies (value)".to_owned(),
        format!("{PLACES} DROP TABLE moz_places; CREATE VIEW moz_places AS {endless}"),
        format!("{PLACES} DROP TABLE moz_places; CREATE TABLE moz_places (id, url AS (hex(zeroblob(1e8))))"),
    ] {
        assert_refused(database(&sql), "an SQLite database");
    }
    let repeated = format!(
        "{PLACES} UPDATE moz_places SET url = url || hex(zeroblob(100000));
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000)
         INSERT INTO moz_bookmarks (type, fk, parent) SELECT 1, 1, 3 FROM n"
    );
    assert_refused(database(&repeated), "several times the size");
    let cycle = format!("{PLACES} UPDATE moz_bookmarks SET parent = id WHERE title = 'Kilns'");
    assert_eq!(brief(&records(database(&cycle))), BOOKMARKS);
}

#[test]
fn a_cut_off_database_is_refused_and_a_damaged_one_causes_no_panic() {
    let file = database(PLACES);
    for length in (4096..file.len()).step_by(4096) {
        assert_refused(&file[..length], "cut off");
    }
    assert_refused(&file[..file.len() - 100], "cut off");
    for at in (0..120).chain((120..file.len()).step_by(97)) {
        let mut damaged = file.clone();
        damaged[at] ^= 0xff;
        drop(try_read(damaged, &ReadOptions::default()));
    }
}

#[test]
fn in_a_folder_no_database_but_places_is_read() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["places.sqlite", "cookies.sqlite"] {
        fs::write(folder.path().join(name), database(PLACES)).unwrap();
    }
    assert_eq!(links(folder.path()).len(), 3);
}

#[test]
fn the_trash_and_the_sponsored_bookmarks_of_vivaldi_and_opera_are_left_out() {
    let folder = |name: &str, more: &str| {
        format!(
            r#"{{"children": [{{"name": "x", {more} "url": "https://{name}.example/"}}], "name": "{name}"}}"#
        )
    };
    let file = format!(
        r#"{{"roots": {{"bookmark_bar": {}, "custom_root": {{"speedDial": {}, "trash": {}, "unsorted": {}}},
            "other": {}, "trash": {}}}}}"#,
        folder("bar", r#""meta_info": {"Description": ""},"#),
        folder("dial", r#""meta_info": {"partner_id": "7"},"#),
        folder("deleted", ""),
        folder("unsorted", ""),
        folder("other", r#""meta_info": {"Partner": "7"},"#),
        folder("deleted", ""),
    );
    let read: Vec<_> = posts(file).into_iter().map(|post| (post.link, post.folder.join("/"))).collect();
    assert_eq!(
        read,
        [
            ("https://bar.example/".into(), "bar".into()),
            ("https://unsorted.example/".into(), "unsorted".into())
        ]
    );
}
