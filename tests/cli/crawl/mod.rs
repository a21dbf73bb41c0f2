//! The crawler, against servers on loopback that keep their own log of requests.
//!
//! Times are only ever checked from below, which a loaded machine cannot make fail.

mod atproto;
mod bad_input;
mod clocks;
mod commands;
mod contract;
mod exit_status;
mod feed_secrets;
mod feeds;
mod first_run;
mod gate;
mod guided;
mod hackernews;
mod hypothesis;
mod identity;
mod kinds;
pub mod mock;
mod odd_records;
mod processes;
mod profiles;
mod recording;
mod robots;
pub mod site;
mod status;
mod windows;
mod withdrawal;

use std::time::{Duration, Instant};

use serde_json::Value;
use tagcube_posts::Profile;

use crate::sandbox::{Sandbox, fixture};

/// The delay of a source that does not set its own.
const DELAY: Duration = Duration::from_millis(5);

/// A `[[source]]` of this name, kind and address, with more keys.
fn source(name: &str, kind: &str, url: &str, keys: &str) -> String {
    let delay = if keys.contains("delay =") { "" } else { "delay = '5ms'" };
    format!("[[source]]\nname = '{name}'\nkind = '{kind}'\nurl = '{url}'\n{delay}\n{keys}\n")
}

fn configure(sandbox: &Sandbox, sources: &str) {
    sandbox.write("pipeline.toml", format!("contact = 'mailto:ops@example.org'\n{sources}"));
}

/// A sandbox with one source, called `s`.
pub fn crawling(kind: &str, url: &str, keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    configure(&sandbox, &source("s", kind, url, keys));
    sandbox
}

/// Adds the files that version 0.1.0 left of a Pinboard source, which must never be replaced. It read `ada`
/// and `ADA` with posts 3, 2 and 1; read `Eve` and forgot her; and read `pat` again after she had saved
/// post 4 and hidden post 2.
fn add_pinboard_of_version_1(sandbox: &Sandbox) {
    for file in std::fs::read_dir(fixture("sites/v1/pinboard")).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let folder = if name == "crawl.db" { "" } else { "profiles/s/" };
        sandbox.write(&format!("tagcube-data/{folder}{name}"), std::fs::read(file.path()).unwrap());
    }
    sandbox.ok("import");
}

pub fn change_crawl_db(sandbox: &Sandbox, sql: &str) {
    rusqlite::Connection::open(sandbox.path("tagcube-data/crawl.db")).unwrap().execute_batch(sql).unwrap();
}

fn profile_file(user: &str) -> String {
    format!("tagcube-data/profiles/s/{user}.xml")
}

fn profile(sandbox: &Sandbox, user: &str) -> Profile {
    Profile::read(sandbox.read(&profile_file(user)).as_bytes()).unwrap()
}

/// Each story in the store, as `link points comments discussion` with `-` for what is unknown.
fn stories(sandbox: &Sandbox) -> Vec<String> {
    let store = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    let sql =
        "SELECT concat_ws(' ', link, ifnull(points, '-'), ifnull(comments, '-'), ifnull(discussion, '-'))
               FROM stories ORDER BY link";
    store.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The posts in the store that are not withdrawn.
fn stored(sandbox: &Sandbox) -> Vec<Value> {
    sandbox
        .ok("export --to jsonl --include-hatena")
        .out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// `user link` for each of them, sorted.
pub fn stored_links(sandbox: &Sandbox) -> Vec<String> {
    let pair =
        |post: &Value| format!("{} {}", post["user"].as_str().unwrap(), post["link"].as_str().unwrap());
    let mut pairs: Vec<String> = stored(sandbox).iter().map(pair).collect();
    pairs.sort();
    pairs
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}
