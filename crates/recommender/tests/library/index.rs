//! The index file, and how the store's accounts become the cube's users.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use tagcube_posts::{Post, Story};
use tagcube_recommender::{Cube, Error, Freshness, Index, Kind, Profile, Scope, Settings, Step};
use tagcube_store::Store;

use crate::corpora::{DAY, NOW, planted, post, profile, recommend};

fn store() -> Store {
    let mut store = Store::in_memory().unwrap();
    for (user, post) in planted(12, 1) {
        store.add("local", &user, vec![post]).unwrap();
    }
    store
}

/// The index, and whether it had to be built.
fn open(folder: &Path, store: &Store, settings: &Settings) -> (Index, bool) {
    let mut built = false;
    let watch = |step| {
        built |= step == Step::Reading;
        Ok::<(), Error>(())
    };
    (Index::open(folder, store, settings, NOW, Freshness::Current, watch).unwrap(), built)
}

#[test]
fn a_mapped_index_answers_as_one_in_memory() {
    let (folder, store, settings) = (tempfile::tempdir().unwrap(), store(), Settings::default());
    assert!(open(folder.path(), &store, &settings).1);
    let (mapped, built) = open(folder.path(), &store, &settings);
    assert!(!built);
    let snapshot = store.snapshot().unwrap();
    let in_memory = Index::new(Cube::build(&settings.people(&snapshot).unwrap(), &settings, NOW).unwrap());
    let answer = |index: &Index| recommend(index, "blend", &profile(index.cube(), "u1"), 20);
    assert_eq!(answer(&mapped), answer(&in_memory));
}

#[test]
fn an_index_has_the_latest_points_whether_or_not_it_was_built_with_them() {
    let (folder, mut store, settings) = (tempfile::tempdir().unwrap(), store(), Settings::default());
    let address = |source: &str, at: i64| format!("http://{source}.example/{at}");
    let add = |store: &mut Store, source: &str, best: i64| {
        let story = |at| Post {
            story: Story::new(Some(if at == best { 500 } else { 5 }), None, None),
            ..post(&address(source, at), &[], Some(NOW))
        };
        store.add(source, "poster", (0..12).map(story).collect()).unwrap();
    };
    let leaders = |store: &Store| {
        let (index, built) = open(folder.path(), store, &settings);
        let popularities = index.popularities(&store.snapshot().unwrap(), settings.policy()).unwrap();
        let leader = |link| {
            let popularity = popularities.get(link).filter(|one| one.is_top_tenth && one.score > 0.0)?;
            Some(format!("{} on {}", index.cube().name(link), popularity.source))
        };
        (index.cube().links().filter_map(leader).collect::<Vec<_>>().join(", "), built)
    };
    add(&mut store, "news", 3);
    add(&mut store, "forum", 7);
    assert_eq!(
        leaders(&store),
        ("http://forum.example/7 on forum, http://news.example/3 on news".into(), true)
    );
    add(&mut store, "news", 9);
    assert_eq!(
        leaders(&store),
        ("http://forum.example/7 on forum, http://news.example/9 on news".into(), false)
    );
}

#[test]
fn a_stale_foreign_or_damaged_index_is_rebuilt() {
    let (folder, mut store, settings) = (tempfile::tempdir().unwrap(), store(), Settings::default());
    let path = folder.path().join("public.cube");
    let is_rebuilt = |store: &Store, settings: &Settings| open(folder.path(), store, settings).1;
    is_rebuilt(&store, &settings);

    store.add("local", "newcomer", vec![post("http://new.example/", &[], None)]).unwrap();
    assert!(is_rebuilt(&store, &settings), "after an import");
    assert!(
        is_rebuilt(&store, &Settings { fold_case: false, ..Settings::default() }),
        "under other settings"
    );
    assert!(is_rebuilt(&self::store(), &settings), "for another store");
    is_rebuilt(&store, &settings);

    let len = fs::metadata(&path).unwrap().len();
    for keep in [len - 8, len / 2, 20, 0] {
        let file = fs::File::options().write(true).open(&path).unwrap();
        let sealed = file.metadata().unwrap().modified().unwrap();
        file.set_len(keep).unwrap();
        file.set_modified(sealed).unwrap();
        assert!(is_rebuilt(&store, &settings), "cut to {keep} bytes");
    }
    for at in (1..20).map(|step| len * step / 20).chain([len - 1]) {
        assert!(!is_rebuilt(&store, &settings));
        let byte = fs::read(&path).unwrap()[at as usize];
        let mut file = fs::File::options().write(true).open(&path).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        file.seek(SeekFrom::Start(at)).unwrap();
        file.write_all(&[byte ^ 1]).unwrap();
        file.set_modified(modified).unwrap();
        assert!(is_rebuilt(&store, &settings), "one bit changed at {at}, under the same length and time");
    }
}

