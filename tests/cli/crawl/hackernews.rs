//! Hacker News, and with it what holds for every listing that shows whole posts.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::mock::{Hit, Mock, json_reply, status};
use super::*;

/// Newest first.
#[derive(Clone, Default)]
struct Stories(Arc<Mutex<Vec<Value>>>);

fn link(number: usize) -> String {
    format!("https://links.example/{number}")
}

impl Stories {
    /// The higher the number, the newer, and seven share each second.
    fn submit(&self, numbers: std::ops::Range<usize>, author: impl Fn(usize) -> String) -> Self {
        let story = |n| json!({"author": author(n), "url": link(n), "title": format!("Story {n}"), "created_at_i": 1_700_000_000 + n / 7});
        self.0.lock().unwrap().splice(..0, numbers.rev().map(story));
        self.clone()
    }

    /// As Algolia does, it gives no query more than 1,000 hits, and takes a link for words.
    fn search(&self, hit: &Hit) -> Value {
        let author = hit.parameter("tags").and_then(|tags| Some(tags.split_once("author_")?.1.to_owned()));
        let filters = hit.parameter("numericFilters").unwrap_or_default();
        let limit = |start| filters.split(',').find_map(|filter| filter.strip_prefix(start)?.parse().ok());
        let (before, after): (Option<i64>, _) = (limit("created_at_i<"), limit("created_at_i>"));
        let words = hit.parameter("query").unwrap_or_default();
        let mut hits = self.0.lock().unwrap().clone();
        hits.retain(|story| {
            author.as_ref().is_none_or(|author| story["author"] == *author)
                && before.is_none_or(|before| story["created_at_i"].as_i64() < Some(before))
                && story["created_at_i"].as_i64() > after
                && story.to_string().contains(&words)
        });
        json!({"nbHits": hits.len(), "hits": hits[..hits.len().min(hit.number("hitsPerPage").unwrap_or(20).min(1000))]})
    }

    fn crawled_with(&self, keys: &str) -> (Mock, Sandbox) {
        let stories = self.clone();
        let mock = Mock::start(move |hit| match hit.route() {
            "/api/v1/search" | "/api/v1/search_by_date" => json_reply(200, stories.search(hit)),
            _ => status(404),
        });
        let sandbox = crawling("hackernews", &mock.url, keys);
        (mock, sandbox)
    }
}

fn pairs(numbers: std::ops::Range<usize>, author: impl Fn(usize) -> String) -> Vec<String> {
    let mut pairs: Vec<String> = numbers.map(|n| format!("{} {}", author(n), link(n))).collect();
    pairs.sort();
    pairs
}

fn pat(_: usize) -> String {
    "pat".into()
}

fn stranger(number: usize) -> String {
    format!("u{number}")
}

fn imported_after(sandbox: &Sandbox, command: &str) -> Vec<String> {
    sandbox.ok(command);
    sandbox.ok("import");
    stored_links(sandbox)
}

#[test]
fn a_history_is_read_past_the_cap_with_the_ties_at_each_edge_and_without_its_odd_records() {
    let stories = Stories::default().submit(0..2500, pat);
    let odd = [
        json!({"author": "pat", "title": "Ask: why?", "url": null}),
        json!({"author": "pat", "url": 7, "title": []}),
    ];
    stories.0.lock().unwrap().splice(..0, odd);
    let (mock, sandbox) = stories.crawled_with("listings = []\nusers = ['pat']");
    assert_eq!(imported_after(&sandbox, "scrape"), pairs(0..2500, pat));
    assert_eq!((mock.paths().len(), profile(&sandbox, "pat").header.complete), (4, Some(true)));
}

#[test]
fn a_short_run_stores_the_posts_of_listings_before_it_reads_any_history() {
    let author = |n| stranger(n % 40);
    let (mock, sandbox) = Stories::default().submit(0..1500, author).crawled_with("");
    let ran = sandbox.ok("run --max-requests 3");
    assert_says(&ran.err, &["40 new names and 1,500 new posts on 2 pages"]);
    assert!(mock.paths().iter().all(|path| !path.contains("author_")));
    assert_eq!(stored_links(&sandbox), pairs(0..1500, author));
    assert_eq!(profile(&sandbox, "u3").header.complete, Some(false));
}

#[test]
fn a_listing_keeps_its_own_numeric_filter_on_every_page() {
    let listing = "/api/v1/search_by_date?tags=story&hitsPerPage=100&numericFilters=created_at_i>1700000009";
    let (_, sandbox) =
        Stories::default().submit(0..320, pat).crawled_with(&format!("listings = ['{listing}']"));
    assert_eq!(imported_after(&sandbox, "harvest"), pairs(70..320, pat));
}

