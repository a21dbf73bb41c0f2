//! The AT Protocol, with a relay, a directory and everyone's server in one mock. `checks/atproto.py` has real ones.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::mock::{Hit, Mock, Reply, json_reply, status};
use super::*;

const BOOKMARK: &str = "community.lexicon.bookmarks.bookmark";

#[derive(Clone, Default)]
struct Account {
    handle: String,
    /// If not the mock itself.
    server: Option<String>,
    is_deactivated: bool,
    records: Vec<Value>,
}

/// By DID.
#[derive(Clone, Default)]
struct Network(Arc<Mutex<BTreeMap<String, Account>>>);

/// The pages that lead to an account's records.
pub fn account_page(hit: &Hit, server: &str, handle: &str, collections: &[&str]) -> Option<Reply> {
    let page = match hit.route() {
        did if did.starts_with("/did:") => {
            json!({"service": [{"id": "#atproto_pds", "serviceEndpoint": server}]})
        }
        "/xrpc/com.atproto.repo.describeRepo" => {
            json!({"handle": handle, "handleIsCorrect": true, "collections": collections})
        }
        _ => return None,
    };
    Some(json_reply(200, page))
}

fn link(number: usize) -> String {
    format!("https://links.example/{number}")
}

fn bookmark(number: usize) -> Value {
    json!({"$type": BOOKMARK, "subject": link(number), "createdAt": "2024-01-01T00:00:00Z"})
}

impl Network {
    /// Each has one bookmark, numbered from 0.
    fn of(names: &[&str]) -> Self {
        let network = Self::default();
        for (number, name) in names.iter().enumerate() {
            network.edit(name, |account| {
                (account.handle, account.records) = (format!("{name}.example"), vec![bookmark(number)])
            });
        }
        network
    }

    fn edit(&self, name: &str, change: impl FnOnce(&mut Account)) {
        change(self.0.lock().unwrap().entry(format!("did:plc:{name}")).or_default());
    }

    fn answer(&self, hit: &Hit) -> Option<Reply> {
        let (accounts, collection) =
            (self.0.lock().unwrap(), hit.parameter("collection").unwrap_or_default());
        let held = |account: &Account| {
            Vec::from_iter(account.records.iter().filter(|record| record["$type"] == collection).cloned())
        };
        let account =
            accounts.get(&hit.parameter("repo").or(hit.parameter("did")).unwrap_or(hit.route()[1..].into()));
        let page = match hit.route().trim_start_matches("/xrpc/com.atproto.") {
            "sync.listReposByCollection" => {
                let holders = accounts.iter().filter(|(_, account)| !held(account).is_empty());
                json!({"repos": Vec::from_iter(holders.map(|(did, _)| json!({"did": did})))})
            }
            "identity.resolveHandle" => {
                json!({"did": accounts.iter().find(|(_, account)| Some(&account.handle) == hit.parameter("handle").as_ref())?.0})
            }
            "sync.getRepoStatus" => json!({"active": !account?.is_deactivated}),
            method if method.starts_with("repo.") && account?.is_deactivated => return None,
            "repo.getRecord" => json!({"value": held(account?).first()?}),
            "repo.listRecords" => {
                let from = hit.number("cursor").unwrap_or(0);
                let records = held(account?).into_iter().skip(from).take(hit.number("limit")?.min(100));
                let records: Vec<Value> = records.map(|record| json!({"value": record})).collect();
                json!({"cursor": (!records.is_empty()).then(|| (from + records.len()).to_string()), "records": records})
            }
            _ => {
                let Account { handle, server, records, .. } = account?;
                let types: Vec<&str> =
                    records.iter().map(|record| record["$type"].as_str().unwrap()).collect();
                return account_page(
                    hit,
                    server.as_ref().unwrap_or(&format!("http://{}", hit.header("host")?)),
                    handle,
                    &types,
                );
            }
        };
        Some(json_reply(200, page))
    }

    fn crawled_with(&self, keys: &str) -> (Mock, Sandbox) {
        let network = self.clone();
        let mock = Mock::start(move |hit| {
            network.answer(hit).unwrap_or(json_reply(400, json!({"error": "InvalidRequest"})))
        });
        let sandbox = crawling(
            "atproto",
            &mock.url,
            &format!("plc_url = '{}'\nrefresh_after = '0s'\n{keys}", mock.url),
        );
        (mock, sandbox)
    }
}

fn users(sandbox: &Sandbox) -> Vec<String> {
    let mut users: Vec<String> =
        stored_links(sandbox).iter().map(|pair| pair.split(' ').next().unwrap().into()).collect();
    users.dedup();
    users
}

