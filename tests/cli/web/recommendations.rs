//! The controls around a list of recommendations.

use super::client::{Answer, Served};
use super::club;
use crate::inbox::{about, links, reader};

fn listed(page: &Answer) -> Vec<String> {
    page.attributes("#picks .title", "href")
}

#[test]
fn the_next_page_goes_on_with_the_same_settings() {
    let sandbox = reader(20);
    let server = Served::start(&sandbox, "");
    let first = server.ok("/user/stranger1?since=7d&about=football");
    let second = server.ok(&first.attributes("#picks a[rel=next]", "href")[0]);
    assert_eq!(
        [listed(&first), listed(&second)].concat(),
        links(&sandbox, "recommend stranger1 --about football -n 30")
    );
    assert_eq!(server.ok("/api/recommend?user=stranger1&n=5&page=3").json()[0]["rank"], 11);
    assert_eq!(server.get("/api/recommend?user=stranger1&n=200&page=6").status, 400);
}

#[test]
fn an_upload_s_result_has_the_controls_too() {
    let sandbox = reader(20);
    let server = Served::start(&sandbox, "");
    let sent = server.post("/recommend", "text/csv", sandbox.read("mine.csv").as_bytes());
    let (first, address) = (server.follow(&sent), sent.header("location"));
    let second = server.get_with_cookie_of(&sent, &first.attributes("[rel=next]", "href")[0]);
    assert_eq!(
        [listed(&first), listed(&second)].concat(),
        links(&sandbox, "recommend --like mine.csv -n 30")
    );
    let again = |fields| server.get_with_cookie_of(&sent, &format!("{address}&{fields}"));
    assert_eq!(about("sailing", &listed(&again("about=sailing&since=1d"))), 15);
    assert!(again("ranker=popular").texts("#picks p").iter().all(|reason| !reason.contains("like your")));

    let wrong = server.post("/recommend", "image/png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    assert!(
        wrong.status == 422 && wrong.body.contains("Raindrop") && wrong.texts("input[type=file]").len() == 1
    );
}

#[test]
fn an_upload_s_result_is_shown_only_to_its_browser_and_says_when_it_is_gone() {
    let sandbox = reader(20);
    let server = Served::start(&sandbox, "");
    let [own, other] =
        [(); 2].map(|()| server.post("/recommend", "text/csv", sandbox.read("mine.csv").as_bytes()));
    let address = own.header("location");
    assert_eq!(server.follow(&own).header("cache-control"), "no-store");
    assert!(!own.header("set-cookie").contains("Max-Age"));
    let restarted = Served::start(&sandbox, "");
    for page in [server.get(address), server.get_with_cookie_of(&other, address), restarted.follow(&own)] {
        assert_eq!((page.status, page.texts("h1")), (410, vec!["This result has expired".into()]));
        assert!(listed(&page).is_empty() && page.texts("input[type=file]").len() == 1);
    }
}

#[test]
fn the_period_keeps_the_slider_and_another_ranker_replaces_it() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    let page = server.ok("/user/ann?tag_weight=0.9&ranker=uthu&since=1y");
    assert_eq!(page.attributes("input[name=tag_weight]", "value"), ["0.9"]);
    assert_eq!(
        server.ok("/user/ann?tag_weight=0.9&ranker=uth").texts("#ranker [selected]"),
        ["links with the same tags"]
    );
}

#[test]
fn a_tag_that_is_nearly_right_leads_to_the_list_for_its_neighbour() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    assert_eq!(
        server.get("/recommend?tags=botanny").attributes(".related a", "href")[0],
        "/recommend?tags=botany"
    );
    assert_eq!(server.get("/recommend?tags=botanny").attributes("#tags", "value"), ["botanny"]);
    let page = server.ok("/recommend?tags=wind,trians&n=3");
    assert_eq!(page.attributes(".related a", "href")[0], "/recommend?n=3&tags=wind%2Ctrains");
}

#[test]
fn a_feed_s_id_tells_it_from_others_and_stays_put() {
    let sandbox = club();
    super::add(&sandbox, "user,link,tags\nwind,http://kites.example/,wind\n");
    let id = |feed: &str| feed.lines().nth(2).unwrap().to_owned();
    let written = |args: &str| id(&sandbox.ok(&format!("{args} --format atom")).out);
    let asked = [
        "wind",
        "--tags wind",
        "wind --since 7d",
        "wind --ranker uhu",
        "wind --about kites",
        "--tags wind,trains",
    ];
    let mut ids: Vec<String> = asked.iter().map(|args| written(&format!("recommend {args}"))).collect();
    ids.push(written("today wind"));
    assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), 7);

    super::add(&sandbox, "user,link,tags\nabe,http://aa.example/,wind\n");
    let server = Served::start(&sandbox, "");
    let served = ["/feed/wind?since=1w&n=3", "/feed?tags=Trains+wind"].map(|path| id(&server.ok(path).body));
    assert_eq!([&served[0], &served[1], &written("today wind")], [&ids[2], &ids[5], &ids[6]]);
    let feed = sandbox.ok("recommend wind --format atom --public-url https://links.example").out;
    assert!(feed.contains(r#"rel="alternate" type="text/html" href="https://links.example/user/wind""#));
}

#[test]
fn a_post_that_a_reason_names_counts_as_matched() {
    let sandbox = reader(20);
    let export = "link,title\nhttps://zz.example/,Porcelainish anchorage\n";
    sandbox.write("odd.csv", export);
    let ran = sandbox.ok("recommend --like odd.csv");
    assert!(ran.out.contains("your “Porcelainish") && ran.err.contains("Matched 1 of 1"), "{ran:?}");
    let server = Served::start(&sandbox, "");
    let page = server.follow(&server.post("/recommend", "text/csv", export.as_bytes()));
    assert!(page.body.contains("your “Porcelainish") && page.body.contains("1 matched"));
}
