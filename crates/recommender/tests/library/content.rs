//! Links that one stranger has saved, found by what they say.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tagcube_posts::Post;
use tagcube_recommender::{
    Index, Profile, Recommendation, Recommender, Scope, SentenceModel, SimilarLinks, Subject, Suggester,
};

use crate::corpora::{DAY, NOW, corpus, index, post, profile, recommend};

#[rustfmt::skip]
const TOPICS: [[&str; 10]; 6] = [
    ["kiln", "glaze", "clay", "raku", "porcelain", "stoneware", "firing", "slip", "wheel", "bisque"],
    ["sail", "keel", "mast", "harbour", "anchor", "rigging", "tide", "dinghy", "rudder", "regatta"],
    ["bread", "flour", "oven", "starter", "crust", "rye", "dough", "yeast", "loaf", "crumb"],
    ["chess", "gambit", "rook", "endgame", "bishop", "pawn", "opening", "castle", "knight", "blitz"],
    ["tram", "rail", "depot", "signal", "track", "gauge", "timetable", "platform", "carriage", "tunnel"],
    ["opera", "aria", "tenor", "libretto", "soprano", "overture", "chorus", "baritone", "stage", "score"],
];

/// Makes posts whose titles are three words of a topic, each on a site of its own that tells nothing.
struct Writer(Pcg64Mcg, usize);

impl Writer {
    fn new() -> Self {
        Self(Pcg64Mcg::seed_from_u64(7), 0)
    }

    fn titled(&mut self, title: &str, days_ago: i64) -> Post {
        self.1 += 1;
        Post {
            title: title.into(),
            ..post(&format!("https://{}.example/", 100_000 + self.1), &[], Some(NOW - days_ago * DAY))
        }
    }

    fn about(&mut self, topic: usize, days_ago: i64) -> Post {
        let words: Vec<&str> = TOPICS[topic].sample(&mut self.0, 3).copied().collect();
        self.titled(&format!("The {} and the {} of a {}", words[0], words[1], words[2]), days_ago)
    }

    /// Each link has one saver, and each saver has every topic.
    fn strangers(&mut self, links: usize, days_ago: i64) -> Vec<(String, Post)> {
        (0..links).map(|at| (format!("stranger{}", self.1 / 12), self.about(at % 6, days_ago))).collect()
    }

    /// So many posts on each topic, evenly mixed in time.
    fn history(&mut self, sizes: &[usize]) -> Vec<Post> {
        let topics: Vec<usize> =
            sizes.iter().enumerate().flat_map(|(topic, &size)| vec![topic; size]).collect();
        let post = |topic| {
            let days_ago = self.0.random_range(10..500);
            self.about(topic, days_ago)
        };
        topics.into_iter().map(post).collect()
    }
}

fn visitor(index: &Index, posts: &[Post]) -> Profile {
    Profile::of_posts(index.cube(), posts.iter().map(|post| ("local", post)), NOW)
}

fn titles<'a>(index: &'a Index, list: &[Recommendation]) -> Vec<&'a str> {
    list.iter().map(|one| index.cube().title(one.link)).collect()
}

fn is_about(title: &str, topic: usize) -> bool {
    title.split(' ').any(|word| TOPICS[topic].contains(&word))
}

/// How many of a list are about each topic.
fn counts(index: &Index, list: &[Recommendation]) -> [usize; 6] {
    std::array::from_fn(|topic| {
        titles(index, list).into_iter().filter(|title| is_about(title, topic)).count()
    })
}

#[test]
fn an_export_with_no_tag_and_no_shared_link_gets_its_topic_and_reasons_that_are_true() {
    let mut writer = Writer::new();
    let index = index(&corpus(writer.strangers(300, 1)));
    let export = writer.history(&[30]);
    let list = recommend(&index, "blend", &visitor(&index, &export), 10);
    assert_eq!(counts(&index, &list), [10, 0, 0, 0, 0, 0]);
    for (one, title) in list.iter().zip(titles(&index, &list)) {
        let (example, rest) = one.why.strip_prefix("like your “").unwrap().split_once("”, and ").unwrap();
        let (more, word) = rest.split_once(" more about ").unwrap();
        let has_word = |title: &str| title.split(' ').any(|own| own == word);
        assert!(has_word(title) && has_word(example) && export.iter().any(|post| post.title == example));
        assert_eq!(
            export.iter().filter(|post| has_word(&post.title)).count(),
            more.parse::<usize>().unwrap() + 1
        );
    }
    assert_eq!(index.coverage(&visitor(&index, &export), &[]).matched, 30);
}

