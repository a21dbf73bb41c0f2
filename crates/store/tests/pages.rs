//! What `check` stores about the pages behind a person's bookmarks.
#![allow(clippy::unwrap_used)]

use tagcube_posts::Post;
use tagcube_store::{
    Batch, CheckResult, LinkState, LinkStatus, Mode, PageSummary, People, Person, Policy, Store, Version,
};

const A: &str = "https://a.example/";
const B: &str = "https://b.example/";

fn post(link: &str) -> Post {
    Post { link: link.into(), title: "My own title".into(), ..Post::default() }
}

fn person(store: &Store, name: &str) -> Person {
    let (snapshot, me) = (store.snapshot().unwrap(), ["ada@one".into(), "ada@two".into()]);
    People::new(&snapshot, &me, Policy::default()).unwrap().find(name).unwrap().clone()
}

fn read(link: &str, text: &str) -> CheckResult {
    let summary = PageSummary {
        read_at: 10,
        title: "Fetched title".into(),
        feeds: vec!["https://a.example/feed".into()],
        ..PageSummary::default()
    };
    let status = LinkStatus { state: LinkState::Ok, checked_at: 10, ..LinkStatus::default() };
    CheckResult { link: link.into(), status, contents: Some((summary, text.into())) }
}

/// `me` has two accounts, which share link A. Bob has it too.
fn fill(mut store: Store) -> (Store, Person) {
    store.add("one", "ada", vec![post(A)]).unwrap();
    store.add("two", "ada", vec![post(A), post(B)]).unwrap();
    store.add("one", "bob", vec![post(A)]).unwrap();
    let me = person(&store, "me");
    (store, me)
}

#[test]
fn results_are_private_and_change_no_post() {
    let (mut store, me) = fill(Store::in_memory().unwrap());
    let bob = person(&store, "bob");
    let revisions = |store: &Store| {
        let snapshot = store.snapshot().unwrap();
        (snapshot.revision(), snapshot.pages_revision(&bob).unwrap(), snapshot.pages_revision(&me).unwrap())
    };
    let before = revisions(&store);
    let results = [read(A, "first text"), read(B, "second text"), read("https://unsaved.example/", "third")];
    assert_eq!(store.record_checks(&me, &results).unwrap(), 2);
    let after = revisions(&store);
    assert!(before.0 == after.0 && before.1 == after.1 && before.2 != after.2);

    let snapshot = store.snapshot().unwrap();
    let pages = snapshot.checked_pages(&me).unwrap();
    assert_eq!(pages.len(), 2);
    assert_eq!(pages[A].summary.as_ref().unwrap().feeds, ["https://a.example/feed"]);
    assert_eq!(snapshot.page_text(&me, B).unwrap().as_deref(), Some("second text"));
    assert_eq!(snapshot.own_posts(me.accounts[0].id).unwrap(), [post(A)]);
    assert!(snapshot.checked_pages(&bob).unwrap().is_empty());
    assert_eq!(snapshot.page_text(&bob, A).unwrap(), None);
}

#[test]
fn a_page_that_dies_keeps_its_title_and_text() {
    let (mut store, me) = fill(Store::in_memory().unwrap());
    store.record_checks(&me, &[read(A, "first text")]).unwrap();
    let status = LinkStatus { state: LinkState::Dead, checked_at: 20, failures: 1, ..LinkStatus::default() };
    store
        .record_checks(&me, &[CheckResult { link: A.into(), status: status.clone(), contents: None }])
        .unwrap();
    let snapshot = store.snapshot().unwrap();
    let page = snapshot.checked_page(&me, A).unwrap().unwrap();
    assert!(page.status == status);
    assert_eq!(page.summary.unwrap().title, "Fetched title");
    assert_eq!(snapshot.page_text(&me, A).unwrap().as_deref(), Some("first text"));
}

#[test]
fn a_page_is_deleted_with_its_bookmark_and_does_not_return_with_it() {
    let (mut store, me) = fill(Store::in_memory().unwrap());
    store.record_checks(&me, &[read(A, "first text"), read(B, "second text")]).unwrap();
    let before = store.snapshot().unwrap().pages_revision(&me).unwrap();
    let mut batch = Batch::default();
    batch.push("two", "ada", Version::public(post("https://c.example/"), None)).unwrap();
    let mut writer = store.writer().unwrap();
    writer.apply(&mut batch, Mode::Replace { complete: true, read_at: None }).unwrap();
    writer.commit().unwrap();
    assert_ne!(store.snapshot().unwrap().pages_revision(&me).unwrap(), before);
    assert_eq!(store.record_checks(&me, &[read(B, "a late result")]).unwrap(), 0);

    store.add("two", "ada", vec![post(B)]).unwrap();
    let snapshot = store.snapshot().unwrap();
    assert_eq!(Vec::from_iter(snapshot.checked_pages(&me).unwrap().into_keys()), [A]);
    assert_eq!(snapshot.page_text(&me, B).unwrap(), None);
}

#[test]
fn a_copy_has_the_pages_and_forgetting_erases_their_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let (path, copy) = (folder.path().join("store.db"), folder.path().join("copy.db"));
    let (mut store, _) = fill(Store::open(&path).unwrap());
    let bob = person(&store, "bob");
    store.record_checks(&bob, &[read(A, "quokkas")]).unwrap();
    store.copy_to(&copy).unwrap();
    let text = Store::open(&copy).unwrap().snapshot().unwrap().page_text(&bob, A).unwrap();
    assert_eq!(text.as_deref(), Some("quokkas"));

    assert!(store.holdings("one", "bob").unwrap().contains(&("checked pages", 1)));
    store.forget("one", "bob").unwrap();
    store.wipe().unwrap();
    let bytes = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
    assert!(!bytes.contains("quokkas") && !bytes.contains("Fetched title"));
    // The next account gets the same id, and must not get a late result of Bob's.
    store.add("one", "cy", vec![post(A)]).unwrap();
    assert_eq!(store.record_checks(&bob, &[read(A, "quokkas")]).unwrap(), 0);
}
