//! Where `start` keeps things, and who gets in.

use super::*;

#[test]
fn it_needs_no_file_and_other_commands_then_find_its_data_from_any_folder() {
    let sandbox = Sandbox::new();
    sandbox.ok("interests add chess");
    assert!(sandbox.path("tagcube-data").exists() && !sandbox.path("home").exists(), "as released");
    std::fs::rename(sandbox.path("tagcube-data"), sandbox.path("old")).unwrap();

    // No consent is given here, so the default sources are not contacted.
    send(&start(&sandbox), "/setup", "add=pottery");
    assert_says(&sandbox.read(CONFIG), &["kind = \"hackernews\"", &sandbox.path(DATA).display().to_string()]);
    assert!(!sandbox.path("tagcube-data").exists() && !sandbox.path("pipeline.toml").exists());
    let interests =
        |args: &str| Value::from_iter(sandbox.rows(args).iter().map(|row| row["interest"].clone()));
    assert_eq!(interests("interests"), json!(["pottery"]));
    assert_eq!(interests("interests --data old"), json!(["chess"]));
    sandbox.write("pipeline.toml", "data = 'old'");
    assert_eq!(interests("interests"), json!(["chess"]));
    std::fs::remove_file(sandbox.path("pipeline.toml")).unwrap();
    std::fs::rename(sandbox.path("old"), sandbox.path("tagcube-data")).unwrap();
    assert_eq!(interests("interests"), json!(["chess"]));
}

#[test]
fn every_route_needs_a_key_and_only_me_has_settings() {
    let sandbox = Sandbox::new();
    sandbox.ok("init --demo");
    sandbox.ok("run");
    let (served, config) = (start(&sandbox), sandbox.read("pipeline.toml"));
    let paths = "/ /today /popular /user/alice /feed/alice /feed /search?q=rust /stats /status /healthz /metrics /api \
                 /api/status /api/popular /follows.opml /settings /setup /nowhere";
    for path in paths.split(' ') {
        let answer = served.get_with(path, "Host: localhost");
        assert!(answer.status == 401 && !answer.body.contains("alice"), "{path}: {answer:?}");
    }
    assert_eq!(served.post("/api/recommend", "text/plain", b"https://a.example/").status, 401);
    assert_eq!(served.ok("/settings").texts("h1"), ["Settings"]);
    assert!(!sandbox.path(CONFIG).exists(), "a folder with a pipeline.toml is used as it is");

    let key = sandbox.rows("key alice").remove(0);
    let feed = key["feed"].as_str().unwrap();
    assert_eq!(served.get_with(&feed[feed.find("/feed").unwrap()..], "Host: localhost").status, 200);
    let as_alice = served.with(&format!("Authorization: Bearer {}", key["key"].as_str().unwrap()));
    as_alice.ok("/today");
    assert_eq!(as_alice.get("/settings").status, 403);
    for path in ["/settings", "/setup", "/setup-consent"] {
        assert_eq!(as_alice.submit(path, "contact=alice@example.org&add=chess", "").status, 403);
    }
    assert_eq!(sandbox.read("pipeline.toml"), config);
}

#[cfg(target_os = "linux")]
#[test]
fn a_second_start_opens_the_first_with_no_key_on_a_command_line_or_in_a_readable_file() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = newcomer(&[], "");
    let served = start(&sandbox);
    let browser = sandbox.write("browser", "#!/bin/sh\necho \"$@\" > opening && mv opening opened\n");
    std::fs::set_permissions(&browser, std::fs::Permissions::from_mode(0o700)).unwrap();
    let second = sandbox.command("start").env("BROWSER", browser).output().unwrap();
    let (said, key) =
        (String::from_utf8(second.stderr).unwrap(), served.sign_in().split_once('=').unwrap().1);
    let home = format!("http://127.0.0.1:{}/", served.port());
    assert!(
        second.status.success()
            && said.contains(&format!("already running at {home}"))
            && !said.contains(key),
        "{said}"
    );
    wait_until("the browser", || sandbox.path("opened").exists());
    let page = sandbox.path(&format!("{DATA}/secrets/sign-in.html"));
    assert!(sandbox.read("opened").trim().ends_with(page.to_str().unwrap()));
    assert_says(&std::fs::read_to_string(&page).unwrap(), &[&format!("url={home}sign-in?key={key}")]);
    for path in [&page, page.parent().unwrap(), &page.with_file_name("key")] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    assert_eq!(served.terminate(), Some(0));
    assert!(!page.exists(), "it would send the key to whoever has the port next");
}

#[test]
fn a_browser_stays_signed_in_over_a_restart_until_the_key_is_revoked() {
    let sandbox = newcomer(&[], "");
    let first = start(&sandbox);
    let signed_in = first.get(first.sign_in());
    let page = signed_in.header("location").replace("/today", "/setup");
    let cookie =
        format!("Host: localhost\r\nCookie: {}", signed_in.header("set-cookie").split(';').next().unwrap());
    drop(first);
    assert_eq!(start(&sandbox).get_with(&page, &cookie).status, 200);
    sandbox.ok("key --revoke");
    let third = start(&sandbox);
    assert_eq!((third.get_with(&page, &cookie).status, third.get("/setup").status), (401, 200));
}
