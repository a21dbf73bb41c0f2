//! An index that follows a changing store: what is made again, and that the result is a fresh build's.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use proptest::prelude::*;
use tagcube_posts::{Post, link_key};
use tagcube_recommender::{
    Cube, Error, Freshness, Index, Kernel, KernelOptions, Kind, Profile, Settings, Step,
};
use tagcube_store::{Batch, Mode, Store, Version};

use crate::corpora::{DAY, NOW, page, planted, recommend};

/// The index, and the steps that opening it took.
fn open(folder: &Path, store: &Store, settings: &Settings, freshness: Freshness) -> (Index, Vec<Step>) {
    let mut steps = Vec::new();
    let note = |step| {
        steps.push(step);
        if step == Step::Waiting { Err(Error::Invalid("waits".into())) } else { Ok(()) }
    };
    let index = Index::open(folder, store, settings, NOW, freshness, note);
    (index.unwrap_or_else(|_| Index::of_store(store, settings, NOW).unwrap()), steps)
}

fn steps(folder: &Path, store: &Store) -> Vec<Step> {
    open(folder, store, &Settings::default(), Freshness::Current).1
}

/// The right to write the index, as another process would hold it while it builds.
fn lock(folder: &Path) -> File {
    let lock = File::create(folder.join("public.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

fn add(store: &mut Store, posts: impl IntoIterator<Item = (String, Post)>) {
    let mut batch = Batch::default();
    posts
        .into_iter()
        .for_each(|(user, post)| batch.push("local", &user, Version::public(post, None)).unwrap());
    let mut writer = store.writer().unwrap();
    writer.apply(&mut batch, Mode::Merge).unwrap();
    writer.commit().unwrap();
}

fn by(user: &str, post: Post) -> [(String, Post); 1] {
    [(user.into(), post)]
}

const UNTRAINED: [Step; 3] = [Step::Reading, Step::Indexing, Step::Writing];

#[test]
fn a_private_change_rebuilds_nothing_and_a_small_public_one_trains_nothing() {
    let (folder, mut store) = (tempfile::tempdir().unwrap(), Store::in_memory().unwrap());
    let folder = folder.path();
    add(&mut store, planted(40, 1));
    assert!(steps(folder, &store).contains(&Step::Learning));

    let secret = Post { private: true, ..page(0, 100) };
    for (user, post) in
        [("me", secret.clone()), ("u1", secret.clone()), ("u1", Post { tags: vec!["x".into()], ..secret })]
    {
        add(&mut store, by(user, post));
        assert_eq!(steps(folder, &store), []);
    }
    add(&mut store, by("u2", page(0, 101)));
    assert_eq!(steps(folder, &store), UNTRAINED, "a new post");
    add(&mut store, by("u2", Post { note: "Worth a look".into(), ..page(0, 101) }));
    assert_eq!(steps(folder, &store), UNTRAINED, "a note, which search reads");
    add(&mut store, by("u2", Post { private: true, ..page(0, 101) }));
    assert_eq!(steps(folder, &store), UNTRAINED, "a post made private");
}

#[test]
fn training_runs_again_once_small_changes_add_up_to_a_fifth_of_the_posts() {
    let (folder, mut store) = (tempfile::tempdir().unwrap(), Store::in_memory().unwrap());
    let posts = |range: std::ops::Range<usize>| {
        range.map(|number| {
            (format!("u{}", number % 9), Post { time: Some(number as i64 * DAY), ..page(0, number) })
        })
    };
    add(&mut store, posts(0..100));
    steps(folder.path(), &store);
    let trained_at = (110..=170).step_by(10).filter(|&total| {
        add(&mut store, posts(total - 10..total));
        steps(folder.path(), &store).contains(&Step::Learning)
    });
    // 100 of 130, and 130 of 170, are the first shares under four fifths.
    assert_eq!(Vec::from_iter(trained_at), [130, 170]);
}

#[test]
fn what_was_learned_is_kept_and_used() {
    let (folder, mut store) = (tempfile::tempdir().unwrap(), Store::in_memory().unwrap());
    add(&mut store, planted(200, 1));
    steps(folder.path(), &store);
    add(&mut store, by("u2", page(0, 101)));
    let (index, steps) = open(folder.path(), &store, &Settings::default(), Freshness::Current);
    assert_eq!(steps, UNTRAINED);
    let profile = crate::corpora::profile(index.cube(), "u1");
    assert_ne!(recommend(&index, "blend", &profile, 10), recommend(&index, "blend:fixed=true", &profile, 10));
}

#[test]
fn a_copied_folder_builds_nothing_and_a_restored_store_trains_nothing() {
    let (first, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let store = |folder: &Path| Store::open(&folder.join("store.db")).unwrap();
    add(&mut store(first.path()), planted(40, 1));
    steps(first.path(), &store(first.path()));
    for name in ["store.db", "public.cube"] {
        fs::copy(first.path().join(name), copy.path().join(name)).unwrap();
    }
    assert_eq!(steps(copy.path(), &store(copy.path())), []);

    add(&mut store(first.path()), by("u2", page(0, 101)));
    steps(first.path(), &store(first.path()));
    fs::copy(copy.path().join("store.db"), first.path().join("store.db")).unwrap();
    // As many additions as the index has, but another one.
    add(&mut store(first.path()), by("u2", page(0, 102)));
    let (index, steps) = open(first.path(), &store(first.path()), &Settings::default(), Freshness::MayLag);
    assert_eq!(steps, UNTRAINED);
    assert_eq!(
        [101, 102].map(|number| index.cube().link(&page(0, number).link, "").is_some()),
        [false, true]
    );
}

#[test]
fn a_question_waits_for_another_build_only_if_something_was_taken_away() {
    let (folder, mut store) = (tempfile::tempdir().unwrap(), Store::in_memory().unwrap());
    add(&mut store, planted(10, 1));
    add(&mut store, by("u2", page(0, 100)));
    steps(folder.path(), &store);
    let _building = lock(folder.path());
    let ask = |store: &Store| open(folder.path(), store, &Settings::default(), Freshness::MayLag);

    add(&mut store, [101, 102].map(|number| ("u2".into(), page(0, number))));
    let (index, steps) = ask(&store);
    assert_eq!((index.lag(&store, &Settings::default(), NOW).unwrap(), steps), (Some(2), vec![]));
    add(&mut store, by("u2", Post { private: true, ..page(0, 100) }));
    assert_eq!(ask(&store).1, [Step::Waiting]);
}

#[derive(Clone, Debug)]
enum Change {
    Write(Mode, (&'static str, &'static str), Vec<Post>),
    Forget((&'static str, &'static str)),
}

/// Few of everything, so that spellings, titles and names keep meeting.
fn change() -> impl Strategy<Value = Change> {
    let among = |texts: &'static [&'static str]| prop::sample::select(texts);
    let account = || (among(&["local", "local", "site"]), among(&["ann", "bob", "cy", "dee", "me"]));
    let link = (among(&["http://", "https://www."]), 0..7, among(&["", "/", "/#top"]));
    let link = prop_oneof![
        8 => link.prop_map(|(start, site, end)| format!("{start}s{site}.example{end}")),
        1 => among(&["7", "8"]).prop_map(String::from),
    ];
    let texts = |texts, most| prop::collection::vec(among(texts).prop_map(String::from), 0..most);
    let words =
        (among(&["", "Ferns", "Moss"]), texts(&["a", "A", "b", "B", "c", "for:x"], 3), texts(&["x", "y"], 2));
    let post = (link, words, prop::option::of(0..9i64), prop::bool::weighted(0.1)).prop_map(
        |(link, (title, tags, folder), day, private)| Post {
            link,
            title: title.into(),
            tags,
            folder,
            time: day.map(|day| day * DAY),
            private,
            ..Post::default()
        },
    );
    let replace = |complete| Just(Mode::Replace { complete, read_at: None });
    let mode = prop_oneof![12 => Just(Mode::Merge), 1 => replace(false), 1 => replace(true)];
    let write = (mode, account(), prop::collection::vec(post, 1..4));
    prop_oneof![
        40 => write.prop_map(|(mode, account, posts)| Change::Write(mode, account, posts)),
        1 => account().prop_map(Change::Forget),
    ]
}

fn apply(store: &mut Store, change: Change) {
    match change {
        Change::Forget((source, name)) => drop(store.forget(source, name).unwrap()),
        Change::Write(mode, (source, name), posts) => {
            let mut batch = Batch::default();
            posts.into_iter().for_each(|post| batch.push(source, name, Version::public(post, None)).unwrap());
            let mut writer = store.writer().unwrap();
            writer.apply(&mut batch, mode).unwrap();
            writer.commit().unwrap();
        }
    }
}

/// Who saved what, in no spelling.
fn saved(cube: &Cube) -> BTreeSet<(String, String)> {
    let key = |link| link_key(cube.name(link), cube.source_of(link).unwrap_or_default());
    cube.posts().map(|post| (cube.name(post.user).to_owned(), key(post.link))).collect()
}

/// Every post as it is shown, and what each kernel and each ranker of the thesis and the note says of everything.
fn answers(index: &Index) -> Vec<String> {
    let cube = index.cube();
    let post = |post: tagcube_recommender::Saved| {
        let tags = Vec::from_iter(post.tags.iter().map(|&tag| cube.name(tag)));
        format!(
            "{} {} {} {tags:?} {:?}",
            cube.name(post.user),
            cube.name(post.link),
            cube.title(post.link),
            post.time
        )
    };
    let mut answers: Vec<String> = cube.posts().map(post).collect();
    for (from, to) in Kind::ALL.into_iter().flat_map(|from| Kind::ALL.map(|to| (from, to))) {
        let kernel =
            Kernel::new(cube, from, KernelOptions { to: Some(to), ..KernelOptions::default() }).unwrap();
        answers.extend(cube.ids(from).map(|id| format!("{:?}", kernel.nearest(id, 5))));
    }
    for ranker in
        ["popular", "utu", "uhu", "uthu", "uth", "expand", "hyper", "hyper:by=tags", "blend:fixed=true"]
    {
        let list = |user| format!("{:?}", recommend(index, ranker, &Profile::of_user(cube, user), 5));
        answers.extend(cube.users().map(list));
    }
    answers
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_the_order_of_changes_the_index_answers_as_a_fresh_build(
        changes in prop::collection::vec((change(), prop::bool::weighted(0.6)), 1..25),
        half_life in prop::option::of(Just(std::time::Duration::from_secs(3 * DAY as u64))),
    ) {
        let (folder, mut store) = (tempfile::tempdir().unwrap(), Store::in_memory().unwrap());
        let settings = Settings { half_life, me: vec!["me".into(), "dee".into()], ..Settings::default() };
        for (change, is_indexed) in changes {
            apply(&mut store, change);
            let fresh = Index::of_store(&store, &settings, NOW).unwrap();
            let building = lock(folder.path());
            let (lagging, _) = open(folder.path(), &store, &settings, Freshness::MayLag);
            prop_assert!(saved(lagging.cube()).is_subset(&saved(fresh.cube())));
            drop(building);
            if is_indexed {
                let (index, _) = open(folder.path(), &store, &settings, Freshness::Current);
                prop_assert_eq!(answers(&index), answers(&fresh));
            }
        }
    }
}
