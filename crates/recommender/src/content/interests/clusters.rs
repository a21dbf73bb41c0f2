//! Divides a history into interests, greedily. The name that covers the most remaining posts takes them, along with
//! the posts that resemble them. Nothing here is random, so the interests change only as the posts do.

use super::interest::{Interest, Marker};
use super::seeds::{FEWEST_POSTS, Seed, seeds};
use crate::content::history::OwnPost;
use crate::content::senses::Senses;
use crate::cube::Cube;
use crate::list::reason::clipped;

const MOST_CLUSTERS: usize = 8;
/// The minimum share of the history, which is one link in five days of lists. Real histories have a long tail, so
/// many posts belong to no interest.
const LEAST_SHARE: f32 = 0.02;
/// A name starts no interest if earlier ones have taken more than this share of its posts, because it is then another
/// word for one of them.
const MOST_TAKEN: f32 = 0.6;
/// Beside bookmarks, each typed interest gets at least this share of a list, and all of them at most `TYPED_TOTAL`.
const TYPED_SHARE: f32 = 0.2;
const TYPED_TOTAL: f32 = 0.6;

/// The typed interests in their order, and then the clusters, largest first.
pub(in crate::content) fn interests(history: &[OwnPost], cube: &Cube, senses: &Senses) -> Vec<Interest> {
    let mut is_taken = Vec::from_iter(history.iter().map(OwnPost::is_typed));
    let mut all = typed(history, &mut is_taken);
    let typed_share: f32 = all.iter().map(|interest| interest.share).sum();
    let mut clusters = clusters(history, cube, senses, &mut is_taken);
    let excess = (clusters.iter().map(|cluster| cluster.share).sum::<f32>() / (1.0 - typed_share)).max(1.0);
    clusters.iter_mut().for_each(|cluster| cluster.share /= excess);
    clusters.sort_by(|a, b| b.share.total_cmp(&a.share));
    all.extend(clusters);
    all
}

fn typed(history: &[OwnPost], is_taken: &mut [bool]) -> Vec<Interest> {
    let count = history.iter().take_while(|post| post.is_typed()).count();
    let interest = |at: usize| {
        let name = clipped(&history[at].text.tags.join(" ")).into_owned();
        let marker = Marker::named(&name);
        let own =
            (count..history.len()).filter(|&post| !is_taken[post] && marker.is_in(&history[post].terms));
        let posts = Vec::from_iter(std::iter::once(at).chain(own));
        posts.iter().for_each(|&post| is_taken[post] = true);
        let mut interest = Interest::new(name, marker, posts, history);
        interest.share = interest.share.max(TYPED_SHARE.min(TYPED_TOTAL / count as f32));
        interest
    };
    (0..count).map(interest).collect()
}

fn clusters(history: &[OwnPost], cube: &Cube, senses: &Senses, is_taken: &mut [bool]) -> Vec<Interest> {
    if is_taken.iter().all(|&is_taken| is_taken) {
        return Vec::new();
    }
    let (mut seeds, mut clusters) = (seeds(history, cube), Vec::new());
    while clusters.len() < MOST_CLUSTERS {
        let free = |seed: &Seed| Vec::from_iter(seed.posts.iter().copied().filter(|&at| !is_taken[at]));
        let weight = |posts: &[usize]| posts.iter().map(|&at| history[at].weights[0]).sum::<f32>();
        seeds.retain(|seed| {
            let free = free(seed);
            free.len() >= FEWEST_POSTS
                && free.len() as f32 >= (1.0 - MOST_TAKEN) * seed.posts.len() as f32
                && weight(&free) >= LEAST_SHARE
        });
        let merits = seeds.iter().map(|seed| seed.preference * weight(&free(seed))).enumerate();
        let Some((best, _)) = merits.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let seed = seeds.remove(best);
        let mut posts = free(&seed);
        let core = Interest::new(String::new(), seed.marker.clone(), posts.clone(), history);
        posts.iter().for_each(|&at| is_taken[at] = true);
        for (at, post) in history.iter().enumerate() {
            if !is_taken[at] && core.resemblance(&post.terms, post.vector.as_ref(), senses).is_some() {
                is_taken[at] = true;
                posts.push(at);
            }
        }
        clusters.push(Interest::new(seed.name, seed.marker, posts, history));
    }
    clusters
}
