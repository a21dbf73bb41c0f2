//! What every ranker promises, whatever it scores.

use tagcube_posts::Post;
use tagcube_recommender::rank::hyper::{Evolve, Hyper};
use tagcube_recommender::{
    Id, Index, Kind, LinkId, LinkRanker, Posts, Profile, Recommender, Scope, Subject, Suggester, TagId,
    TagRanker, UserId,
};

use crate::corpora::{
    DAY, NOW, corpus, index, interest_of, planted, post, profile, rankers, recommend, written,
};

fn profiles(index: &Index) -> Vec<Profile> {
    let cube = index.cube();
    let strangers =
        [post("http://nobody.example/", &["unheard-of"], Some(i64::MAX)), post("", &[], Some(i64::MIN))];
    let mut profiles: Vec<Profile> = cube.users().take(8).map(|user| Profile::of_user(cube, user)).collect();
    profiles.push(Profile::default());
    profiles.push(Profile::of_posts(cube, strangers.iter().map(|post| ("local", post)), NOW));
    profiles
        .push(Profile::of_interests(cube, cube.tags().take(2).map(|tag| cube.name(tag).into()).collect()));
    profiles
}

fn corpora() -> Vec<Posts> {
    let bare = planted(12, 2).into_iter().map(|(user, saved)| (user, post(&saved.link, &[], None)));
    let odd = ["", "a 1 - x", "a 1 0 x\nb 1 0 x", "a 1 -\nb 2 -", "a 1 -99999999 x\nb 1 5\nb 2 99999999 y"];
    [corpus(planted(18, 1)), corpus(bare)].into_iter().chain(odd.map(written)).collect()
}

#[test]
fn lists_are_full_ordered_finite_explained_and_new_to_their_user() {
    for index in corpora().iter().map(index) {
        let cube = index.cube();
        for ranker in rankers() {
            let recommender = Recommender::new(&index, &ranker.parse().unwrap()).unwrap();
            for (at, profile) in profiles(&index).iter().enumerate() {
                let saved =
                    if at < cube.len(Kind::User).min(8) { cube.links_of(UserId::new(at)) } else { &[] };
                let list = recommender.recommend(profile, 30, &Scope::default());
                let mut links: Vec<LinkId> = list.iter().map(|one| one.link).collect();
                assert_eq!(links, recommender.links(profile, 30, &Scope::default()), "{ranker}");
                assert!(list.is_sorted_by(|a, b| a.score >= b.score), "{ranker}");
                for one in &list {
                    assert!(
                        one.score.is_finite() && one.score >= 0.0 && !saved.contains(&one.link),
                        "{ranker} {one:?}"
                    );
                    assert!(one.why.split(' ').count() >= 3 && !one.why.ends_with(' '), "{ranker} {one:?}");
                }
                links.sort_unstable();
                links.dedup();
                let full = 30.min(cube.len(Kind::Link) - saved.len());
                assert_eq!(
                    links.len(),
                    if ranker == "daily" { list.len().min(full) } else { full },
                    "{ranker}"
                );
            }
        }
    }
}

#[test]
fn answers_do_not_depend_on_threads_or_on_the_order_of_posts() {
    let answers = |threads: usize, posts: Vec<(String, Post)>| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let index = index(&corpus(posts));
            rankers()
                .map(|ranker| recommend(&index, ranker, &profile(index.cube(), "u3"), 15))
                .collect::<Vec<_>>()
        })
    };
    let posts = planted(40, 3);
    assert_eq!(answers(1, posts.clone()), answers(3, posts.into_iter().rev().collect()));
}

#[test]
fn an_empty_profile_gets_the_popular_links_and_is_told_so() {
    let index = index(&corpus(planted(18, 1)));
    let popular: Vec<LinkId> =
        recommend(&index, "popular", &Profile::default(), 5).iter().map(|one| one.link).collect();
    assert_eq!(recommend(&index, "daily", &Profile::default(), 5), [], "a daily list is never padded");
    for ranker in
        rankers().filter(|ranker| !["random", "eigen", "daily"].iter().any(|name| ranker.contains(name)))
    {
        let list = recommend(&index, ranker, &Profile::default(), 5);
        assert!(list.iter().map(|one| one.link).eq(popular.iter().copied()), "{ranker}");
        assert!(list.iter().all(|one| one.why.starts_with("popular")), "{ranker}");
    }
}

#[test]
fn personal_rankers_find_a_planted_interest() {
    let index = index(&corpus(planted(36, 4)));
    // Most planted pages of an interest have one title, and `daily` lists a title only once.
    let others = ["random", "popular", "hyper-eigen", "daily"];
    for ranker in LinkRanker::names().filter(|name| !others.contains(name)) {
        let on_topic = |user: usize| {
            let list = recommend(&index, ranker, &profile(index.cube(), &format!("u{user}")), 5);
            list.iter().filter(|one| interest_of(index.cube(), one.link) == Some(user % 6)).count()
        };
        assert!(
            (0..12).map(on_topic).sum::<usize>() >= 50,
            "{ranker} should get most of 60, and chance gets 10"
        );
    }
}

