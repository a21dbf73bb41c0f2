//! The information needed to reproduce an evaluation.

use std::hash::Hasher;

use tagcube_recommender::sparse::Id;
use tagcube_recommender::{Cube, Kind};

/// How an experiment was set up.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// tagcube's version.
    pub version: &'static str,
    /// A hash of the users, links, titles, tags and times that were trained and tested on.
    pub corpus: String,
    /// The split, written as `--split` takes it, or `file` for a separate test set.
    pub split: String,
    /// Seeds the order of posts with equal times, the shuffling of new links, and the bootstrap.
    pub seed: u64,
    /// The cube's settings, the selection, the targets and the validation split, as `key=value` words.
    pub settings: String,
    /// Known biases of this design, as sentences for the user.
    pub caveats: Vec<&'static str>,
}

pub(crate) fn fingerprint(cubes: &[&Cube]) -> String {
    let mut hasher = twox_hash::XxHash3_64::new();
    for cube in cubes {
        let names = Kind::ALL.into_iter().flat_map(|kind| cube.ids(kind)).map(|id| cube.name(id));
        for text in names.chain(cube.links().map(|link| cube.title(link))) {
            hasher.write(text.as_bytes());
            hasher.write(&[0xff]);
        }
        for post in cube.posts() {
            hasher.write(&post.time.unwrap_or(i64::MIN).to_le_bytes());
            let tags = post.tags.iter().map(|tag| tag.index());
            for number in [post.user.index(), post.link.index(), post.tags.len()].into_iter().chain(tags) {
                hasher.write(&(number as u32).to_le_bytes());
            }
        }
    }
    format!("{:016x}", hasher.finish())
}
