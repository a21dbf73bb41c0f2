//! Who is asked, when, and who may see the results.

use std::path::Path;

use super::*;
use crate::crawl::mock::redirect;
use crate::web::client::Served;

/// The names of the files under a folder that contain this text.
fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let search = |entry: std::fs::DirEntry| match std::fs::read(entry.path()) {
        Ok(bytes) if String::from_utf8_lossy(&bytes).contains(text) => {
            vec![entry.file_name().into_string().unwrap()]
        }
        Ok(_) => Vec::new(),
        Err(_) => files_with(&entry.path(), text),
    };
    folder.read_dir().unwrap().flatten().flat_map(search).collect()
}

#[test]
fn a_private_address_is_asked_only_if_the_config_lists_it_also_after_a_redirect() {
    let unlisted = site(article);
    let target = format!("{}/inner", unlisted.url);
    let listed = site(move |_| redirect(&target));
    let sandbox = library(&[links(&listed, "/a"), links(&unlisted, "/b")].concat());
    configure(&sandbox, &format!("hosts = ['{}']", listed.url));
    sandbox.ok("check");
    assert_eq!(reported(&sandbox, "state"), ["forbidden"; 2]);
    assert!(unlisted.hits().is_empty());
    assert!(listed.during(|| sandbox.ok("check")).is_empty());

    configure(&sandbox, "hosts = ['127.0.0.1']");
    sandbox.ok("check");
    assert_eq!(reported(&sandbox, "state")[1], "ok");
}

#[test]
fn a_run_checks_only_the_bookmarks_of_me_and_only_if_that_is_turned_on() {
    let (mine, theirs) = (site(article), site(article));
    let sandbox = library(&links(&mine, "/a"));
    import(&sandbox, &links(&theirs, "/b"), "--user bob");
    sandbox.run("run");
    assert!(mine.hits().is_empty() && !sandbox.ok("status").out.contains("Checking"));

    configure(&sandbox, "hosts = ['127.0.0.1']\ncheck = true");
    assert!(sandbox.ok("status").out.contains("Checking your bookmarks: on\n  1 bookmark: 1 unchecked."));
    assert!(sandbox.ok("run").err.contains("Checked 1 bookmark: 1 ok."));
    assert!(theirs.hits().is_empty());
    assert_eq!(sandbox.rows("check --report --user bob")[0]["state"], "unchecked");
}

#[test]
fn the_api_gives_the_report_only_to_its_owner() {
    let mock = site(|hit| if hit.path == "/a" { article(hit) } else { status(410) });
    let sandbox = library(&links(&mock, "/a /b"));
    import(&sandbox, &links(&mock, "/a"), "--user bob --public");
    sandbox.ok("check");
    let server = Served::start(&sandbox, "");
    assert_eq!([server.get("/api/check").status, server.get("/api/check?user=me").status], [401, 400]);
    assert!(!server.ok("/api/posts?user=bob").body.contains("Kiln"));
    let bearer = server.bearer();
    let server = server.with(&bearer);
    assert_eq!(server.ok("/api/check").json().as_array().unwrap(), &sandbox.rows("check --report"));
    assert_eq!(server.ok("/api/check?state=dead").json()[0]["link"], links(&mock, "/b")[0]);
    assert_eq!(server.get("/api/check?state=late").status, 400);
}

#[test]
fn results_are_only_in_the_store_and_the_own_index_survive_a_restore_and_go_with_forget() {
    let mock = site(|hit| if hit.path == "/wombat" { article(hit) } else { status(500) });
    let sandbox = library(&links(&mock, "/wombat /wombats"));
    let (data, host) = (sandbox.path("tagcube-data"), &mock.url["http://".len()..]);
    let ran = sandbox.ok("check");
    assert!(!(ran.out + &ran.err).contains(host));
    for secret in [host, "wombat"] {
        let (mut files, own_index) = (files_with(&data, secret), files_with(&data.join("index/own"), secret));
        files.retain(|file| !own_index.contains(file));
        assert_eq!(files, ["store.db"], "{secret}");
    }

    let report = sandbox.rows("check --report");
    sandbox.ok("backup saved.zip");
    sandbox.ok("restore saved.zip --data restored");
    assert_eq!(sandbox.rows("check --report --data restored"), report);

    sandbox.ok("forget me");
    for secret in [host, "wombat", "Kiln", "quokkawood"] {
        assert_eq!(files_with(&data, secret), [""; 0], "{secret}");
    }
}

#[test]
fn a_deleted_bookmark_leaves_none_of_its_page_on_disk() {
    let mock = site(|hit| {
        html(format!(
            "<title>Kilns</title><p>{}",
            format!("{} is fired. ", &hit.path[1..].repeat(2)).repeat(900)
        ))
    });
    let sandbox = library(&links(&mock, "/wombat /numbat"));
    sandbox.ok("check");
    let data = sandbox.path("tagcube-data");
    assert!(!files_with(&data, "numbatnumbat").is_empty());
    import(&sandbox, &links(&mock, "/wombat"), "--complete");
    assert_eq!(files_with(&data, "numbatnumbat"), [""; 0]);
}