#[test]
fn a_scope_holds_for_scored_links_and_for_filler() {
    let index = index(&corpus(planted(18, 1)));
    let (cube, since) = (index.cube(), 1_000_000_000 + 850 * DAY);
    let is_recent = |link| cube.posts_on(link).any(|post| post.time >= Some(since));
    let user = cube.user("u0").unwrap();
    let expected = cube.links().filter(|&link| is_recent(link) && cube.post(user, link).is_none()).count();
    for ranker in rankers() {
        let recommender = Recommender::new(&index, &ranker.parse().unwrap()).unwrap();
        let list = recommender.recommend(&Profile::of_user(cube, user), 1000, &Scope::since(cube, since));
        assert!(list.len() == expected || (ranker == "daily" && !list.is_empty()), "{ranker}");
        assert!(list.iter().all(|one| is_recent(one.link)), "{ranker}");
    }
}

#[test]
fn the_daily_ranker_gives_the_list_that_is_drawn_for_a_reader() {
    let index = index(&corpus(planted(18, 1)));
    for (profile, n) in profiles(&index).iter().zip([5, 10, 200].into_iter().cycle()) {
        let drawn = index.daily_ranker().draw(profile, n, &Scope::default(), NOW).into_iter();
        let ranked = recommend(&index, "daily", profile, n).into_iter();
        assert!(ranked.map(|one| (one.link, one.score, one.why)).eq(drawn.map(|one| (
            one.item.link().unwrap(),
            one.score,
            one.why
        ))));
    }
}

#[test]
fn tag_rankers_answer_for_any_user_and_any_link() {
    for index in corpora().iter().map(index) {
        let cube = index.cube();
        let links =
            cube.links().take(2).map(|link| cube.name(link)).chain(["http://new.example/ferns", "", "\0"]);
        let subjects: Vec<Subject> =
            links.map(|link| Subject::new(cube, "local", &post(link, &[], None))).collect();
        for ranker in TagRanker::names() {
            let suggester = Suggester::new(&index, &ranker.parse().unwrap());
            for (profile, subject) in profiles(&index)
                .iter()
                .flat_map(|profile| subjects.iter().map(move |subject| (profile, subject)))
            {
                let list = suggester.suggest(profile, subject, 5);
                assert_eq!(list, suggester.suggest(profile, subject, 5), "{ranker}");
                assert!(
                    list.is_sorted_by(|a, b| a.1 >= b.1) && list.iter().all(|(_, score)| score.is_finite()),
                    "{ranker}"
                );
                let distinct: std::collections::BTreeSet<TagId> = list.iter().map(|&(tag, _)| tag).collect();
                assert_eq!(distinct.len(), cube.len(Kind::Tag).min(5), "{ranker}");
            }
        }
    }
}

#[test]
fn wrong_settings_are_refused_by_name() {
    for (text, said) in [
        ("hyperr", "the nearest: hyper"),
        ("uthu:tag_wieght=1", "the nearest: tag_weight"),
        ("popular:k=1", "it has none"),
        ("uthu:tag_weight=NaN", "from 0 to 1"),
        ("uth:norm", "needs a value"),
        ("uth:norm=yes", "true, false"),
        ("uth:norm=true,norm=false", "twice"),
        ("hyper:steps=2,evolve=cut", "exclude"),
        ("itemknn:shrink=1", "unknown setting `shrink`"),
        ("hyper:tests=5", "needs `alpha`"),
        ("hyper:evolve=swap,cut=0.5", "evolve=cut"),
    ] {
        let message = text.parse::<LinkRanker>().err().unwrap().to_string();
        assert!(message.contains(said), "{text}: {message}");
    }
}

#[test]
fn a_huge_name_is_not_whole_in_a_reason_or_a_message() {
    let huge = "x".repeat(100_000);
    let link = format!("http://{huge}.example/");
    let index =
        index(&written(&format!("a {link} 0 {huge}\n{huge} {link} 0 {huge}\n{huge} {link}2 0 {huge}")));
    for ranker in rankers() {
        let list = recommend(&index, ranker, &profile(index.cube(), "a"), 1);
        assert!(list[0].why.len() < 400, "{ranker}");
    }
    assert!(index.cube().find_tag("xxx").unwrap_err().to_string().len() < 400);
}

#[test]
fn a_typed_config_is_the_ranker_that_its_text_names() {
    let index = index(&corpus(planted(18, 1)));
    let (profile, typed) =
        (profile(index.cube(), "u0"), Hyper { evolve: Some(Evolve::Swap), ..Hyper::default() });
    let list = Recommender::new(&index, &typed.into()).unwrap().recommend(&profile, 10, &Scope::default());
    assert_eq!(list, recommend(&index, "hyper:evolve=swap", &profile, 10));
    assert_ne!(list, recommend(&index, "hyper", &profile, 10));
}
