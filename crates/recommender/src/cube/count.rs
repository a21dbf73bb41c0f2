//! Counting the posts into the three matrices.

use std::cmp::Reverse;

use super::clock::Clock;
use super::posts::PostArrays;
use super::{Cube, Names};
use crate::Id;
use crate::sparse::{Accumulator, Matrix, MatrixBuilder, Table};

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

        let tag_counts = |rows: usize, posts_in: &(dyn Fn(Id, &mut dyn FnMut(Id)) + Sync)| {
            let (mut matrix, mut sums) = (MatrixBuilder::default(), Accumulator::new(tags));
            for row in 0..rows as Id {
                posts_in(row, &mut |post| sums.add_to(posts.tags.get(post), weight(post)));
                matrix.push(&sums.take());
            }
            Table::new(matrix.finish(tags))
        };
        let (u, (h, by_popularity)) = rayon::join(
            || {
                tag_counts(links, &|link, each| {
                    saver_posts[savers.range(link)].iter().for_each(|&post| each(post))
                })
            },
            || {
                let h = tag_counts(users, &|user, each| {
                    posts.links.range(user).for_each(|post| each(post as Id))
                });
                let mut saved: Vec<Id> =
                    (0..links as Id).filter(|&link| !savers.range(link).is_empty()).collect();
                saved.sort_by_key(|&link| Reverse(savers.range(link).len()));
                (h, saved)
            },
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