#[test]
fn any_script_and_any_form_of_a_word_will_do() {
    let mut writer = Writer::new();
    let mut posts = writer.strangers(120, 1);
    let wanted = [
        (["電気窯で陶芸を始める", "陶芸教室の選び方"], "週末の陶芸入門", "about 陶芸"),
        (["Обжиг керамики дома", "Глазурь для керамики"], "Японская керамика", "керамики"),
        (["Keeping beehives", "Wintering beehives"], "A beehive on the roof", "about beehives"),
    ];
    let others = ["週末の列車旅行", "将棋の入門書", "Японская грамматика", "A shed on the roof"];
    for title in wanted.iter().map(|case| case.1).chain(others) {
        posts.push(("stranger0".into(), writer.titled(title, 1)));
    }
    let index = index(&corpus(posts));
    for (own, title, word) in wanted {
        let list = recommend(&index, "blend", &visitor(&index, &own.map(|title| writer.titled(title, 9))), 1);
        assert_eq!(titles(&index, &list), [title]);
        let quotes_own = own.iter().any(|own| list[0].why.contains(own));
        assert!(
            quotes_own && word.split(' ').next_back().is_some_and(|word| list[0].why.contains(word)),
            "{list:?}"
        );
    }
}

#[test]
fn tracking_a_site_s_name_and_an_address_for_a_title_say_nothing() {
    let mut writer = Writer::new();
    let mut posts = writer.strangers(120, 1);
    let mut export = writer.history(&[12]);
    for (at, post) in export.iter_mut().enumerate() {
        post.link = format!("https://bugle.example/{at}?utm_source=newsletter&ref=zeppelin");
        post.title = if at < 4 { post.link.clone() } else { format!("{} | Morning Courier", post.title) };
    }
    for title in ["Morning courier", "Zeppelin newsletter source", "https://x.example/?utm_source=newsletter"]
    {
        posts.push(("stranger0".into(), writer.titled(title, 1)));
    }
    let index = index(&corpus(posts));
    let list = recommend(&index, "blend", &visitor(&index, &export), 123);
    assert_eq!(counts(&index, &list[..20])[0], 20);
    let about: BTreeSet<&str> =
        list.iter().filter_map(|one| Some(one.why.rsplit_once(" about ")?.1)).collect();
    assert!(about.iter().all(|word| TOPICS[0].contains(word)), "{about:?}");
}

#[test]
fn interests_get_places_in_proportion() {
    let mut writer = Writer::new();
    let index = index(&corpus(writer.strangers(600, 1)));
    let list = recommend(&index, "blend", &visitor(&index, &writer.history(&[120, 60, 20])), 20);
    let ([first, second, third, ..], all) = (counts(&index, &list[..10]), counts(&index, &list));
    assert!((5..=7).contains(&first) && (2..=4).contains(&second) && (1..=2).contains(&third), "{all:?}");
    assert!(all[0] > all[1] && all[1] > all[2] && all[2] >= 2, "{all:?}");
}

#[test]
fn a_recent_interest_leads_an_old_one_of_the_same_size() {
    let mut writer = Writer::new();
    let index = index(&corpus(writer.strangers(300, 1)));
    for (old, recent) in [(0, 1), (1, 0)] {
        let export: Vec<Post> =
            (0..200).map(|at| writer.about(if at < 100 { recent } else { old }, 5 + at)).collect();
        let shown = counts(&index, &recommend(&index, "blend", &visitor(&index, &export), 10));
        assert!(shown[recent] > shown[old] && shown[old] > 0, "{shown:?}");
    }
}

#[test]
fn every_typed_interest_shows_whether_it_is_a_rare_tag_or_only_a_word() {
    let tagged = |user: usize, link: usize, tag: &str| {
        (format!("u{user}"), post(&format!("{tag}{link}"), &[tag], None))
    };
    let common =
        (0..20).flat_map(|user| (0..200).map(move |link| tagged(user, link, ["jazz", "rock"][link % 2])));
    let mut posts: Vec<_> = common.chain([tagged(0, 0, "zither")]).collect();
    for has_titles in [false, true] {
        posts.extend(Writer::new().strangers(if has_titles { 60 } else { 0 }, 1));
        let index = index(&corpus(posts.clone()));
        let typed: Vec<String> =
            ["Jazz", "rock", "zither", "kilns"].iter().filter_map(|typed| index.interest(typed)).collect();
        assert_eq!((typed.len(), index.interest("the")), (3 + usize::from(has_titles), None));
        let list = recommend(&index, "blend", &Profile::of_interests(index.cube(), typed.clone()), 10);
        let texts: Vec<String> = list
            .iter()
            .map(|one| [index.cube().name(one.link), index.cube().title(one.link)].concat())
            .collect();
        assert!(
            typed.iter().all(|typed| texts.iter().any(|text| text.contains(typed.trim_end_matches('s')))),
            "{texts:?}"
        );
    }
}

