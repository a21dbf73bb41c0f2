//! `stats`, and the pages of plots.

use serde_json::Value;

use super::client::{Served, texts};
use super::{add, club};
use crate::sandbox::{Sandbox, fixture};

#[test]
fn every_format_starts_with_the_five_counts() {
    let sandbox = club();
    let json: String = sandbox.ok("stats --format json").out.split_whitespace().collect();
    assert!(json.starts_with(r#"{"users":4,"links":5,"tags":6,"posts":6,"assignments":8,"#), "{json}");
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["shared_per_user"], 0.25);
    let csv = sandbox.ok("stats --format csv").out;
    let (header, row) = csv.split_once('\n').unwrap();
    assert!(
        header.starts_with("users,links,tags,posts,assignments,") && row.starts_with("4,5,6,6,8,"),
        "{csv}"
    );
    assert_eq!(header.split(',').count(), row.split(',').count());
    assert!(sandbox.ok("stats").out.starts_with("4 users, 5 links, 6 tags, 6 posts, 8 assignments\n"));
}

#[test]
fn an_empty_store_says_how_to_fill_it() {
    assert!(Sandbox::new().exits(1, "stats").err.contains("tagcube import"));
}

#[track_caller]
fn captions(page: &str) -> Vec<String> {
    assert!(texts(page, "script, link, img, [src]").is_empty(), "the page needs another file");
    assert!(!page.contains("NaN") && !page.contains("inf,"));
    texts(page, ".plot figcaption")
}

#[test]
fn the_page_of_statistics_plots_what_there_is() {
    let sandbox = club();
    let page = sandbox.ok("stats --html -").out;
    assert_eq!(captions(&page).len(), 10);
    assert!(page.ends_with("</html>\n"));
    assert!(texts(&page, ".series title").contains(&"1 user: 4 links".into()));

    let bare = Sandbox::new();
    add(&bare, "user,link\nann,http://a.example/\n");
    let expected = ["links per user figure 3.6", "users per link figure 3.7"];
    assert_eq!(captions(&bare.ok("stats --html -").out), expected);
    let stats: Value = serde_json::from_str(&bare.ok("stats --format json").out).unwrap();
    assert_eq!(stats["distributions"][8]["mean"], 0.0, "a post without tags has no tags");
    for page in [page, Served::start(&sandbox, "").ok("/stats").body] {
        assert_eq!(page.matches("Matteo Bertini’s thesis").count(), 1);
    }
}

#[test]
fn asking_for_plots_does_not_change_an_evaluation() {
    let sandbox = Sandbox::new();
    sandbox.command("import").arg(fixture("reference/cube.csv")).output().unwrap();
    for command in ["evaluate", "evaluate --task tags"] {
        assert_eq!(sandbox.ok(&format!("{command} --html page.html")).out, sandbox.ok(command).out);
    }
}

#[test]
fn the_page_of_an_evaluation_plots_its_figures() {
    let sandbox = Sandbox::new();
    sandbox.command("import").arg(fixture("reference/cube.csv")).output().unwrap();
    let page = |args: &str| {
        let rows = sandbox.rows(&format!("evaluate {args} --html page.html"));
        (rows, sandbox.read("page.html"))
    };

    let (rows, links) =
        page("--ranker popular --ranker utu --ranker uhu --ranker uth --ranker uth:norm=true --ranker hyper");
    assert_eq!(captions(&links).len(), 4 * 11, "three families and the best");
    let recall = format!(
        "uth at 10: {:.4}",
        rows.iter().find(|row| row["ranker"] == "uth").unwrap()["recall"].as_f64().unwrap()
    );
    assert!(texts(&links, ".series title").contains(&recall), "{recall}");

    let (_, one_depth) = page("--ranker uth -k 7");
    assert_eq!((captions(&one_depth).len(), texts(&one_depth, ".bars").len()), (0, 11));

    let (_, tags) = page("--task tags --ranker user --ranker link");
    assert_eq!(captions(&tags), ["F1", "precision", "recall", "nDCG", "MRR", "MAP", "hit rate"]);
}
