//! Tags for the posts that someone left untagged, each with the chance that they would have given it.
//!
//! The tag rankers only know the cube's tags, and always fill their list. This module also knows the tags of one
//! person's private posts, and its scores are probabilities that can be compared with a threshold.

mod calibration;
mod features;
mod history;
mod scorer;

use foldhash::HashSet;
use rayon::prelude::*;
use tagcube_posts::{Post, tag_key};

use self::calibration::{Calibration, Trial};
pub(crate) use self::features::UntaggedFeatures;
pub(crate) use self::scorer::TagScorer;
use crate::profile::Profile;
use crate::suggest::Suggester;

/// The person's tagged posts are cut by time into this many parts. Each but the first is predicted from those before.
const PARTS: usize = 5;
/// At most this many posts of each part are tried, each with its best `TAGS_TRIED` tags.
const POSTS_TRIED: usize = 250;
const TAGS_TRIED: usize = 3;

/// Suggests tags for one person's posts. It can be shared between threads.
pub struct PersonalTagger<'a> {
    scorer: TagScorer<'a>,
    calibration: Calibration,
}

impl<'a> PersonalTagger<'a> {
    /// `posts` are all of the person's, each with its source. `profile` says who the person is, and
    /// `others` must be the ranker `blend`.
    pub fn new(posts: &[(&str, &Post)], profile: &Profile, others: &'a Suggester) -> Self {
        let scorer = TagScorer::new(&Vec::from_iter(posts.iter().map(|&(_, post)| post)), profile, others);
        Self { scorer, calibration: Calibration::fit(trials(posts, profile, others)) }
    }

    /// Tags with their chances, the likeliest first. All are 0 for someone with no tagged posts to check them on.
    /// `source` matters only to a plain id.
    pub fn suggest(&self, source: &str, post: &Post) -> Vec<(&str, f32)> {
        let scores = self.scorer.scores(source, post).into_iter();
        scores.map(|(tag, score)| (tag, self.calibration.chance(score) as f32)).collect()
    }
}

/// How the scorer does on the person's tagged posts, with the tags of each part and of all later ones hidden. Hiding
/// single posts would flatter it, since posts that were saved together have the same tags.
fn trials(posts: &[(&str, &Post)], profile: &Profile, others: &Suggester) -> Vec<Trial> {
    let (mut tagged, untagged): (Vec<_>, Vec<_>) =
        posts.iter().copied().partition(|(_, post)| !post.tags.is_empty());
    tagged.sort_by_key(|(_, post)| post.time);
    let hidden = Vec::from_iter(tagged.iter().map(|&(_, post)| Post { tags: Vec::new(), ..post.clone() }));
    let try_part = |part: usize| {
        let (start, end) = (tagged.len() * part / PARTS, tagged.len() * (part + 1) / PARTS);
        let known = tagged[..start].iter().chain(&untagged).map(|&(_, post)| post);
        let scorer = TagScorer::new(&Vec::from_iter(known.chain(&hidden[start..])), profile, others);
        let mut trials = Vec::new();
        for at in (start..end).step_by((end - start).div_ceil(POSTS_TRIED).max(1)) {
            let (source, post) = tagged[at];
            let given: HashSet<_> = post.tags.iter().map(|tag| tag_key(tag, true)).collect();
            let best = scorer.scores(source, &hidden[at]).into_iter().take(TAGS_TRIED);
            trials.extend(
                best.map(|(tag, score)| Trial { score, is_right: given.contains(&tag_key(tag, true)) }),
            );
        }
        trials
    };
    (1..PARTS).into_par_iter().flat_map_iter(try_part).collect()
}
