//! `start` and `autostart`, with a home folder in the sandbox. checks/web/setup.py has the set-up in a real browser.

mod autostart;
mod first_list;
mod instance;
mod settings;
mod setup;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::crawl::assert_says;
use crate::crawl::mock::{Mock, json_reply, ok, status};
use crate::sandbox::Sandbox;
use crate::web::client::{Answer, Served};

const CONFIG: &str = "home/.config/tagcube/pipeline.toml";
const DATA: &str = "home/.local/share/tagcube";
const LIKED: [&str; 6] = ["kiln", "glaze", "stoneware", "porcelain", "raku", "celadon"];
const OTHER: [&str; 8] =
    ["compiler", "election", "mortgage", "telescope", "vaccine", "football", "railway", "opera"];

/// Hacker News stories, each with a word of its own so that none looks like a copy of another.
fn stories(name: &str, count: usize, words: &[&str], shape: &str) -> Vec<Value> {
    let now = jiff::Timestamp::now().as_second() as usize;
    let story = |n: usize| {
        let own: String = format!("{name}{n:03}")
            .chars()
            .map(|c| c.to_digit(10).map_or(c, |d| (b'k' + d as u8) as char))
            .collect();
        let title = shape.replace("WORD", words[n % words.len()]).replace("OWN", &own);
        json!({"author": format!("{name}{}", n % 7), "url": format!("https://{name}{n}.example/"), "title": title, "created_at_i": now - 60 * n})
    };
    (0..count).map(story).collect()
}

/// A Hacker News with one page of stories, which answers only while `is_open`.
fn site(stories: Vec<Value>, is_open: Arc<AtomicBool>) -> Mock {
    Mock::start(move |hit| {
        if hit.route() == "/robots.txt" {
            return status(404);
        }
        wait_until("the site to open", || is_open.load(Ordering::Relaxed));
        let tags = hit.parameter("tags").unwrap();
        let author = tags.split_once("author_").map(|(_, author)| author);
        let is_wanted = |story: &&Value| {
            !hit.path.contains("created_at_i") && author.is_none_or(|author| story["author"] == author)
        };
        json_reply(200, json!({"hits": Vec::from_iter(stories.iter().filter(is_wanted))}))
    })
}

fn open_site() -> Mock {
    let all = [stories("pot", 30, &LIKED, "Pottery OWN WORD"), stories("any", 300, &OTHER, "The WORD OWN")];
    site(all.concat(), Arc::new(true.into()))
}

/// A reader who has not set up yet, and whose config has these sites in place of the default ones. `more` is TOML.
fn newcomer(sites: &[&str], more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let source = |(n, url)| {
        format!(
            "[[source]]\nname = 's{n}'\nkind = 'hackernews'\nurl = '{url}'\ndelay = '5ms'\nmax_backoff = '200ms'\ntimeout = '5m'\noptional = true\n"
        )
    };
    let sources: String = sites.iter().enumerate().map(source).collect();
    let more =
        if more.contains("[follow]") { more.into() } else { format!("{more}\n[follow]\ncatalogues = []") };
    sandbox.write(CONFIG, format!("data = '{}'\n{more}\n{sources}", sandbox.path(DATA).display()));
    sandbox
}

/// Runs `start`, and sends the owner's key with every request.
fn start(sandbox: &Sandbox) -> Served {
    let served =
        Served::start_app(sandbox.command("start --no-open --listen 127.0.0.1:0").env("HF_HUB_OFFLINE", "1"));
    let bearer = served.bearer();
    served.with(&bearer)
}

/// Sends a form that must be accepted, and returns where it leads.
#[track_caller]
fn send(served: &Served, path: &str, fields: &str) -> String {
    let answer = served.submit(path, fields, "");
    assert_eq!(answer.status, 303, "{path}: {}", answer.body);
    answer.header("location").into()
}

/// The limit only keeps a failure from hanging.
#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Follows the page of progress until it leads on to `path`.
#[track_caller]
fn wait_to_reach(served: &Served, path: &str) -> Answer {
    wait_until(path, || {
        let answer = served.get("/setup-progress");
        answer.status == 303 && answer.header("location") == path
    });
    served.wait_for(path, 200);
    served.ok(path)
}

fn titles(page: &Answer) -> Vec<String> {
    page.texts("#inbox ol .title")
}
