//! Browsers as managers, on made-up profiles. `checks/browser_profiles.py` has real ones.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::crawl::assert_says;
use crate::sandbox::{Ran, Sandbox, fixture};

const FIREFOX_LINKS: [&str; 3] =
    ["https://glaze.example/ash", "https://kiln.example/wood", "https://tea.example/"];

/// A sandbox that is also the home folder, with one account.
fn with_account(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pipeline.toml", format!("[[account]]\nname = 'mine'\n{keys}"));
    sandbox
}

#[track_caller]
fn exits(sandbox: &Sandbox, code: i32, args: &str) -> Ran {
    let mut command = sandbox.command(args);
    let ran: Ran =
        command.env("HOME", sandbox.path("")).env_remove("XDG_CONFIG_HOME").output().unwrap().into();
    assert_eq!(ran.code, Some(code), "tagcube {args}\n{}", ran.err);
    ran
}

fn links(sandbox: &Sandbox) -> Vec<String> {
    let lines = sandbox.ok("export --to jsonl --include-private").out;
    let link = |line| serde_json::from_str::<Value>(line).unwrap()["link"].as_str().unwrap().to_owned();
    let mut links: Vec<String> = lines.lines().map(link).collect();
    links.sort();
    links
}

/// The connection holds an exclusive lock and has every row in its WAL, as a running Firefox may.
fn start_firefox(sandbox: &Sandbox, profile: &str) -> Connection {
    let db = Connection::open(sandbox.write(&format!("{profile}/places.sqlite"), "")).unwrap();
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL").unwrap();
    db.execute_batch(&fs::read_to_string(fixture("browsers/places.sql")).unwrap()).unwrap();
    db
}

fn chrome_file(links: &[&str]) -> String {
    let bookmark =
        |link| json!({"date_added": "13344473600000000", "name": "A page", "type": "url", "url": link});
    let children: Vec<Value> = links.iter().map(bookmark).collect();
    json!({"roots": {"bookmark_bar": {"children": children, "name": "Bookmarks bar"}}, "version": 1})
        .to_string()
}

#[test]
fn a_running_firefox_is_synced_in_private_without_a_token_or_a_contact() {
    let sandbox = with_account("kind = 'firefox'\npath = '~/profile'");
    let firefox = start_firefox(&sandbox, "profile");
    exits(&sandbox, 0, "run");
    assert_eq!(links(&sandbox), FIREFOX_LINKS);
    assert_eq!(sandbox.run("export --to jsonl").out, "");

    firefox.execute_batch("UPDATE moz_bookmarks SET fk = 4 WHERE id = 9").unwrap();
    let rows: Value = serde_json::from_str(&exits(&sandbox, 0, "sync --format json").out).unwrap();
    assert_eq!(
        (&rows[0]["account"], &rows[0]["added"], &rows[0]["withdrawn"]),
        (&json!("mine"), &json!(1), &json!(1))
    );
    assert_eq!(fs::read_dir(sandbox.path("profile")).unwrap().count(), 2);

    // This is how Firefox starts again after its file was damaged.
    let before = links(&sandbox);
    firefox.execute_batch("DELETE FROM moz_bookmarks WHERE id IN (7, 8, 9)").unwrap();
    assert_says(&exits(&sandbox, 0, "sync").err, &["none is taken as deleted"]);
    assert_eq!(links(&sandbox), before);
}

