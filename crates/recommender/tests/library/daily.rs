//! The daily list on a made-up stream about computing: points, interests, reasons and followed feeds.

use std::sync::Arc;

use itertools::Itertools;
use tagcube_posts::Post;
use tagcube_recommender::{
    DailyLink, Feedback, FollowedEntry, Index, Item, Popularities, Profile, Scope, SentenceModel, StoryPoints,
};

use crate::corpora::{DAY, NOW, corpus, index};

const COMPUTING: [&str; 6] = ["Python", "JavaScript", "Postgres", "Linux", "Docker", "Emacs"];

/// A word that no other number gives, and that is in no list of keywords.
fn word(number: usize) -> String {
    let scrambled = number * 7919 % 160_000;
    let syllable = |at: u32| b"bcdfghjklmnpqrstvwxz"[scrambled / 20usize.pow(at) % 20] as char;
    (0..4).flat_map(|at| [syllable(at), 'o']).collect()
}

/// A post on a site of its own.
fn post(number: usize, title: &str) -> Post {
    let link = format!("https://{}.example/", word(number + 50_000));
    Post { link, title: title.into(), time: Some(NOW - 3600), ..Post::default() }
}

fn about(number: usize, topic: &str) -> Post {
    post(number, &format!("{topic} {} {}", word(number), word(number + 20_000)))
}

/// So many posts on each topic, evenly mixed in time.
fn history(topics: &[(&str, usize)]) -> Vec<Post> {
    let each = topics.iter().flat_map(|&(topic, count)| std::iter::repeat_n(topic, count));
    let dated = |(at, topic)| Post {
        time: Some(NOW - DAY * (2 + at as i64 * 37 % 101)),
        ..about(10_000 + at, topic)
    };
    each.enumerate().map(dated).collect()
}

struct Stream {
    index: Index,
    points: Vec<StoryPoints>,
}

impl Stream {
    /// 600 stories about computing, whose points rise with their number from 1 to 400, and then the `extra` ones.
    fn new(extra: &[(&str, Option<i32>)]) -> Self {
        let usual = (0..600)
            .map(|at| (about(at, COMPUTING[at % 6]), Some(400f32.powf((at as f32 / 599.0).powi(2)) as i32)));
        let extra = extra.iter().zip(600..).map(|(&(title, points), at)| (post(at, title), points));
        let stories = usual.chain(extra).collect_vec();
        let posts =
            stories.iter().enumerate().map(|(at, (post, _))| (format!("stranger{}", at / 3), post.clone()));
        let index = index(&corpus(posts));
        let points = stories.iter().filter_map(|(post, points)| {
            let link = index.cube().link(&post.link, "local")?;
            Some(StoryPoints { link, source: "forum".into(), points: (*points)?, comments: None, age: DAY })
        });
        Self { points: points.collect(), index }
    }

    fn scope(&self, feedback: &tagcube_store::Feedback) -> Scope {
        let feedback = Feedback::new(self.index.cube(), feedback, NOW, |_| None);
        Scope::default()
            .with_popularities(Popularities::new(&self.points).into())
            .with_feedback(Some(feedback.into()))
    }

    fn profile(&self, posts: &[Post]) -> Profile {
        Profile::of_posts(self.index.cube(), posts.iter().map(|post| ("local", post)), NOW)
    }

    fn draw_in(&self, posts: &[Post], scope: &Scope) -> Vec<DailyLink> {
        self.index.daily_ranker().draw(&self.profile(posts), 10, scope, NOW)
    }

    fn draw(&self, posts: &[Post]) -> Vec<DailyLink> {
        self.draw_in(posts, &self.scope(&Default::default()))
    }

    fn titles(&self, list: &[DailyLink]) -> Vec<&str> {
        list.iter().map(|one| one.item.link().map_or("", |link| self.index.cube().title(link))).collect()
    }

    fn points(&self, list: &[DailyLink]) -> Vec<i32> {
        let points = |one: &DailyLink| self.points.iter().find(|story| Some(story.link) == one.item.link());
        list.iter().filter_map(|one| Some(points(one)?.points)).collect()
    }

    fn count(&self, list: &[DailyLink], word: &str) -> usize {
        self.titles(list).iter().filter(|title| title.contains(word)).count()
    }
}

#[test]
fn points_lift_stories_that_fit_and_three_in_ten_are_from_outside_the_top_tenth() {
    let stream = Stream::new(&[]);
    let points = stream.points(&stream.draw(&history(&[("Python", 30), ("Linux", 30)])));
    // The top tenth starts at 400^0.81 = 128 points, and half of the stories have under 5.
    assert_eq!(points.iter().filter(|&&points| points > 128).count(), 7, "{points:?}");
    assert!(points.iter().all(|&points| points > 20), "{points:?}");
}

