//! The entries of followed feeds in the daily list.

use super::*;
use crate::crawl::assert_says;
use crate::inbox::{about, links, next_day, posts, publish, reader, stranger};
use crate::web::client::Served;
use crate::web::keys::Key;

const STEW: &str = "https://stew.example/barley";
const TART: &str = "https://tart.example/plum";

/// Someone with no bookmarks who follows two blogs, in a store with no post. From its second visit on, the blog
/// about stews shows sixty newer entries and no longer its first.
fn reader_of_two_blogs() -> (Sandbox, Mock) {
    let mock = Mock::start(|hit| match (&*hit.path, hit.attempt) {
        ("/stews", 0) => ok(rss("Stews", &[(STEW, "Barley stew", 3)])
            .replace("</item>", "<description>Slow and warm.</description></item>")),
        ("/stews", _) => {
            let entry = |n| (format!("https://stew.example/{n}"), format!("Soup {n}"), 1);
            ok(rss("Stews", &Vec::from_iter((0..60).map(entry))))
        }
        ("/tarts", _) => ok(rss("Tarts", &[(TART, "Plum tart", 5)])),
        _ => status(404),
    });
    let sandbox = follower();
    sandbox.ok(&format!("follow {0}/stews {0}/tarts", mock.url));
    (sandbox, mock)
}

fn sorted_today(sandbox: &Sandbox) -> Vec<String> {
    let mut links = links(sandbox, "today");
    links.sort();
    links
}

fn signed_in(sandbox: &Sandbox) -> Served {
    Served::start(sandbox, "").with(&Key::new(sandbox, "me").bearer)
}

#[test]
fn someone_who_has_only_follows_gets_a_list_in_every_form() {
    let (sandbox, _mock) = reader_of_two_blogs();
    assert_eq!(sorted_today(&sandbox), [STEW, TART]);
    assert_says(
        &sandbox.ok("today").out,
        &["Barley stew", STEW, "from Stews, which you follow", "3 hours ago"],
    );
    assert_says(&sandbox.ok("today --format atom").out, &["Barley stew", STEW, "Plum tart"]);

    let server = signed_in(&sandbox);
    assert_eq!(server.ok("/api/today").json(), Value::from(sandbox.rows("today")));
    let page = server.ok("/today");
    assert_eq!(page.attributes("#inbox .title", "href"), links(&sandbox, "today"));
    assert_eq!(page.texts("#inbox blockquote"), ["Slow and warm."]);
    assert_says(&server.ok(&Key::new(&sandbox, "me").feed).body, &["Barley stew", "Plum tart"]);
}

#[test]
fn an_entry_with_no_date_or_a_future_one_is_not_said_to_be_from_just_now() {
    let mock = Mock::start(|_| {
        let feed = rss("Stews", &[(TART, "Plum fair", -90_000), (STEW, "Barley stew", 48)]);
        ok(feed.replace("</channel>", "<item><link>https://stew.example/about</link></item></channel>"))
    });
    let sandbox = follower();
    sandbox.ok(&format!("follow {}/feed", mock.url));
    let rows = sandbox.rows("today");
    assert_eq!(column(&rows, "link"), [TART, STEW, "https://stew.example/about"]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["time"].is_string())), [false, true, false]);
}

#[test]
fn an_entry_keeps_its_discussion() {
    let talk = "https://forum.example/s/1";
    let feed = one_entry("Forum").replace("</item>", &format!("<comments>{talk}</comments></item>"));
    let (sandbox, mock) = (follower(), Mock::start(move |_| ok(&feed)));
    sandbox.ok(&format!("follow {}/feed", mock.url));
    assert_eq!(sandbox.rows("today")[0]["discussion"], talk);
    assert!(signed_in(&sandbox).ok("/today").attributes("#inbox a", "href").contains(&talk.into()));
}

#[test]
fn an_entry_is_saved_with_its_title_dismissed_and_muted() {
    let (sandbox, _mock) = reader_of_two_blogs();
    assert_eq!(sorted_today(&sandbox), [STEW, TART]);
    sandbox.ok(&format!("dismiss {STEW}"));
    assert_eq!(sorted_today(&sandbox), [TART]);
    assert_says(&signed_in(&sandbox).ok("/mutes").body, &["Barley stew"]);
    sandbox.ok(&format!("dismiss {STEW} --undo"));
    assert_says(&sandbox.ok("mute site tart.example").err, &["hides 1 link"]);
    assert_eq!(sorted_today(&sandbox), [STEW]);
    sandbox.ok(&format!("save {STEW}"));
    assert_says(&sandbox.ok("export --to csv --include-private").out, &[&format!("{STEW},Barley stew,")]);
    assert!(!sandbox.ok("export --to csv").out.contains("stew"));
}

#[test]
fn the_buttons_of_the_page_work_on_an_entry() {
    let (sandbox, _mock) = reader_of_two_blogs();
    let server = signed_in(&sandbox);
    let page = server.ok("/today");
    let place = page.attributes("#inbox .title", "href").iter().position(|link| link == STEW).unwrap();
    let id = page.attributes("#inbox li", "id").remove(place);
    let act =
        |action: &str| assert_eq!(server.submit("/today", &format!("at={id}&do={action}"), "").status, 303);
    for (action, undo) in [("dismiss", "undismiss"), ("mute", "unmute")] {
        act(action);
        assert_eq!(sorted_today(&sandbox), [TART]);
        act(undo);
        assert_eq!(sorted_today(&sandbox), [STEW, TART]);
    }
    act("save");
    assert_eq!(server.ok("/today").texts(":not([hidden]) > .saved").len(), 1);
    assert_says(&sandbox.ok("export --to csv --include-private").out, &[&format!("{STEW},Barley stew,")]);
    act("unsave");
    assert_eq!(server.ok("/today").texts(":not([hidden]) > .saved").len(), 0);
}

