//! `today`, `dismiss` and `mute`, for a reader who likes kilns and sailing.

mod drawing;
mod feedback;
pub mod interests;
mod library;
mod mutes;
mod numbers;
mod privacy;

use std::fmt::Write;

use serde_json::Value;

use crate::sandbox::Sandbox;

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;

/// Each has its own words, and its name is in the address of each of its links.
const TOPICS: [(&str, [&str; 4]); 5] = [
    ("kiln", ["glaze", "clay", "firing", "porcelain"]),
    ("sailing", ["anchor", "rigging", "harbour", "keel"]),
    ("football", ["league", "striker", "referee", "stadium"]),
    ("mortgage", ["lender", "deposit", "broker", "valuation"]),
    ("makeup", ["lipstick", "mascara", "powder", "contour"]),
];

/// A word that no other number gives.
fn word(number: usize) -> String {
    let letter = |at: u32| char::from(b"bcdfghjklmnpqrtvwxz"[number * 7919 / 19usize.pow(at) % 19]);
    (0..5).flat_map(|at| [letter(at), 'o']).collect()
}

pub fn link(topic: &str, number: usize) -> String {
    format!(
        "https://{}.example/{topic}/{number}",
        word(number + 1000 * topic.bytes().map(usize::from).sum::<usize>())
    )
}

/// Posts for a table whose columns are `user,link,title,time`. No two are one story.
pub fn posts(
    user: impl Fn(usize) -> String,
    topic: &str,
    numbers: std::ops::Range<usize>,
    age: i64,
) -> String {
    let (at, (_, words)) = TOPICS.iter().enumerate().find(|(_, (name, _))| *name == topic).unwrap();
    let (mut rows, time) = (String::new(), jiff::Timestamp::now().as_second() - age);
    for number in numbers {
        let own = [0, 1].map(|part| word(100_000 + (at * 2 + part) * 5000 + number)).join(" ");
        let title = format!("{topic} {} {own}", words[number % words.len()]);
        writeln!(rows, "{},{},{title},{time}", user(number), link(topic, number)).unwrap();
    }
    rows
}

pub fn stranger(number: usize) -> String {
    format!("stranger{}", number % 23)
}

pub fn publish(sandbox: &Sandbox, rows: &str) {
    sandbox.write("more.csv", format!("user,link,title,time\n{rows}"));
    sandbox.ok("import more.csv --public");
}

/// `me` has 20 private posts about kilns and 10 about sailing. Strangers have `each` fresh ones about either, and 40
/// about each other topic.
pub fn reader(each: usize) -> Sandbox {
    reader_with_age(each, HOUR)
}

/// The same, where the strangers' posts are so many seconds old.
pub fn reader_with_age(each: usize, age: i64) -> Sandbox {
    let sandbox = Sandbox::new();
    let mine = |topic, count: usize| posts(|_| "me".into(), topic, 900..900 + count, 30 * DAY);
    sandbox.write("mine.csv", format!("user,link,title,time\n{}{}", mine("kiln", 20), mine("sailing", 10)));
    sandbox.ok("import mine.csv --private");
    let fresh =
        |(at, (topic, _)): (usize, (&str, _))| posts(stranger, topic, 0..if at < 2 { each } else { 40 }, age);
    publish(&sandbox, &TOPICS.into_iter().enumerate().map(fresh).collect::<String>());
    sandbox
}

/// As if a day had passed since each list was drawn.
pub fn next_day(sandbox: &Sandbox) {
    let store = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    store.execute("UPDATE shown SET day = date(day, '-1 day'), time = time - 86400", []).unwrap();
}

pub fn links(sandbox: &Sandbox, command: &str) -> Vec<String> {
    links_of(&sandbox.rows(command))
}

pub fn links_of(rows: &[Value]) -> Vec<String> {
    rows.iter().map(|row| row["link"].as_str().unwrap().to_owned()).collect()
}

pub fn about(topic: &str, links: &[String]) -> usize {
    links.iter().filter(|link| link.contains(&format!("/{topic}/"))).count()
}