#[test]
fn a_later_harvest_goes_no_further_back_than_the_last() {
    let stories = Stories::default().submit(0..2500, pat);
    let (mock, sandbox) = stories.crawled_with("");
    sandbox.ok("harvest");
    stories.submit(2500..2510, pat);
    assert_eq!(mock.during(|| sandbox.ok("harvest")).len(), 1);
    assert_eq!(profile(&sandbox, "pat").posts.len(), 2510);
}

#[test]
fn every_few_hours_a_harvest_goes_back_over_the_young_stories_and_leaves_the_index_alone() {
    let site = Stories::default().submit(0..6, stranger);
    let now = jiff::Timestamp::now().as_second();
    let set_points = |points: i64| {
        for (story, (id, hours)) in
            site.0.lock().unwrap().iter_mut().zip((0..6).rev().zip([5, 6, 20, 50, 60, 70]))
        {
            (story["points"], story["num_comments"]) = (points.into(), (points / 10).into());
            (story["objectID"], story["created_at_i"]) =
                (format!("{id}").into(), (now - hours * 3600).into());
        }
    };
    let story = |id, points: i64| {
        format!("{} {points} {} https://news.ycombinator.com/item?id={id}", link(id), points / 10)
    };
    set_points(1);
    let (mock, sandbox) = site.crawled_with("listings = ['/api/v1/search_by_date?tags=story&hitsPerPage=3']");
    sandbox.ok("run");
    assert_eq!(stories(&sandbox), Vec::from_iter((0..6).map(|id| story(id, 1))));
    let index =
        || std::fs::metadata(sandbox.path("tagcube-data/index/public.cube")).unwrap().modified().unwrap();
    let before = index();

    set_points(80);
    change_crawl_db(&sandbox, "UPDATE listings SET read_at = read_at - 4 * 3600000000");
    assert_eq!(mock.during(|| sandbox.ok("run")).len(), 2);
    assert_eq!(stories(&sandbox), Vec::from_iter((0..6).map(|id| story(id, if id == 0 { 1 } else { 80 }))));
    assert_eq!(index(), before);
}

#[test]
fn a_listing_brings_back_neither_a_deleted_post_nor_someone_forgotten() {
    let stories = Stories::default().submit(0..1, stranger).submit(1..6, pat);
    let (_, sandbox) = stories.crawled_with("");
    sandbox.ok("run");
    sandbox.ok("forget u0");
    let deleted = stories.0.lock().unwrap().remove(0);
    sandbox.ok("scrape pat --full");
    stories.0.lock().unwrap().insert(0, deleted);
    assert_eq!(imported_after(&sandbox, "harvest"), pairs(1..5, pat));
}

#[test]
fn past_the_bound_the_longest_waiting_leave_the_queue_and_keep_their_posts() {
    let stories = Stories::default().submit(0..8, stranger);
    let (mock, sandbox) = stories.crawled_with("max_queue = 10");
    sandbox.ok("harvest");
    sandbox.ok("scrape u2");
    stories.0.lock().unwrap().clear();
    stories.submit(8..18, stranger);
    assert_eq!(imported_after(&sandbox, "harvest"), pairs(0..18, stranger));
    assert_eq!(sandbox.rows("status")[0]["names"], 11);

    // Someone who is listed again is back in the queue.
    stories.submit(18..19, |_| stranger(0));
    sandbox.ok("harvest");
    let visits = mock.during(|| sandbox.ok("scrape"));
    let is_visited = |name: &str| visits.iter().any(|path| path.contains(&format!("author_{name}&")));
    assert_eq!((visits.len(), is_visited("u0"), is_visited("u1")), (10, true, false));
}

fn let_days_pass(sandbox: &Sandbox, days: u32) {
    change_crawl_db(
        sandbox,
        &format!("UPDATE listed_posts SET listed_at = listed_at - {days} * 86400000000"),
    );
}

