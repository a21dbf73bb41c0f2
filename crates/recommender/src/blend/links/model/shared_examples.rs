//! Training examples for the network for shared links, made by holding out the cube's own posts in two ways.
//!
//! Holding out everyone's posts after one date is like real use, but few people have posts on both sides of the
//! date. Holding out each user's latest posts covers everyone, but leaks other people's future. A network that is
//! trained on both kinds does well on both.

use std::sync::Arc;

use rayon::prelude::*;

use crate::blend::links::candidates::Depth;
use crate::blend::links::candidates::shared::candidates;
use crate::blend::links::features::{SharedLinkFeatures, measure_shared};
use crate::blend::links::query::{Context, CubeSummary, Query};
use crate::blend::side_info::SideInfo;
use crate::content::Content;
use crate::cube::Cube;
use crate::holdout::{Case, Holdout, HoldoutSplit};
use crate::list::{Scope, Shortlist};
use crate::model::Example;
use crate::profile::Profile;
use crate::sparse::Id;
use crate::storage::Spill;

/// The total number of cases, each of which is one user in one split. A case costs more in a larger cube, which
/// therefore gets fewer. On validation splits 3,000 did as well as 6,000, and 1,500 lost about 1%.
const MOST_CASES: usize = 6000;
const FEWEST_CASES: usize = 2000;
/// Another split is not worth building for fewer cases than this.
const WORTH_A_SPLIT: usize = 250;
const CASES_TIMES_POSTS: usize = 1_500_000_000;
/// Each split builds another cube. After the first two, no more are built once they total this many posts.
const POSTS_COUNTED: usize = 2_000_000;
const TIMES_READ: usize = 100_000;
/// If the posts have no useful times, this many random splits replace the splits by date.
const RANDOM_SPLITS: u64 = 6;

pub(crate) fn examples(
    cube: &Cube,
    side: &SideInfo,
    content: &Option<Arc<Content>>,
    spill: Spill,
) -> Vec<Example<SharedLinkFeatures>> {
    let posts = cube.post_count().max(1);
    let mut left = (CASES_TIMES_POSTS / posts).clamp(FEWEST_CASES, MOST_CASES);
    let mut splits = splits(cube);
    splits.truncate((POSTS_COUNTED / posts).max(2));
    let mut examples = Vec::new();
    for (done, &split) in splits.iter().enumerate() {
        let share = if done + 1 == splits.len() { left } else { left.div_ceil(2) };
        let holdout = Holdout::new(cube, split, spill);
        let cases: Vec<Case> = holdout.cases().take(share).collect();
        left -= cases.len();
        let context = Context {
            summary: CubeSummary::new(&holdout.cube, side),
            cube: holdout.cube,
            side: side.clone(),
            content: content.clone(),
        };
        examples.par_extend(cases.par_iter().filter_map(|case| example(&context, case)));
        if left < WORTH_A_SPLIT {
            break;
        }
    }
    examples
}

/// The splits, most useful first. Numbers are percentiles of the posts' times.
fn splits(cube: &Cube) -> Vec<HoldoutSplit> {
    let mut times: Vec<i64> =
        cube.posts().step_by(cube.post_count() / TIMES_READ + 1).filter_map(|post| post.time).collect();
    times.sort_unstable();
    let at = |percent: usize| times.get(times.len() * percent / 100).copied().unwrap_or(i64::MAX);
    if at(50) == at(90) {
        return (0..RANDOM_SPLITS).map(HoldoutSplit::latest).collect();
    }
    let between = |from: usize, to: usize| HoldoutSplit::Between { from: at(from), to: at(to) };
    let latest = |skip: usize| HoldoutSplit::Latest { most: usize::MAX, skip, seed: 0 };
    vec![
        between(80, 100),
        latest(0),
        between(90, 100),
        latest(1),
        between(65, 85),
        latest(2),
        between(50, 70),
        latest(3),
    ]
}

fn example(context: &Context, case: &Case) -> Option<Example<SharedLinkFeatures>> {
    let (profile, scope) = (Profile::of_user(&context.cube, case.user), Scope::default());
    let list = Shortlist::new(&context.cube, &profile, 0, &scope);
    let query = Query::new(context, &list);
    let measured = measure_shared(&query, candidates(&query, &list, Depth::START)).into_iter();
    let candidates = measured.map(|(link, row)| (row, row.fixed_logit(), case.is_target(link)));
    // Copies of an account predict one another perfectly, which says nothing about real people, so they get less
    // weight.
    let weight = context.side.vote_weight(case.user);
    Example::new(candidates, weight * weight, case.user.index() as u64)
}
