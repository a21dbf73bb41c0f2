//! The store's rules: merging, replacing, withdrawing, visibility, forgetting and versions.
#![allow(clippy::unwrap_used)]

use tagcube_posts::{Post, Site, Story};
use tagcube_store::{
    Batch, Changes, Error, ExportPolicy, Mode, Person, Policy, Scope, Shown, Store, Version,
};

fn post(link: &str, tags: &str) -> Post {
    Post { link: link.into(), tags: tags.split_whitespace().map(String::from).collect(), ..Post::default() }
}

fn private(post: Post) -> Post {
    Post { private: true, ..post }
}

fn apply(store: &mut Store, mode: Mode, site: Option<Site>, posts: &[Post]) -> Changes {
    let mut batch = Batch::default();
    batch.add_owner("site", "alice");
    posts.iter().for_each(|post| batch.push("site", "alice", Version::public(post.clone(), site)).unwrap());
    let mut writer = store.writer().unwrap();
    let changes = writer.apply(&mut batch, mode).unwrap();
    writer.commit().unwrap();
    changes
}

fn profile(store: &mut Store, scope: Scope, read_at: i64, posts: &[Post]) -> Changes {
    apply(store, Mode::Profile { scope, read_at: Some(read_at) }, None, posts)
}

fn own(store: &Store) -> Vec<Post> {
    let snapshot = store.snapshot().unwrap();
    snapshot.own_posts(snapshot.accounts().unwrap()[0].id).unwrap()
}

fn links(store: &Store) -> String {
    own(store).into_iter().map(|post| post.link).collect()
}

fn revision(store: &Store) -> String {
    store.snapshot().unwrap().revision()
}

fn with_points(post: Post, points: i64, read_at: i64) -> Post {
    let mut story = Story::new(Some(points), None, None).unwrap();
    story.read_at = Some(read_at);
    Post { story: Some(story), time: Some(100), ..post }
}

fn points_of(store: &Store, link: &str) -> Vec<i32> {
    let stories = store.snapshot().unwrap().stories_of(link, "", Policy::default()).unwrap();
    stories.into_iter().filter_map(|story| story.points).collect()
}

#[test]
fn the_latest_points_count_and_change_no_post() {
    let (mut store, link) = (Store::in_memory().unwrap(), "http://a.example/");
    let stories_revision =
        |store: &Store| store.snapshot().unwrap().stories_revision(Policy::default()).unwrap();
    profile(&mut store, Scope::Partial, 200, &[with_points(post(link, ""), 3, 200)]);
    let before = (revision(&store), stories_revision(&store));
    let changes = profile(&mut store, Scope::Partial, 300, &[with_points(post(link, ""), 40, 300)]);
    assert_eq!((changes.unchanged, revision(&store)), (1, before.0));
    assert_ne!(stories_revision(&store), before.1);
    apply(&mut store, Mode::Merge, None, &[with_points(post(link, ""), 9, 250)]);
    assert_eq!(points_of(&store, "https://www.a.example?utm_source=x"), [40]);
    let since = |time| store.snapshot().unwrap().stories_since(time, Policy::default()).unwrap().len();
    assert_eq!((since(100), since(101)), (1, 0));
}

#[test]
fn points_are_as_visible_as_their_post_and_go_with_it() {
    let mut store = Store::in_memory().unwrap();
    let [a, b, c] = ["http://a.example/", "http://b.example/", "http://c.example/"];
    let posts = [a, b, c].map(|link| with_points(post(link, ""), 5, 200));
    profile(&mut store, Scope::Public, 200, &posts);
    apply(&mut store, Mode::Merge, None, &[private(post(a, ""))]);
    profile(&mut store, Scope::Public, 300, &[posts[0].clone(), posts[2].clone()]);
    store.add("local", "me", vec![with_points(private(post(c, "")), 99, 400)]).unwrap();
    assert_eq!([a, b, c].map(|link| points_of(&store, link)), [vec![], vec![], vec![5]]);

    store.forget("site", "alice").unwrap();
    let all = store.snapshot().unwrap().stories_since(0, Policy { include_private: true }).unwrap();
    assert_eq!(Vec::from_iter(all.iter().map(|story| story.points)), [Some(99)]);
}

