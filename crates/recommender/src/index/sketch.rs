//! How far a cube has drifted from the one that the networks were trained on.
//!
//! Drift is measured on the posts themselves and not by counting changes, so it also works for a store that was
//! copied, restored or filled in another order.

use itertools::Itertools;
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use crate::cube::{Cube, Saved, UserId};
use crate::storage::stored;

/// The sketch's size. It gives a standard error of about 0.01, and an exact result for a cube with fewer posts.
const SIZE: usize = 1024;
/// The networks are trained again once the Jaccard similarity of the two cubes' posts falls below this.
const LEAST_SHARED: f64 = 0.8;

/// The largest hashes of a cube's posts, in descending order. This is a bottom-k sketch (Broder, 1997) with the
/// order reversed.
#[derive(Clone)]
pub(super) struct Sketch {
    hashes: Vec<u64>,
}

stored!(Sketch { hashes });

impl Sketch {
    pub fn new(cube: &Cube) -> Self {
        // The link's name is only hashed for an undated post, because reading it costs a cache miss.
        let hash = |user: u64, post: Saved| {
            let seed = user ^ post.tags.len() as u64;
            match post.time {
                Some(time) => XxHash3_64::oneshot_with_seed(seed, &time.to_le_bytes()),
                None => XxHash3_64::oneshot_with_seed(seed, cube.name(post.link).as_bytes()),
            }
        };
        let of_user = |&user: &UserId| {
            let name = XxHash3_64::oneshot(cube.name(user).as_bytes());
            let hashes = cube.posts_of(user).map(|post| hash(name, post)).sorted_unstable();
            // Posts of one time must not count as one.
            hashes.dedup_with_count().flat_map(|(count, hash)| {
                (0..count as u64).map(move |nth| XxHash3_64::oneshot_with_seed(nth, &hash.to_le_bytes()))
            })
        };
        let of_users = |users: &[UserId]| users.iter().flat_map(of_user).k_largest(SIZE);
        let users: Vec<UserId> = cube.users().collect();
        let parts = users.par_chunks(users.len() / rayon::current_num_threads() + 1);
        Self { hashes: greatest(parts.flat_map_iter(of_users).collect()) }
    }

    pub fn has_drifted_from(&self, other: &Self) -> bool {
        let together = greatest([&self.hashes[..], &other.hashes].concat());
        let is_in = |sketch: &Self, hash: &u64| sketch.hashes.binary_search_by(|own| hash.cmp(own)).is_ok();
        let shared = together.iter().filter(|hash| is_in(self, hash) && is_in(other, hash)).count();
        (shared as f64) < LEAST_SHARED * together.len() as f64
    }
}

fn greatest(hashes: Vec<u64>) -> Vec<u64> {
    hashes.into_iter().sorted_unstable().rev().dedup().take(SIZE).collect()
}
