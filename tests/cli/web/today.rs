//! `/today`, its forms, and the key's feed.

use super::client::{Answer, Served};
use super::keys::Key;
use crate::inbox::{DAY, about, link, links, next_day, posts, publish, reader, reader_with_age, stranger};
use crate::sandbox::Sandbox;

fn signed_in(sandbox: &Sandbox, user: &str) -> Served {
    let key = Key::new(sandbox, user);
    Served::start(sandbox, "").with(&key.bearer)
}

fn listed(page: &Answer) -> Vec<String> {
    page.attributes("#inbox .title", "href")
}

/// Sends a form, and gives the page that it leads to with the fragment.
fn follow(server: &Served, path: &str, fields: &str) -> (Answer, String) {
    let answer = server.submit(path, fields, "");
    assert_eq!(answer.status, 303, "{}", answer.body);
    let (address, fragment) =
        answer.header("location").split_once('#').unwrap_or((answer.header("location"), ""));
    (server.ok(address), fragment.into())
}

#[test]
fn each_action_leads_back_to_its_link_and_can_be_undone() {
    let sandbox = reader(20);
    let server = signed_in(&sandbox, "me");
    let page = server.ok("/today");
    let (list, id) = (listed(&page), page.attributes("#inbox li", "id").remove(3));
    assert_eq!((list.len(), &list), (10, &links(&sandbox, "today")));
    let is_saved = || sandbox.ok("export --to csv --include-private --user me").out.contains(&list[3]);
    for action in ["dismiss", "mute", "save"] {
        let (page, fragment) = follow(&server, "/today", &format!("at={id}&do={action}"));
        assert_eq!(
            (&fragment, page.attributes(&format!("#{id} :not([hidden]) > button"), "value")),
            (&id, vec![format!("un{action}")])
        );
        assert_eq!(
            [links(&sandbox, "today").contains(&list[3]), is_saved()],
            [action == "save"; 2],
            "{action}"
        );
        assert_eq!(page.body.contains("which hides 1 link."), action == "mute");
        assert_eq!(server.ok("/mutes").texts(".undoable li").len(), usize::from(action != "save"));
        assert_eq!(listed(&follow(&server, "/today", &format!("at={id}&do=un{action}")).0), list);
    }
    assert!(!is_saved());

    let (page, _) = follow(&server, "/mutes", "kind=tag&name=kiln");
    assert_eq!(
        (page.texts(".undoable bdi"), about("kiln", &listed(&server.ok("/today")))),
        (vec!["kiln".into()], 0)
    );
    assert_eq!(page.texts("[role=status]"), ["Muted the tag kiln, which hides 20 links."]);
    assert_eq!(server.submit("/mutes", "kind=site&name=reddit", "").status, 400);
    follow(&server, "/mutes", "kind=tag&name=kiln&undo=yes");
    assert_eq!(listed(&server.ok("/today")), list);
}

#[test]
fn there_is_more_a_topic_and_an_earlier_day() {
    let sandbox = reader(30);
    let yesterday = links(&sandbox, "today");
    next_day(&sandbox);
    let server = signed_in(&sandbox, "me");
    let page = server.ok("/today");
    assert_eq!(listed(&server.ok(&page.attributes("a[rel=prev]", "href")[0])), yesterday);

    let sailing = listed(&server.ok("/today?topic=sailing"));
    assert_eq!([sailing.len(), about("sailing", &sailing)], [about("sailing", &listed(&page)); 2]);
    // The second is a double tap.
    let [(more, first_new), _] = [(); 2].map(|()| follow(&server, "/today/more", "drawn=10&topic=sailing"));
    assert_eq!(about("sailing", &listed(&more)), sailing.len() + 10);
    assert_eq!(more.attributes("#inbox li", "id")[sailing.len()], first_new);
    assert_eq!(server.ok("/api/today").json().as_array().unwrap().len(), 20);
}