#[test]
fn records_merge_and_merging_again_changes_nothing() {
    let mut store = Store::in_memory().unwrap();
    let first = Post { time: Some(20), title: "First".into(), ..private(post("a", "x y")) };
    let second =
        Post { time: Some(10), title: "Second".into(), note: "Note".into(), ..private(post("a", "y \"z\\")) };
    assert_eq!(store.add("site", "alice", vec![first.clone()]).unwrap().added, 1);
    let before = revision(&store);
    assert_eq!(store.add("site", "alice", vec![second.clone()]).unwrap().updated, 1);
    let merged = Post { title: "First".into(), tags: post("", "x y \"z\\").tags, ..second.clone() };
    assert_eq!(own(&store), [merged]);

    let after = revision(&store);
    assert_ne!(before, after);
    for again in [first, second] {
        assert_eq!(store.add("site", "alice", vec![again]).unwrap().unchanged, 1);
    }
    assert_eq!(revision(&store), after);
}

#[test]
fn two_notes_in_one_file_are_both_kept() {
    let mut store = Store::in_memory().unwrap();
    let records =
        [("a", "One"), ("a", "One"), ("b", ""), ("a", "Two"), ("b", "Only"), ("a", ""), ("a", "One")];
    let posts = records.map(|(link, note)| Post { note: note.into(), ..post(link, "") });
    assert_eq!(apply(&mut store, Mode::Merge, None, &posts).made_public, 2);
    assert_eq!(apply(&mut store, Mode::Merge, None, &posts), Changes { unchanged: 2, ..Changes::default() });
    assert!(own(&store).iter().map(|post| &post.note).eq(["One\nTwo", "Only"]));
}

#[test]
fn a_complete_profile_withdraws_what_it_lacks_until_it_shows_it_again() {
    let mut store = Store::in_memory().unwrap();
    let all = ["a", "b", "c", "d", "é"].map(|link| post(link, "old"));
    profile(&mut store, Scope::Public, 1, &all);
    assert_eq!(profile(&mut store, Scope::Partial, 2, &[post("b", "new")]).withdrawn, 0);
    let changes = profile(&mut store, Scope::Public, 3, &[post("d", "old"), post("b", "newer")]);
    assert_eq!(changes, Changes { updated: 1, unchanged: 1, withdrawn: 3, ..Changes::default() });
    assert_eq!(own(&store), [post("b", "newer"), post("d", "old")]);

    assert_eq!(profile(&mut store, Scope::Public, 2, &all).outdated, 5);
    assert_eq!(apply(&mut store, Mode::Merge, None, &all[..1]).outdated, 1);
    assert_eq!(links(&store), "bd");
    assert_eq!(profile(&mut store, Scope::Public, 4, &all).updated, 4);
    assert_eq!(own(&store), all);
}

#[test]
fn a_site_hides_imported_posts_that_it_no_longer_shows_and_only_an_import_deletes_them() {
    let mut store = Store::in_memory().unwrap();
    apply(&mut store, Mode::Merge, None, &[post("a", ""), private(post("b", "")), post("c", "")]);
    assert_eq!(profile(&mut store, Scope::Gone, 1, &[post("a", "")]).withdrawn, 2);
    assert_eq!(own(&store), ["a", "b", "c"].map(|link| private(post(link, ""))));
    assert_eq!(apply(&mut store, Mode::Replace { complete: true, read_at: None }, None, &[]).withdrawn, 3);
    assert_eq!(links(&store), "");
}

