//! The links of a few users, renumbered from 0. Sums over them then fit in the CPU cache, whereas sums over all
//! links would miss it at every post.

use super::context::Context;
use crate::cube::{Kind, LinkId, UserId};
use crate::sparse::{Id, Lists, ListsBuilder, SparseMap};

pub(crate) struct Subgraph {
    /// Links with several savers come first.
    pub links: Vec<LinkId>,
    /// The links with several savers. Their positions are their local numbers.
    pub shared: SparseMap<LinkId, ()>,
    /// For each user, the local numbers of their links, in the order of their posts.
    pub rows: Lists<u32, u32>,
    /// Like `rows`, but without the links that nobody else has.
    pub shared_rows: Lists<u32, u32>,
}

impl Subgraph {
    pub fn new(Context { cube, summary, .. }: &Context, users: &[UserId]) -> Self {
        let posts = |user| cube.links_of(user).iter().zip(summary.is_shared(cube, user));
        let (mut shared, mut shared_rows) = (SparseMap::new(cube.len(Kind::Link)), ListsBuilder::default());
        for &user in users {
            let links: Vec<LinkId> =
                posts(user).filter(|(_, flag)| **flag > 0).map(|(&link, _)| link).collect();
            shared.warm(&links);
            shared_rows.push(links.into_iter().map(|link| u32::new(shared.insert(link))));
        }
        let shared_rows: Lists<u32, u32> = shared_rows.finish();
        let (mut links, mut numbers) = (shared.ids().to_vec(), shared_rows.items().iter().copied());
        let mut number = |(&link, &flag): (&LinkId, &u8)| {
            (flag > 0).then(|| numbers.next()).flatten().unwrap_or_else(|| {
                links.push(link);
                u32::new(links.len() - 1)
            })
        };
        let mut rows = ListsBuilder::default();
        users.iter().for_each(|&user| rows.push(posts(user).map(&mut number)));
        Self { links, shared, rows: rows.finish(), shared_rows }
    }
}
