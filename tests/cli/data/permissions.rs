//! Other accounts on the machine cannot read the data folder.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

const POSTS: &str = "user,link\nann,http://a.example/\nbob,http://a.example/\nbob,http://b.example/\n";

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn with_contents(path: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(&path).into_iter().flatten();
    entries.flat_map(|entry| with_contents(entry.unwrap().path())).chain([path]).collect()
}

fn set_modes(path: PathBuf, folders: u32, files: u32) {
    for path in with_contents(path) {
        fs::set_permissions(&path, Permissions::from_mode(if path.is_dir() { folders } else { files }))
            .unwrap();
    }
}

#[track_caller]
fn assert_lacks(bits: u32, path: PathBuf) {
    for path in with_contents(path) {
        assert_eq!(mode(&path) & bits, 0, "{}", path.display());
    }
}

#[test]
fn a_new_data_folder_is_owner_only_whichever_command_makes_it() {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", POSTS);
    sandbox.ok("init --demo");
    for (folder, command) in [("a", "import posts.csv"), ("b", "harvest"), ("c", "run")] {
        sandbox.ok(&format!("{command} --data {folder}"));
        assert_lacks(0o077, sandbox.path(folder));
    }
}

#[test]
fn an_existing_folder_loses_others_and_keeps_its_group_also_when_read_only() {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", POSTS);
    sandbox.ok("import posts.csv --data old");
    sandbox.ok("index --data old");
    for (folders, files) in [(0o555, 0o444), (0o755, 0o644)] {
        set_modes(sandbox.path("old"), folders, files);
        assert_eq!(sandbox.rows("recommend ann --data old")[0]["link"], "http://b.example/");
        assert_lacks(0o007, sandbox.path("old"));
        assert_eq!([mode(sandbox.path("old")), mode(sandbox.path("old/store.db"))], [folders - 5, files - 4]);
    }
}

#[test]
fn a_folder_with_other_uses_keeps_its_permissions() {
    for data in [".", "shared"] {
        let sandbox = Sandbox::new();
        let posts = sandbox.write(&format!("{data}/posts.csv"), POSTS);
        sandbox.ok(&format!("import {data}/posts.csv --data {data}"));
        assert_lacks(0o077, sandbox.path(data).join("store.db"));
        set_modes(sandbox.path(data), 0o755, 0o644);
        sandbox.ok(&format!("index --data {data}"));
        assert_eq!([mode(sandbox.path(data)), mode(posts)], [0o755, 0o644]);
        for name in ["store.db", "index"] {
            assert_lacks(0o007, sandbox.path(data).join(name));
        }
    }
}

#[test]
fn public_output_has_the_permissions_of_any_new_file() {
    let sandbox = Sandbox::new();
    sandbox.write("usual/posts.csv", POSTS);
    sandbox.ok("import usual/posts.csv");
    sandbox.ok("recommend --all --format atom -o site/feeds");
    let usual = ["usual", "usual", "usual/posts.csv"].map(|name| mode(sandbox.path(name)));
    assert_eq!(["site", "site/feeds", "site/feeds/ann.xml"].map(|name| mode(sandbox.path(name))), usual);
    for (at, command) in [
        "export --to csv -o",
        "recommend ann -o",
        "similar user ann -o",
        "suggest-tags ann http://b.example/ -o",
        "today --all -o",
        "stats --html",
    ]
    .iter()
    .enumerate()
    {
        sandbox.ok(&format!("{command} {at}"));
        assert_eq!(mode(sandbox.path(&at.to_string())), usual[2], "{command}");
    }
}

#[test]
fn output_with_private_data_is_owner_only_also_in_place_of_a_file_that_was_not() {
    let sandbox = crate::inbox::reader(20);
    sandbox.write("batch.csv", "user,link\nme,http://a.example/\n");
    for command in [
        "today --format atom -o",
        "today stranger1 -o",
        "recommend -o",
        "recommend --like mine.csv -o",
        "recommend --all --include-private -o",
        "similar user me -o",
        "suggest-tags me http://a.example/ -o",
        "suggest-tags --batch batch.csv -o",
        "suggest-tags --untagged -o",
        "export --to csv --include-private -o",
        "stats --include-private --html",
    ] {
        for old in [None, Some(0o644)] {
            old.into_iter().for_each(|old| set_modes(sandbox.path("out"), 0, old));
            sandbox.ok(&format!("{command} out"));
            assert_eq!(mode(sandbox.path("out")), 0o600, "{command}");
        }
        fs::remove_file(sandbox.path("out")).unwrap();
    }
    sandbox.ok(&format!("import {} --public", crate::sandbox::fixture("reference/cube.csv").display()));
    sandbox.ok("today --all --include-private --format atom -o site/feeds");
    sandbox.ok(
        "evaluate --split last:20% --include-private --ranker popular --save-split site/split --html site/report.html",
    );
    assert_lacks(0o077, sandbox.path("site"));

    set_modes(sandbox.write("links.xml", ""), 0, 0o640);
    sandbox.ok("today --format atom -o links.xml");
    assert_eq!(mode(sandbox.path("links.xml")), 0o640, "a group that was let in stays in");
}
