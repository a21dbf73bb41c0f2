//! Made-up corpora whose right answers are known from how they are made.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tagcube_posts::Post;
use tagcube_recommender::{
    Cube, Index, LinkId, LinkRanker, Posts, Profile, Recommendation, Recommender, Scope, Settings,
};

pub const NOW: i64 = 2_000_000_000;
pub const DAY: i64 = 86_400;

const VARIANTS: &[&str] = &[
    "blend:fixed=true",
    "random:seed=7",
    "utu:floor=true",
    "uhu:binary=true,floor=true",
    "uthu:mean=geometric,tag_weight=1",
    "uth:norm=true,tfidf=true",
    "hyper:alpha=0.5,tests=auto",
    "hyper:by=tags,alpha=0.5",
    "hyper:by=tags,steps=3,neighbours=5",
    "hyper:evolve=swap,alpha=0.5",
    "hyper:evolve=cut,cut=gap,by=tags",
    "hyper-eigen:by=tags,alpha=0.5,tests=auto",
    "itemknn:weighting=cosine,k=3",
];

/// Every ranker with its default settings, and some with other settings.
pub fn rankers() -> impl Iterator<Item = &'static str> {
    LinkRanker::names().chain(VARIANTS.iter().copied())
}

pub fn post(link: &str, tags: &[&str], time: Option<i64>) -> Post {
    Post { link: link.into(), tags: tags.iter().map(|&tag| tag.into()).collect(), time, ..Post::default() }
}

pub fn corpus(posts: impl IntoIterator<Item = (String, Post)>) -> Posts {
    let mut corpus = Posts::default();
    posts.into_iter().for_each(|(user, post)| corpus.add(&user, "local", post));
    corpus
}

/// From lines of `USER LINK DAY TAG…`.
pub fn written(lines: &str) -> Posts {
    corpus(lines.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let words: Vec<&str> = line.split_whitespace().collect();
        (words[0].to_owned(), post(words[1], &words[3..], words[2].parse::<i64>().ok().map(|day| day * DAY)))
    }))
}

pub fn index(corpus: &Posts) -> Index {
    Index::new(Cube::build(corpus, &Settings::default(), NOW).unwrap())
}

pub fn profile(cube: &Cube, user: &str) -> Profile {
    Profile::of_user(cube, cube.user(user).unwrap())
}

pub fn recommend(index: &Index, ranker: &str, profile: &Profile, n: usize) -> Vec<Recommendation> {
    Recommender::new(index, &ranker.parse().unwrap()).unwrap().recommend(profile, n, &Scope::default())
}

pub const INTERESTS: [&str; 6] = ["ferns", "trams", "bread", "chess", "kites", "opera"];

/// The interest that a planted link belongs to.
pub fn interest_of(cube: &Cube, link: LinkId) -> Option<usize> {
    INTERESTS.iter().position(|interest| cube.name(link).contains(interest))
}

/// A page about an interest. Each interest has eight sites of its own, and titles mention it two times in three.
pub fn page(interest: usize, number: usize) -> Post {
    let word = INTERESTS[interest];
    let title = if number.is_multiple_of(3) {
        format!("The notes, part {number}")
    } else {
        format!("The {word} of it all")
    };
    Post { title, ..post(&format!("http://{word}{}.example/{number}", number % 8), &[], None) }
}

/// User `uN` has interest N mod 6, and saves mostly from its 40 pages, the low-numbered ones more often.
pub fn planted(users: usize, seed: u64) -> Vec<(String, Post)> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut posts = Vec::new();
    for user in 0..users {
        for _ in 0..random.random_range(8..20) {
            let interest = if random.random_bool(0.9) { user % 6 } else { random.random_range(0..6) };
            let number = random.random_range(0..40).min(random.random_range(0..40));
            let word = INTERESTS[interest];
            let tags = [
                (0.8, word.to_owned()),
                (0.5, format!("{word}-{}", number % 3)),
                (0.2, "toread".into()),
                (0.02, "the".into()),
            ];
            let tags = tags
                .into_iter()
                .filter(|(chance, _)| random.random_bool(*chance))
                .map(|(_, tag)| tag)
                .collect();
            let time = Some(random.random_range(0..1000) * DAY + 1_000_000_000);
            posts.push((format!("u{user}"), Post { tags, time, ..page(interest, number) }));
        }
    }
    posts
}
