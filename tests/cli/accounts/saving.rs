//! What flows out to a manager.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;

use super::managers::Bookmark;
use super::*;
use crate::crawl::mock::status;
use crate::crawl::wait_until;

#[test]
fn a_save_is_private_on_both_sides_and_goes_when_it_is_deleted_there() {
    for_every_manager(1, |reader| {
        let said =
            reader.exits(0, &format!("save {} --tags kilns,diy --title Wood --note Slow", link(7))).err;
        assert_says(&said, &["home has it"]);
        let saved = Bookmark {
            link: link(7),
            title: "Wood".into(),
            note: "Slow".into(),
            tags: vec!["kilns".into(), "diy".into()],
            ..Bookmark::default()
        };
        assert_eq!(reader.manager.state().bookmarks.pop(), Some(saved));
        assert_eq!(reader.posts()[0]["private"], true);
        reader.exits(0, "sync");
        assert_eq!((reader.links(), reader.manager.state().writes), (vec![link(0)], 1));
    });
}

#[test]
fn saving_a_link_that_the_manager_has_only_adds_tags_and_none_where_others_would_see_them() {
    for_every_manager(2, |reader| {
        let mut state = reader.manager.state();
        // Karakeep's own check for a known link misses this one.
        (state.bookmarks[0].link, state.bookmarks[1].is_public) = (link(0) + "/töpfern", true);
        state.bookmarks[0].note = "Mine".into();
        let mut expected = state.bookmarks.clone();
        drop(state);
        reader.exits(0, &format!("save {} --tags TEA,kilns --title Other", expected[0].link));
        let said = reader.exits(0, &format!("save {} --tags secret", link(1))).err;
        assert_says(&said, &[&link(1), "others may see"]);
        expected[0].tags.push("kilns".into());
        assert_eq!(reader.manager.state().bookmarks, expected);

        // The same once the bookmark is known here.
        reader.exits(0, "sync");
        reader.exits(0, &format!("save {} --tags diy", expected[0].link));
        expected[0].tags.push("diy".into());
        assert_eq!(reader.manager.state().bookmarks, expected);
        assert!(reader.posts()[1]["tags"].as_array().unwrap().contains(&json!("secret")));
    });
}

#[test]
fn a_near_twin_is_left_alone_and_the_save_is_kept() {
    for_every_manager(2, |reader| {
        let [had, saved] =
            [["/#/1", "/?a=1&b=2"], ["/#/2", "/?b=2&a=1"]].map(|rests| rests.map(|rest| link(0) + rest));
        let mut state = reader.manager.state();
        state.bookmarks.iter_mut().zip(&had).for_each(|(bookmark, link)| bookmark.link = link.clone());
        let before = state.bookmarks.clone();
        drop(state);
        let said = saved.clone().map(|link| reader.exits(0, &format!("save {link} --tags kilns")).err);
        let after = reader.manager.state().bookmarks.clone();
        assert_eq!(after[..2], before);
        // linkding cannot hold one query in two orders.
        let sent = if reader.manager.kind == "linkding" { 1 } else { 2 };
        assert_eq!(Vec::from_iter(after[2..].iter().map(|bookmark| bookmark.link.clone())), saved[..sent]);
        if sent == 1 {
            assert_says(&said[1], &[&had[1], &saved[1], "only here"]);
            assert!(!said[1].contains("home has it"));
        }
        reader.exits(0, "sync");
        assert!(reader.links().len() == 4 && saved.iter().all(|link| reader.links().contains(link)));
    });
}

