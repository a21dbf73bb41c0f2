//! `interests`, and phrases as interests.

use super::*;
use crate::data::files_holding;

pub fn names(rows: &[Value]) -> Vec<&str> {
    let mut names = Vec::from_iter(rows.iter().map(|row| row["interest"].as_str().unwrap()));
    names.sort();
    names
}

/// Strangers' fresh links on six subjects, of which several share a word. `me` has nothing.
pub fn newcomer() -> Sandbox {
    let subjects =
        ["board games", "video games", "board meeting", "climate change", "oil change", "wood kiln"];
    let (sandbox, time) = (Sandbox::new(), jiff::Timestamp::now().as_second() - HOUR);
    let row = |number: usize| {
        let subject = subjects[number % subjects.len()];
        let title = format!("{} {subject} {}", word(number), word(number + 5000));
        format!("{},{},{title},{time}\n", stranger(number), link(&subject.replace(' ', "-"), number))
    };
    publish(&sandbox, &(0..120).map(row).collect::<String>());
    sandbox
}

#[test]
fn a_phrase_is_one_topic() {
    let sandbox = newcomer();
    let ask = |flag: &str, typed: &str| {
        let ran = sandbox.command("recommend --format json").args([flag, typed]).output().unwrap();
        links_of(&serde_json::from_slice::<Vec<Value>>(&ran.stdout).unwrap())
    };
    sandbox.write("mine.csv", "link,title\nhttps://mine.example/,Video games\n");
    sandbox.ok("import mine.csv");
    for flag in ["--about", "--tags"] {
        assert_eq!(about("board-games", &ask(flag, "board games")), 10, "{flag}");
        for typed in
            ["board games and climate change", "board games;climate change", "board games、climate change"]
        {
            let links = ask(flag, typed);
            assert_eq!(about("board-games", &links) + about("climate-change", &links), 10, "{flag} {typed}");
        }
    }
    assert_eq!(ask("--about", "card games"), [""; 0]);
}

#[test]
fn typed_interests_are_added_dropped_and_brought_back() {
    let sandbox = Sandbox::new();
    assert!(sandbox.rows("interests").is_empty());
    assert!(sandbox.ok("interests add Board games, climate change and chess").err.contains("Added `chess`."));
    assert!(sandbox.command("interests add tea").arg("wood kiln").status().unwrap().success());
    let all = ["board games", "chess", "climate change", "tea", "wood kiln"];
    assert_eq!(names(&sandbox.rows("interests")), all);
    assert!(sandbox.ok("interests --format csv").out.starts_with("interest,share,posts,examples\n"));

    assert!(
        sandbox.exits(2, "interests drop chess, games").err.contains("`games` is not one of your interests")
    );
    assert_eq!(names(&sandbox.rows("interests")), all);
    sandbox.ok("interests drop CHESS, tea, wood kiln");
    assert_eq!(names(&sandbox.rows("interests")), ["board games", "climate change"]);
    sandbox.ok("interests drop chess and tea --undo");
    sandbox.ok("interests add wood kiln");
    assert_eq!(names(&sandbox.rows("interests")), all);
}

#[test]
fn what_cannot_be_an_interest_is_refused_and_changes_nothing() {
    let sandbox = newcomer();
    let many = Vec::from_iter((0..51).map(word)).join(",");
    for typed in [",", "tea,???", "a\u{1b}[2Jb", &"x".repeat(81), &"x,".repeat(9000), &many] {
        let ran = sandbox.run(&format!("interests add {typed}"));
        assert!(ran.code != Some(0) && !ran.err.contains('\u{1b}'), "{typed}");
    }
    sandbox.exits(1, "interests add tea --user nobody");
    assert!(sandbox.rows("interests").is_empty());
}

#[test]
fn they_are_private_are_backed_up_and_are_forgotten() {
    let sandbox = newcomer();
    sandbox.ok("interests add quokka husbandry, wood kiln --user stranger1");
    assert!(sandbox.rows("interests").is_empty() && sandbox.rows("mute --user stranger1").is_empty());
    sandbox.ok("today stranger1");
    assert!(!sandbox.ok("today --all --format json").out.contains("quokka"));

    sandbox.ok("backup saved.tar");
    sandbox.ok("restore saved.tar --data copy");
    assert!(names(&sandbox.rows("interests --user stranger1 --data copy")).contains(&"quokka husbandry"));
    sandbox.ok("forget stranger1");
    assert!(files_holding(&sandbox.path("tagcube-data"), "quokka").is_empty());
}