#[test]
fn an_index_with_someone_who_has_since_been_forgotten_is_not_written() {
    for (moment, erases) in [(Step::Indexing, true), (Step::Writing, true), (Step::Writing, false)] {
        let data = tempfile::tempdir().unwrap();
        let (path, folder) = (data.path().join("store.db"), data.path().join("index"));
        let mut writer = Store::open(&path).unwrap();
        writer.add("local", "ann", vec![post("http://a.example/", &[], None)]).unwrap();
        let reader = Store::open(&path).unwrap();
        let meddle = |step| {
            if step == moment {
                writer.forget("local", "ann").unwrap();
                if erases {
                    Index::erase(&folder).unwrap();
                    fs::create_dir(&folder).unwrap();
                }
            }
            Ok::<(), Error>(())
        };
        let index =
            Index::open(&folder, &reader, &Settings::default(), NOW, Freshness::Current, meddle).unwrap();
        assert_eq!(index.lag(&reader, &Settings::default(), NOW).unwrap(), None);
        let written: u64 =
            fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert_eq!(written, 0);
    }
}

#[test]
fn a_post_dated_ahead_is_recent_as_soon_as_its_day_is_near() {
    let (folder, mut store) = (tempfile::tempdir().unwrap(), Store::in_memory().unwrap());
    let ahead = [("soon", 14 * 3600), ("later", 10 * DAY), ("never", 9000 * DAY)];
    store.add("local", "ann", ahead.map(|(link, by)| post(link, &[], Some(NOW + by))).to_vec()).unwrap();
    for (now, newest) in [(NOW, 14 * 3600), (NOW + 10 * DAY, 10 * DAY), (NOW, 14 * 3600)] {
        let index = Index::open(folder.path(), &store, &Settings::default(), now, Freshness::MayLag, |_| {
            Ok::<(), Error>(())
        })
        .unwrap();
        assert_eq!(index.cube().newest(), Some(NOW + newest));
        assert!(!Scope::since(index.cube(), now - 3600).is_empty());
    }
}

#[test]
fn my_accounts_are_one_user_and_a_namesake_is_not_me() {
    let mut store = Store::in_memory().unwrap();
    for (source, user, link, tag, time) in [
        ("local", "me", "http://a.example/?utm_source=x", "Blog", 20),
        ("pinboard", "alice", "https://A.example/", "news", 10),
        ("hatena", "me", "https://A.example/", "blog", 30),
        ("hatena", "bob", "https://A.example/", "blog", 30),
    ] {
        store.add(source, user, vec![post(link, &[tag], Some(time))]).unwrap();
    }
    let settings = Settings { me: vec!["me".into(), "alice@pinboard".into()], ..Settings::default() };
    let snapshot = store.snapshot().unwrap();
    let people = settings.people(&snapshot).unwrap();
    for typed in ["me", "me@local", "alice"] {
        assert_eq!(people.find(typed).unwrap().name, "me@local");
    }
    let cube = Cube::build(&people, &settings, NOW).unwrap();
    let names = |kind| cube.ids(kind).map(|id| cube.name(id)).collect::<Vec<_>>();
    assert_eq!(names(Kind::User), ["bob", "me@hatena", "me@local"]);
    assert_eq!([names(Kind::Link), names(Kind::Tag)], [&["https://A.example/"][..], &["blog", "news"]]);
    let merged = cube.posts_of(cube.user("me@local").unwrap()).next().unwrap();
    assert_eq!((merged.tags.len(), merged.time), (2, Some(10)));
}

#[test]
fn plain_ids_of_two_sources_stay_apart() {
    let mut store = Store::in_memory().unwrap();
    store.add("films", "a", vec![post("42", &[], None), post("7", &[], None)]).unwrap();
    store.add("music", "b", vec![post("42", &[], None)]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let index = open(folder.path(), &store, &Settings::default()).0;
    let find =
        |typed| index.cube().find_link(typed).map(|link| index.cube().name(index.cube().savers(link)[0]));
    assert_eq!([find("7").unwrap(), find("42@music").unwrap()], ["a", "b"]);
    assert!(find("42").unwrap_err().to_string().ends_with("42@films, 42@music"));
}

#[test]
fn private_posts_shape_their_owner_s_profile_and_nothing_else() {
    let mut store = store();
    store
        .add(
            "local",
            "me",
            vec![Post { private: true, ..post("http://secret.example/", &["chess", "secret"], None) }],
        )
        .unwrap();
    let (folder, settings) = (tempfile::tempdir().unwrap(), Settings::default());
    let index = open(folder.path(), &store, &settings).0;
    let bytes = fs::read(folder.path().join("public.cube")).unwrap();
    assert!(!bytes.windows(6).any(|window| window == b"secret"));
    let snapshot = store.snapshot().unwrap();
    let people = settings.people(&snapshot).unwrap();
    let mine = Profile::of_owner(index.cube(), true, &people, people.me().unwrap().unwrap(), NOW).unwrap();
    assert_eq!(recommend(&index, "uth", &mine, 1)[0].why, "tagged chess, which you use");
}