#[test]
fn a_long_title_is_shortened_and_a_refused_save_is_named_once_and_holds_up_no_other() {
    for_every_manager(1, |reader| {
        let (manager, refused) = (&reader.manager, format!("{}/{}", link(8), "a".repeat(9000)));
        manager.state().refuses_token = true;
        let mut said = reader.exits(0, &format!("save {refused}")).err;
        reader.exits(0, &format!("save {} --title {}", link(9), "🏺".repeat(1200)));
        manager.state().refuses_token = false;

        // linkding's limit is known beforehand. These two get the link in an address, which is too long.
        said += &reader.exits(i32::from(matches!(manager.kind, "pinboard" | "karakeep")), "sync").err;
        let is_taken = manager.state().bookmarks.iter().any(|bookmark| bookmark.link == refused);
        assert_eq!(
            said.matches(&format!("did not take {}", link(8))).count(),
            usize::from(!is_taken),
            "{said}"
        );
        let last = manager.state().bookmarks.last().cloned().unwrap();
        assert!(last.link == link(9) && last.title.starts_with("🏺🏺"));
        let rows: Value = serde_json::from_str(&reader.exits(0, "sync --format json").out).unwrap();
        assert!(rows[0]["waiting"] == 0 && reader.links().contains(&refused));
    });
}

#[test]
fn a_save_that_always_makes_the_server_fail_does_not_hold_up_the_next() {
    for_every_manager(1, |reader| {
        let manager = &reader.manager;
        if manager.kind == "linkding" {
            manager
                .fail(|hit, answer| if hit.parameter("url") == Some(link(7)) { status(500) } else { answer });
            assert_says(&reader.exits(0, &format!("save {}", link(7))).err, &["cannot send", &link(7)]);
            reader.exits(0, &format!("save {}", link(8)));
            reader.command("sync").output().unwrap();
            assert_eq!(manager.state().bookmarks[1].link, link(8));
        }
    });
}

#[test]
fn tags_reach_karakeep_after_its_tag_call_has_failed_once() {
    for_every_manager(1, |reader| {
        let manager = &reader.manager;
        if manager.kind == "karakeep" {
            manager.fail(|hit, answer| if hit.route().ends_with("/tags") { status(500) } else { answer });
            assert_says(
                &reader.exits(0, &format!("save {} --tags kilns", link(7))).err,
                &["It waits for home"],
            );
            manager.state().fault = None;
            manager.state().bookmarks[1].tags.clear();
            reader.exits(0, "sync");
            assert_eq!(
                Vec::from_iter(manager.state().bookmarks.iter().map(|bookmark| bookmark.tags.join(" "))),
                ["tea", "kilns"]
            );
        }
    });
}

#[test]
fn a_save_that_cannot_go_out_waits_and_is_sent_once_across_a_kill() {
    for_every_manager(1, |reader| {
        let manager = &reader.manager;
        manager.state().refuses_token = true;
        assert_says(&reader.exits(0, &format!("save {}", link(7))).err, &["It waits for home"]);
        manager.state().refuses_token = false;

        // The manager takes the link, and the process dies before it hears so.
        let is_killed = Arc::new(AtomicBool::new(false));
        let killed = is_killed.clone();
        manager.fail(move |hit, answer| {
            if hit.route() == "/v1/posts/add" || hit.body.get("url").or(hit.body.get("link")).is_some() {
                wait_until(|| killed.load(SeqCst));
            }
            answer
        });
        let mut child = reader.command("sync").stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| manager.state().writes == 1);
        child.kill().unwrap();
        child.wait().unwrap();
        is_killed.store(true, SeqCst);

        let rows: Value = serde_json::from_str(&reader.exits(0, "sync --format json").out).unwrap();
        assert_eq!((&rows[0]["waiting"], manager.state().writes), (&0.into(), 1));
        assert_eq!(reader.links(), [link(0), link(7)]);
    });
}

#[test]
fn only_a_web_link_is_saved_and_only_the_readers_own_go_to_the_manager() {
    for_every_manager(0, |reader| {
        reader.exits(2, "save javascript:alert(1)");
        reader
            .sandbox
            .write("club.csv", format!("user,link,title\nann,{},Kilns\nben,{},Tea", link(1), link(2)));
        reader.sandbox.ok("import club.csv");
        reader.exits(1, &format!("save {} --user anne", link(1)));
        reader.exits(0, &format!("save {} --user ben", link(1)));
        let post = reader.posts().into_iter().find(|post| post["private"] == true).unwrap();
        assert!(post["user"] == "ben" && post["title"] == "Kilns" && reader.manager.mock.paths().is_empty());
    });
}
