//! An inbox and feedback are one person's, and hold nothing that others have taken back.

use super::*;

fn store_has(sandbox: &Sandbox, text: &str) -> bool {
    String::from_utf8_lossy(&std::fs::read(sandbox.path("tagcube-data/store.db")).unwrap()).contains(text)
}

#[test]
fn feedback_changes_nobody_else_s_list_nor_the_public_one() {
    let sandbox = reader(20);
    let lists = || ["recommend stranger2 -n 50", "recommend --all"].map(|command| sandbox.rows(command));
    let before = lists();
    let own = links(&sandbox, "recommend stranger1");
    sandbox.ok(&format!("dismiss {} --user stranger1", own[0]));
    sandbox.ok(&format!("save {} --user stranger1", own[1]));
    sandbox.ok("mute tag kiln --user stranger1");
    sandbox.ok("today stranger1");
    assert_eq!(lists(), before);
    assert!(sandbox.rows("mute").is_empty());
}

#[test]
fn all_draws_from_public_posts_alone() {
    let sandbox = reader(20);
    publish(&sandbox, &posts(|_| "me".into(), "makeup", 700..710, DAY));
    let (own, strangers) = (links(&sandbox, "today"), sandbox.rows("today stranger1"));
    let all = sandbox.rows("today --all");
    let of = |user: &str| all.iter().filter(|row| row["user"] == user).cloned().collect::<Vec<_>>();
    assert_eq!(of("stranger1"), strangers);
    assert_eq!((about("makeup", &links_of(&of("me"))), of("me").len()), (10, 10));
    assert!(about("kiln", &own) > 0 && links(&sandbox, "today") == own);

    sandbox.ok("today --all --format atom -o feeds");
    assert!(!sandbox.read("feeds/me.xml").contains("kiln"));
    sandbox.ok("forget stranger1");
    sandbox.ok("today --all --format atom -o feeds");
    assert!(!sandbox.path("feeds/stranger1.xml").exists() && sandbox.path("feeds/stranger2.xml").exists());
}

#[test]
fn what_is_withdrawn_or_forgotten_leaves_other_people_s_inboxes() {
    let sandbox = Sandbox::new();
    let shared = "ann,https://a.example/,,\nann,https://b.example/,,\n";
    let zebra =
        "zebra,https://a.example/,,\nzebra,https://only-zebras.example/,,\nzebra,https://both.example/,,\n";
    let bob = "bob,https://b.example/,,\nbob,https://both.example/,,\nbob,https://bobs.example/,,\n";
    publish(&sandbox, &[shared, zebra, bob].concat());
    assert_eq!(links(&sandbox, "today ann").len(), 3);
    sandbox.ok("mute user zebra --user bob");

    sandbox.write("hidden.csv", "user,link\nbob,https://bobs.example/\n");
    sandbox.ok("import hidden.csv --private");
    sandbox.ok("forget zebra");
    assert_eq!(links(&sandbox, "today ann"), ["https://both.example/"]);
    assert!(!store_has(&sandbox, "zebra") && sandbox.rows("today ann --more").is_empty());

    sandbox.ok("dismiss https://quagga.example/ --user ann");
    sandbox.ok("mute site okapi.example --user ann");
    sandbox.ok("forget ann");
    assert!(!store_has(&sandbox, "quagga") && !store_has(&sandbox, "okapi"));
}

#[test]
fn a_stranger_who_is_called_me_has_an_inbox_of_their_own() {
    let sandbox = reader(20);
    sandbox.write("pipeline.toml", "me = ['jane']");
    sandbox.ok("forget me");
    sandbox.write("jane.csv", sandbox.read("mine.csv").replace("\nme,", "\njane,"));
    sandbox.ok("import jane.csv --private");
    sandbox.write(
        "club.csv",
        format!("user,link,title,time\n{}", posts(|_| "me".into(), "makeup", 700..710, DAY)),
    );
    sandbox.ok("import club.csv --public --source club");
    assert_eq!(about("makeup", &links(&sandbox, "today me@club")), 10);
    sandbox.ok("today --all");
    assert_eq!(about("makeup", &links(&sandbox, "today")), 0);
}

/// Eight posts about kilns whose titles start with "Quokka".
fn quokka_posts(user: &str) -> String {
    posts(|_| user.into(), "kiln", 700..708, DAY).replace(",kiln ", ",Quokka kiln ")
}

#[test]
fn public_lists_stop_quoting_a_post_that_has_become_private() {
    let sandbox = reader(20);
    let post = &quokka_posts("zoe");
    publish(&sandbox, &(posts(|_| "zoe".into(), "makeup", 700..708, DAY) + post));
    let written = || {
        sandbox.ok("today --all --format atom -o feeds");
        let rows = sandbox.rows("today --all").into_iter().filter(|row| row["user"] == "zoe");
        let reasons = rows.map(|row| format!("{} {}", row["why"], row["topic"])).collect::<String>();
        (sandbox.read("feeds/zoe.xml"), reasons)
    };
    let (before, reasons) = written();
    assert!(before.contains("Quokka") && reasons.contains("Quokka"), "{reasons}");

    sandbox.write("hidden.csv", format!("user,link,title,time\n{post}"));
    sandbox.ok("import hidden.csv --private");
    let (after, reasons) = written();
    assert!(!after.contains("Quokka") && !reasons.contains("Quokka"), "{reasons}");
    assert!(!reasons.contains("kiln") && reasons.contains("like your “makeup"), "{reasons}");
    assert_eq!(after.matches("<entry>").count(), before.matches("<entry>").count());
    assert!(sandbox.ok("today zoe").out.contains("Quokka"), "it is still her own");
}

#[test]
fn a_reason_stops_quoting_someone_else_s_title_that_has_become_private() {
    let sandbox = reader(20);
    let titled = quokka_posts("ann");
    let untitled = String::from_iter((700..708).map(|number| format!("zoe,{},,\n", link("kiln", number))));
    publish(&sandbox, &(untitled + &titled));
    let before = sandbox.ok("today zoe").out;
    assert!(before.contains("Quokka"), "{before}");
    sandbox.write("hidden.csv", format!("user,link,title,time\n{titled}"));
    sandbox.ok("import hidden.csv --private");
    assert!(!sandbox.ok("today zoe").out.contains("Quokka"));
}

#[test]
fn what_all_drew_from_private_posts_is_in_no_later_public_feed() {
    let sandbox = reader(20);
    publish(&sandbox, &posts(|_| "me".into(), "makeup", 700..710, DAY));
    sandbox.ok("today --all --include-private --format atom -o own");
    sandbox.ok("today --all --format atom -o feeds");
    assert!(sandbox.read("own/me.xml").contains("kiln") && !sandbox.read("feeds/me.xml").contains("kiln"));
}