#[test]
fn a_window_withdraws_only_what_is_missing_inside_it() {
    let mut store = Store::in_memory().unwrap();
    let dated = |(link, time)| Post { time, ..post(link, "") };
    let all = [("a", Some(9)), ("b", Some(10)), ("c", Some(11)), ("d", Some(12)), ("e", None)].map(dated);
    profile(&mut store, Scope::Partial, 1, &all);
    assert_eq!(profile(&mut store, Scope::Window { since: 10 }, 2, &all[3..4]).withdrawn, 1);
    assert_eq!(links(&store), "abde");

    // The owner's next export has it as private, which gives it back to them alone.
    apply(&mut store, Mode::Merge, None, &[private(all[2].clone())]);
    assert_eq!(own(&store)[2], private(all[2].clone()));
}

#[test]
fn a_crawl_undoes_nothing_that_only_an_import_could_tell() {
    let noted = |note: &str, post| Post { note: note.into(), ..post };
    let secret = noted("secret", private(post("a", "x")));
    let filed = Post { folder: vec!["Pots".into()], ..noted("mine", post("b", "old .hidden for:bob")) };
    let crawled = [post("a", "y"), noted("mi…", post("b", "new")), noted("the site's", post("c", ""))];
    // Whichever came first.
    for crawls_first in [false, true] {
        let mut store = Store::in_memory().unwrap();
        if crawls_first {
            profile(&mut store, Scope::Public, 1, &[post("a", "x"), noted("mine", post("b", "old"))]);
        }
        apply(&mut store, Mode::Merge, Some(Site::Pinboard), &[secret.clone(), filed.clone()]);
        profile(&mut store, Scope::Public, 2, &crawled);
        profile(&mut store, Scope::Public, 3, &[post("a", ""), post("b", "new"), post("c", "")]);
        let snapshot = store.snapshot().unwrap();
        let everything = ExportPolicy { include_private: true, include_hatena: true };
        let records = snapshot.exported_records(&snapshot.accounts().unwrap()[0], everything).unwrap();
        let retagged = Post { tags: post("", "new old .hidden for:bob").tags, ..filed.clone() };
        let posts: Vec<Post> = records.into_iter().map(|record| record.post).collect();
        assert_eq!(posts, [secret.clone(), retagged, post("c", "")]);
        drop(snapshot);
        profile(&mut store, Scope::Gone, 4, &crawled);
        assert_eq!(
            own(&store),
            [secret.clone(), private(Post { tags: post("", "old .hidden").tags, ..filed.clone() })]
        );
    }
}

#[test]
fn copies_that_go_their_own_ways_never_share_a_revision() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    Store::open(&first).unwrap().add("site", "alice", vec![post("a", "")]).unwrap();
    std::fs::copy(&first, &second).unwrap();
    let [one, other] = [(first, "b"), (second, "c")].map(|(path, link)| {
        let mut store = Store::open(&path).unwrap();
        store.add("site", "alice", vec![post(link, "")]).unwrap();
        revision(&store)
    });
    assert_ne!(one, other);
}

#[test]
fn others_see_no_private_post_and_no_hidden_tag() {
    for (site, tags) in [(Some(Site::Pinboard), "open"), (Some(Site::Shaarli), "open"), (None, "open .net")] {
        let mut store = Store::in_memory().unwrap();
        apply(
            &mut store,
            Mode::Merge,
            site,
            &[
                post("a", "open For:bob system:unfiled linkding:bookmarks.archived .net"),
                private(post("b", "x")),
            ],
        );
        let snapshot = store.snapshot().unwrap();
        let visible = |include_private| {
            let mut posts = Vec::new();
            let alice = snapshot.accounts().unwrap()[0].id;
            snapshot
                .visible_posts(alice, Policy { include_private }, |post| posts.push(post.clone()))
                .unwrap();
            posts
        };
        assert_eq!(visible(false), [post("a", tags)]);
        assert_eq!(visible(true), [post("a", tags), private(post("b", "x"))]);
        assert_eq!(snapshot.private_posts().unwrap(), 1);
    }
}