#[test]
fn a_missing_or_half_written_file_deletes_nothing() {
    let sandbox = with_account("kind = 'brave'\npath = 'profile'");
    let (a, b, c) = ("https://a.example/", "https://b.example/", "https://c.example/");
    let whole = chrome_file(&[a, b, "https://www.debian.org/News/", "file:///etc/motd"]);
    sandbox.write("profile/Bookmarks", &whole);
    sandbox.write("profile/AccountBookmarks", chrome_file(&[c]));
    exits(&sandbox, 0, "sync");
    assert_eq!(links(&sandbox), [a, b, c]);

    for broken in
        ["", "{}", &whole[..whole.len() - 1], &whole[..whole.find(b).unwrap()], "https://a.example/"]
    {
        sandbox.write("profile/Bookmarks", broken);
        assert_says(&exits(&sandbox, 1, "sync").err, &["mine: cannot read", "Nothing is deleted"]);
    }
    assert_says(&sandbox.run("status").out, &["bookmarks cannot be read"]);
    fs::remove_file(sandbox.path("profile/Bookmarks")).unwrap();
    exits(&sandbox, 0, "sync");
    fs::remove_dir_all(sandbox.path("profile")).unwrap();
    assert_says(&exits(&sandbox, 1, "sync").err, &["not the folder of a Brave profile"]);
    assert_eq!(links(&sandbox), [a, b, c]);

    // One bookmark was deleted, and the other has moved into the signed-in account.
    sandbox.write("profile/Bookmarks", chrome_file(&[]));
    sandbox.write("profile/AccountBookmarks", chrome_file(&[a, c]));
    exits(&sandbox, 0, "sync");
    assert_eq!(links(&sandbox), [a, c]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_path_the_default_profile_is_found() {
    let sandbox = with_account("kind = 'firefox'");
    assert_says(&exits(&sandbox, 1, "sync").err, &["no Firefox profile was found"]);
    let root = "snap/firefox/common/.mozilla/firefox";
    let ini = "[Profile1]\nName=old\nPath=a.old\nDefault=1\n\n[Profile0]\nName=new\nPath=b.new\n\n[Install4F]\nDefault=b.new\n";
    sandbox.write(&format!("{root}/profiles.ini"), ini.replace('\n', "\r\n"));
    let _running = start_firefox(&sandbox, &format!("{root}/b.new"));
    start_firefox(&sandbox, &format!("{root}/a.old"))
        .execute_batch("UPDATE moz_bookmarks SET fk = 4")
        .unwrap();
    exits(&sandbox, 0, "sync");
    assert_eq!(links(&sandbox), FIREFOX_LINKS);

    for (kind, root) in [
        ("chrome", ".config/google-chrome"),
        ("chrome", ".config/chromium"),
        ("edge", ".var/app/com.microsoft.Edge/config/microsoft-edge"),
    ] {
        let sandbox = with_account(&format!("kind = '{kind}'"));
        sandbox.write(&format!("{root}/Default/Bookmarks"), chrome_file(&["https://home.example/"]));
        sandbox.write(&format!("{root}/Profile 1/Bookmarks"), chrome_file(&["https://work.example/"]));
        exits(&sandbox, 0, "sync");
        assert_eq!(links(&sandbox), ["https://home.example/"]);
    }
}

#[test]
fn a_browser_takes_no_saves_token_or_address() {
    for (keys, cause) in [
        ("kind = 'firefox'\nsave_here = true", "only reads Firefox's bookmarks"),
        ("kind = 'chrome'\ntoken_env = 'TOKEN'", "needs no `url` or `token_env`"),
        ("kind = 'pinboard'\npath = 'profile'", "only for browsers"),
        ("kind = 'pinboard'", "needs `token_env`"),
        ("kind = 'safari'", "`firefox`"),
    ] {
        assert_says(&exits(&with_account(keys), 2, "sync").err, &[cause]);
    }
}

#[test]
fn one_new_bookmark_on_a_new_subject_shapes_the_next_list() {
    let sandbox = crate::inbox::reader(200);
    sandbox.write("pipeline.toml", "[[account]]\nname = 'mine'\nkind = 'chrome'\npath = 'profile'");
    let (wanted, now) = ("https://stars.example/mirrors", jiff::Timestamp::now().as_second());
    crate::inbox::publish(&sandbox, &format!("ann,{wanted},Polishing a telescope mirror,{}\n", now - 3600));
    assert!(!crate::inbox::links(&sandbox, "today").contains(&wanted.into()));

    // Chrome counts microseconds from 1601.
    let added = (jiff::Timestamp::now().as_second() + 11_644_473_600) * 1_000_000;
    let file = chrome_file(&["https://sky.example/1"]).replace("13344473600000000", &added.to_string());
    sandbox.write("profile/Bookmarks", file.replace("A page", "My first telescope mirror"));
    exits(&sandbox, 0, "sync");
    assert!(crate::inbox::links(&sandbox, "today --more").contains(&wanted.into()));
}
