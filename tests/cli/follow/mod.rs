//! Following feeds, against servers on loopback.

mod commands;
mod inbox;
mod page;
mod privacy;
mod refresh;
mod suggest;

use serde_json::Value;

use crate::crawl::mock::{Mock, ok, status};
use crate::inbox::HOUR;
use crate::sandbox::Sandbox;

/// A folder whose config has no source and no contact, and only shortens the delay.
fn follower() -> Sandbox {
    let sandbox = Sandbox::new();
    configure(&sandbox, "");
    sandbox
}

fn configure(sandbox: &Sandbox, more_keys: &str) {
    sandbox.write("pipeline.toml", format!("[pages]\ndelay = '5ms'\n{more_keys}"));
}

/// An RSS feed. Each entry is a link, a title, and its age in hours.
fn rss(title: &str, entries: &[(impl AsRef<str>, impl AsRef<str>, i64)]) -> String {
    let mut items = String::new();
    for (link, title, hours) in entries {
        let time = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(hours * HOUR);
        let (link, title, date) = (link.as_ref(), title.as_ref(), time.strftime("%a, %d %b %Y %H:%M:%S GMT"));
        items += &format!("<item><link>{link}</link><title>{title}</title><pubDate>{date}</pubDate></item>");
    }
    format!("<rss version='2.0'><channel><title>{title}</title>{items}</channel></rss>")
}

fn one_entry(title: &str) -> String {
    rss(title, &[("https://stew.example/barley", "Barley stew", 2)])
}

/// A server that has a feed at every address but robots.txt.
fn feeds_everywhere() -> Mock {
    Mock::start(|hit| if hit.path.ends_with("/robots.txt") { status(404) } else { ok(one_entry("Stews")) })
}

fn store(sandbox: &Sandbox) -> rusqlite::Connection {
    rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap()
}

/// Runs the pipeline as if every feed's time had come.
fn run_when_due(sandbox: &Sandbox) -> String {
    store(sandbox).execute("UPDATE follows SET due_at = 1", []).unwrap();
    sandbox.ok("run").err
}

fn column(rows: &[Value], field: &str) -> Vec<String> {
    rows.iter().map(|row| row[field].as_str().unwrap().to_owned()).collect()
}

fn states(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.rows("follow"), "state")
}