#[test]
fn listed_posts_expire_after_thirty_days_unless_they_are_listed_again_or_their_owner_is_visited() {
    let stories = Stories::default().submit(0..4, stranger);
    let (_, sandbox) = stories.crawled_with("");
    sandbox.ok("harvest");
    sandbox.ok("scrape u2");
    let_days_pass(&sandbox, 29);
    stories.0.lock().unwrap().truncate(1);
    stories.submit(4..5, |_| stranger(0));
    assert_eq!(imported_after(&sandbox, "harvest").len(), 5);

    let_days_pass(&sandbox, 2);
    stories.0.lock().unwrap().clear();
    assert_eq!(
        imported_after(&sandbox, "harvest"),
        [pairs(4..5, |_| stranger(0)), pairs(2..4, stranger)].concat()
    );
    assert_eq!(sandbox.path("tagcube-data/profiles/s").read_dir().unwrap().count(), 3);
    assert_says(&sandbox.ok("status").out, &["Store: 3 users, 3 public posts.\n", "names    3:"]);

    stories.submit(1..2, stranger);
    assert!(imported_after(&sandbox, "harvest").contains(&format!("u1 {}", link(1))));
}

#[test]
fn a_link_that_was_shown_saved_or_dismissed_never_expires_and_neither_does_an_imported_post() {
    let stories = Stories::default().submit(0..30, stranger);
    for (number, story) in stories.0.lock().unwrap().iter_mut().enumerate() {
        story["created_at_i"] = (jiff::Timestamp::now().as_second() - 3600).into();
        story["title"] =
            format!("Story of {}", ["a kiln", "a wood kiln", "glazing", "bread", "chess"][number % 5]).into();
    }
    let (_, sandbox) = stories.crawled_with("max_queue = 1");
    sandbox.write("mine.csv", "link,title\nhttps://mine.example/,Firing a wood kiln\n");
    sandbox.ok("import mine.csv");
    imported_after(&sandbox, "harvest");
    let today = || {
        Vec::from_iter(sandbox.rows("today -n 3").iter().map(|row| row["link"].as_str().unwrap().to_owned()))
    };
    let shown = today();
    let others: Vec<usize> = (0..30).filter(|&n| !shown.contains(&link(n))).take(3).collect();
    sandbox.ok(&format!("save {}", link(others[0])));
    sandbox.ok(&format!("dismiss {}/#top", link(others[1]).replace("//", "//www.")));
    sandbox.write("theirs.csv", format!("user,link\n{},{}\n", stranger(others[2]), link(others[2])));
    sandbox.ok("import theirs.csv --source s --public");

    let_days_pass(&sandbox, 31);
    stories.0.lock().unwrap().clear();
    let kept = (0..30).filter(|n| shown.contains(&link(*n)) || others.contains(n));
    let mut kept: Vec<String> = kept.flat_map(|n| pairs(n..n + 1, stranger)).collect();
    kept.sort();
    assert!(!shown.is_empty() && kept.len() == shown.len() + 3);
    assert_eq!(imported_after(&sandbox, "harvest"), kept);
    assert_eq!(today(), shown);
    assert_says(&sandbox.ok("search story -n 30").out, &Vec::from_iter(shown.iter().map(String::as_str)));
    let imported = stored(&sandbox).into_iter().find(|post| post["link"] == link(others[2])).unwrap();
    assert!(!imported.to_string().contains("Story"), "only the crawl gave it a title: {imported}");
}

#[test]
fn posts_that_version_3_listed_expire_thirty_days_after_the_upgrade() {
    let stories = Stories::default().submit(0..2, stranger);
    let (_, sandbox) = stories.crawled_with("");
    imported_after(&sandbox, "harvest");
    stories.0.lock().unwrap().clear();
    change_crawl_db(
        &sandbox,
        "DROP TABLE listing_cursors; DROP TABLE failed_requests; DROP TABLE feed_name_key; DROP TABLE former_names;
         DROP TABLE listed_posts; DROP TABLE removed_posts; CREATE TABLE dropped (source, name, posts);
         UPDATE names SET found_at = 0; PRAGMA user_version = 3",
    );
    assert_eq!(imported_after(&sandbox, "harvest").len(), 2);
    let_days_pass(&sandbox, 31);
    assert_eq!(imported_after(&sandbox, "harvest").len(), 0);
}

#[test]
fn the_tags_of_a_source_guide_each_harvest_and_a_link_is_compared_whole() {
    let (mock, sandbox) =
        Stories::default().submit(0..30, stranger).crawled_with("listings = []\ntags = ['Story 7']");
    assert_eq!(imported_after(&sandbox, "harvest"), pairs(7..8, stranger));

    sandbox.write("mine.csv", format!("user,link\nkim,{}", link(2)));
    sandbox.ok("import mine.csv --public");
    sandbox.ok("harvest --near kim");
    assert!(mock.paths().last().unwrap().contains("restrictSearchableAttributes"));
    assert_eq!(sandbox.rows("status")[0]["names"], 2, "those of links 20 to 29 match as words");
}