#[test]
fn an_entry_stays_when_its_feed_moves_on_and_leaves_with_the_follow_and_never_returns() {
    let (sandbox, mock) = reader_of_two_blogs();
    assert_eq!(sorted_today(&sandbox), [STEW, TART]);
    assert_says(&run_when_due(&sandbox), &["1 with new entries"]);
    assert_eq!(sorted_today(&sandbox), [STEW, TART]);
    sandbox.ok(&format!("unfollow {}/stews", mock.url));
    assert_eq!(sorted_today(&sandbox), [TART]);

    sandbox.ok(&format!("unfollow {}/tarts", mock.url));
    sandbox.ok(&format!("follow {}/tarts", mock.url));
    next_day(&sandbox);
    publish(&sandbox, &format!("ann,{TART},Plum tart,{}", jiff::Timestamp::now()));
    assert!(sorted_today(&sandbox).is_empty());
}

#[test]
fn what_was_bookmarked_dismissed_or_muted_before_is_not_drawn() {
    for command in
        [format!("save {STEW}#top"), format!("dismiss {STEW}?utm_source=x"), "mute site stew.example".into()]
    {
        let (sandbox, _mock) = reader_of_two_blogs();
        sandbox.ok(&command);
        assert_eq!(sorted_today(&sandbox), [TART], "{command}");
        assert_eq!(store(&sandbox).query_row("SELECT count(*) FROM shown", [], |row| row.get(0)), Ok(1));
    }
}

#[test]
fn a_link_that_has_a_public_post_and_is_in_two_feeds_is_drawn_once() {
    let link = crate::inbox::link("kiln", 0);
    let (sandbox, entry) = (reader(3), link.clone());
    let mock = Mock::start(move |_| ok(rss("Kilns", &[(&entry, "A kiln for porcelain", 1)])));
    configure(&sandbox, "");
    sandbox.ok(&format!("follow {0}/a {0}/b", mock.url));
    let drawn = [links(&sandbox, "today"), links(&sandbox, "today --more")].concat();
    assert_eq!(drawn.iter().filter(|&drawn| *drawn == link).count(), 1, "{drawn:?}");
}

/// Four blogs at `/0` to `/3`, each with two recipes.
fn food_blogs() -> Mock {
    let dishes = [
        "barley stew",
        "plum tart",
        "rye bread",
        "bean soup",
        "fig jam",
        "leek pie",
        "miso eggs",
        "oat cakes",
    ];
    let ways = ["Slow", "Easy", "Winter", "Smoky"];
    Mock::start(move |hit| {
        let Ok(blog) = hit.path[1..].parse::<usize>() else { return status(404) };
        let entry = |n: usize| {
            let title = format!("{} {}", ways[(blog + n) % 4], dishes[2 * blog + n]);
            (format!("https://food{blog}.example/recipe/{n}"), title, 5 + 24 * n as i64)
        };
        ok(rss(&format!("Food blog {blog}"), &[0, 1].map(entry)))
    })
}

#[test]
fn a_cook_who_follows_four_food_blogs_has_at_least_six_of_their_entries_in_the_next_ten() {
    let (sandbox, mock) = (follower(), food_blogs());
    let saved = ["Lentil soup", "Apple crumble", "Roast chicken", "Tomato sauce", "Lemon cake", "Fried rice"];
    let row = |(title, n)| format!("https://pantry.example/{n},{title}\n");
    sandbox.write(
        "cook.csv",
        format!("link,title\n{}", saved.into_iter().zip(0..).map(row).collect::<String>()),
    );
    sandbox.ok("import cook.csv");
    let news = ["football", "mortgage", "sailing"].map(|topic| posts(stranger, topic, 0..60, HOUR));
    publish(&sandbox, &news.concat());
    let near_misses =
        ["Apple shares fall", "Rice university hires", "Chicken chain expands", "Soup of acronyms"];
    let row = |(title, n)| format!("ann,https://news{n}.example/,{title},{}\n", jiff::Timestamp::now());
    publish(&sandbox, &near_misses.into_iter().zip(0..).map(row).collect::<String>());
    sandbox.ok(&format!("follow {0}/0 {0}/1 {0}/2 {0}/3", mock.url));
    let list = links(&sandbox, "today");
    assert!(about("recipe", &list) >= 6, "{list:?}");
}

#[test]
fn an_entry_whose_words_are_new_to_the_reader_competes_with_links_that_fit_them() {
    let (sandbox, mock) = (reader(10), food_blogs());
    configure(&sandbox, "");
    sandbox.ok(&format!("follow {0}/0 {0}/1 {0}/2 {0}/3", mock.url));
    let list = links(&sandbox, "today");
    assert!(about("recipe", &list) > 0 && about("kiln", &list) > 0, "{list:?}");
}

#[test]
fn more_about_a_topic_draws_no_entry_about_something_else() {
    let (sandbox, mock) = (reader(30), feeds_everywhere());
    configure(&sandbox, "");
    sandbox.ok("today");
    sandbox.ok(&format!("follow {}/feed", mock.url));
    assert_eq!(signed_in(&sandbox).submit("/today/more", "topic=sailing", "").status, 303);
    let list = links(&sandbox, "today");
    assert!(list.len() > 10 && !list.contains(&STEW.into()), "{list:?}");
    assert!(links(&sandbox, "today --more -n 100").contains(&STEW.into()));
}
