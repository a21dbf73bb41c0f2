//! A mute does what was meant or is refused, and says how many links it hides.

use super::*;

/// Each link ends in its number.
fn sandbox() -> Sandbox {
    let sandbox = reader(0);
    sandbox.write(
        "new.csv",
        "user,link,title,tags\n\
         ann,https://github.com/Foo/1,One,design\n\
         ann,http://www.github.com/foo?tab=2,Two,art\n\
         ann,https://github.com/food/3,Three,#art\n\
         bob,https://old.reddit.com/r/foo/4,Four,art\n\
         bob,http://wiki/5,The world cup,\n",
    );
    sandbox.ok("import new.csv");
    sandbox
}

fn hidden(sandbox: &Sandbox) -> String {
    let mut left = links(sandbox, "recommend -n 500 --ranker popular");
    left.retain(|link| !link.contains(".example/"));
    ('1'..='5').filter(|&number| !left.iter().any(|link| link.ends_with(number))).collect()
}

fn mute(sandbox: &Sandbox, command: &str, name: &str) -> crate::sandbox::Ran {
    sandbox.command(&format!("mute {command}")).arg(name).output().unwrap().into()
}

#[test]
fn a_mute_hides_what_was_meant_and_the_same_words_take_it_back() {
    let sandbox = sandbox();
    for (kind, name, numbers, said) in [
        ("site", "github.com/foo", "12", "the site github.com/foo, which hides 2 links"),
        ("site", "https://GitHub.com/FOO/", "12", "the site github.com/foo, which hides 2 links"),
        ("site", "github.com/", "123", "the site github.com, which hides 3 links"),
        ("site", "reddit.com/r/foo, wiki", "45", "the site wiki, which hides 1 link"),
        ("site", "elsewhere.org", "", "hides 0 links"),
        ("tag", "design, art", "124", "the tag art, which hides 2 links"),
        ("tag", "#design", "1", "the tag design, which hides 1 link"),
        ("tag", "#design #art", "1234", "the tag #art, which hides 1 link"),
        ("tag", "World Cup", "5", "the tag world_cup, which hides 1 link"),
        ("user", "ann, bob", "12345", "the user ann, which hides 3 links"),
    ] {
        let ran = mute(&sandbox, kind, name);
        assert!(ran.err.contains(said), "{name}: {ran:?}");
        assert_eq!(hidden(&sandbox), numbers, "{name}");
        mute(&sandbox, &format!("{kind} --undo"), name);
        assert!(sandbox.rows("mute").is_empty(), "{name}");
    }
}

#[test]
fn what_could_hide_nothing_is_refused_whole_with_advice() {
    let sandbox = sandbox();
    for (kind, name, advice) in [
        ("site", "reddit", "like reddit.com"),
        ("site", "github.com, r/foo", "like example.org"),
        ("site", "github.com reddit.com", "like example.org"),
        ("site", "github.com;reddit.com", "like example.org"),
        ("site", "ann@github.com", "like example.org"),
        ("site", "github.com/foo?tab=2", "dismiss"),
        ("tag", "design art", "commas"),
        ("tag", ",", "name a tag"),
    ] {
        let ran = mute(&sandbox, kind, name);
        assert!(ran.code == Some(2) && ran.err.contains(advice), "{name}: {ran:?}");
    }
    assert!(sandbox.rows("mute").is_empty());
}

#[test]
fn a_language_is_counted_among_the_newest_links_of_a_large_index() {
    let sandbox = sandbox();
    let japanese = |name: &str, time: &str| format!("ann,https://{name}.example/,陶器を焼く方法,{time}\n");
    publish(&sandbox, &japanese("old", "2001-01-01"));
    assert!(sandbox.ok("mute language ja").err.contains("hides 1 link."));
    publish(
        &sandbox,
        &(posts(stranger, "kiln", 0..2000, DAY) + &japanese("new", &jiff::Timestamp::now().to_string())),
    );
    assert!(sandbox.ok("mute language ja").err.contains("hides 1 link of the newest 2000."));
}
