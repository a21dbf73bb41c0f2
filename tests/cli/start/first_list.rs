//! The first crawl: the early list, and a machine without a network.

use std::io::Write;
use std::net::TcpListener;

use super::*;

fn set_up(served: &Served, interests: &str) {
    send(served, "/setup", &format!("add={interests}"));
    send(served, "/setup-consent", "contact=me@example.org");
    send(served, "/setup-interests", "");
}

#[test]
fn an_early_list_is_replaced_after_the_first_crawl_except_for_what_was_acted_on() {
    let is_open = Arc::new(AtomicBool::new(false));
    let (quick, slow) = (open_site(), site(stories("late", 30, &["chess"], "OWN WORD"), is_open.clone()));
    let sandbox = newcomer(&[&quick.url, &slow.url], "");
    let served = start(&sandbox);
    set_up(&served, "pottery,+chess");
    let early = wait_to_reach(&served, "/today");
    let (ids, before) = (early.attributes("#inbox li", "id"), titles(&early));
    assert!(before.len() == 10 && !before.concat().contains("chess") && early.texts("#early").len() == 1);
    send(&served, "/today", &format!("do=save&at={}", ids[8]));
    send(&served, "/today", &format!("do=dismiss&at={}", ids[9]));

    is_open.store(true, Ordering::Relaxed);
    wait_until("the better list", || served.ok("/today").texts("#early").is_empty());
    let after = titles(&served.ok("/today"));
    assert!(after.len() == 9 && after[0] == before[8] && !after.contains(&before[9]), "{after:?}");
    assert!(after.iter().filter(|title| title.contains("chess")).count() >= 3, "{after:?}");
    let printed =
        Vec::from_iter(sandbox.rows("today").iter().map(|row| row["title"].as_str().unwrap().to_owned()));
    assert_eq!(printed, after);
}

#[test]
fn a_list_that_today_has_drawn_ends_the_wait() {
    let is_open = Arc::new(AtomicBool::new(false));
    let few = [stories("pot", 5, &LIKED, "Pottery OWN WORD"), stories("any", 300, &OTHER, "The WORD OWN")];
    let (quick, slow) = (site(few.concat(), Arc::new(true.into())), site(vec![], is_open.clone()));
    let sandbox = newcomer(&[&quick.url, &slow.url], "");
    let served = start(&sandbox);
    set_up(&served, "pottery");
    wait_until("a few links", || served.get("/setup-progress").body.contains("Show the few links"));
    assert!(!sandbox.rows("today").is_empty());
    assert_eq!(served.get("/setup-progress").header("location"), "/today");
    is_open.store(true, Ordering::Relaxed);
}

#[test]
fn the_first_list_does_not_wait_for_the_sentence_model() {
    let (site, is_over) = (open_site(), Arc::new(AtomicBool::new(false)));
    let has_ended = is_over.clone();
    let hub = Mock::start(move |_| {
        wait_until("the first list", || has_ended.load(Ordering::Relaxed));
        status(404)
    });
    let sandbox = newcomer(&[&site.url], "");
    let mut command = sandbox.command("start --no-open --listen 127.0.0.1:0");
    command
        .env("HF_ENDPOINT", &hub.url)
        .env("HF_HOME", sandbox.path("models"))
        .env("HF_HUB_DOWNLOAD_TIMEOUT", "300");
    let served = Served::start_app(command.env_remove("HF_HUB_CACHE").env_remove("HF_HUB_OFFLINE"));
    let bearer = served.bearer();
    let served = served.with(&bearer);
    sandbox.ok("save https://kilns.example/ --tags pottery");
    send(&served, "/setup", "add=pottery");
    assert!(hub.hits().is_empty());
    send(&served, "/setup-consent", "contact=me@example.org&model=yes");
    send(&served, "/setup-interests", "");
    assert_eq!(titles(&wait_to_reach(&served, "/today")).len(), 10);
    wait_until("the request for the model", || !hub.hits().is_empty());
    is_over.store(true, Ordering::Relaxed);
    wait_until("the set-up to end without it", || {
        sandbox.read(&format!("{DATA}/setup-stage")) == "OutdatedList"
    });
}

/// Forwards to a site while `is_online`, and otherwise hangs up without an answer.
fn network(site: &Mock, is_online: &Arc<AtomicBool>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, is_online) = (format!("http://{}", listener.local_addr().unwrap()), is_online.clone());
    let site = site.url.trim_start_matches("http://").to_owned();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten().filter(|_| is_online.load(Ordering::Relaxed)) {
            let server = std::net::TcpStream::connect(&site).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                std::thread::spawn(move || {
                    let _ = std::io::copy(&mut from, &mut to).and_then(|_| to.flush());
                    let _ = to.shutdown(std::net::Shutdown::Write);
                });
            }
        }
    });
    url
}

#[test]
fn being_offline_is_no_fault_and_the_set_up_goes_on_when_the_network_returns() {
    let (is_online, blog) = (Arc::new(AtomicBool::new(false)), Mock::start(|_| ok("<rss><channel/></rss>")));
    let [a, b, feed] = [&open_site(), &open_site(), &blog].map(|site| network(site, &is_online));
    let sandbox = newcomer(&[&a, &b], "[pages]\ndelay = '1ms'");
    sandbox.run(&format!("follow {feed}/feed"));
    let state_of_feed = || sandbox.rows("follow")[0]["state"].clone();
    assert_eq!(state_of_feed(), "unreachable");
    let served = start(&sandbox);
    set_up(&served, "pottery");
    wait_until("the notice", || served.ok("/setup-progress").body.contains("seems to be offline"));

    // As if it had been offline for a week.
    let db = rusqlite::Connection::open(sandbox.path(&format!("{DATA}/crawl.db"))).unwrap();
    db.execute("UPDATE failed_requests SET first_at = first_at / 2", []).unwrap();
    assert_says(&sandbox.ok("status").out, &["Waiting for a network"]);
    served.ok("/healthz");

    std::thread::sleep(Duration::from_secs(2));
    is_online.store(true, Ordering::Relaxed);
    assert_eq!(titles(&wait_to_reach(&served, "/today")).len(), 10);
    wait_until("the feed, which was not due for hours", || state_of_feed() == "ok");
}
