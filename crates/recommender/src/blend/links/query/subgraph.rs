//! The links of a few users, renumbered from 0. Sums over them then fit in the CPU cache, whereas sums over all
//! links would miss it at every post.

use foldhash::HashMap;

use super::context::Context;
use crate::cube::{LinkId, UserId};
use crate::sparse::{Id, Lists, ListsBuilder};

pub(crate) struct Subgraph {
    /// Links with several savers come first.
    pub links: Vec<LinkId>,
    /// The local number of each link with several savers, which is its position in `links`.
    pub shared: HashMap<LinkId, u32>,
    /// For each user, the local numbers of their links, in the order of their posts.
    pub rows: Lists<u32, u32>,
    /// Like `rows`, but without the links that nobody else has.
    pub shared_rows: Lists<u32, u32>,
}

impl Subgraph {
    pub fn new(Context { cube, summary, .. }: &Context, users: &[UserId]) -> Self {
        let posts = |user| cube.links_of(user).iter().zip(summary.is_shared(cube, user));
        let (mut links, mut shared, mut shared_rows) =
            (Vec::new(), HashMap::default(), ListsBuilder::default());
        shared.reserve(users.iter().flat_map(|&user| posts(user)).filter(|(_, flag)| **flag > 0).count());
        for &user in users {
            shared_rows.push(posts(user).filter(|(_, flag)| **flag > 0).map(|(&link, _)| {
                *shared.entry(link).or_insert_with(|| {
                    links.push(link);
                    u32::new(links.len() - 1)
                })
            }));
        }
        let shared_rows: Lists<u32, u32> = shared_rows.finish();
        let mut numbers = shared_rows.items().iter().copied();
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