#[test]
fn one_story_gets_one_place_and_a_copy_of_a_saved_one_none() {
    let mut writer = Writer::new();
    let mut posts = writer.strangers(300, 1);
    let mut export = writer.history(&[30]);
    export.push(writer.titled("Raku glaze clay porcelain bisque firing", 3));
    posts.push(("stranger0".into(), writer.titled("Raku glaze clay porcelain bisque firing again", 1)));
    for ending in ["bisque", "clay", "firing", "porcelain", "mast", "oven"] {
        posts.push((
            "stranger1".into(),
            writer.titled(&format!("Stoneware kiln wheel slip raku glaze {ending}"), 1),
        ));
    }
    let index = index(&corpus(posts));
    let list = recommend(&index, "blend", &visitor(&index, &export), 10);
    let starting = |start| titles(&index, &list).iter().filter(|title| title.starts_with(start)).count();
    assert_eq!([starting("Stoneware kiln"), starting("Raku glaze")], [1, 0], "{:?}", titles(&index, &list));
}

#[test]
fn a_search_reaches_old_links_and_since_looks_among_the_recent_ones() {
    let mut writer = Writer::new();
    // More recent links than are all scored, with the fitting ones behind them, and better ones further back.
    let mut posts: Vec<_> =
        (0..4500).map(|at| (format!("u{}", at / 9), writer.about(1 + at % 5, 1))).collect();
    posts.extend((0..12).map(|at| (format!("u{at}"), writer.titled(&format!("A kiln in village {at}"), 3))));
    posts.extend((0..1500).map(|at| (format!("u{}", at / 9), writer.about(0, 400))));
    let index = index(&corpus(posts));
    let (export, recommender) =
        (writer.history(&[40]), Recommender::new(&index, &"blend:fixed=true".parse().unwrap()).unwrap());
    let list = |scope| recommender.recommend(&visitor(&index, &export), 10, &scope);
    assert_eq!(counts(&index, &list(Scope::default()))[0], 10);
    let recent = list(Scope::since(index.cube(), NOW - 7 * DAY));
    assert!(titles(&index, &recent).iter().all(|title| title.starts_with("A kiln in village")), "{recent:?}");
}

/// In this store people stay with a site and drift between topics, which is not what the starting weights expect.
#[test]
fn a_store_s_own_past_teaches_what_matters_there() {
    let mut writer = Writer::new();
    let mut posts = Vec::new();
    let mut saved = |writer: &mut Writer, user: String, site: usize, topic: usize, days_ago: i64| {
        let link = format!("https://{}.example/{}", 5000 + site, writer.1);
        posts.push((user, Post { link, ..writer.about(topic, days_ago) }));
    };
    for user in 0..400 {
        for at in 0..10 {
            let (site, topic) = (
                if at < 7 { 1000 + user * 7 + at } else { user },
                if at < 8 { user % 6 } else { (user + 1 + user / 6 % 5) % 6 },
            );
            saved(&mut writer, format!("u{user}"), site, topic, 100 - at as i64);
        }
    }
    (0..60).for_each(|at| saved(&mut writer, "stranger".into(), at, (at + 3) % 6, 1));
    let index = index(&corpus(posts));
    let cube = index.cube();
    let hits = |ranker: &str| {
        let recommender = Recommender::new(&index, &ranker.parse().unwrap()).unwrap();
        let is_hit = |&user: &usize| {
            let first = profile(cube, &format!("u{user}"));
            let list = recommender.recommend(&first, 1, &Scope::since(cube, NOW - 2 * DAY));
            cube.name(list[0].link).contains(&format!("//{}.", 5000 + user))
        };
        (0..60).filter(is_hit).count()
    };
    let (learned, fixed) = (hits("blend"), hits("blend:fixed=true"));
    assert!(learned >= 57 && fixed <= learned - 10, "{learned} against {fixed}");
}

/// Knows that the words of a topic mean the same, and cannot read a title that has none of them.
struct Thesaurus;

impl SentenceModel for Thesaurus {
    fn vectors(&self, texts: &[String], _: bool) -> Vec<Option<Vec<f32>>> {
        let vector =
            |text: &String| (0..6).map(|topic| f32::from(is_about(text, topic))).collect::<Vec<f32>>();
        texts.iter().map(|text| Some(vector(text)).filter(|vector| vector.contains(&1.0))).collect()
    }
}

