//! Splits, selections and metrics, on corpora small enough to work out by hand.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../../recommender/tests/library/corpora.rs"]
mod corpora;

use std::time::Duration;

use tagcube_evaluation::{
    Design, EmptyStep, Error, Experiment, Flaw, Lead, Run, Split, Targets, Task, Testing, Validation,
};
use tagcube_posts::Post;
use tagcube_recommender::{Cube, Index, Settings};

use crate::corpora::{DAY, NOW, corpus, planted, profile, rankers, recommend, written};

fn design(split: &str) -> Design<'static> {
    Design { testing: Testing::Split(split.parse().unwrap()), ..Design::default() }
}

fn experiment(posts: &str, design: Design) -> Result<Experiment, Error> {
    Experiment::new(&written(posts), &Settings::default(), &design, NOW)
}

/// As `USER:LINK:TAGS` words.
fn shown(cube: &Cube) -> String {
    let word = |post: tagcube_recommender::Saved| {
        let tags: String = post.tags.iter().map(|&tag| cube.name(tag)).collect();
        format!("{}:{}:{tags}", cube.name(post.user), cube.name(post.link))
    };
    cube.posts().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_date_split_trains_on_what_is_before_midnight_or_undated() {
    let parts = experiment("a 1 0\na 2 1\na 3 -\nb 1 2", design("1970-01-02")).unwrap();
    assert_eq!([shown(parts.train()), shown(parts.test())], ["a:1: a:3:", "a:2: b:1:"]);
    assert!(parts.record().caveats.is_empty());
}

#[test]
fn a_last_split_rounds_down_and_says_that_it_sees_the_future() {
    let posts = "a 1 5\na 2 4\na 3 3\na 4 2\na 5 1\nb 1 1\nb 2 2";
    assert_eq!(shown(experiment(posts, design("last:20%")).unwrap().test()), "a:1:");
    let parts = experiment(posts, design("last:1")).unwrap();
    assert_eq!(shown(parts.test()), "a:1: b:2:");
    assert!(parts.record().caveats[0].contains("future"));
}

#[test]
fn equal_times_are_split_by_the_seed() {
    let posts: String = (0..40).map(|link| format!("a {link} -\n")).collect();
    let test = |seed| shown(experiment(&posts, Design { seed, ..Design::default() }).unwrap().test());
    assert_eq!(test(1), test(1));
    assert_ne!(test(1), test(2));
}

#[test]
fn a_core_drops_until_nothing_changes() {
    // c falls first, which takes link 3 below two users, and with it tag z below two links.
    let posts = "a 1 0 x y\na 2 0 x y z\nb 1 0 x y\nb 2 9 x y\nb 3 0 x z\nc 3 0 x z";
    let parts = experiment(posts, Design { core: Some(2), ..design("1970-01-05") }).unwrap();
    assert_eq!([shown(parts.train()), shown(parts.test())], ["a:1:xy a:2:xy b:1:xy", "b:2:xy"]);
}

#[test]
fn active_keeps_what_is_seen_well_before_and_well_after() {
    let posts = "a 1 8 x y\nb 2 0 x\na 2 12 x\nb 1 20 x\nb 3 9 x\na 3 15 x\nc 1 0 x\nc 2 11 x";
    let active = Some(Duration::from_secs(2 * DAY as u64));
    let parts = experiment(posts, Design { active, ..design("1970-01-11") }).unwrap();
    assert_eq!([shown(parts.train()), shown(parts.test())], ["a:1:x b:2:x", "a:2:x b:1:x"]);
}

#[test]
fn each_step_that_empties_the_data_is_named() {
    let step = |posts: &str, design: Design| match experiment(posts, design)
        .and_then(|parts| parts.link_task().map(drop))
    {
        Err(Error::NothingToEvaluate(step)) => step,
        _ => panic!("{posts} should leave nothing"),
    };
    let (posts, day_2) = ("a 1 0 x\nb 2 0 x\na 2 5 x", design("1970-01-02"));
    assert_eq!(step("", day_2), EmptyStep::Corpus);
    assert!(matches!(step(posts, Design { active: Some(Duration::MAX), ..day_2 }), EmptyStep::Active(_)));
    assert_eq!(step(posts, Design { core: Some(2), ..day_2 }), EmptyStep::Core(2));
    assert!(matches!(step(posts, design("1960-01-01")), EmptyStep::Training(_)));
    assert!(matches!(step(posts, design("1980-01-01")), EmptyStep::Test(_)));
    assert_eq!(step("a 1 0\nb 1 5", day_2), EmptyStep::Users);
    assert_eq!(step("a 1 0\na 2 5", day_2), EmptyStep::Targets);
}

#[test]
fn tags_that_the_cube_lacks_count_against_recall() {
    let (train, test) = (written("a 1 0 x y\nb 2 0 y"), written("a 2 1 y unheard\nnewcomer 9 1 x\nb 1 1"));
    let design = Design { testing: Testing::Against(&test), ..Design::default() };
    let parts = Experiment::new(&train, &Settings::default(), &design, NOW).unwrap();
    let figures = &parts.tag_task().unwrap().measure(&"popular".parse().unwrap(), &[2], || ()).unwrap().0[0];
    let mean = figures.mean;
    assert_eq!((figures.per_user().len(), mean.precision, mean.recall, mean.f1()), (2, 0.5, 0.75, 0.6));
}

#[test]
fn the_corpus_hash_follows_the_content_and_not_its_order() {
    let hash = |posts| experiment(posts, design("last:1")).unwrap().record().corpus.clone();
    assert_eq!(hash("a 1 0 x\na 2 1 y"), hash("a 2 1 y\na 1 0 x"));
    assert_ne!(hash("a 1 0 x\na 2 1 y"), hash("a 1 0 y\na 2 1 x"));
}

fn against(store: &str, test: &str) -> Experiment {
    let test = written(test);
    let design = Design { testing: Testing::Against(&test), ..Design::default() };
    Experiment::new(&written(store), &Settings::default(), &design, NOW).unwrap()
}

#[test]
fn test_posts_that_the_store_has_too_do_not_train() {
    let (clean, test) = ("a 1 0 x\nb 2 0 y\nb http://p.example 0 y", "a 2 1 z\na http://p.example 1 z");
    for spelling in ["http://p.example", "https://www.p.example/", "http://p.example/#top"] {
        let parts = against(&format!("{clean}\na 2 1 z\na {spelling} 1 z"), test);
        assert_eq!(shown(parts.train()), "a:1:x b:2:y b:http://p.example:y");
        assert_eq!(parts.link_task().unwrap().cases(), 1);
        assert_eq!(parts.record().corpus, against(clean, test).record().corpus);
        assert!(parts.record().caveats[0].contains("left out of training"));
    }
}

#[test]
fn the_corpus_hash_tells_which_posts_trained() {
    let hash = |store, test| against(store, test).record().corpus.clone();
    assert_ne!(hash("a 1 0 x\na 2 0 x", "a 3 0 x"), hash("a 1 0 x", "a 2 0 x\na 3 0 x"));
}

#[test]
fn a_run_s_flawed_rows_are_counted_and_take_no_place() {
    let parts = against("a 1 0\nb 2 0\nb 3 0\nb 4 0\nc 4 0", "a 3 1\nc 1 1");
    let task = parts.link_task().unwrap();
    let mut run = Run::new(&task);
    let flawed =
        [("nobody", "2", 9.0), ("a", "77", 9.0), ("a", "2", f64::NAN), ("a", "1", 9.0), ("a", "4", -5.0)];
    // Link 4 wins the tie, having more savers, and so the target is second.
    for (user, link, score) in
        flawed.into_iter().chain([("a", "3", -1.0), ("a", "4", -1.0), ("a", "2", -2.0)])
    {
        run.add(user, link, score).unwrap();
    }
    let (figures, report) = run.measure("mine", &[3]);
    let counts = Vec::from_iter(report.flaws.iter().map(|(flaw, (count, _))| (*flaw, *count)));
    let each = [Flaw::UnknownUser, Flaw::UnknownLink, Flaw::NotANumber, Flaw::AlreadySaved, Flaw::Duplicate];
    assert_eq!((counts, report.rows, report.missing_users), (each.map(|flaw| (flaw, 1)).to_vec(), 8, 1));
    assert_eq!(
        Vec::from_iter(figures[0].per_user().map(|(user, list)| (user, list.mrr))),
        [("a", 0.5), ("c", 0.0)]
    );
}

#[test]
fn a_lead_is_called_only_where_it_is_more_than_chance() {
    let lines = |link: &str| String::from_iter((0..30).map(|user| format!("u{user} {link} 0\n")));
    let parts = against(&(lines("old") + "other hit 0\nother miss 0"), &lines("hit"));
    let task = parts.link_task().unwrap();
    let right_for = |name: &str, users: std::ops::Range<usize>| {
        let mut run = Run::new(&task);
        users.for_each(|user| run.add(&format!("u{user}"), "hit", 1.0).unwrap());
        run.measure(name, &[1]).0
    };
    let best = |runs: &[Vec<_>]| Lead::at(&runs.concat(), 1).unwrap().best.join(" ");
    assert_eq!(best(&[right_for("few", 0..5), right_for("most", 0..28)]), "most");
    assert_eq!(
        best(&[right_for("few", 0..5), right_for("near", 4..30), right_for("most", 0..28)]),
        "most near"
    );
    // Four more users of thirty give p = 0.043, which is not enough for the best of three.
    assert_eq!(best(&[right_for("a", 0..14), right_for("b", 0..10)]), "a");
    assert_eq!(best(&[right_for("a", 0..14), right_for("b", 0..10), right_for("c", 0..10)]), "a b c");
}

#[test]
fn a_validation_part_is_cut_from_the_training_part_as_the_test_part_was() {
    let validation = Some(Validation::AsTest(Split::LastPosts(2)));
    let inner = |parts: Experiment| {
        [Experiment::train, Experiment::test].map(|part| shown(part(parts.validation().unwrap())))
    };
    let posts = "a 1 1\na 2 2\na 3 3\na 4 4\nb 1 5\nb 2 6\nb 3 7";
    assert_eq!(
        inner(experiment(posts, Design { validation, ..design("last:1") }).unwrap()),
        ["a:1: a:2: b:1:", "a:3: b:2:"]
    );
    assert_eq!(
        inner(experiment(posts, Design { validation, ..design("1970-01-07") }).unwrap()),
        ["a:1: a:2: a:3: a:4:", "b:1:"]
    );
    for (test, held) in [("a 9 8", "b:2: b:3:"), ("a 9 5", "a:3: a:4: b:2: b:3:")] {
        let test = written(test);
        let design = Design { testing: Testing::Against(&test), validation, ..Design::default() };
        assert_eq!(inner(experiment(posts, design).unwrap())[1], held);
    }
}

#[test]
fn new_links_join_the_training_part_without_their_owners_tags_or_times() {
    let posts = "a 1 0 x\nb 2 0 x\na 2 5 x\na 3 6 mine\nb 3 7\nb 4 8\nnewcomer 5 9";
    let new = |keep_tags| {
        experiment(posts, Design { targets: Targets::New { keep_tags }, ..design("1970-01-02") }).unwrap()
    };
    let parts = new(false);
    assert_eq!(shown(parts.train()), "a:1:x b:2:x stranger-0:3: stranger-0:4: stranger-0:5:");
    assert!(parts.train().posts().all(|post| post.time < Some(DAY)));
    let (task, train) = (parts.link_task().unwrap(), parts.train());
    let targets = Vec::from_iter(
        task.targets().map(|(user, link)| format!("{}{}", train.name(user), train.name(link))),
    );
    assert_eq!((targets.join(" "), task.candidates().count()), ("a3 b3 b4".into(), 3));
    assert_eq!(task.measure(&"popular".parse().unwrap(), &[3], || ()).unwrap().0[0].mean.recall, 1.0);
    assert!(shown(new(true).train()).contains("stranger-0:3:mine"));
}

#[test]
fn nothing_in_the_test_part_changes_a_ranking() {
    let cut = 1_000_000_000 / DAY * DAY + 800 * DAY;
    let rankings = |test_seed: u64| {
        let train = planted(30, 5).into_iter().filter(|(_, post)| post.time < Some(cut));
        // Other links, spellings, titles and tags, and more of them than the training part has.
        let changed = |(user, post): (String, Post)| {
            let link = if test_seed == 6 { post.link.replace("http:", "https:") } else { post.link };
            let tags = post.tags.iter().map(|tag| tag.to_uppercase()).collect();
            (
                format!("late-{user}"),
                Post { link, tags, title: format!("Kites {test_seed}"), time: Some(cut + DAY), ..post },
            )
        };
        let posts = corpus(train.chain(planted(60, test_seed).into_iter().map(changed)));
        let design = Design { testing: Testing::Split("2003-11-18".parse().unwrap()), ..Design::default() };
        let index =
            Index::new(Experiment::new(&posts, &Settings::default(), &design, NOW).unwrap().train().clone());
        let cube = index.cube();
        let named = |ranker| {
            let list = recommend(&index, ranker, &profile(cube, "u1"), 20).into_iter();
            list.map(|one| (cube.name(one.link).to_owned(), one.score, one.why)).collect::<Vec<_>>()
        };
        rankers().map(named).collect::<Vec<_>>()
    };
    assert_eq!(rankings(6), rankings(7));
}