#[test]
fn only_a_public_note_is_shown() {
    let sandbox = reader(0);
    sandbox.write(
        "notes.csv",
        "user,link,title,note,private\nann,https://a.example/,Kiln shelves,\"<b>Warp</b> less.\nMore.\",no\n\
         bob,https://b.example/,Glaze chemistry,,no\ncy,https://b.example/,Glaze chemistry,a secret,yes\n",
    );
    sandbox.ok("import notes.csv");
    let page = signed_in(&sandbox, "me").ok("/today");
    assert_eq!((listed(&page).len(), page.texts("blockquote > bdi")), (2, vec!["<b>Warp</b> less.".into()]));
}

#[test]
fn an_inbox_takes_its_owner_s_key_and_no_other_site_can_act_on_it() {
    let sandbox = reader(20);
    let (mine, theirs) = (signed_in(&sandbox, "me"), signed_in(&sandbox, "stranger1"));
    let (page, visitor) = (mine.ok("/today"), Served::start(&sandbox, ""));
    let fields = format!("at={}&do=dismiss", page.attributes("#inbox li", "id")[0]);
    assert_eq!(listed(&theirs.ok("/today?user=me&name=me")), links(&sandbox, "today stranger1"));
    for path in ["/today", "/mutes", "/api/today"] {
        assert_eq!(visitor.get(path).status, 401, "{path}");
    }
    let feed_key = Key::new(&sandbox, "me").feed.replace("/feed", "/today");
    assert_eq!(visitor.submit(&feed_key, &fields, "").status, 401);
    for header in ["Origin: https://other.example\r\n", "Sec-Fetch-Site: same-site\r\n"] {
        for path in ["/today", "/today/more", "/mutes"] {
            assert_eq!(mine.submit(path, &fields, header).status, 403, "{path}");
        }
    }
    mine.ok(&format!("/today?{fields}"));
    assert_eq!(links(&sandbox, "today"), listed(&page));
}

#[test]
fn the_key_s_feed_holds_the_inbox() {
    let sandbox = reader_with_age(20, 0);
    let mut drawn = links(&sandbox, "today");
    (0..7).for_each(|_| next_day(&sandbox));
    let feed = Served::start(&sandbox, "").ok(&Key::new(&sandbox, "me").feed).body;
    drawn.extend(links(&sandbox, "today"));
    assert!(
        feed.matches("<entry>").count() == 20
            && drawn.iter().all(|link| feed.contains(&format!("\"{link}\"")))
    );
    assert!(feed.contains(r#"rel="alternate" type="text/html" href="http://localhost/today""#));
}

#[test]
fn a_feed_that_is_polled_before_the_crawl_leaves_today_s_list_to_the_crawl_s_links() {
    let sandbox = reader_with_age(30, 2 * DAY);
    assert_eq!(links(&sandbox, "today").len(), 10);
    next_day(&sandbox);
    let (key, server) = (Key::new(&sandbox, "me"), Served::start(&sandbox, ""));
    let entries = || server.ok(&key.feed).body.matches("<entry>").count();
    assert_eq!([entries(), entries()], [10, 10]);

    publish(&sandbox, &["kiln", "sailing"].map(|topic| posts(stranger, topic, 100..120, 0)).concat());
    server.wait_for(&format!("/link?name={}", link("kiln", 100)), 200);
    assert_eq!([entries(), entries()], [20, 20]);
    let fresh = Vec::from_iter((100..120).flat_map(|number| [link("kiln", number), link("sailing", number)]));
    let today = links(&sandbox, "today");
    assert!(today.len() == 10 && today.iter().all(|link| fresh.contains(link)), "{today:?}");
}

#[test]
fn a_feed_gets_a_list_for_every_day_even_if_no_poll_follows_that_day_s_crawl() {
    let sandbox = reader_with_age(30, 2 * DAY);
    let (key, server) = (Key::new(&sandbox, "me"), Served::start(&sandbox, ""));
    for expected in [10, 20, 30] {
        assert_eq!([(); 2].map(|()| server.ok(&key.feed).body.matches("<entry>").count()), [expected; 2]);
        next_day(&sandbox);
    }
}

#[test]
fn whoever_has_no_bookmarks_under_me_is_told_what_to_do() {
    let sandbox = super::club();
    let server = Served::start(&sandbox, "");
    let header = server.bearer();
    let server = server.with(&header);
    for path in ["/", "/today"] {
        assert!(server.get(path).texts("code").contains(&r#"me = ["NAME"]"#.into()), "{path}");
    }
}
