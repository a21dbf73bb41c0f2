//! Who is who, and whose a key is.
#![allow(clippy::unwrap_used)]

use tagcube_posts::Post;
use tagcube_store::{Access, Account, Batch, Mode, People, Policy, Scope, Store, Version};

/// Accounts as `name@source`. After a `-` its one post is private, and after a `~` it was crawled.
fn store(accounts: &str) -> Store {
    let mut store = Store::in_memory().unwrap();
    for account in accounts.split(' ') {
        let (name, source) = account.trim_start_matches(['-', '~']).rsplit_once('@').unwrap();
        let post = Post { link: "a".into(), private: account.starts_with('-'), ..Post::default() };
        let mut batch = Batch::default();
        batch.push(source, name, Version::public(post, None)).unwrap();
        let crawl = Mode::Profile { scope: Scope::Public, read_at: Some(1) };
        let mut writer = store.writer().unwrap();
        writer.apply(&mut batch, if account.starts_with('~') { crawl } else { Mode::Merge }).unwrap();
        writer.commit().unwrap();
    }
    store
}

fn ask<T>(accounts: &str, me: &str, question: impl FnOnce(&People) -> T) -> T {
    let store = store(accounts);
    let me: Vec<String> = me.split(' ').map(String::from).collect();
    question(&People::new(&store.snapshot().unwrap(), &me, Policy::default()).unwrap())
}

/// The name found, or the message.
fn found(people: &People, typed: &str) -> String {
    people.find(typed).map_or_else(|error| error.to_string(), |person| person.name.clone())
}

#[test]
fn the_source_is_shown_and_needed_only_for_namesakes() {
    ask("alice@local alice@pinboard bob@local c@d.example@local", "me", |people| {
        let names = ["alice@pinboard", "bob", "bob@local", "c@d.example"].map(|typed| found(people, typed));
        assert_eq!(names, ["alice@pinboard", "bob", "bob", "c@d.example"]);
        assert!(found(people, "alice").ends_with("name one of alice@local, alice@pinboard"));
        assert_eq!(found(people, "Bobb"), "there is no user `Bobb`; the nearest names are bob");
    });
}

#[test]
fn a_name_that_reads_as_another_s_full_name_is_shown_in_full() {
    ask("bob@one bob@two bob@one@three", "me", |people| {
        for person in people.everyone() {
            assert_eq!(people.shown_as(&person.name), Some(person));
        }
    });
}

#[test]
fn reading_only_those_near_a_name_finds_what_reading_everyone_does() {
    let store = store("bob@one bob@two bob@one@three -cy@local cy@one dee@two -me@local ~me@one eve@one");
    let snapshot = store.snapshot().unwrap();
    for me in [vec![], vec!["me".to_owned(), "dee@two".into()], vec!["bob".into()]] {
        let everyone = People::new(&snapshot, &me, Policy::default()).unwrap();
        for typed in
            ["bob", "bob@one", "bob@one@three", "cy", "cy@local", "dee", "me", "me@one", "eve", "evee"]
        {
            let near = People::near(&snapshot, typed, &me, Policy::default()).unwrap();
            assert!(near.everyone().len() < everyone.everyone().len());
            assert_eq!(near.find(typed), everyone.find(typed), "{typed}, with {me:?}");
            assert_eq!(near.find_visible(typed), everyone.find_visible(typed), "{typed}, with {me:?}");
        }
    }
}

#[test]
fn an_all_private_account_is_never_shown_or_offered() {
    ask(
        "-jane.realname@local bob@club -alice@local alice@club -cy@a cy@b cy@c",
        "jane.realname bob",
        |people| {
            assert_eq!(["me", "jane.realname", "bob"].map(|typed| found(people, typed)), ["bob"; 3]);
            assert_eq!(["alice", "alice@local"].map(|typed| found(people, typed)), ["alice", "alice@local"]);
            assert!(found(people, "cy").ends_with("name one of cy@b, cy@c"));
            assert!(!found(people, "jane.realnam").contains("realname"));
            assert!(!people.find_exactly("jane.realnam", &[]).unwrap_err().to_string().contains("realname"));
            for typed in ["me", "jane.realname", "jane.realname@local", "alice@local"] {
                assert_eq!(people.find_visible(typed), None, "{typed}");
            }
            assert_eq!(people.find_visible("alice").unwrap().accounts[0].source, "club");
        },
    );
}

