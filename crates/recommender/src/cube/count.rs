//! Counting the posts into the three matrices.

use std::cmp::Reverse;

use super::clock::Clock;
use super::posts::PostArrays;
use super::{Cube, Names};
use crate::Id;
use crate::sparse::{Accumulator, Lists, Matrix, MatrixBuilder, Table};

impl Cube {
    pub(super) fn count(names: Names, posts: PostArrays, clock: Clock) -> Self {
        let (users, links, tags) = (names.users.len(), names.links.names.len(), names.tags.names.len());
        let weight = |post: Id| clock.weight(clock.believed(posts.times[post as usize]));

        let post_ids: Vec<Id> = (0..posts.times.len() as Id).collect();
        let (savers, saver_posts) = posts.links.transposed(links, &post_ids);
        let tags_given: Vec<f32> = post_ids
            .into_iter()
            .map(|post| (posts.tags.get(post).len().max(1) as f64 * weight(post)) as f32)
            .collect();
        let by_saver = saver_posts.iter().map(|&post| tags_given[post as usize]).collect();
        let t = Table {
            columns: Matrix::new(savers.clone(), by_saver, users),
            rows: Matrix::new(posts.links.clone(), tags_given.into(), links),
        };

        let by_link = (0..links as Id).map(|link| saver_posts[savers.range(link)].iter().copied());
        let by_user = (0..users as Id).map(|user| posts.links.range(user).map(|post| post as Id));
        let (u, (h, by_popularity)) = rayon::join(
            || tag_counts(by_link, &posts.tags, tags, weight),
            || (tag_counts(by_user, &posts.tags, tags, weight), by_popularity(&savers)),
        );
        Self {
            names,
            posts,
            clock,
            u,
            h,
            t,
            saver_posts: saver_posts.into(),
            by_popularity: by_popularity.into(),
        }
    }
}

/// A row for each group of posts, with the weight of those that have each tag.
fn tag_counts(
    groups: impl Iterator<Item = impl Iterator<Item = Id>>,
    post_tags: &Lists,
    tags: usize,
    weight: impl Fn(Id) -> f64,
) -> Table {
    let (mut matrix, mut sums) = (MatrixBuilder::default(), Accumulator::new(tags));
    for posts in groups {
        posts.for_each(|post| sums.add_to(post_tags.get(post), weight(post)));
        matrix.push(&sums.take());
    }
    Table::new(matrix.finish(tags))
}

/// The links that anyone saved, most saved first, ties by link.
fn by_popularity(savers: &Lists) -> Vec<Id> {
    let mut saved: Vec<Id> = (0..savers.len() as Id).filter(|&link| !savers.range(link).is_empty()).collect();
    saved.sort_by_key(|&link| Reverse(savers.range(link).len()));
    saved
}