#[test]
fn the_views_show_what_the_cube_sees() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut store = Store::open(file.path()).unwrap();
    let tags = "open For:bob system:unfiled linkding:bookmarks.archived .net sys:hidden:a Hidden:b sent:c sys:relevantfor:d re:x";
    apply(&mut store, Mode::Merge, Some(Site::Pinboard), &[post("a", tags), private(post("b", "x"))]);
    apply(&mut store, Mode::Merge, None, &[post("c", ".net")]);
    let db = rusqlite::Connection::open(&file).unwrap();
    let ask = |sql| db.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(ask("SELECT group_concat(link ORDER BY link) FROM public_posts"), "a,c");
    assert_eq!(
        ask("SELECT group_concat(link || ' ' || tag ORDER BY link, tag) FROM public_assignments"),
        "a open,a re:x,c .net"
    );
}

#[test]
fn a_reader_sees_one_moment_and_waits_for_no_writer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db");
    assert!(Store::open_existing(&path).unwrap().is_none());
    let mut store = Store::open(&path).unwrap();
    store.add("site", "alice", vec![post("a", "")]).unwrap();

    let mut batch = Batch::default();
    batch.push("site", "bob", Version::public(post("b", ""), None)).unwrap();
    let mut writer = store.writer().unwrap();
    writer.apply(&mut batch, Mode::Merge).unwrap();
    let reader = Store::open_existing(&path).unwrap().unwrap();
    let snapshot = reader.snapshot().unwrap();
    writer.commit().unwrap();
    assert_eq!(snapshot.accounts().unwrap().len(), 1);
    drop(snapshot);
    assert_eq!(reader.snapshot().unwrap().accounts().unwrap().len(), 2);
}

#[test]
fn someone_forgotten_stays_out_and_their_namesake_does_not() {
    let mut store = Store::in_memory().unwrap();
    store.add("site", "alice", vec![post("a", ""), post("b", "")]).unwrap();
    assert_eq!(store.forget("site", "alice").unwrap(), 2);
    assert_eq!(store.add("site", "alice", vec![post("a", "")]).unwrap().forgotten, 1);
    assert_eq!(store.add("other", "alice", vec![post("c", "")]).unwrap().added, 1);
    assert_eq!(links(&store), "c");
    assert_eq!(store.forgotten_in("alice").unwrap(), ["site"]);
}

#[test]
fn someone_elses_file_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (text, database) = (folder.path().join("text"), folder.path().join("database"));
    std::fs::write(&text, "not a database, although long enough to be taken for one").unwrap();
    rusqlite::Connection::open(&database).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    for path in [text, database] {
        let before = std::fs::read(&path).unwrap();
        assert!(matches!(Store::open(&path), Err(Error::Foreign(_))));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}

#[test]
fn only_the_latest_twenty_thousand_shown_links_are_remembered() {
    let mut store = Store::in_memory().unwrap();
    store.add("local", "ann", vec![Post { link: "http://a.example/".into(), ..Post::default() }]).unwrap();
    let ann = Person { name: "ann".into(), accounts: store.snapshot().unwrap().accounts().unwrap() };
    let mut draw = |links: usize, day: i64| {
        let last = store.snapshot().unwrap().shown(&ann).unwrap().last().map(|shown| shown.number);
        assert!(
            store
                .remember_shown(&ann, last, &vec![Shown { time: day * 86_400, ..Shown::default() }; links])
                .unwrap()
        );
        let shown = store.snapshot().unwrap().shown(&ann).unwrap();
        (shown.len(), shown.iter().filter(|shown| shown.time == 0).count())
    };
    assert_eq!(
        [draw(20_005, 0), draw(10, 14), draw(10, 20)],
        [(20_005, 20_005), (20_015, 20_005), (20_000, 19_980)]
    );
}