#[test]
fn me_is_every_account_that_is_mine_and_no_stranger_s() {
    for (accounts, me, mine) in [
        ("~alice@pinboard alice@local ~al@hatena", "alice al", "alice@local al@hatena"),
        ("~alice@pinboard alice@local", "alice alice@pinboard alice@local", "alice@local alice@pinboard"),
        ("-me@pinboard ~me@hatena me@club me@local", "me", "me@local me@pinboard"),
        ("me@pinboard ~me@hatena", "me", "me@pinboard"),
        ("~me@hatena", "me", ""),
        ("~me@hatena", "me@hatena", "me@hatena"),
        ("me@club bob@local", "bob", "bob@local"),
    ] {
        let found = ask(accounts, me, |people| {
            let own = people.me().unwrap().map_or(&[][..], |me| &me.accounts);
            assert!(own.is_empty() || people.find_accounts("me").unwrap().into_iter().eq(own));
            own.iter().map(Account::full_name).collect::<Vec<_>>().join(" ")
        });
        assert_eq!(found, mine, "{accounts} with me = {me}");
    }
}

#[test]
fn an_ambiguous_name_in_me_stops_questions_about_me_alone() {
    ask("~alice@one ~alice@two bob@local cy@local", "alice bob", |people| {
        assert!(found(people, "me").ends_with("write one of alice@one, alice@two"));
        assert_eq!(found(people, "cy"), "cy");
    });
}

#[test]
fn a_file_s_names_and_plain_ids_are_those_of_the_store() {
    ask("7@films 8@films 7@music me@local", "me", |people| {
        for (name, source, user, ids_of) in [
            (Some("7"), "music", "7@music", "music"),
            (Some("7@films"), "elsewhere", "7@films", "films"),
            (Some("8"), "elsewhere", "8", "films"),
            (Some("new"), "music", "new", "music"),
            (None, "elsewhere", "me", "films"),
        ] {
            assert_eq!(people.attribute(name, source), (user.into(), ids_of.into()));
        }
    });
}

#[test]
fn a_key_is_its_owner_s_until_revoked_or_forgotten() {
    let mut store = store("ann@local bob@local");
    let snapshot = store.snapshot().unwrap();
    let (people, revision) = (People::new(&snapshot, &[], Policy::default()).unwrap(), snapshot.revision());
    let [ann, bob] = ["ann", "bob"].map(|name| people.find(name).unwrap().clone());
    drop(snapshot);
    let [first, second, bobs] =
        [&ann, &ann, &bob].map(|person| store.make_key(person.accounts[0].id).unwrap());
    let holder = |store: &Store, secret: &str| {
        store.snapshot().unwrap().key_holder(tagcube_store::secret_hash(secret)).unwrap()
    };
    assert_eq!(holder(&store, &first.secret), Some((ann.accounts[0].id, Access::Full)));
    assert_eq!(holder(&store, &second.feed_secret), Some((ann.accounts[0].id, Access::Feed)));
    assert_eq!(holder(&store, ""), None);
    assert_eq!(store.snapshot().unwrap().revision(), revision);

    assert_eq!(store.revoke_keys(&ann).unwrap().len(), 4);
    assert_eq!([holder(&store, &first.secret), holder(&store, &second.feed_secret)], [None; 2]);
    assert!(holder(&store, &bobs.secret).is_some());
    // The newcomer gets bob's number.
    store.forget("local", "bob").unwrap();
    store.add("local", "cy", vec![Post { link: "a".into(), ..Post::default() }]).unwrap();
    assert_eq!(holder(&store, &bobs.secret), None);
}
