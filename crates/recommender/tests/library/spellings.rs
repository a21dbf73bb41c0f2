//! One page under many spellings.

use tagcube_posts::{Post, without_fragment};
use tagcube_recommender::{LinkRanker, Profile};

use crate::corpora::{NOW, corpus, index, planted, post, profile, recommend, written};

#[test]
fn nobody_is_offered_their_own_link_in_another_spelling() {
    let theirs = [
        "www.a.example/x/",
        "b.example/%C3%A9",
        "xn--bcher-kva.example",
        "c.example/#1",
        "d.example",
        "e.example#1",
    ];
    let mine =
        ["a.example/x", "b.example/é", "bücher.example/", "c.example", "d.example/#2", "www.e.example/#2"];
    let saved = |link: &&str| post(&format!("http://{link}"), &["clay"], Some(0));
    let others = || theirs.iter().chain(&["new.example"]).map(|link| ("bob".to_owned(), saved(link)));
    let mine: Vec<Post> = mine.iter().map(saved).collect();

    let with_me = index(&corpus(others().chain(mine.iter().map(|post| ("ann".to_owned(), post.clone())))));
    let without_me = index(&corpus(others()));
    let upload = Profile::of_posts(without_me.cube(), mine.iter().map(|post| ("local", post)), NOW);
    for (index, profile) in [(&with_me, profile(with_me.cube(), "ann")), (&without_me, upload)] {
        for ranker in LinkRanker::names() {
            let list = recommend(index, ranker, &profile, 10);
            let links: Vec<&str> = list.iter().map(|one| index.cube().name(one.link)).collect();
            assert_eq!(links, ["http://new.example"], "{ranker}");
        }
    }
}

#[test]
fn a_full_list_holds_one_link_of_each_page() {
    let with_fragment = |(at, (user, post)): (usize, (String, Post))| {
        (user, Post { link: format!("{}{}", post.link, ["", "#a", "#b"][at % 3]), ..post })
    };
    let index = index(&corpus(planted(36, 1).into_iter().enumerate().map(with_fragment)));
    let cube = index.cube();
    for (ranker, n) in LinkRanker::names().flat_map(|ranker| [(ranker, 20), (ranker, 150)]) {
        let list = recommend(&index, ranker, &profile(cube, "u0"), n);
        let pages: std::collections::BTreeSet<&str> =
            list.iter().map(|one| without_fragment(cube.name(one.link))).collect();
        let length = if ranker == "daily" { list.len().clamp(1, n) } else { n };
        assert_eq!((list.len(), pages.len()), (length, length), "{ranker}");
    }
}

#[test]
fn the_best_fragment_stands_for_its_page() {
    let index = index(&written(
        "a http://p.example/#1 0\nb http://p.example/#2 0\nc http://p.example/#2 0\nc C# 0\nc C 0",
    ));
    let list = recommend(&index, "popular", &Profile::default(), 10);
    let links: Vec<&str> = list.iter().map(|one| index.cube().name(one.link)).collect();
    assert_eq!(links, ["http://p.example/#2", "C", "C#"]);
}

/// Copying the titles so far for each further one would move terabytes.
#[test]
fn an_upload_that_repeats_one_link_is_one_post() {
    let index = index(&corpus(planted(12, 1)));
    let repeated = Post { title: "On bread ".repeat(20), ..post("http://new.example/", &[], None) };
    let upload = Profile::of_posts(index.cube(), std::iter::repeat_n(("local", &repeated), 200_000), NOW);
    assert_eq!((upload.post_count(), index.coverage(&upload, &[]).by_words), (1, 1));
}
