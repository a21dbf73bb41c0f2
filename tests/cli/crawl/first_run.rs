//! `init --like`. `checks/first_minute.py` has the run that follows it, at the default delays.

use super::mock::{Mock, ok, status};
use super::*;

const EXPORT: &str = r#"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>
<DT><A HREF="https://kilns.example/wood" TAGS="pottery,say &quot;hi&quot;">Firing with wood</A>
<DT><A HREF="https://kilns.example/salt" TAGS="pottery">Firing with salt</A>
<DT><A HREF="http://192.168.1.9/admin">The router</A></DL>"#;

fn after_init() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bookmarks.html", EXPORT);
    let ran = sandbox.ok("init --like bookmarks.html --contact mailto:me@example.org");
    assert_says(&ran.err, &["Nothing from your bookmarks is sent", "tagcube run --max-time 1m"]);
    sandbox
}

#[test]
fn it_imports_in_private_and_names_the_sources_that_need_no_key() {
    let sandbox = after_init();
    assert!(stored(&sandbox).is_empty());
    assert_eq!(sandbox.ok("export --to jsonl --include-private").out.lines().count(), 3);
    let mut kinds: Vec<String> =
        sandbox.rows("status").iter().map(|row| row["kind"].as_str().unwrap().into()).collect();
    kinds.sort();
    kinds.dedup();
    assert_eq!(kinds, ["hackernews", "hypothesis", "pinboard"]);
    assert_says(
        &sandbox.read("pipeline.toml"),
        &["\nmodel = \"minilm\"", "\ncontact = \"mailto:me@example.org\""],
    );
}

/// The config that `init` wrote, with no model and with each source at a mock: Hacker News at the first, and the
/// others at the second.
fn config_with_mocks(sandbox: &Sandbox, hacker_news: &Mock, others: &Mock) -> String {
    let to_mock = |line: &str| match line.split_once(" = ") {
        Some(("url", url)) => {
            format!("url = '{}'\n", if url.contains("algolia") { hacker_news } else { others }.url)
        }
        Some(("delay", _)) => "delay = '1ms'\nmax_backoff = '1ms'\n".into(),
        Some(("model", _)) => String::new(),
        _ => format!("{line}\n"),
    };
    let config: String = sandbox.read("pipeline.toml").lines().map(to_mock).collect();
    assert_eq!(config.matches("url = 'http://127.0.0.1").count(), config.matches("\n[[source]]").count());
    config
}

#[test]
fn a_default_source_that_is_down_or_forbids_robots_is_not_the_readers_mistake() {
    let story = r#"{"hits": [{"author": "ann", "url": "https://kilns.example/", "title": "Kilns", "created_at_i": 9}]}"#;
    let failing_sites = [
        Mock::start(|_| ok("User-agent: *\nDisallow: /")),
        Mock::start(|_| ok("User-agent: *\nDisallow: /api\nDisallow: /rss")),
        Mock::start(|_| status(503)),
        Mock::start(|_| status(403)),
        Mock::start(|_| status(404)),
        Mock::start(|_| ok("<html>Just a moment...</html>")),
    ];
    for failing in &failing_sites {
        let working = Mock::start(move |hit| {
            ok(if hit.path.contains("created_at_i") { r#"{"hits": []}"# } else { story })
        });
        let sandbox = after_init();
        sandbox.write("pipeline.toml", config_with_mocks(&sandbox, &working, failing));
        let (run, status) = (sandbox.ok("run").err, sandbox.ok("status").out);
        assert_eq!(run.matches("Nothing is wrong with your setup").count(), 2, "{run}");
        for blame in ["error:", "`url`", "`users`", "own_site", "`kind`", "`delay`"] {
            assert!(!run.contains(blame) && !status.contains(blame), "{run}\n{status}");
        }
        assert_eq!(stored_links(&sandbox), ["ann https://kilns.example/"]);
    }
}

#[test]
fn a_run_in_which_no_default_source_works_is_to_be_tried_later() {
    let (sandbox, down) = (after_init(), Mock::start(|_| status(403)));
    sandbox.write("pipeline.toml", config_with_mocks(&sandbox, &down, &down));
    assert_says(&sandbox.exits(75, "run --quiet").err, &["none of the sources could be read"]);
}

#[test]
fn nothing_of_the_export_is_in_a_request_until_the_reader_turns_it_on() {
    let (sandbox, mock) = (after_init(), Mock::start(|_| ok(r#"{"hits": [], "rows": []}"#)));
    let config = config_with_mocks(&sandbox, &mock, &mock);
    assert!(config.contains("# users = [\"https://kilns.example/\"]") && !config.contains("192.168"));
    let requests = |config: &str| {
        sandbox.write("pipeline.toml", config);
        sandbox.run("run");
        format!("{:?}", mock.hits())
    };
    let sent = requests(&config);
    assert!(
        sent.contains("search_by_date")
            && ["pottery", "kiln", "Firing"].iter().all(|word| !sent.contains(word))
    );
    assert_says(&requests(&config.replace("# tags = ", "tags = ")), &["query=pottery", "tag=pottery"]);
}

#[test]
fn it_never_overwrites_a_config_and_writes_none_for_a_file_that_it_cannot_read() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.html", "");
    for file in ["missing.html", "empty.html"] {
        sandbox.exits(1, &format!("init --like {file}"));
        assert!(!sandbox.path("pipeline.toml").exists());
    }
    let sandbox = Sandbox::new();
    sandbox.write("bookmarks.html", EXPORT);
    sandbox.write("pipeline.toml", "# Mine");
    assert_says(&sandbox.exits(1, "init --like bookmarks.html").err, &["already exists"]);
    assert!(sandbox.read("pipeline.toml") == "# Mine" && !sandbox.path("tagcube-data").exists());
}

#[test]
fn an_export_that_names_its_owner_is_me() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "posts.xml",
        "<posts user='pat' tag=''><post href='https://kilns.example/' tag='pottery'/></posts>",
    );
    sandbox.ok("init --like posts.xml");
    assert_says(&sandbox.read("pipeline.toml"), &[r#"me = ["me","pat@local"]"#]);
}
