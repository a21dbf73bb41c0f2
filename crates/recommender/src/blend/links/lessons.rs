//! What the network for links learns from: the cube's own past, examined in two ways.
//!
//! Hiding everyone's posts after one date is what real use is like, but few people have posts on both sides
//! of it. Hiding each user's latest posts asks about everyone, but shows other people's future. Lessons of
//! both kinds together do well on both.

use rayon::prelude::*;

use super::signals::{SIGNALS, fixed_logit};
use super::survey::Survey;
use super::{Context, Inquiry};
use crate::Cube;
use crate::blend::Lore;
use crate::blend::training::Lesson;
use crate::holdout::{Holdout, Question, Recipe};
use crate::rank::{Scope, Shortlist};

/// Questions put in all. A question costs more in a larger cube, so that gets fewer.
const MOST_QUESTIONS: usize = 6000;
const FEWEST_QUESTIONS: usize = 1000;
const QUESTIONS_TIMES_POSTS: usize = 1_500_000_000;
/// Each exam counts a cube again. Past the first two, they stop at this many posts in all.
const POSTS_EXAMINED: usize = 2_000_000;

pub(super) fn lessons(cube: &Cube, lore: &Lore) -> Vec<Lesson<SIGNALS>> {
    let posts = cube.post_count().max(1);
    let mut left = (QUESTIONS_TIMES_POSTS / posts).clamp(FEWEST_QUESTIONS, MOST_QUESTIONS);
    let mut recipes = recipes(cube);
    recipes.truncate((POSTS_EXAMINED / posts).max(2));
    let mut lessons = Vec::new();
    for (done, &recipe) in recipes.iter().enumerate() {
        let share = if done + 1 == recipes.len() { left } else { left.div_ceil(2) };
        let holdout = Holdout::new(cube, recipe);
        let questions: Vec<Question> = holdout.questions().take(share).collect();
        left -= questions.len();
        let context =
            Context { survey: Survey::new(&holdout.cube, lore), cube: holdout.cube, lore: lore.clone() };
        lessons.par_extend(questions.par_iter().filter_map(|question| lesson(&context, question)));
        if left < FEWEST_QUESTIONS / 4 {
            break;
        }
    }
    lessons
}

/// The exams, most useful first.
fn recipes(cube: &Cube) -> Vec<Recipe> {
    let mut times: Vec<i64> =
        cube.posts().step_by(cube.post_count() / 100_000 + 1).filter_map(|post| post.time).collect();
    times.sort_unstable();
    let at = |percent: usize| times.get(times.len() * percent / 100).copied().unwrap_or(i64::MAX);
    if at(50) == at(90) {
        return (0..6).map(Recipe::latest).collect();
    }
    let between = |from: usize, to: usize| Recipe::Between { from: at(from), to: at(to) };
    let latest = |skip: usize| Recipe::Latest { most: usize::MAX, skip, seed: 0 };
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

fn lesson(context: &Context, question: &Question) -> Option<Lesson<SIGNALS>> {
    let (profile, scope) = (question.profile(&context.cube), Scope::default());
    let inquiry = Inquiry::new(context, &profile, &Shortlist::new(&context.cube, &profile, 0, &scope));
    let is_target = |link| question.targets.binary_search(link).is_ok();
    let candidates = inquiry
        .links
        .iter()
        .zip(inquiry.signals)
        .map(|(link, signals)| (signals, fixed_logit(&signals), is_target(link)));
    // Copies of an account predict one another perfectly, which must not pass for a lesson about people.
    let voice = context.lore.voice(question.user);
    Lesson::new(candidates, voice * voice, question.user.into())
}
