//! `blend` for tags. `extractor` finds the candidates, `features` measures them, and [`TagModel`] scores them.

mod extractor;
mod features;

use rayon::prelude::*;

use self::extractor::extract;
pub(super) use self::features::TagFeatures;
use super::side_info::SideInfo;
use crate::content::Content;
use crate::cube::{Cube, Saved, TagId};
use crate::holdout::{Holdout, HoldoutSplit};
use crate::model::{Example, Network, soft_max, train};
use crate::profile::{Profile, ProfilePost};
use crate::sparse::Id;
use crate::storage::{Spill, stored};
use crate::subject::Subject;

/// How many of each user's latest posts are held back to learn from.
const POSTS_PER_USER: usize = 8;
/// The total number of examples. An example costs more in a larger cube, which therefore gets fewer.
const MOST_EXAMPLES: usize = 8000;
const FEWEST_EXAMPLES: usize = 4000;
const EXAMPLES_TIMES_POSTS: usize = 2_000_000_000;

/// The network for tags, which `index` trains and stores.
#[derive(Clone, Default)]
pub(crate) struct TagModel {
    network: Network,
}

stored!(TagModel { network });

impl TagModel {
    pub fn learn(cube: &Cube, side: &SideInfo, content: Option<&Content>, spill: Spill) -> Self {
        if cube.assignment_count() == 0 {
            return Self::default();
        }
        let holdout =
            Holdout::new(cube, HoldoutSplit::Latest { most: POSTS_PER_USER, skip: 0, seed: 0 }, spill);
        let mut wanted = (EXAMPLES_TIMES_POSTS / cube.post_count()).clamp(FEWEST_EXAMPLES, MOST_EXAMPLES);
        let is_wanted = |posts: &&Vec<Saved>| {
            let had = wanted;
            wanted = wanted.saturating_sub(posts.len());
            had > 0
        };
        let users: Vec<&Vec<Saved>> = holdout.held.iter().take_while(is_wanted).collect();
        let examples =
            users.par_iter().flat_map_iter(|posts| examples(cube, &holdout.cube, side, content, posts));
        Self { network: train(examples.collect()) }
    }

    pub fn scores(
        &self,
        cube: &Cube,
        side: &SideInfo,
        content: Option<&Content>,
        profile: &Profile,
        subject: &Subject,
    ) -> Vec<(TagId, f64)> {
        let candidates = extract(cube, side, content, profile, subject);
        let logit =
            |(_, features): &(_, TagFeatures)| features.fixed_logit() + self.network.correction(*features);
        let logits: Vec<f32> = candidates.iter().map(logit).collect();
        candidates.iter().map(|&(tag, _)| tag).zip(soft_max(&logits)).collect()
    }
}

/// Replays one user's held-out posts in order, each with all that they had saved before it.
fn examples(
    whole: &Cube,
    past: &Cube,
    side: &SideInfo,
    content: Option<&Content>,
    posts: &[Saved],
) -> Vec<Example<TagFeatures>> {
    let user = posts[0].user;
    let mut profile = Profile::of_user(past, user);
    // One user's posts are correlated, and copies of an account are identical, so both get less weight.
    let weight = 2.0 * side.vote_weight(user).powi(2) / (posts.len() as f32).sqrt();
    let mut examples = Vec::new();
    for post in posts {
        let candidates = extract(past, side, content, &profile, &Subject::of_saved(whole, post)).into_iter();
        let candidates = candidates
            .map(|(tag, features)| (features, features.fixed_logit(), post.tags.binary_search(&tag).is_ok()));
        examples.extend(Example::new(candidates, weight, post.id.index() as u64));
        profile.posts.push(ProfilePost::of_saved(whole, post));
        profile = Profile::new(past, Some(user), profile.posts);
    }
    examples
}