#[test]
fn a_sentence_model_joins_words_that_differ_and_leaves_other_languages_as_they_were() {
    let mut writer = Writer::new();
    let titled = TOPICS.iter().flat_map(|words| &words[5..]).map(|word| format!("On {word}"));
    let titled = titled.chain(["陶芸入門", "陶芸と釉薬", "将棋入門", "釉薬の話"].map(String::from));
    let plain = index(&corpus(
        titled.map(|title| ("stranger".to_owned(), writer.titled(&title, 1))).collect::<Vec<_>>(),
    ));
    let with_model = plain.clone().with_sentence_model(Arc::new(Thesaurus));
    let mut lists = |own: [&str; 3]| {
        let export = own.map(|title| writer.titled(title, 9));
        [&plain, &with_model].map(|index| recommend(index, "blend", &visitor(index, &export), 5))
    };
    let [by_words, by_meaning] = lists(["My sail", "My keel", "My mast"]);
    assert!(counts(&plain, &by_words)[1] < 5 && counts(&plain, &by_meaning)[1] == 5);
    assert!(by_meaning[0].why.starts_with("close in meaning to your “My "), "{by_meaning:?}");
    let [by_words, by_meaning] = lists(["陶芸教室", "釉薬を作る", "陶芸の道具"]);
    assert_eq!(by_words, by_meaning);
}

#[test]
fn similar_links_are_on_the_subject_whatever_their_savers_call_them() {
    let mut writer = Writer::new();
    let unhelpful = |(user, post): (String, Post)| (user, Post { tags: vec!["toread".into()], ..post });
    let index = index(&corpus(writer.strangers(180, 1).into_iter().map(unhelpful)));
    let (cube, similar) = (index.cube(), SimilarLinks::new(&index));
    for link in cube.links().take(12) {
        let topic = (0..6).find(|&topic| is_about(cube.title(link), topic)).unwrap();
        let nearest: BTreeSet<_> =
            similar.nearest(link, 5, 1).unwrap().iter().filter_map(|near| near.id.link()).collect();
        assert!(
            nearest.len() == 5
                && nearest.iter().all(|&near| near != link && is_about(cube.title(near), topic))
        );
    }
}

#[test]
fn tags_come_from_posts_with_like_titles_and_never_from_function_words() {
    let mut writer = Writer::new();
    let labels = ["pots", "boats", "baking", "games", "transit", "music"];
    let label = |at: usize| {
        (
            "ann".to_owned(),
            Post { tags: vec![labels[at % 6].into()], ..writer.about(at % 6, 200 - at as i64) },
        )
    };
    let mut posts: Vec<_> = (0..120).map(label).collect();
    posts.push((
        "bob".into(),
        Post { tags: ["The", "http", "and"].map(String::from).into(), ..writer.titled("The http and", 9) },
    ));
    let index = index(&corpus(posts));
    let (cube, suggester) = (index.cube(), Suggester::new(&index, &"blend".parse().unwrap()));
    for asker in [profile(cube, "ann"), Profile::default()] {
        for (topic, label) in labels.into_iter().enumerate() {
            let post = Post { link: "http://new.example/the/http".into(), ..writer.about(topic, 0) };
            let tags = suggester.suggest(&asker, &Subject::new(cube, "local", &post), 5);
            assert_eq!(cube.name(tags[0].0), label);
            assert!(tags.iter().all(|&(tag, score)| score == 0.0 || labels.contains(&cube.name(tag))));
        }
    }
}

#[test]
fn the_only_link_with_two_savers_does_not_overtake_links_that_fit() {
    let mut writer = Writer::new();
    let mut posts = writer.strangers(600, 1);
    let shared = writer.about(5, 1);
    posts.extend(["ann", "bob"].map(|user| (user.to_owned(), shared.clone())));
    let index = index(&corpus(posts));
    let list = recommend(&index, "blend", &visitor(&index, &writer.history(&[30])), 90);
    assert_eq!(counts(&index, &list), [90, 0, 0, 0, 0, 0]);
}

#[test]
fn of_equal_titles_a_person_gets_the_kind_of_page_that_they_save() {
    let mut writer = Writer::new();
    let at_path = |post: Post, path: &str| Post { link: format!("{}{path}", post.link), ..post };
    let mut posts = writer.strangers(300, 1);
    // The paths have only numbers, so that no word tells the kinds apart.
    posts.iter_mut().skip(150).for_each(|(_, post)| *post = at_path(post.clone(), "2024/05/17"));
    let index = index(&corpus(posts));
    for path in ["", "2019/11/02"] {
        let export = Vec::from_iter(writer.history(&[60]).into_iter().map(|post| at_path(post, path)));
        let list = recommend(&index, "blend", &visitor(&index, &export), 10);
        let is_alike = |one: &&Recommendation| index.cube().name(one.link).ends_with('/') == path.is_empty();
        assert!(list.iter().filter(is_alike).count() >= 8, "{path}");
    }
}
