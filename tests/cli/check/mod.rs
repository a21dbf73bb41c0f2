//! `check`, against servers on loopback.

mod bad_pages;
mod network;
mod privacy;
mod states;

use crate::crawl::mock::{Hit, Mock, Reply, reply, status};
use crate::sandbox::Sandbox;

/// A folder with these links as the untitled bookmarks of `me`, the newest first. It may reach every port of 127.0.0.1.
fn library(links: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    configure(&sandbox, "hosts = ['127.0.0.1']");
    import(&sandbox, links, "");
    sandbox
}

fn configure(sandbox: &Sandbox, keys: &str) {
    sandbox.write("pipeline.toml", format!("[pages]\ndelay = '5ms'\n{keys}"));
}

/// The first link was saved at 2020-09-13T12:26:40Z, and each other a second earlier.
fn import(sandbox: &Sandbox, links: &[String], flags: &str) {
    let row = |(age, link)| format!("{link},{}\n", 1_600_000_000 - age);
    sandbox.write("links.csv", format!("url,time\n{}", String::from_iter(links.iter().enumerate().map(row))));
    sandbox.ok(&format!("import links.csv {flags}"));
}

fn links(mock: &Mock, paths: &str) -> Vec<String> {
    paths.split_whitespace().map(|path| format!("{}{path}", mock.url)).collect()
}

fn html(body: impl AsRef<[u8]>) -> Reply {
    reply(200, &[("Content-Type", "text/html; charset=utf-8")], body)
}

/// A page whose title names its path, and whose text also names its server.
fn article(hit: &Hit) -> Reply {
    let port = hit.header("host").unwrap().rsplit(':').next().unwrap();
    html(format!("<title>Kiln {}</title><p>Kiln number {port} is fired with quokkawood.", hit.path))
}

/// A server without a robots.txt.
fn site(handler: impl Fn(&Hit) -> Reply + Send + Sync + 'static) -> Mock {
    Mock::start(move |hit| if hit.path == "/robots.txt" { status(404) } else { handler(hit) })
}

/// One field of the report. A null is empty.
fn reported(sandbox: &Sandbox, field: &str) -> Vec<String> {
    sandbox.rows("check --report").iter().map(|row| row[field].as_str().unwrap_or_default().into()).collect()
}

/// Moves every stored check this far into the past.
fn let_days_pass(sandbox: &Sandbox, days: i64) {
    let store = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    let sql = "UPDATE pages SET checked_at = checked_at - ?1, gone_since = gone_since - ?1";
    store.execute(sql, [days * 86_400]).unwrap();
}
