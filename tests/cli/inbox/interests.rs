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
fn spellings_of_an_interest_are_one_interest() {
    let sandbox = Sandbox::new();
    sandbox.ok("interests add board games, café, c, c++, c#, Board-Game, 将棋, 将軍, tea.");
    sandbox.ok("interests add board game, cafe, TEAS");
    let all = ["board games", "c", "c#", "c++", "café", "tea", "将棋", "将軍"];
    assert_eq!(names(&sandbox.rows("interests")), all);
    sandbox.ok("interests drop board-game, cafes, c");
    assert_eq!(names(&sandbox.rows("interests")), ["c#", "c++", "tea", "将棋", "将軍"]);
    sandbox.ok("interests drop Cafe, C --undo");
    sandbox.ok("interests add Board_Game");
    assert_eq!(names(&sandbox.rows("interests")), all);
}

#[test]
fn typed_interests_alone_give_a_daily_list() {
    let sandbox = newcomer();
    sandbox.ok("interests add board games and climate change");
    let rows = sandbox.rows("today");
    let links = links_of(&rows);
    assert_eq!([about("board-games", &links), about("climate-change", &links)], [5, 5]);
    assert!(rows.iter().all(|row| row["topic"] == "board games" || row["topic"] == "climate change"));
}

#[test]
fn interests_are_found_in_posts_and_a_dropped_one_leaves_the_list_until_it_is_brought_back() {
    let sandbox = reader(30);
    let rows = sandbox.rows("interests");
    let sizes = Vec::from_iter(
        rows.iter().map(|row| (row["interest"].as_str().unwrap(), row["posts"].as_u64().unwrap())),
    );
    assert_eq!(sizes, [("kiln", 20), ("sailing", 10)]);
    assert!(rows[1]["examples"][0].as_str().unwrap().starts_with("sailing "));

    let before = links(&sandbox, "today");
    sandbox.ok("interests drop Kiln");
    assert_eq!(names(&sandbox.rows("interests")), ["sailing"]);
    assert_eq!(links(&sandbox, "today").len(), about("sailing", &before));
    assert_eq!(about("sailing", &links(&sandbox, "today --more")), 10);
    sandbox.ok("interests drop kiln --undo");
    assert_eq!(links(&sandbox, "today")[..10], before);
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
    sandbox.ok("import more.csv --public --data without");
    sandbox.ok("interests add quokka husbandry, wood kiln --user stranger1");
    assert!(sandbox.rows("interests").is_empty() && sandbox.rows("mute --user stranger1").is_empty());
    let public_list = |data: &str| {
        let rows = sandbox.rows(&format!("today --all --data {data}"));
        Vec::from_iter(rows.into_iter().filter(|row| row["user"] == "stranger1"))
    };
    sandbox.ok("today stranger1");
    assert_eq!(public_list("tagcube-data"), public_list("without"));

    sandbox.ok("backup saved.tar");
    sandbox.ok("restore saved.tar --data copy");
    assert!(names(&sandbox.rows("interests --user stranger1 --data copy")).contains(&"quokka husbandry"));
    sandbox.ok("forget stranger1");
    assert!(files_holding(&sandbox.path("tagcube-data"), "quokka").is_empty());
}
