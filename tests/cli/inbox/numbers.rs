//! `open`, `save` and `dismiss` with a number in today's list.

use super::*;
use crate::crawl::assert_says;

fn own_posts(sandbox: &Sandbox) -> String {
    sandbox.ok("export --to csv --include-private --user me").out
}

#[test]
fn a_number_means_the_link_that_was_last_shown_with_it() {
    let sandbox = reader(20);
    assert_says(&sandbox.exits(2, "save 1").err, &["tagcube today"]);
    let seen = links(&sandbox, "today");
    sandbox.ok("dismiss 2 5");
    // Nobody has seen the ranks of a feed.
    sandbox.ok("today --format atom");
    assert_says(&sandbox.ok("save 3 --tags ash --note Tonight").err, &[&seen[2]]);
    let posts = own_posts(&sandbox);
    assert_eq!(Vec::from_iter(seen.iter().filter(|link| posts.contains(*link))), [&seen[2]]);
    assert!(posts.contains("Tonight"));
    sandbox.ok("dismiss 5 --undo");
    sandbox.ok("save 3 --undo");
    assert!(!own_posts(&sandbox).contains(&seen[2]));
    // One wrong number dismisses nothing.
    assert_says(&sandbox.exits(2, "dismiss 1 11").err, &["no number 11"]);

    assert_eq!(links(&sandbox, "today"), [&seen[..1], &seen[2..]].concat());
    sandbox.exits(2, "dismiss 10");
    let more = links(&sandbox, "today --more -n 2");
    sandbox.ok("dismiss 2 10");
    assert_eq!(links(&sandbox, "today"), [&seen[..1], &seen[3..], &more[1..]].concat());

    let file = std::fs::read_dir(sandbox.path("tagcube-data/index/numbers"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut numbers: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    (numbers["day"], numbers["printed_at"]) = ("2020-01-01".into(), 1_577_880_000.into());
    std::fs::write(&file, numbers.to_string()).unwrap();
    assert_says(&sandbox.exits(2, "dismiss 1").err, &["tagcube today"]);
    sandbox.ok("forget stranger1");
    assert!(!file.exists());
}

#[test]
fn the_numeric_id_of_a_data_set_is_still_dismissed_as_an_id() {
    let sandbox = reader(20);
    sandbox.write("films/ratings.csv", "user,item,tag\nann,2,noir\nbob,2,noir\nbob,3,crime\n");
    sandbox.ok("import films/ratings.csv");
    let seen = links(&sandbox, "today");
    assert_says(&sandbox.ok("dismiss 2").err, &["item of films"]);
    assert_eq!(links(&sandbox, "today"), seen);
    assert_says(&sandbox.ok("dismiss 2@films --undo").err, &["Took back 1"]);
}

#[test]
#[cfg(target_os = "linux")]
fn open_gives_the_browser_each_address_as_one_argument() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = reader(0);
    let odd = posts(stranger, "kiln", 0..20, HOUR).replace("/kiln/", "/$(touch${IFS}x);'&/kiln/");
    publish(&sandbox, &odd);
    let seen = links(&sandbox, "today");
    let browser = sandbox.write("browser", "#!/bin/sh\nprintf '%s\\n' \"$#:$1\" >> opened\n");
    std::fs::set_permissions(&browser, std::fs::Permissions::from_mode(0o755)).unwrap();
    let open = |args| sandbox.command(args).env("BROWSER", &browser).status().unwrap().code();
    assert_eq!([open("open 1 99"), open("open 2 3")], [Some(2), Some(0)]);
    let opened = || std::fs::read_to_string(sandbox.path("opened")).unwrap_or_default();
    crate::crawl::wait_until(|| opened().lines().count() == 2);
    for link in &seen[1..3] {
        assert!(
            link.contains("$(touch") && opened().contains(&format!("1:{}\n", url::Url::parse(link).unwrap()))
        );
    }
    assert!(!sandbox.path("x").exists());
}
