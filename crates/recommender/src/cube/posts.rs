//! The posts themselves, from which every matrix is counted.

use super::clock::UNDATED;
use super::ids::{AnyId, LinkId, PostId, TagId, UserId};
use crate::sparse::{Id, IdArray, Lists, ListsBuilder, ids};
use crate::storage::{Array, stored};

/// One user's post of one link.
#[derive(Clone, Copy, Debug)]
pub struct Saved<'a> {
    /// The post's id.
    pub id: PostId,
    /// Who saved it.
    pub user: UserId,
    /// What they saved.
    pub link: LinkId,
    /// The post's tags, in ascending order.
    pub tags: &'a [TagId],
    /// In Unix seconds. `None` also for a time that was after tomorrow when the cube was built.
    pub time: Option<i64>,
}

impl Saved<'_> {
    /// The ids of the post's user, link and tags.
    pub fn ids(&self) -> impl Iterator<Item = AnyId> {
        [self.user.into(), self.link.into()].into_iter().chain(self.tags.iter().map(|&tag| tag.into()))
    }
}

#[derive(Clone)]
pub(super) struct PostArrays {
    /// Each user's links. A post's id is its position in the concatenation of these lists.
    pub links: Lists<UserId, LinkId>,
    pub tags: Lists<PostId, TagId>,
    pub times: IdArray<PostId, i64>,
    /// Post and folder, ascending.
    pub folders: Array<[u32; 2]>,
}

stored!(PostArrays { links, tags, times, folders });

/// The same posts, ordered by link. Rankers read posts in both orders, and looking one up in the other order costs
/// three cache misses.
#[derive(Clone)]
pub(super) struct PostsByLink {
    pub users: Lists<LinkId, UserId>,
    /// `ids`, `tags` and `times` are parallel to the items of `users`.
    pub ids: Array<PostId>,
    pub tags: Lists<u32, TagId>,
    pub times: Array<i64>,
}

stored!(PostsByLink { users, ids, tags, times });

impl PostsByLink {
    pub fn new(posts: &PostArrays, links: usize) -> Self {
        let (users, ids) =
            posts.links.transposed(links, &Vec::from_iter(ids::<PostId>(0..posts.times.len())));
        let (tags, times) =
            rayon::join(|| posts.tags.gathered(&ids), || ids.iter().map(|&id| posts.times[id]).collect());
        Self { users, ids: ids.into(), tags, times }
    }
}

pub(super) fn folder_at(folders: &[[u32; 2]], post: PostId) -> Option<u32> {
    folders.binary_search_by_key(&post.index(), |&[post, _]| post.index()).ok().map(|at| folders[at][1])
}

#[derive(Default)]
pub(super) struct PostsBuilder {
    links: ListsBuilder,
    current_links: Vec<LinkId>,
    tags: ListsBuilder,
    times: Vec<i64>,
    folders: Vec<[u32; 2]>,
}

impl PostsBuilder {
    /// Adds a post to the current user, whose links must ascend.
    pub fn push(&mut self, link: LinkId, tags: &[TagId], time: Option<i64>, folder: Option<u32>) {
        self.folders.extend(folder.map(|folder| [self.times.len() as u32, folder]));
        self.current_links.push(link);
        self.tags.push(tags.iter().copied());
        self.times.push(time.unwrap_or(UNDATED));
    }

    pub fn end_user(&mut self) {
        self.links.push(self.current_links.drain(..));
    }

    pub fn finish(self) -> PostArrays {
        PostArrays {
            links: self.links.finish(),
            tags: self.tags.finish(),
            times: self.times.into(),
            folders: self.folders.into(),
        }
    }
}
