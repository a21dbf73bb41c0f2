//! What the pages and commands say about people, tags and links is true, however a name was typed.

use serde_json::json;

use super::client::Served;
use super::keys::Key;
use super::{add, club};

#[test]
fn a_name_is_found_in_any_case_and_with_spaces_around_it_unless_two_people_fit() {
    let sandbox = club();
    add(&sandbox, "user,link,tags\nEve,http://e.example/1,trains\neve,http://e.example/2,trains\n");
    let server = Served::start(&sandbox, "");
    for (typed, name) in
        [("ANN", "ann"), ("+Bob+", "bob"), ("ann@local+", "ann"), ("Eve+", "Eve"), ("eve", "eve")]
    {
        assert_eq!(server.ok(&format!("/api/posts?user={typed}")).json()[0]["user"], name, "{typed}");
    }
    assert_eq!(server.get("/api/posts?user=EVE").status, 404);
    assert!(server.ok("/tag?name=+Trains+&for=CY+").texts("#related").concat().contains("1 link of theirs"));
    sandbox.ok("mute user BOB --user ann");
    assert_eq!(sandbox.rows("mute --user ann")[0]["name"], "bob");
}

#[test]
fn someone_who_never_used_a_tag_has_no_use_of_it() {
    // bob saved the link that ann tagged `plants`.
    let sandbox = club();
    assert!(sandbox.rows("similar tag plants --used-by bob").is_empty());
    let said = Served::start(&sandbox, "").ok("/tag/plants?for=bob").texts("#related").concat();
    assert!(!said.contains("of theirs") && said.contains("no link with this tag"), "{said}");
}

#[test]
fn a_link_saved_under_several_spellings_has_each_note_with_its_date() {
    let sandbox = club();
    let posts = "user,link,note,time,private\neve,http://moss.example/?,First,2007-01-01,no\n\
                 eve,https://www.moss.example/,Second,2008-02-02,no\nann,http://moss.example/#,Third,2009-01-01,yes\n\
                 ann,https://moss.example,Fourth,2010-01-01,yes\n";
    add(&sandbox, posts);
    let server = Served::start(&sandbox, "");
    let eve = &server.ok("/api/link?name=http://moss.example/").json()["posts"][0];
    let notes = json!([{"note": "First", "time": "2007-01-01T00:00:00Z"}, {"note": "Second", "time": "2008-02-02T00:00:00Z"}]);
    assert_eq!([&eve["note"], &eve["notes"]], [&json!("First\n\nSecond"), &notes]);
    let page = server.with(&Key::new(&sandbox, "ann").bearer).ok("/link?name=http://moss.example/");
    let shown = page.texts(".note");
    assert_eq!(shown[..3], ["Fourth", "Third", "First"]);
    assert!(shown[3].starts_with("Second (saved again on") && shown[3].contains("2008"), "{shown:?}");
}

#[test]
fn nobody_is_listed_as_similar_with_a_score_of_zero() {
    // eve and fay share one of about 300 links each, which is a cosine of 0.003.
    let sandbox = club();
    add(&sandbox, "user,link,tags\neve,http://rails.example/,\nfay,http://f.example/,\n");
    let many = (0..300).map(|at| format!("eve,http://e.example/{at},\nfay,http://f.example/{at},\n"));
    add(&sandbox, &format!("user,link,tags\nfay,http://rails.example/,\n{}", String::from_iter(many)));
    let page = Served::start(&sandbox, "").ok("/user/eve");
    assert_eq!(page.texts(".names a"), ["ann"]);
}

#[test]
fn a_misspelt_interest_is_corrected_whatever_separates_it() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    for typed in ["trainz%3Bwind", "trainz%E3%80%81wind", "trainz+and+wind"] {
        let links =
            server.ok(&format!("/recommend?tags={typed}")).attributes("a[href*='tags=trains']", "href");
        assert!(server.ok(&links[0]).body.contains("someone who likes trains, wind."), "{typed}");
    }
}