#[test]
fn a_story_that_fits_exactly_gets_in_with_two_points_or_none() {
    let stream = Stream::new(&[("Raku glaze results", Some(2)), ("Raku firing at home", None)]);
    let list = stream.draw(&history(&[("Python", 30), ("Raku", 15)]));
    assert_eq!(stream.count(&list, "Raku"), 2, "{:?}", stream.titles(&list));
}

#[test]
fn someone_who_saves_stories_with_few_points_is_shown_more_of_them() {
    let stream = Stream::new(&[]);
    let median = |saved: std::ops::Range<usize>| {
        let mut posts = history(&[("Python", 40)]);
        posts.extend(saved.step_by(6).map(|at| about(at, "Python")));
        stream.points(&stream.draw(&posts)).into_iter().sorted().nth(5).unwrap()
    };
    let (indifferent, typical) = (median(0..180), median(0..0));
    assert!(typical > 128 && indifferent < 64, "{typical} and {indifferent}");
}

#[test]
fn a_cook_gets_food_and_no_story_that_shares_one_ambiguous_word() {
    let stream = Stream::new(&[
        ("Raspberry Pi door alarm", Some(400)),
        ("Apple shows its new watch", Some(400)),
        ("Training a neural network", Some(400)),
        ("David talks about Rails", Some(400)),
        ("Suspect found through a pizza box", Some(400)),
        ("A soup for cold days", Some(2)),
    ]);
    let dishes = [
        "Raspberry cake",
        "Raspberry tart",
        "Raspberry muffins",
        "Raspberry scones",
        "Apple cake",
        "Apple tart",
    ];
    let more = ["Apple pancakes", "Apple bread", "Lentil soup", "Leek soup", "David’s stew", "David’s curry"];
    let mut posts = dishes.iter().chain(&more).zip(10_000..).map(|(title, at)| post(at, title)).collect_vec();
    posts.extend((0..4).map(|at| Post {
        link: format!("https://dinner.example/{at}"),
        ..post(0, &format!("Chicken {} : Dinner Network", word(at)))
    }));
    let list = stream.draw(&posts);
    assert_eq!(stream.titles(&list), ["A soup for cold days"]);
    assert!(
        list[0].why.starts_with("like your “Le") && list[0].why.ends_with("1 more about soup"),
        "{list:?}"
    );
    assert_eq!(list[0].topic, "cooking");
}

#[test]
fn points_alone_are_a_reason_for_three_links_in_ten_and_the_list_is_otherwise_short() {
    let stream = Stream::new(&[]);
    let list = stream.draw(&history(&[("Android", 40)]));
    assert_eq!(list.iter().map(|one| (&*one.why, &*one.topic)).collect_vec(), [("popular on forum", ""); 3]);
}

#[test]
fn topics_are_the_interests_and_a_tenth_of_a_history_gets_a_place() {
    let stream = Stream::new(&[]);
    let posts = history(&[("JavaScript", 60), ("Python", 30), ("Emacs", 10)]);
    let interests = stream.index.daily_ranker().interests(&stream.profile(&posts), &Scope::default());
    let found = interests.iter().map(|interest| (&*interest.name, interest.posts)).collect_vec();
    assert_eq!(found, [("javascript", 60), ("python", 30), ("emacs", 10)]);
    assert!(interests[2].examples.iter().all(|title| title.starts_with("Emacs")));
    let list = stream.draw(&posts);
    for (one, title) in list.iter().zip(stream.titles(&list)) {
        assert!(title.to_lowercase().starts_with(&one.topic), "{title}: {one:?}");
    }
    assert_eq!(COMPUTING.map(|topic| stream.count(&list, topic)), [3, 6, 0, 0, 0, 1]);
}

#[test]
fn an_old_link_does_not_take_the_position_of_its_interest() {
    let fresh = (0..60).map(|at| about(at, "Python"));
    let old = Post { time: Some(NOW - 200 * DAY), ..about(60, "Emacs") };
    let others = (100..400).map(|at| about(at, "Postgres"));
    let posts =
        fresh.chain([old]).chain(others).enumerate().map(|(at, post)| (format!("stranger{at}"), post));
    let stream = Stream { index: index(&corpus(posts)), points: Vec::new() };
    assert_eq!(stream.count(&stream.draw(&history(&[("Python", 90), ("Emacs", 10)])), "Python"), 10);
}

#[test]
fn a_tag_that_only_files_posts_names_no_interest() {
    let stream = Stream::new(&[]);
    let filed = |post: Post| Post { tags: vec!["nextweek".into(), "tools".into()], ..post };
    let posts = history(&[("Python", 20), ("Sourdough", 20)]).into_iter().map(filed).collect_vec();
    let interests = stream.index.daily_ranker().interests(&stream.profile(&posts), &Scope::default());
    assert_eq!(
        interests.iter().map(|interest| &interest.name).sorted().collect_vec(),
        ["python", "sourdough"]
    );
}

