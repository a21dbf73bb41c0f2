//! Finds accounts that copy one another, so that together they get only one vote.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::cube::{Cube, Kind, LinkId, UserId};
use crate::holdout::shuffled;
use crate::sparse::{Id, IdVec};

/// Two accounts are copies if the Jaccard similarity of their links is at least this.
const SAME: f64 = 0.7;
/// Smaller accounts can be alike by chance.
const FEWEST_LINKS: usize = 5;

/// Locality-sensitive hashing: the min-hashes per band, and the number of bands. Two accounts with a similarity of
/// 0.7 share a band 96% of the time, and at 0.9 practically always.
const BAND: usize = 3;
const BANDS: usize = 8;

/// For each user, the first account in its group of copies. An account without an earlier copy maps to itself.
pub(super) fn originals(cube: &Cube) -> IdVec<UserId, UserId> {
    let sketches: Vec<_> = (0..cube.len(Kind::User))
        .into_par_iter()
        .map(|user| sketch(cube.links_of(UserId::new(user))))
        .collect();
    let mut first_in_band: HashMap<(usize, [u32; BAND]), UserId> = HashMap::default();
    let mut originals: IdVec<UserId, UserId> = cube.users().collect();
    for user in cube.users().filter(|&user| cube.links_of(user).len() >= FEWEST_LINKS) {
        for band in sketches[user.index()].into_iter().enumerate() {
            let first = *first_in_band.entry(band).or_insert(user);
            if first != user
                && originals[user] == user
                && jaccard(cube.links_of(user), cube.links_of(first)) >= SAME
            {
                originals[user] = originals[first];
            }
        }
    }
    originals
}

fn sketch(links: &[LinkId]) -> [[u32; BAND]; BANDS] {
    let mut least = [[u32::MAX; BAND]; BANDS];
    for &link in links {
        let mut hash = shuffled(0, link);
        for least in least.as_flattened_mut() {
            hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
            *least = (*least).min((hash >> 32) as u32);
        }
    }
    least
}

fn jaccard(a: &[LinkId], b: &[LinkId]) -> f64 {
    let shared = a.iter().filter(|link| b.binary_search(link).is_ok()).count();
    shared as f64 / (a.len() + b.len() - shared) as f64
}
