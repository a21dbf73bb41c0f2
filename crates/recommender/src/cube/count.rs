//! Counting the posts into the three matrices.

use std::cmp::Reverse;

use super::clock::{Clock, UNDATED};
use super::data::{Cube, Names};
use super::ids::{LinkId, PostId, TagId, UserId};
use super::posts::{PostArrays, PostsBuilder, PostsByLink, Saved, folder_at};
use crate::sparse::{Accumulator, Id, Lists, Matrix, MatrixBuilder, Table, ids};
use crate::storage::{Array, Spill};

impl Cube {
    pub(super) fn count(names: Names, posts: PostArrays, clock: Clock, spill: Spill) -> Self {
        let (users, links, tags) = (names.users.len(), names.links.names.len(), names.tags.names.len());
        let (by_link, (user_tags, by_user)) = rayon::join(
            || spill.keep(PostsByLink::new(&posts, links)),
            || count::<UserId, _, PostId>(&posts.links, &posts.tags, &posts.times, &clock, tags, spill),
        );
        let ((link_tags, by_saver), by_popularity) = rayon::join(
            || count(&by_link.users, &by_link.tags, &by_link.times, &clock, tags, spill),
            || by_popularity(&by_link.users),
        );
        let user_links = Table {
            rows: Matrix::new(posts.links.clone(), by_user, links),
            columns: Matrix::new(by_link.users.clone(), by_saver, users),
        };
        let last_saved = |link: LinkId| {
            by_link.times[by_link.users.range(link)].iter().filter_map(|&time| clock.believed(time)).max()
        };
        let last_saved = spill.keep(ids(0..links).map(|link| last_saved(link).unwrap_or(UNDATED)).collect());
        Self { names, posts, clock, link_tags, user_tags, user_links, by_link, by_popularity, last_saved }
    }

    /// The cube of some of the posts, under the same ids. Users, links and tags may be left with no post.
    pub(crate) fn part(&self, spill: Spill, keep: impl Fn(&Saved) -> bool) -> Self {
        let mut kept = PostsBuilder::default();
        for user in self.users() {
            for post in self.posts_of(user).filter(&keep) {
                kept.push(post.link, post.tags, post.time, folder_at(&self.posts.folders, post.id));
            }
            kept.end_user();
        }
        let posts = spill.keep(kept.finish());
        let clock = self.clock.of_part(&posts.times);
        Self::count(self.names.clone(), posts, clock, spill)
    }
}

/// Counts posts that are grouped by user or by link. Returns a matrix with each group's summed weight for each tag,
/// and each post's entry in T.
fn count<R: Id, C: Id, P: Id>(
    groups: &Lists<R, C>,
    post_tags: &Lists<P, TagId>,
    times: &[i64],
    clock: &Clock,
    tags: usize,
    spill: Spill,
) -> (Table<R, TagId>, Array<f32>) {
    let (mut matrix, mut sums) = (MatrixBuilder::default(), Accumulator::new(tags));
    let (mut tags_given, mut row) = (Vec::with_capacity(times.len()), Vec::new());
    for posts in ids(0..groups.len()).map(|group| groups.range(group)) {
        row.clear();
        for post in posts.clone() {
            let (given, weight) = (post_tags.get(P::new(post)), clock.weight(clock.believed(times[post])));
            tags_given.push((given.len().max(1) as f64 * weight) as f32);
            // Most links have one post, whose tags need no adding up.
            match posts.len() {
                1 => row.extend(given.iter().map(|&tag| (tag, weight))),
                _ => sums.add_to(given, weight),
            }
        }
        if posts.len() > 1 {
            sums.drain(|tag, sum| row.push((tag, sum)));
            row.sort_unstable_by_key(|&(tag, _)| tag);
        }
        matrix.push(&row);
    }
    (spill.keep(Table::new(matrix.finish(tags))), tags_given.into())
}

/// The links that anyone saved, most saved first, ties by link.
fn by_popularity(savers: &Lists<LinkId, UserId>) -> Array<LinkId> {
    let mut saved: Vec<LinkId> =
        ids(0..savers.len()).filter(|&link| !savers.range(link).is_empty()).collect();
    saved.sort_by_key(|&link| Reverse(savers.range(link).len()));
    saved.into()
}