#[test]
fn a_typed_phrase_is_one_interest_and_a_dropped_one_leaves_the_list() {
    let stream = Stream::new(&[
        ("Tide pools of the north", Some(2)),
        ("Thread pools in Java", Some(300)),
        ("Adding swap space to Ubuntu", Some(300)),
        ("A telescope finds a comet", Some(2)),
    ]);
    let typed = tagcube_store::Feedback {
        added_interests: vec!["tide pools".into(), "space".into()],
        ..Default::default()
    };
    let list = stream.draw_in(&[], &stream.scope(&typed));
    let found = stream.titles(&list).into_iter().zip(&list).map(|(title, one)| (title, &*one.topic)).sorted();
    assert_eq!(
        found.collect_vec(),
        [("A telescope finds a comet", "space"), ("Tide pools of the north", "tide pools")]
    );

    let posts = history(&[("JavaScript", 60), ("Python", 30)]);
    let dropped =
        tagcube_store::Feedback { dropped_interests: vec!["javascript".into()], ..Default::default() };
    let list = stream.draw_in(&posts, &stream.scope(&dropped));
    assert!(stream.count(&list, "JavaScript") == 0 && stream.count(&list, "Python") >= 7, "{list:?}");
}

#[test]
fn a_platform_is_no_reason_but_an_author_on_it_is() {
    let on = |link: &str, number| Post { link: format!("https://{link}/{number}"), ..post(0, &word(number)) };
    let links = ["reddit.com/r/pots", "github.com/someone", "github.com/annpots"];
    let stories = links.into_iter().zip(0..).map(|(link, at)| ("stranger".to_owned(), on(link, at)));
    let stream = Stream { index: index(&corpus(stories)), points: Vec::new() };
    let posts = (100..108).map(|at| on(links[at % 2 * 2], at)).collect_vec();
    let reasons = stream.draw(&posts).into_iter().map(|one| one.why).collect_vec();
    assert_eq!(reasons, ["from github.com/annpots, like 4 of your links"]);
}

#[test]
fn followed_blogs_get_places_beside_links_that_fit_far_better_and_a_busy_feed_does_not_take_them() {
    let stream = Stream::new(&[]);
    let entry = |feed: u32, number: usize, hours: i64| {
        let Post { link, title, .. } = about(30_000 + 100 * feed as usize + number, "On");
        FollowedEntry {
            link,
            title,
            time: NOW - hours * 3600,
            feed,
            feed_title: format!("Feed {feed}"),
            ..Default::default()
        }
    };
    let busy = (0..60).map(|number| entry(0, number, number as i64));
    let monthly = (1..=3).map(|feed| entry(feed, 0, 5 * 24));
    let scope = stream.scope(&Default::default()).with_followed(busy.chain(monthly).collect());
    let list = stream.draw_in(&history(&[("Python", 60)]), &scope);
    let followed = list.iter().filter(|one| matches!(one.item, Item::Followed(_))).map(|one| one.why.clone());
    assert_eq!(
        followed.sorted().collect_vec(),
        [1, 2, 3].map(|feed| format!("from Feed {feed}, which you follow"))
    );
}

/// Puts a title with a word of wildlife on one axis, and any other title on the axis of its first letter.
struct Zoologist;

impl SentenceModel for Zoologist {
    fn vectors(&self, texts: &[String], _: bool) -> Vec<Option<Vec<f32>>> {
        let axis = |text: &String| match ["jungle", "prey", "Snakes"].iter().any(|word| text.contains(word)) {
            true => 0,
            false => 1 + text.bytes().next().map_or(0, usize::from) % 31,
        };
        texts.iter().map(|text| Some((0..32).map(|at| f32::from(at == axis(text))).collect())).collect()
    }
}

#[test]
fn a_sentence_model_tells_the_senses_of_a_word_apart() {
    let mut stream = Stream::new(&[("Snakes that glide", Some(2))]);
    let posts = history(&[("Python prey", 10), ("Python jungle", 10)]);
    assert!(stream.count(&stream.draw(&posts), "Python") >= 7, "words alone cannot tell");
    stream.index = stream.index.with_sentence_model(Arc::new(Zoologist));
    let list = stream.draw(&posts);
    let personal =
        stream.titles(&list).into_iter().zip(&list).filter(|(_, one)| !one.why.starts_with("popular"));
    assert_eq!(personal.map(|(title, _)| title).collect_vec(), ["Snakes that glide"]);
}
