//! What a day's list holds.

use std::collections::HashSet;
use std::process::Stdio;

use super::*;

#[test]
fn a_list_stays_all_day_and_no_link_comes_twice() {
    let sandbox = reader(22);
    let first = sandbox.rows("today");
    assert_eq!(first.len(), 10);
    assert!(
        sandbox
            .ok("today --format csv")
            .out
            .starts_with("user,rank,link,title,score,why,topic,time,points,comments,discussion\n")
    );
    publish(&sandbox, &posts(stranger, "kiln", 100..103, 0));
    assert_eq!(sandbox.rows("today"), first);
    assert_eq!(sandbox.rows("today -n 3"), first[..3]);

    let more = sandbox.rows("today --more -n 4");
    assert_eq!((more.len(), &more[0]["rank"]), (4, &11.into()));
    let mut seen = links(&sandbox, "today");
    assert_eq!(seen, links_of(&[first, more].concat()));
    // 47 links fit, so the fourth day after has the last three.
    for length in [10, 10, 10, 3, 0] {
        next_day(&sandbox);
        let ran = sandbox.ok("today --format json");
        let list = links_of(&serde_json::from_str::<Vec<Value>>(&ran.out).unwrap());
        assert_eq!((list.len(), ran.err.contains("well enough")), (length, length < 10), "{}", ran.err);
        seen.extend(list);
    }
    assert_eq!(
        (about("kiln", &seen), about("sailing", &seen), seen.iter().collect::<HashSet<_>>().len()),
        (25, 22, 47)
    );
}

#[test]
fn it_covers_the_interests_in_proportion_and_names_them() {
    let rows = reader(40).rows("today");
    let list = links_of(&rows);
    assert!(
        (6..=7).contains(&about("kiln", &list)) && about("kiln", &list) + about("sailing", &list) == 10,
        "{list:?}"
    );
    for (row, link) in rows.iter().zip(&list) {
        assert!(link.contains(&format!("/{}/", row["topic"].as_str().unwrap())), "{row}");
    }
}

#[test]
fn fresh_links_come_before_old_ones_that_fit_as_well() {
    let sandbox = reader(10);
    publish(&sandbox, &["kiln", "sailing"].map(|topic| posts(stranger, topic, 200..260, 90 * DAY)).concat());
    let number = |link: &String| link.rsplit('/').next().unwrap().parse::<usize>().unwrap();
    assert!(links(&sandbox, "today").iter().all(|link| number(link) < 10));
}

#[test]
fn a_story_is_shown_once_whatever_its_address() {
    let sandbox = reader(0);
    let now = jiff::Timestamp::now().as_second();
    let report = |site: &str, title: &str| format!("{site},https://{site}.example/a,{title},{now}\n");
    let title = "Ancient kiln with porcelain found under a car park";
    publish(&sandbox, &(report("one", title) + &report("two", &format!("{title} - Daily Two"))));
    let [shown] = &links(&sandbox, "today")[..] else { panic!("not one link") };
    next_day(&sandbox);
    publish(&sandbox, &report("three", "Ancient porcelain kiln found under car park"));
    publish(
        &sandbox,
        &format!(
            "four,{}/?utm_source=x#top,Kiln glaze news,{now}\n",
            shown.replace("https://", "http://www.")
        ),
    );
    assert_eq!(links(&sandbox, "today"), [""; 0]);
}

#[test]
fn days_are_local() {
    let sandbox = reader(20);
    let in_zone = |zone| sandbox.command("today --format csv").env("TZ", zone).output().unwrap().stdout;
    // These two never have the same date.
    let (west, east) = (in_zone("AAA12"), in_zone("BBB-14"));
    assert!(west != east && in_zone("AAA12") == west && in_zone("BBB-14") == east);
}

#[test]
fn processes_that_draw_at_once_get_one_list() {
    let sandbox = reader(40);
    sandbox.ok("index");
    let at_once = |command| {
        let children = [(); 4].map(|()| sandbox.command(command).stdout(Stdio::piped()).spawn().unwrap());
        children.map(|child| {
            links_of(
                &serde_json::from_slice::<Vec<Value>>(&child.wait_with_output().unwrap().stdout).unwrap(),
            )
        })
    };
    let lists = at_once("today --format json");
    assert!(lists.iter().all(|list| list.len() == 10 && *list == links(&sandbox, "today")));
    let further = at_once("today --more -n 5 --format json").concat();
    assert_eq!(further.iter().chain(&lists[0]).collect::<HashSet<_>>().len(), 30);
}

#[test]
fn spam_stays_out_even_of_a_short_list_and_a_blog_does_not() {
    let sandbox = reader(2);
    let now = jiff::Timestamp::now().as_second();
    let mut rows = String::from("user,link,title,tags,time\n");
    let mut add = |user: String, link: String, title: String, tags: &str| {
        writeln!(rows, "{user},{link},{title},\"{tags}\",{now}").unwrap();
    };
    let stuffed: Vec<String> = (0..20).map(word).chain(["kiln".into()]).collect();
    for n in 0..120 {
        add(
            "farm".into(),
            format!("https://spam-farm.example/{n}"),
            format!("Best cheap kiln glaze deals {n}"),
            "",
        );
    }
    for n in 0..6_usize {
        let title = |kind: usize| format!("kiln clay {} {}", word(n + kind), word(n + kind + 50));
        add(format!("tagger{n}"), format!("https://spam-tags{n}.example/"), title(300), &stuffed.join(","));
        for copy in 0..6 {
            add(format!("copy{copy}"), format!("https://spam-ring{n}.example/"), title(400), "");
        }
        add("blogger".into(), format!("https://blog.example/{n}"), title(500), "");
    }
    sandbox.write("spam.csv", rows);
    sandbox.ok("import spam.csv");
    let list = links(&sandbox, "today -n 50");
    let count = |part| list.iter().filter(|link| link.contains(part)).count();
    assert_eq!((count("spam"), count("blog.example"), list.len()), (0, 6, 10), "{list:?}");
}

#[test]
fn the_feed_holds_two_weeks() {
    let sandbox = reader(20);
    let mut days = Vec::new();
    for _ in 0..16 {
        next_day(&sandbox);
        days.push(links(&sandbox, "today -n 1").remove(0));
    }
    let feed = sandbox.ok("today --format atom").out;
    let held: Vec<bool> = days.iter().map(|link| feed.contains(&format!("\"{link}\""))).collect();
    assert_eq!(held, [&[false; 2][..], &[true; 14]].concat());
}

#[test]
fn the_demo_has_fresh_links_whatever_the_date() {
    let sandbox = Sandbox::new();
    sandbox.ok("init --demo");
    sandbox.ok("run");
    assert!(sandbox.exits(1, "today").err.contains("`tagcube today "));
    let rows = sandbox.rows("today alice");
    let age = |row: &Value| {
        jiff::Timestamp::now().as_second()
            - row["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second()
    };
    assert!(
        rows.len() == 10 && rows.iter().filter(|row| (0..7 * DAY).contains(&age(row))).count() >= 7,
        "{rows:?}"
    );
}
