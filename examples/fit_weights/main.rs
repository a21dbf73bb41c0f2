//! Fits the recommender's built-in weights on real readers, and writes `crates/recommender/src/model/weights.json`.
//!
//! Run `cargo run --release --example fit_weights DATA_DIR` from the repository's root. It downloads the sentence model,
//! and the first run takes about ten minutes to encode the titles.
//!
//! The weights for content and for tags are fitted on the histories in `DATA_DIR`, never on the posts that measure them.
//! The few weights of the daily list are fitted on the same readers that `benches/stream.py` scores, so this also prints
//! that task's figures with each reader left out of the fit.

mod stream;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tagcube_importer::{ReadOptions, Separator, read_path};
use tagcube_posts::Post;
use tagcube_query::{TextModel, TextSettings};
use tagcube_recommender::{Cube, Index, Posts, Profile, Settings, Suggester, WeightFitter};

const WEIGHTS: &str = "crates/recommender/src/model/weights.json";
/// The sentence vectors are kept here for the next run.
const VECTORS: &str = "target/fit-vectors.db";
/// Later than every post in the data sets, in Unix seconds.
const NOW: i64 = 4_000_000_000;
/// The shortest history that is asked to predict links, and to predict tags.
const FEWEST_POSTS: usize = 10;
const FEWEST_TAGGED_POSTS: usize = 16;

/// Each person's posts, oldest first.
type Histories = BTreeMap<String, Vec<Post>>;

fn main() -> Result<()> {
    let data = std::env::args_os().nth(1).context("usage: fit_weights DATA_DIR")?;
    let read = |file: &str| histories(&Path::new(&data).join(file));
    let [exports, curius, lobsters] =
        ["exports", "curius", "lobsters"].map(|set| read(&format!("readers/{set}-history.csv.gz")));
    let (exports, curius, lobsters) = (exports?, curius?, lobsters?);
    let on_failure = Arc::new(|error: &_| eprintln!("{error}"));
    let settings = TextSettings { model: "minilm".into(), vectors: VECTORS.into(), on_failure };
    let model = Arc::new(TextModel::new(&settings, Path::new("no-store"))?);
    model.fetch(|_| ()).context("the sentence model is not available")?;

    // Every set has the same weight. Only Lobsters' tags come from a fixed list, so only they stay on new links.
    let mut fitter = WeightFitter::default();
    for (set, keeps_tags) in [(&exports, false), (&curius, false), (&lobsters, true)] {
        for set in [set, &without_latest(set)] {
            add_readers(&mut fitter, set, keeps_tags, &model, 1.0 / 6.0)?;
        }
    }
    for mut set in [exports, lobsters, read("splits/bibsonomy-train.csv.gz")?] {
        set.values_mut().for_each(|posts| posts.retain(|post| !post.tags.is_empty()));
        // benches/untagged.py measures on the latest fifth.
        add_tagged_posts(&mut fitter, &without_latest(&set), 1.0 / 3.0)?;
    }
    let sets = stream::add_cases(&mut fitter, Path::new(&data), &model)?;
    std::fs::write(WEIGHTS, serde_json::to_string_pretty(&fitter.fit())? + "\n").context(WEIGHTS)?;
    stream::report(&fitter, &sets);
    Ok(())
}

fn histories(file: &Path) -> Result<Histories> {
    let options = ReadOptions { tag_separator: Some(Separator::Comma), ..ReadOptions::default() };
    // A table may have one row for each tag of a post.
    let mut posts = BTreeMap::<(String, String), Post>::new();
    read_path(file, &options, |record| {
        let key = (record.user.unwrap_or_default(), record.post.link.clone());
        posts.entry(key).and_modify(|post| post.tags.extend(record.post.tags.clone())).or_insert(record.post);
    })?;
    let mut histories = Histories::new();
    posts.into_iter().for_each(|((user, _), post)| histories.entry(user).or_default().push(post));
    histories.values_mut().for_each(|posts| posts.sort_by_key(|post| post.time));
    Ok(histories)
}

/// A history's earlier posts, and its latest fifth.
fn cut(posts: &[Post]) -> (&[Post], &[Post]) {
    posts.split_at(posts.len() - posts.len() / 5)
}

fn without_latest(set: &Histories) -> Histories {
    set.iter().map(|(user, posts)| (user.clone(), cut(posts).0.to_vec())).collect()
}

fn index_of<'a>(users: impl Iterator<Item = (&'a String, &'a Vec<Post>)>) -> Result<Index> {
    let mut corpus = Posts::default();
    users.for_each(|(user, posts)| posts.iter().for_each(|post| corpus.add(user, "", post.clone())));
    Ok(Index::new(Cube::build(&corpus, &Settings::default(), NOW)?))
}

/// Each reader must find their latest links among everyone's. This is asked twice: with the histories in the store,
/// and with only the new links in it, as on a reader's first day.
fn add_readers(
    fitter: &mut WeightFitter,
    set: &Histories,
    keeps_tags: bool,
    model: &Arc<TextModel>,
    weight: f32,
) -> Result<()> {
    let (earlier, mut pool, mut readers) = (without_latest(set), Histories::new(), Vec::new());
    let mut known: HashSet<&String> = earlier.values().flatten().map(|post| &post.link).collect();
    for (user, posts) in set.iter().filter(|(user, _)| earlier[*user].len() >= FEWEST_POSTS) {
        let next = Vec::from_iter(cut(posts).1.iter().filter(|post| known.insert(&post.link)));
        pool.entry("stranger".into()).or_default().extend(next.iter().map(|&post| Post {
            tags: if keeps_tags { post.tags.clone() } else { Vec::new() },
            time: Some(NOW),
            ..post.clone()
        }));
        readers.push((user, next));
    }
    for index in [index_of(earlier.iter().chain(&pool))?, index_of(pool.iter())?] {
        let (index, cube) = (index.clone().with_sentence_model(model.clone()), index.cube());
        let reader = |(user, next): &(&String, Vec<&Post>)| {
            let visitor = || Profile::of_posts(cube, earlier[*user].iter().map(|post| ("", post)), NOW);
            let profile = cube.user(user).map_or_else(visitor, |user| Profile::of_user(cube, user));
            (profile, next.iter().filter_map(|post| cube.link(&post.link, "")).collect())
        };
        fitter.add_readers(&index, &Vec::from_iter(readers.iter().map(reader)), weight / 2.0);
    }
    Ok(())
}

/// The tags of each person's latest posts are hidden. Every fourth person is also tried as a newcomer, with no
/// earlier posts.
fn add_tagged_posts(fitter: &mut WeightFitter, set: &Histories, weight: f32) -> Result<()> {
    for (step, is_newcomer, share) in [(1, false, 0.8), (4, true, 0.2)] {
        let asked =
            Vec::from_iter(set.iter().filter(|(_, posts)| posts.len() >= FEWEST_TAGGED_POSTS).step_by(step));
        let mut public = set.clone();
        for &(user, posts) in &asked {
            public.insert(user.clone(), if is_newcomer { Vec::new() } else { cut(posts).0.to_vec() });
        }
        let others = Suggester::new(&index_of(public.iter())?, &"blend".parse()?);
        let hidden: usize = asked.iter().map(|(_, posts)| cut(posts).1.len()).sum();
        for (user, posts) in asked {
            fitter.add_tagged_posts(&others, &public[user], cut(posts).1, weight * share / hidden as f32);
        }
    }
    Ok(())
}
