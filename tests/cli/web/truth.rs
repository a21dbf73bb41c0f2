//! What the pages and commands say about people, tags and links is true, however a name was typed.

use super::client::Served;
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
