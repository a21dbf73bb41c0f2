//! The cases of the stream task, which `benches/stream.py` defines: one reader, and one week of Hacker News.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tagcube_posts::{Post, link_key};
use tagcube_query::TextModel;
use tagcube_recommender::{DAY, Popularities, Profile, StoryPoints, StreamCase, WeightFitter};

use crate::{Histories, NOW, histories, index_of};

const WEEK: i64 = 7 * DAY;
const LEAST_HISTORY: usize = 30;
const LEAST_STORIES: usize = 400;
/// There are seven savers, so each has a fold of their own.
const FOLDS: usize = 7;

/// A set of readers.
struct Set {
    name: &'static str,
    files: &'static [&'static str],
    /// The most weeks of one reader, so that no one reader decides the weights.
    most_weeks: usize,
    weight: f32,
}

/// People who submit to Lobsters are less like the product's readers than people who bookmark are.
const SETS: [Set; 2] = [
    Set { name: "savers", files: &["stream/savers.csv.gz"], most_weeks: 60, weight: 2.0 / 3.0 },
    Set {
        name: "lobsters",
        files: &["readers/lobsters-history.csv.gz", "readers/lobsters-new.csv.gz"],
        most_weeks: 2,
        weight: 1.0 / 3.0,
    },
];

/// The stories of each week, by the key of their link.
type Weeks = BTreeMap<i64, BTreeMap<String, Post>>;

/// Adds every case to the fitter, and returns the name of each one's set.
pub fn add_cases(
    fitter: &mut WeightFitter,
    data: &Path,
    model: &Arc<TextModel>,
) -> Result<Vec<&'static str>> {
    let mut weeks = Weeks::new();
    for story in histories(&data.join("stream/stories.csv.gz"))?.into_values().flatten() {
        weeks.entry(story.time.unwrap_or(0) / WEEK).or_default().insert(link_key(&story.link, ""), story);
    }
    weeks.retain(|_, stories| stories.len() >= LEAST_STORIES);
    let mut names = Vec::new();
    for Set { name, files, most_weeks, weight } in SETS {
        let mut readers = Histories::new();
        for file in files {
            for (reader, posts) in histories(&data.join(file))? {
                readers.entry(reader).or_default().extend(posts);
            }
        }
        let mut cases = Vec::new();
        for (number, posts) in readers.values().enumerate() {
            let saves = saves_by_week(&weeks, posts);
            let count = saves.len().min(most_weeks);
            for (week, saved) in (0..count).map(|at| &saves[at * saves.len() / count]) {
                let case = case(&weeks[week], history(posts, *week), saved, model)?;
                cases.extend(case.map(|case| (number % FOLDS, case)));
            }
        }
        // The loss is averaged over the cases, and there are about twice this many in all.
        let each = 400.0 * weight / cases.len() as f32;
        for (fold, mut case) in cases {
            case.weight = each;
            fitter.add_stream_case(fold, case);
            names.push(name);
        }
    }
    Ok(names)
}

fn history(posts: &[Post], week: i64) -> &[Post] {
    &posts[..posts.partition_point(|post| post.time < Some(week * WEEK - DAY))]
}

/// The stories that a reader saved from a day before they were posted to 30 days after.
fn saves_by_week<'a>(weeks: &'a Weeks, posts: &[Post]) -> Vec<(i64, Vec<&'a Post>)> {
    let times: HashMap<String, Option<i64>> =
        posts.iter().map(|post| (link_key(&post.link, ""), post.time)).collect();
    let is_saved = |(key, story): &(&String, &Post)| {
        let times = times.get(*key).and_then(|&saved| saved.zip(story.time));
        times.is_some_and(|(saved, posted)| (-DAY..=30 * DAY).contains(&(saved - posted)))
    };
    let known = weeks.iter().filter(|&(&week, _)| history(posts, week).len() >= LEAST_HISTORY);
    let saves = known.map(|(&week, stories)| {
        (week, stories.iter().filter(is_saved).map(|(_, story)| story).collect::<Vec<_>>())
    });
    saves.filter(|(_, saved)| !saved.is_empty()).collect()
}

fn case(
    stories: &BTreeMap<String, Post>,
    history: &[Post],
    saved: &[&Post],
    model: &Arc<TextModel>,
) -> Result<Option<StreamCase>> {
    let posts = Vec::from_iter(stories.values().cloned());
    let index = index_of([(&"submitter".to_owned(), &posts)].into_iter())?.with_sentence_model(model.clone());
    let cube = index.cube();
    let points = |post: &Post| {
        let (link, story) = (cube.link(&post.link, "")?, post.story.as_ref()?);
        Some(StoryPoints {
            link,
            source: "".into(),
            points: story.points?,
            comments: story.comments,
            age: DAY,
        })
    };
    let popularities = Popularities::new(&Vec::from_iter(posts.iter().filter_map(points)));
    let profile = Profile::of_posts(cube, history.iter().map(|post| ("", post)), NOW);
    let saved = Vec::from_iter(saved.iter().filter_map(|story| cube.link(&story.link, "")));
    Ok(StreamCase::new(&index, &popularities, &profile, &saved))
}

/// Prints each set's nDCG@10 before the rules of a list. `sets` is what [`add_cases`] returned.
pub fn report(fitter: &WeightFitter, sets: &[&str]) {
    for (label, leaves_out) in [("fitted on all readers", false), ("with the reader left out", true)] {
        let scores = fitter.stream_scores(leaves_out);
        for Set { name, .. } in SETS {
            let own = Vec::from_iter(scores.iter().zip(sets).filter(|&(_, &set)| set == name));
            let [words, model] =
                [0, 1].map(|at| own.iter().map(|(score, _)| score[at]).sum::<f64>() / own.len() as f64);
            println!("{name}, {} weeks, {label}: {words:.3} by words, {model:.3} with the model", own.len());
        }
    }
}
