//! Atom, from the command line and from the server.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::client::Served;
use super::{add, club};
use crate::sandbox::Sandbox;

/// The version 5 UUID of `//moss.example` in the URL namespace, by Python's `uuid.uuid5`. Changing it would
/// make every reader show every link again.
const MOSS_ID: &str = "urn:uuid:fee49d89-775e-5e0b-8f5a-9be242b43dd6";

/// The text of one child of each entry, from a feed that must be well-formed.
fn of_entries(feed: &str, child: &str) -> Vec<String> {
    let (mut reader, mut is_in_entry, mut found) = (Reader::from_str(feed), false, Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if is_in_entry && tag.name().as_ref() == child => {
                let text = reader.read_text(tag.name()).unwrap();
                found.push(quick_xml::escape::unescape(&text).unwrap().into_owned());
            }
            Event::Start(tag) => is_in_entry |= tag.name().as_ref() == "entry",
            Event::Eof => return found,
            _ => {}
        }
    }
}

#[test]
fn a_feed_has_no_filler_and_an_entry_keeps_its_id() {
    let sandbox = club();
    assert_eq!(sandbox.rows("recommend ann --ranker uhu").len(), 3);
    sandbox.ok("recommend ann --ranker uhu --format atom -o ann.xml");
    assert_eq!(of_entries(&sandbox.read("ann.xml"), "id"), [MOSS_ID]);

    // Now another spelling is the commonest, under another title, and all the cube's ids have moved.
    let again = "https://MOSS.example/?utm_source=x,<b>Moss</b> & \u{1}more";
    add(&sandbox, &format!("user,link,title\nabe,{again}\nal,{again}\nabe,http://aa.example/,\n"));
    let served = Served::start(&sandbox, "").ok("/feed/ann?ranker=uhu");
    assert!(served.head.contains("application/atom+xml"));
    assert!(
        served.body.contains(
            r#"rel="self" type="application/atom+xml" href="http://localhost/feed/ann?ranker=uhu""#
        )
    );
    assert_eq!(of_entries(&served.body, "id"), [MOSS_ID]);
    assert_eq!(of_entries(&served.body, "title"), ["<b>Moss</b> &  more"]);
    assert_eq!(of_entries(&served.body, "summary"), ["saved by bob, who shares 1 of your links"]);
}

/// The ids are Python's `uuid.uuid5(uuid.NAMESPACE_URL, "tagcube:user:ann\0" + settings)`.
#[test]
fn a_feed_s_id_follows_from_its_user_and_settings() {
    let sandbox = club();
    for (args, id) in [
        ("-n 3", "f638b6bd-53ff-5058-9045-c4937e951cbf"),
        ("--ranker uhu", "14bc603f-9804-5850-8a52-494fb6c27723"),
    ] {
        let feed = sandbox.ok(&format!("recommend ann --format atom {args}")).out;
        assert!(feed.contains(&format!("\n  <id>urn:uuid:{id}</id>")), "{feed}");
    }
}

#[test]
fn since_keeps_what_someone_saved_lately() {
    let sandbox = club();
    let feed = || sandbox.ok("recommend ann --ranker uhu --format atom --since 7d").out;
    assert!(of_entries(&feed(), "title").is_empty());
    let yesterday = jiff::Timestamp::now().as_second() - 86_400;
    add(&sandbox, &format!("user,link,title,time\nbob,http://new.example/,Fresh,{yesterday}\n"));
    assert_eq!(of_entries(&feed(), "title"), ["Fresh"]);
}

#[test]
fn all_writes_a_file_for_each_user_inside_the_folder() {
    let sandbox = club();
    add(&sandbox, "user,link\n../../up,http://kites.example/\nAnn,http://kites.example/\n");
    assert!(sandbox.exits(2, "recommend --all --format atom").err.contains("-o FOLDER"));
    sandbox.ok("recommend --all --ranker uhu --format atom -o site/feeds");
    assert_eq!(std::fs::read_dir(sandbox.path("site/feeds")).unwrap().count(), 6);
    assert_eq!(of_entries(&sandbox.read("site/feeds/ann.xml"), "title"), ["Moss up close"]);
}

fn files(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// As release 0.1.0 wrote it. The id is Python's `uuid.uuid5(uuid.NAMESPACE_URL, "tagcube:feed:eve")`.
const RELEASED_FEED: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:uuid:e7e3cfaa-efd8-5445-8f85-c887a3d4557b</id>
  <title type="text">Links for eve</title>
  <updated>2006-03-05T00:00:00Z</updated>
  <author><name>tagcube</name></author>
  <generator>tagcube</generator>
</feed>
"#;

#[test]
fn all_deletes_the_feeds_of_people_who_are_gone_and_no_other_file() {
    let sandbox = club();
    add(&sandbox, "user,link\nZoë,http://kites.example/\nZoë,http://moss.example/\n");
    let write_feeds = |code| sandbox.exits(code, "recommend --all --ranker uhu --format atom -o feeds");
    write_feeds(0);
    assert!(sandbox.read("feeds/ann.xml").contains("saved by bob"));
    sandbox.write("feeds/eve.xml", RELEASED_FEED);
    sandbox.write("feeds/eve-copy.xml", RELEASED_FEED);
    sandbox.write("feeds/news.xml", "<feed xmlns='http://www.w3.org/2005/Atom'/>");
    sandbox.write("feeds/old.xml/eve.xml", RELEASED_FEED);
    sandbox.ok("recommend --tags wind --format atom -o feeds/wind.xml");
    sandbox.ok("forget bob");
    sandbox.ok("forget Zoë");
    add(&sandbox, "user,link,private\ncy,http://trams.example/,yes\ndee,http://kites.example/,no\n");

    write_feeds(0);
    let others = ["eve-copy.xml", "news.xml", "old.xml", "wind.xml"];
    assert_eq!(files(&sandbox, "feeds"), [&["ann.xml", "dee.xml"][..], &others].concat());
    assert!(!sandbox.read("feeds/ann.xml").contains("bob"));

    sandbox.exits(1, "recommend --all --format atom -o feeds --data mistyped");
    assert_eq!(files(&sandbox, "feeds").len(), 6);
    for user in ["ann", "cy", "dee"] {
        sandbox.ok(&format!("forget {user}"));
    }
    write_feeds(1);
    assert_eq!(files(&sandbox, "feeds"), others);
}