#[test]
fn every_kind_of_record_is_read_and_posts_only_of_those_who_are_named() {
    let network = Network::of(&["kim", "pat"]);
    let post = |number| {
        json!({"$type": "app.bsky.feed.post", "text": "Good", "embed": {"external": {"uri": link(number), "title": "Post"}},
            "facets": [{"features": [{"tag": "tea"}]}]})
    };
    network.edit("kim", |account| account.records.push(post(2)));
    network.edit("pat", |account| {
        account.records.extend([
            json!({"$type": BOOKMARK, "subject": 42, "tags": "no list"}),
            json!({"$type": "network.cosmik.card", "type": "URL", "content": {"url": link(3), "metadata": {"title": "Card"}}}),
            json!({"$type": "network.cosmik.card", "type": "NOTE", "content": {"text": "No link"}}),
            json!({"$type": "at.margin.note", "target": {"source": link(4), "title": "Note"}, "tags": ["cake"]}),
            json!({"$type": "app.bsky.feed.post", "text": "No link"}),
            post(5),
        ]);
        account.records.extend((100..350).map(bookmark));
    });
    let (mock, sandbox) = network.crawled_with("users = ['@Pat.example']");
    sandbox.ok("run");
    let posts = stored(&sandbox);
    let of = |number| {
        posts
            .iter()
            .find(|post| post["link"] == link(number))
            .map(|post| json!([post["user"], post["title"], post["tags"]]))
    };
    assert_eq!(of(2), None);
    assert_eq!(of(3), Some(json!(["pat.example", "Card", []])));
    assert_eq!(of(4), Some(json!(["pat.example", "Note", ["cake"]])));
    assert_eq!(of(5), Some(json!(["pat.example", "Post", ["tea"]])));
    assert_eq!(posts.len(), 2 + 3 + 250);
    mock.assert_spaced(DELAY);
}

#[test]
fn a_refusal_withdraws_what_was_read_before_it_and_taking_it_back_returns_it() {
    let network = Network::of(&["ann", "ben", "cat"]);
    let (mock, sandbox) = network.crawled_with("");
    sandbox.ok("run");
    let label =
        json!({"$type": "app.bsky.actor.profile", "labels": {"values": [{"val": "!no-unauthenticated"}]}});
    let training = |allow| json!({"$type": "community.lexicon.preference.ai", "preferences": {"training": {"allow": allow}}});
    for (name, record) in [("ann", label), ("ben", training(false)), ("cat", training(true))] {
        network.edit(name, |account| account.records.push(record));
    }
    let paths = mock.during(|| sandbox.ok("run"));
    assert!(paths.iter().all(|path| !(path.contains("listRecords") && path.contains("bookmarks")) || path.contains("cat")));
    assert_eq!(users(&sandbox), ["cat.example"]);

    network.edit("ann", |account| account.records.truncate(1));
    sandbox.ok("run");
    assert_eq!(users(&sandbox), ["ann.example", "cat.example"]);
}

#[test]
fn an_account_keeps_its_posts_under_a_new_handle_and_takes_nobody_elses() {
    let network = Network::of(&["ann", "ben", "cat"]);
    let (_, sandbox) = network.crawled_with("");
    sandbox.ok("run");
    network.edit("ann", |account| account.handle = "anne.example".into());
    network.edit("ben", |account| account.handle = "cat.example".into());
    sandbox.ok("run");
    let expected = [("anne.example", 0), ("cat.example", 2), ("did:plc:ben", 1)];
    assert_eq!(stored_links(&sandbox), expected.map(|(name, number)| format!("{name} {}", link(number))));
}

#[test]
fn someone_forgotten_by_handle_stays_out_under_another_and_a_deactivated_account_goes() {
    let network = Network::of(&["ann", "ben", "cat", "dan"]);
    let (mock, sandbox) = network.crawled_with("");
    sandbox.ok("run");
    sandbox.ok("forget ann.example");
    network.edit("ann", |account| account.handle = "anne.example".into());
    network.edit("ben", |account| account.is_deactivated = true);
    assert!(mock.during(|| sandbox.ok("run")).iter().all(|path| !path.contains("ann")));
    assert_eq!(users(&sandbox), ["cat.example", "dan.example"]);
}

#[test]
fn a_strangers_server_at_a_private_address_is_not_asked_and_holds_nobody_up() {
    let inside = Mock::start(|_| status(404));
    let network = Network::of(&["ann", "ben"]);
    network.edit("ann", |account| account.server = Some(inside.url.replace("127.0.0.1", "localhost")));
    let (_, sandbox) = network.crawled_with("");
    assert_says(&sandbox.run("run").err, &["did:plc:ann", "private"]);
    assert!(inside.paths().is_empty());
    assert_eq!(users(&sandbox), ["ben.example"]);
}

#[test]
fn each_harvest_goes_on_where_the_last_stopped_and_starts_again_at_the_end_or_on_a_refused_cursor() {
    // A relay of 120 accounts, oldest first and ten to a page. It refuses the cursor 100 once.
    let relay = Mock::start(|hit| match hit.number("cursor").unwrap_or(0) {
        100 if hit.attempt == 0 => status(400),
        from => {
            let repos = Vec::from_iter((from..120).take(10).map(|n| json!({"did": format!("did:plc:{n}")})));
            json_reply(200, json!({"repos": repos, "cursor": (from + 10).to_string()}))
        }
    });
    let sandbox =
        crawling("atproto", &relay.url, &format!("plc_url = '{}'\nlistings = ['/repos']", relay.url));
    let names_after = |exit, command| {
        sandbox.exits(exit, command);
        sandbox.rows("status")[0]["names"].as_u64().unwrap()
    };
    assert_eq!(names_after(0, "harvest"), 50);
    assert_eq!(names_after(0, "harvest --max-requests 2"), 70);
    assert_eq!(names_after(1, "harvest"), 100);
    assert_eq!(relay.during(|| sandbox.ok("harvest"))[0], "/repos");
    assert_eq!([names_after(0, "harvest"), names_after(0, "harvest")], [100, 120]);
    assert_eq!(relay.during(|| sandbox.ok("harvest"))[0], "/repos");
}
