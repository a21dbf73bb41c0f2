//! Recording a crawl, and replaying it.

use std::io::Read;

use super::mock::status;
use super::site::{Site, page};
use super::*;

/// The text of all recordings.
pub fn unpacked(sandbox: &Sandbox) -> String {
    let mut text = String::new();
    for file in std::fs::read_dir(sandbox.path("tagcube-data/recordings")).unwrap() {
        let file = std::fs::File::open(file.unwrap().path()).unwrap();
        flate2::read::MultiGzDecoder::new(file).read_to_string(&mut text).unwrap();
    }
    text
}

#[test]
fn a_replay_gives_the_same_posts_with_no_request_and_no_waiting() {
    let site = Site::of(&[("alice", 5), ("bob", 1)]);
    let mock = site.serve_except(|hit| (hit.path == page("bob", 1) && hit.attempt == 0).then(|| status(503)));
    let live = crawling("html", &mock.url, "record = true");
    live.ok("harvest");
    live.ok("scrape");
    assert_eq!(unpacked(&live).matches("WARC-Type: response").count(), mock.hits().len());

    let keys = format!("delay = '10m'\nreplay = {:?}", live.path("tagcube-data/recordings"));
    let replay = Sandbox::new();
    replay.write("pipeline.toml", source("s", "html", &mock.url, &keys));
    assert!(mock.during(|| replay.ok("run")).is_empty());
    assert_eq!(stored_links(&replay), site.links());
    // Someone the recording does not hold is not thereby gone.
    assert_says(&replay.exits(1, "scrape carol").err, &["does not hold"]);
}

#[test]
fn a_recording_that_is_missing_foreign_or_cut_off_is_refused() {
    let sandbox = crawling("html", "http://bookmarks.example", "replay = 'site.warc'");
    assert_says(&sandbox.exits(2, "run").err, &["site.warc", "No such file"]);
    for (text, problem) in [("<html>", "not a WARC"), ("WARC/1.1\r\nContent-Length: 9\r\n\r\nabc", "cut off")]
    {
        sandbox.write("site.warc", text);
        assert_says(&sandbox.exits(2, "run").err, &["site.warc", problem]);
    }
}

#[test]
fn old_recordings_go_only_if_the_config_says_so_and_only_the_source_s_own() {
    let mock = Site::of(&[("alice", 1)]).serve();
    let sandbox = crawling("html", &mock.url, "record = true");
    let names = ["s.20060101T000000Z.1.warc.gz", "s.x.20060101T000000Z.1.warc.gz", "s.mine.warc.gz"];
    let files = names.map(|name| sandbox.write(&format!("tagcube-data/recordings/{name}"), ""));
    files
        .iter()
        .for_each(|file| std::fs::File::open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap());
    sandbox.ok("harvest");
    assert!(files[0].exists());
    configure(&sandbox, &source("s", "html", &mock.url, "record = true\nkeep_recordings = '30d'"));
    sandbox.ok("scrape");
    assert_eq!(files.map(|file| file.exists()), [false, true, true]);
    assert_eq!(sandbox.path("tagcube-data/recordings").read_dir().unwrap().count(), 4);
}
