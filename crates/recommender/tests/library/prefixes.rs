//! A shorter list is the start of a longer one, so that pages neither repeat nor skip anything.

use std::fmt::Debug;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tagcube_posts::Post;
use tagcube_recommender::{
    Feedback, Index, Kernel, KernelOptions, Kind, Meanings, Profile, Recommender, Scope, SimilarLinks,
    Subject, Suggester, TagRanker, Usage,
};
use tagcube_store::{NamedLink, Reaction};

use crate::corpora::{INTERESTS, NOW, corpus, index, page, planted, post, profile, rankers};

#[track_caller]
fn assert_prefixes<T: PartialEq + Debug>(what: &str, list: impl Fn(usize) -> Vec<T>) {
    let longest = list(400);
    for n in [1, 10, 15, 90] {
        assert_eq!(list(n), longest[..n.min(longest.len())], "{what}, n = {n}");
    }
}

/// A person, an upload of three bookmarks, one typed interest and two.
fn profiles(index: &Index) -> [Profile; 4] {
    let (cube, upload) = (index.cube(), [1, 2, 4].map(|number| page(0, number)));
    let typed =
        |count| Profile::of_interests(cube, INTERESTS[..count].iter().map(|&word| word.into()).collect());
    [
        profile(cube, "u0"),
        Profile::of_posts(cube, upload.iter().map(|post| ("local", post)), NOW),
        typed(1),
        typed(2),
    ]
}

/// More links than `blend` scores directly, so that it must retrieve the older ones by their words.
fn large_index() -> Index {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let story = |number: usize| {
        let word = |_| {
            format!(
                "{}ing",
                ["kiln", "wheel", "rail", "dough", "rook", "wind", "aria", "moss"][random.random_range(0..8)]
            )
        };
        let others = Vec::from_iter((0..number % 5).map(word)).join(" ");
        let link = format!("http://site{}.example/{number}", number % 700);
        let title = format!("{} {others} issue{number}", INTERESTS[number % 6]);
        (format!("s{}", number % 900), Post { title, ..post(&link, &[], Some(NOW - 600 * number as i64)) })
    };
    index(&corpus((0..6000).map(story).chain(planted(12, 1))))
}

#[test]
fn of_every_ranker_for_links() {
    let index = index(&corpus(planted(18, 1)));
    for ranker in rankers() {
        let recommender = Recommender::new(&index, &ranker.parse().unwrap()).unwrap();
        for profile in &profiles(&index) {
            assert_prefixes(ranker, |n| recommender.recommend(profile, n, &Scope::default()));
        }
    }
}

#[test]
fn of_lists_whose_candidates_are_retrieved_and_of_lists_after_a_save() {
    let index = large_index();
    let cube = index.cube();
    let link = NamedLink { link: "http://site4.example/4".into(), source: String::new() };
    let stored = tagcube_store::Feedback {
        saves: vec![Reaction { link, time: NOW, title: String::new() }],
        ..Default::default()
    };
    let after_save =
        Scope::default().with_feedback(Some(Arc::new(Feedback::new(cube, &stored, NOW, |_| None))));
    let [person, upload, typed, _] = profiles(&index);
    for ranker in ["blend:fixed=true", "daily"] {
        let recommender = Recommender::new(&index, &ranker.parse().unwrap()).unwrap();
        for (profile, scope) in
            [(&person, &after_save), (&upload, &Scope::default()), (&typed, &Scope::default())]
        {
            assert_prefixes(ranker, |n| recommender.recommend(profile, n, scope));
        }
    }
    let (similar, link) = (SimilarLinks::new(&index), cube.link("http://site4.example/4", "").unwrap());
    assert_prefixes("similar links", |n| similar.nearest(link, n, 1).unwrap());
}

#[test]
fn of_neighbours_related_tags_and_suggested_tags() {
    let index = index(&corpus(planted(18, 1)));
    let (cube, person) = (index.cube(), profile(index.cube(), "u0"));
    for (from, to) in Kind::ALL.into_iter().flat_map(|from| Kind::ALL.map(|to| (from, to))) {
        let kernel =
            Kernel::new(cube, from, KernelOptions { to: Some(to), ..KernelOptions::default() }).unwrap();
        cube.ids(from).take(5).for_each(|id| assert_prefixes("a kernel", |n| kernel.nearest(id, n)));
    }
    let meanings = Meanings::new(cube);
    for tag in cube.tags() {
        assert_prefixes("for", |n| meanings.related(&person, tag, n, 1));
        assert_prefixes("used by", |n| Usage::of(cube, &person, tag, n, 1).tags);
    }
    for ranker in TagRanker::names() {
        let (suggester, subject) =
            (Suggester::new(&index, &ranker.parse().unwrap()), Subject::new(cube, "local", &page(0, 1)));
        assert_prefixes(ranker, |n| suggester.suggest(&person, &subject, n));
    }
}
