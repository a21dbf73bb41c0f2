//! What flows in from a manager.

use std::path::Path;

use serde_json::json;

use super::*;
use crate::crawl::mock::{Mock, Reply, json_reply, ok, redirect};

fn has_secret(path: &Path) -> bool {
    match path.read_dir() {
        Ok(mut entries) => entries.any(|entry| has_secret(&entry.unwrap().path())),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("s3cret"),
    }
}

#[test]
fn additions_edits_deletions_and_privacy_flow_in_and_an_export_beside_them_stays() {
    for_every_manager(120, |reader| {
        let Reader { manager, sandbox } = &reader;
        sandbox.write("old.txt", "https://export.example/");
        sandbox.ok("import old.txt");
        manager.state().bookmarks[1].is_public = true;
        assert_says(&reader.exits(0, "sync").err, &["home: 120 new bookmarks"]);
        let fields = |number| {
            let post = reader.posts().into_iter().find(|post| post["link"] == link(number));
            post.map(|post| json!([post["user"], post["title"], post["tags"], post["private"]]))
        };
        assert_eq!(fields(1), Some(json!(["me", "Link 1", ["tea"], true])));

        let mut state = manager.state();
        (state.bookmarks[0].title, state.bookmarks[0].tags) = ("Edited".into(), vec!["cake".into()]);
        (state.bookmarks[0].is_public, state.bookmarks[1].is_public) = (true, false);
        state.bookmarks[2].link = link(200);
        drop(state);
        reader.exits(0, "run");
        assert_eq!(fields(0), Some(json!(["me", "Edited", ["cake"], true])));
        assert_eq!(fields(1), Some(json!(["me", "Link 1", ["tea"], true])));
        assert_eq!((fields(2), fields(200).is_some(), reader.links().len()), (None, true, 121));
        assert!(manager.state().writes == 0 && !manager.mock.paths().contains(&"/robots.txt".into()));
        assert!(!has_secret(&sandbox.path("")));
    });
}

#[test]
fn a_refused_token_a_cut_off_answer_or_an_empty_page_deletes_nothing() {
    for_every_manager(3, |reader| {
        let (manager, elsewhere) = (&reader.manager, Mock::start(|_| ok("[]")));
        reader.exits(0, "sync");
        manager.state().bookmarks.pop();
        let loses_nothing = |exit| {
            let said = reader.exits(exit, "sync").err;
            assert_eq!(reader.links().len(), 3, "{said}");
            said
        };
        manager.state().refuses_token = true;
        assert_says(&loses_nothing(1), &["refused the token", "HOME_TOKEN"]);
        manager.state().refuses_token = false;

        manager.fail(|_, answer| {
            let Reply::Raw(bytes) = answer else { return answer };
            let body = String::from_utf8(bytes).unwrap().split_once("\r\n\r\n").unwrap().1.to_owned();
            Reply::Raw(format!("HTTP/1.1 200 OK\r\n\r\n{}", &body[..body.len() - 1]).into())
        });
        loses_nothing(1);
        manager.fail(|hit, _| ok(format!("<html>Log in to see {}</html>", hit.path)));
        loses_nothing(1);
        let target = elsewhere.url.clone();
        manager.fail(move |hit, _| redirect(&format!("{target}{}", hit.path)));
        loses_nothing(1);
        assert!(elsewhere.paths().is_empty());

        manager.fail(|hit, answer| match hit.route() {
            "/v1/posts/update" | "/api/v1/info" => answer,
            "/v1/posts/all" | "/api/v1/links" => ok("[]"),
            _ => json_reply(
                200,
                json!({"count": 0, "results": [], "items": [], "bookmarks": [], "nextCursor": null}),
            ),
        });
        assert_says(&loses_nothing(0), &["none is taken as deleted"]);
        assert!(!has_secret(&reader.sandbox.path("")));

        manager.state().fault = None;
        reader.exits(0, "sync");
        assert_eq!(reader.links(), [link(0), link(1)]);
    });
}

#[test]
fn a_well_formed_list_that_is_shorter_than_the_managers_own_count_deletes_nothing() {
    for_every_manager(3, |reader| {
        reader.exits(0, "sync");
        reader.manager.state().bookmarks[0].title = "Edited".into();
        reader.manager.fail(|_, answer| {
            let Reply::Raw(bytes) = answer else { return answer };
            let text = String::from_utf8(bytes).unwrap();
            let mut body: Value = serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap();
            for list in ["", "/results", "/items", "/bookmarks"] {
                body.pointer_mut(list).and_then(Value::as_array_mut).map(Vec::pop);
            }
            json_reply(200, body)
        });
        assert_says(&reader.exits(0, "sync").err, &["1 updated", "none is taken as deleted"]);
        assert_eq!(reader.links().len(), 3);
    });
}

#[test]
fn pinboard_is_read_whole_only_after_a_change_and_not_twice_in_five_minutes() {
    for_every_manager(1, |reader| {
        let Reader { manager, sandbox } = &reader;
        if manager.kind == "pinboard" {
            reader.exits(0, "sync");
            manager.state().bookmarks[0].title = "Edited".into();
            let ran: Ran = sandbox.command("sync").env("HOME_TOKEN", TOKEN).output().unwrap().into();
            assert_says(&ran.err, &["once in 5 minutes"]);
            manager.mock.assert_spaced(std::time::Duration::from_secs(3));
            manager.state().bookmarks[0].title = "Link 0".into();
            reader.exits(0, "sync");
            assert_eq!(manager.mock.hits().iter().filter(|hit| hit.route() == "/v1/posts/all").count(), 1);
        }
    });
}
