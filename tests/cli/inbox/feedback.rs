//! Saves, dismissals, mutes and `--about`.

use super::*;

#[test]
fn a_dismissed_link_leaves_every_list_until_that_is_undone_and_no_index_is_built() {
    let sandbox = reader(20);
    let list = links(&sandbox, "today");
    let built = || sandbox.path("tagcube-data/index/public.cube").metadata().unwrap().modified().unwrap();
    let before = built();
    let spelled = format!("{}/#top", list[1].replace("https://", "http://www."));
    assert!(sandbox.ok(&format!("dismiss {spelled} {}", list[1])).err.contains("1 link"));
    assert_eq!(links(&sandbox, "today"), [&list[..1], &list[2..]].concat());
    for ranker in ["blend", "popular", "uth", "random"] {
        assert!(
            !links(&sandbox, &format!("recommend -n 500 --ranker {ranker}")).contains(&list[1]),
            "{ranker}"
        );
    }
    sandbox.ok(&format!("dismiss {} --undo", list[1]));
    assert_eq!((links(&sandbox, "today"), built()), (list, before));
    assert!(sandbox.exits(1, "dismiss kilns").err.contains("kilns"));
}

#[test]
fn dismissals_bring_fewer_of_their_kind_but_one_does_not_end_an_interest() {
    let sandbox = reader(60);
    let kilns = || about("kiln", &links(&sandbox, "recommend"));
    let dismiss = |numbers: std::ops::Range<usize>| {
        sandbox.ok(&format!(
            "dismiss {}",
            numbers.map(|number| link("kiln", number)).collect::<Vec<_>>().join(" ")
        ))
    };
    let before = kilns();
    dismiss(0..1);
    assert!((5..=before).contains(&kilns()), "{} after {before}", kilns());
    dismiss(1..9);
    assert!((1..=before - 2).contains(&kilns()), "{} after {before}", kilns());
}

#[test]
fn saves_bring_more_of_their_kind_and_can_be_undone() {
    let sandbox = reader(40);
    let before = sandbox.rows("recommend");
    assert_eq!(about("football", &links_of(&before)), 0);
    let saved = [0, 1, 2].map(|number| link("football", number));
    saved.iter().for_each(|link| drop(sandbox.ok(&format!("save {link}"))));
    assert!(about("football", &links(&sandbox, "today")) > 0);
    saved.iter().for_each(|link| drop(sandbox.ok(&format!("save {link} --undo"))));
    assert_eq!(sandbox.rows("recommend"), before);

    let imported = link("kiln", 900);
    sandbox.ok(&format!("save {imported} --undo"));
    assert!(sandbox.ok("export --to csv --include-private").out.contains(&imported));
}

#[test]
fn each_kind_of_mute_takes_its_links_from_today_too() {
    let sandbox = reader(0);
    sandbox.write(
        "new.csv",
        "user,link,title,tags\n\
         ann,https://news.pots.example/1,Kiln shelves,\n\
         ann,https://crackpots.example/2,Glaze chemistry,\n\
         ann,https://a.example/3,Clay prices,Shopping\n\
         ann,https://b.example/4,Shopping for porcelain,\n\
         bob,https://c.example/5,Checks before sailing,\n\
         bob,https://d.example/6,Anchors for sailing,\n\
         ann,https://d.example/6,Anchors for sailing,\n\
         ann,https://e.example/7,kiln で陶器を焼く方法,\n",
    );
    sandbox.ok("import new.csv");
    let numbers = |command| {
        let links = links(&sandbox, command).into_iter().filter(|link| link.matches('/').count() == 3);
        let mut numbers: Vec<char> = links.filter_map(|link| link.chars().last()).collect();
        numbers.sort_unstable();
        String::from_iter(numbers)
    };
    assert_eq!(numbers("today"), "1234567");
    let mutes = [
        ("site https://www.POTS.example/", "234567"),
        ("tag shopping", "2567"),
        ("user bob", "267"),
        ("language Japanese", "26"),
    ];
    for (mute, left) in mutes {
        sandbox.ok(&format!("mute {mute}"));
        assert_eq!([numbers("today"), numbers("recommend -n 500")], [left; 2], "{mute}");
    }
    assert_eq!(
        sandbox.ok("mute --format csv").out,
        "kind,name\nsite,pots.example\ntag,shopping\nuser,bob\nlanguage,ja\n"
    );
    for mute in ["site pots.example", "tag Shopping", "user bob", "language ja"] {
        sandbox.ok(&format!("mute {mute} --undo"));
    }
    assert_eq!(numbers("today"), "1234567");
    for (code, wrong) in
        [(2, "mute site"), (2, "mute colour red"), (2, "mute language klingon"), (1, "mute user nobody")]
    {
        sandbox.exits(code, wrong);
    }
}

#[test]
fn about_keeps_to_a_topic_and_ranks_it_by_taste() {
    let sandbox = reader(20);
    let now = jiff::Timestamp::now().as_second();
    publish(
        &sandbox,
        &format!("ann,https://a.example/football/mugs,Football mugs of porcelain from my kiln,{now}\n"),
    );
    let rows = sandbox.rows("recommend --about Football -n 99");
    let list = links_of(&rows);
    assert_eq!(
        (list.len(), about("football", &list), &*list[0]),
        (41, 41, "https://a.example/football/mugs")
    );
    assert!(rows.iter().all(|row| row["score"].as_f64() > Some(0.0)));
    assert_eq!(about("sailing", &links(&sandbox, "recommend --about anchors,keel -n 99")), 10);
    let none = sandbox.ok("recommend --about zeppelins --format json");
    assert!(none.out.trim() == "[]" && none.err.contains("zeppelins"));
}
